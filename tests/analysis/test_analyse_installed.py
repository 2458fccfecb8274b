"""The three analyses, from a wheel installed outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which a fresh wheel was installed, without its dependencies."""
    wheels, target = map(tmp_path_factory.mktemp, ("wheels", "installed"))
    python("-m", "build", "--wheel", "--outdir", wheels, Path(__file__).parents[2])
    python("-m", "pip", "install", "--no-deps", "--target", target, *wheels.iterdir())
    return target


@pytest.mark.parametrize(
    ("analysis", "n_units", "options"),
    [
        ("tones", 8, []),
        ("strf", 4, ["--sounds", "sounds", "--lags", 6, "--folds", 2]),
        ("tuning", 4, []),
    ],
)
def test_an_installed_package_writes_a_report(
    installed, tmp_path, analysis, n_units, options
):
    files = installed / "tonotope/_book/data/examples" / analysis
    there = {"cwd": files, "env": os.environ | {"PYTHONPATH": str(installed)}}
    where = "from tonotope.paths import packaged_book; print(packaged_book())"
    assert Path(python("-c", where, **there).strip()).is_relative_to(installed)

    program = "from tonotope.cli import main; raise SystemExit(main())"
    spikes = next(files.glob("spikes*")).name
    paths = ["--spikes", spikes, "--trials", "trials.csv", "--out", tmp_path]
    python("-c", program, "analyse", analysis, *paths, *options, **there)
    assert pd.read_csv(tmp_path / "units.csv").status.tolist() == ["ok"] * n_units
    assert (tmp_path / "arrays.npz").is_file()
    assert (tmp_path / "report.html").read_text("utf-8").count('<img src="data:') >= 3
