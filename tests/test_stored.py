"""What a release stored still opens, and the same data still give the same fits."""

import pickle
import runpy
from pathlib import Path

import pandas as pd
import pytest
from nbformat import v4
from numpy.testing import assert_allclose

from tonotope.publishing.migration import migrated

STORED = Path(__file__).parent / "stored"
CASES = {
    name: case for name, *case in runpy.run_path(STORED / "make.py")["estimators"]()
}
# These measure the redundancy of the bins, which is now done over more lags.
DISCOUNTING = ("auto", "adaptive")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", CASES)
def test_a_pickled_estimator_predicts_as_it_did(name):
    old, prediction = pickle.loads((STORED / "1/estimators.pickle").read_bytes())[name]
    model, given, target = CASES[name]
    assert_allclose(old.predict(given), prediction, atol=1e-10)
    assert old.get_params() == model.get_params()
    model.fit(given, target)
    tolerance = 0.01 if name in DISCOUNTING else 1e-7
    assert_allclose(model.predict(given), prediction, atol=tolerance)
    for fitted in ("weights_", "weights_sd_", "log_evidence_"):
        if hasattr(old, fitted):
            assert_allclose(
                getattr(model, fitted), getattr(old, fitted), atol=tolerance
            )


def test_the_first_releases_guards_allow_the_present_scores():
    old = """
assert subset or (
    abs(lower.intercept - 0.45) < 0.02 and abs(upper.intercept - 0.57) < 0.02
)
assert subset or (
    odd.Adaptive.median() > 0.6 and upper.intercept < 0.6 < median.Adaptive < 0.72
)
"""
    scores = {
        "subset": False,
        "lower": pd.Series({"intercept": 0.49}),
        "upper": pd.Series({"intercept": 0.6}),
        "median": pd.Series({"Adaptive": 0.68}),
        "odd": pd.DataFrame({"Adaptive": [0.68]}),
    }
    with pytest.raises(AssertionError):
        exec(old, scores)
    exec(
        migrated(v4.new_notebook(cells=[v4.new_code_cell(old)])).cells[0].source, scores
    )
