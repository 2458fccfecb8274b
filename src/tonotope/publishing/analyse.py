"""The command `tonotope analyse`: runs a template on a user's files, and reports."""

import os
import shutil
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tonotope.paths import packaged_book

TEMPLATES = {
    "tones": ("19_your_tones", "Response areas and decoding of tones"),
    "strf": ("20_your_strf", "Spectrotemporal receptive fields"),
    "tuning": ("21_your_tuning", "Tuning, variability and certainty"),
}
# The report goes last, so that its presence means that the rest is complete.
OUTPUTS = ("arrays.npz", "units.csv", "report.html")
_PATHS = ("spikes", "trials", "sounds", "stimulus")
_SETTINGS = ("window", "bin_width", "n_lags", "lowest", "models", "period", "n_folds")
# The kernel reports an exception by name alone; these are the user's, not a bug's.
_MISTAKES = ("ValueError", "OSError", "FoundError", "DirectoryError", "TableError")
_COLUMNS = {"tones": ("frequency", "level"), "strf": ("clip",), "tuning": ("stimulus",)}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the three analyses. An option left out keeps the template's own default."""
    commands = parser.add_subparsers(dest="analysis", required=True)
    for name, (_, title) in TEMPLATES.items():
        command = commands.add_parser(
            name, help=title.lower(), description=title, argument_default=SUPPRESS
        )
        _add_files(command, name)
        _add_analysis(_adder(command.add_argument_group("the analysis")), name)
        _add_reading(_adder(command.add_argument_group("reading the files")), name)


def _adder(group: Any) -> Callable[..., None]:
    def add(flag: str, value: Any, meaning: str, **more: Any) -> None:
        """Add an option that takes a `value`, or with None a switch."""
        more |= {"metavar": value} if value else {"action": "store_true"}
        group.add_argument(flag, help=meaning, **more)

    return add


def _add_files(command: ArgumentParser, name: str) -> None:
    add = _adder(command)
    add("--spikes", "PATH", "a file, a folder of them, or a phy folder", required=True)
    add("--trials", "FILE", "a table with a row a trial", required=name != "strf")
    add("--out", "FOLDER", "for " + ", ".join(OUTPUTS), required=True)
    add("--overwrite", None, "replace earlier results", default=False)
    if name == "strf":
        add = _adder(command.add_mutually_exclusive_group(required=True))
        add("--sounds", "PATH", "a sound file, or a folder of them")
        add("--stimulus", "PATH", "a time-by-channel matrix, or a folder of them")


def _add_analysis(add: Callable[..., None], name: str) -> None:
    if name == "strf":
        add("--bin-width", "SECONDS", "with --stimulus, that of its rows", type=float)
        add("--lags", "N", "bins of history", type=int, dest="n_lags")
        add("--lowest", "HZ", "the lowest band of a sound", type=float)
        models = ("linear", "sigmoid", "adaptive")
        add("--models", "NAME", "of " + ", ".join(models), nargs="+", choices=models)
    else:
        add("--window", ("START", "STOP"), "seconds after onset", nargs=2, type=float)
    if name == "tones":
        add("--bin-width", "SECONDS", "of the decoder's bins", type=float)
    if name == "tuning":
        add("--period", "VALUE", "of a circular stimulus, such as 360", type=float)
    add("--folds", "N", "for cross-validation", type=int, dest="n_folds")
    add("--seed", "N", "for anything drawn at random", type=int)


def _add_reading(add: Callable[..., None], name: str) -> None:
    units = ("s", "ms", "us", "samples")
    add("--unit", "|".join(units), "of the spike times (default s)", choices=units)
    add("--trial-unit", "|".join(units), "of the onsets (default s)", choices=units)
    add("--sample-rate", "HZ", "for times counted in samples", type=float)
    add("--variable", "NAME", "the spikes in a .mat or .npz file; * is a wildcard")
    add("--where", "COLUMN=VALUE", "use just these trials", nargs="+", action="extend")
    add("--only", "UNIT", "analyse just these units", nargs="+", action="extend")
    for role in ("time", "unit", "onset", *_COLUMNS[name]):
        table = "spike" if role in ("time", "unit") else "trial"
        add(f"--{role}-column", "NAME", f"in the {table} table; or its number, from 1")
    add("--sheet", "NAME", "of a workbook of trials")
    add("--decimal", "MARK", "'.' or ',', if a file leaves it open", choices=(".", ","))
    if name == "strf":
        add("--channel", "N", "of the sounds, from 1 (default: their mean)", type=int)
        add("--stimulus-variable", "NAME", "the matrix in a .mat or .npz file")
        add("--transpose", None, "the matrix has a row for each channel")


def run(arguments: Namespace) -> None:
    """Run the analysis, and put its three files in place only once all are whole."""
    # Imported here so that `tonotope --help` need not wait for them.
    from tonotope.options import Reading
    from tonotope.publishing import pairs, report
    from tonotope.publishing.execution import CellFailed, execute

    given = vars(arguments)
    out = Path(arguments.out).expanduser()
    _check_destination(out, arguments.overwrite)
    if given.get("n_folds", 2) < 2 or given.get("seed", 0) < 0:
        raise ValueError("--folds must be at least 2, and --seed at least 0.")
    if "stimulus" in given and "bin_width" not in given:
        raise ValueError("--stimulus needs --bin-width, the seconds between its rows.")
    parameters = {n: given[n] for n in (*_PATHS, *_SETTINGS, "seed") if n in given}
    parameters["reading"] = {n: given[n] for n in vars(Reading()) if n in given}
    if empty := [name for name in _PATHS if given.get(name) == ""]:
        raise ValueError(f"--{empty[0]} is empty.")

    stem, title = TEMPLATES[arguments.analysis]
    template = pairs.read(packaged_book() / "notebooks" / f"{stem}.py")
    lesson = {"how-to", "exercise", "answer", "solution"}
    template.cells = [cell for cell in template.cells if not pairs.tags(cell) & lesson]
    with TemporaryDirectory() as scratch:
        try:
            notebook = execute(
                template,
                cwd=Path.cwd(),
                parameters=parameters | {"out": scratch},
                env={"PYTHONSAFEPATH": "1"},
                progress=True,
            )
        except CellFailed as error:
            kind = "" if error.ename.endswith(_MISTAKES) else f"{error.ename}: "
            raise ValueError(kind + error.evalue) from None
        summary = report.write(notebook, title, Path(scratch))
        _check_destination(out, arguments.overwrite)
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=out) as drafts:
            for name in OUTPUTS:
                shutil.copyfile(Path(scratch, name), Path(drafts, name))
            (out / "report.html").unlink(missing_ok=True)
            for name in OUTPUTS:
                Path(drafts, name).replace(out / name)
    print(f"{summary}\nThe report is {out / 'report.html'}")


def _check_destination(out: Path, overwrite: bool) -> None:
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OSError(f"--out needs a folder that you can write to, not {nearest}.")
    if not overwrite and any((out / name).exists() for name in OUTPUTS):
        raise FileExistsError(
            f"{out} already holds results. Choose another --out, or add --overwrite."
        )
