import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tonotope.strf.design import lags
from tonotope.strf.design.lags import LaggedDesign, lagged_design


def design_by_loops(clips, n_lags, circular):
    return np.array(
        [
            np.concatenate(
                [
                    clip[(time - lag) % len(clip)] * (circular or lag <= time)
                    for lag in range(n_lags)
                ]
            )
            for clip in clips
            for time in range(len(clip))
        ]
    )


def test_a_positive_lag_is_the_past():
    design = LaggedDesign([0, 0, 1, 0, 0, 0], 3)
    assert_array_equal(design.filter(np.array([1.0, 2, 3])), [0, 0, 1, 2, 3, 0])


def test_history_does_not_cross_clips_but_goes_round_a_loop():
    clips = [np.array([1, 2, 3]), np.array([10, 20, 30])]
    assert_array_equal(lagged_design(clips, 2)[3], [10, 0])
    assert_array_equal(
        lagged_design(clips, 2, circular=True)[[0, 3]], [[1, 3], [10, 30]]
    )


@pytest.mark.parametrize("seed", range(24))
def test_fast_products_equal_the_dense_ones(seed, monkeypatch):
    monkeypatch.setattr(lags, "CHUNK", 7)
    rng = np.random.default_rng(seed)
    n_lags, n_channels = rng.integers(1, [7, 4])
    lengths = [20, *rng.integers(1, 12, size=seed % 4)]
    clips = [rng.normal(3, 1, (length, n_channels)) for length in lengths]
    circular = bool(rng.integers(2))
    design = LaggedDesign(clips, n_lags, circular)
    dense = design_by_loops(clips, n_lags, circular)
    weights, response = rng.normal(size=design.shape), rng.normal(size=len(dense))
    assert_array_equal(np.vstack([rows for _, rows in design.chunks()]), dense)
    assert_allclose(design.filter(weights), dense @ weights.ravel())
    assert_allclose(design.adjoint(response).ravel(), response @ dense)

    size = len(dense)
    for bin_weights in (np.ones(size), rng.integers(3, size=size), rng.random(size)):
        statistics = design.statistics(response, bin_weights)
        rows = dense - np.average(dense, axis=0, weights=bin_weights)
        centred = response - np.average(response, weights=bin_weights)
        assert_allclose(statistics.gram, rows.T * bin_weights @ rows, atol=1e-10)
        assert_allclose(statistics.cross.ravel(), centred * bin_weights @ rows)
        assert statistics.sum_squares == pytest.approx(bin_weights @ centred**2)


def test_a_large_offset_costs_no_precision():
    stimulus, response = np.random.default_rng(0).normal(size=(2, 500))
    plain, shifted = (
        LaggedDesign(stimulus + offset, 4, circular=True).statistics(response)
        for offset in (0, 1e7)
    )
    assert_allclose(shifted.gram, plain.gram, atol=1e-5)


def test_a_filter_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"too large.*GB"):
        LaggedDesign(np.zeros((10, 48)), 10**9)
