"""`tonotope analyse tones`, against known truths and against chapter 6."""

import runpy

import nbformat
import numpy as np
import pandas as pd
import pytest

from tonotope import cli, recordings
from tonotope.paths import packaged_book

EXAMPLES = packaged_book() / "data/examples"


def analyse(spikes, trials, out, *options):
    files = ["--spikes", spikes, "--trials", trials, "--out", out, *options]
    assert cli.main(["analyse", "tones", *map(str, files)]) == 0
    with np.load(out / "arrays.npz") as arrays:
        return pd.read_csv(out / "units.csv"), dict(arrays)


def analyse_changed(folder, change):
    trials = change(pd.read_csv(EXAMPLES / "tones/trials.csv"))
    trials.to_csv(folder / "trials.csv", index=False)
    spikes = EXAMPLES / "tones/spikes.csv"
    return analyse(spikes, folder / "trials.csv", folder / "report")


def test_the_examples_give_their_true_tuning(tmp_path):
    units, arrays = analyse_changed(tmp_path, lambda trials: trials)
    truth = runpy.run_path(str(EXAMPLES / "make.py"))["BEST_TONES"]
    assert units.tuned.tolist() == [best is not None for best in truth]
    assert np.abs(np.log2(units.cf_hz[:-1] / truth[:-1])).max() < 0.25
    assert arrays["response_area"].shape == (8, 3, 12)
    assert arrays["accuracy_interval"][0] > 4 * arrays["chance"]


@pytest.mark.slow
def test_shuffled_tones_with_no_levels_are_at_chance(tmp_path):
    def shuffle(trials):
        frequency = np.random.default_rng(0).permutation(trials.frequency)
        return trials[["onset"]].assign(frequency=frequency)

    units, arrays = analyse_changed(tmp_path, shuffle)
    assert units.tuned.sum() <= 1
    assert arrays["accuracy_interval"][0] < arrays["chance"]


@pytest.mark.slow
def test_two_tones_of_three_trials_are_decoded(tmp_path):
    def few(trials):
        loud = trials.query("frequency in (1000, 8000) and level == 70")
        return loud.groupby("frequency").head(3)

    units, arrays = analyse_changed(tmp_path, few)
    assert units.cf_hz.isna().all()
    assert arrays["accuracy"] > arrays["chance"] == 0.5


@pytest.mark.slow
def test_tones_played_once_still_give_response_areas(tmp_path):
    _, arrays = analyse_changed(tmp_path, lambda t: t.drop_duplicates("frequency"))
    assert "accuracy" not in arrays
    assert np.isfinite(arrays["response_area"][0]).sum() == 12


@pytest.mark.slow
def test_the_report_agrees_with_the_chapter(tmp_path, need_recordings):
    need_recordings("ferret-tones")
    folder = recordings.data_folder() / "ferret-tones"
    units, arrays = analyse(
        folder, folder / "stimulus_metadata.csv", tmp_path, "--window", 0.005, 0.165
    )
    stored = nbformat.read(packaged_book() / "book/stored/06_recorded_tones.ipynb", 4)
    claims = {
        record["claim"]: record["ours"]
        for cell in stored.cells
        for output in cell.get("outputs", [])
        if "claim" in (record := output.get("metadata", {}).get("tonotope", {}))
    }
    assert claims["A1-05r"].startswith(f"{units.tuned.sum()} of {len(units)} ")
    accuracy = float(claims["A1-02r"].partition(": ")[2].partition("%")[0]) / 100
    low, high = arrays["accuracy_interval"]
    assert low < accuracy < high
    error = float(claims["A1-02r"].partition("error ")[2].split()[0])
    assert arrays["octave_error"] == pytest.approx(error, abs=0.02)
