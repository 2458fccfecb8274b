import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from scipy.signal import lfilter

from tonotope.strf.power import cc_norm, predictive_power, signal_power

REPEATS = [[0, 2, 0, 2], [0, 2, 2, 4]]


def noisy(n_repeats, n_bins, seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.gamma(1, 2, n_bins), (n_repeats, n_bins)).astype(float)


def test_worked_example():
    power = signal_power(REPEATS)
    assert (power.signal, power.noise) == pytest.approx((1, 0.5))
    assert np.isnan(power.standard_error)


@pytest.mark.parametrize(
    ("prediction", "share", "correlation"),
    [([0, 2, 0, 2], 1, 1), ([0, 0, 2, 2], 0, 0.5), ([0, 2, 1, 3], 1.25, 1.25**0.5)],
)
def test_scores_are_not_clipped(prediction, share, correlation):
    assert predictive_power(REPEATS, prediction) == pytest.approx(share)
    assert cc_norm(REPEATS, prediction) == pytest.approx(correlation)


@pytest.mark.parametrize("score", [predictive_power, cc_norm])
@pytest.mark.parametrize(
    "repeats", [[[1, 0, 1, 0], [0, 1, 0, 1]], np.zeros((5, 4)), np.full((7, 4), 0.1)]
)
def test_no_signal_scores_nan_with_a_warning(score, repeats):
    with pytest.warns(RuntimeWarning, match="not positive"):
        assert np.isnan(score(repeats, [0, 1, 2, 3]))


def test_negative_signal_is_reported():
    assert signal_power([[1, 0, 1, 0], [0, 1, 0, 1]]).signal == pytest.approx(-0.25)


@pytest.mark.parametrize("seed", range(5))
def test_matches_brute_force_u_statistics(seed):
    repeats = noisy(5, 40, seed)
    cov = np.cov(repeats, bias=True)
    signal = np.mean([cov[i, j] for i, j in permutations(range(5), 2)])
    square = np.mean(
        [cov[i, j] * cov[k, m] for i, j, k, m in permutations(range(5), 4)]
    )
    power = signal_power(repeats)
    assert power.signal == pytest.approx(signal)
    assert power.noise == pytest.approx(np.diag(cov).mean() - signal)
    assert power.standard_error**2 == pytest.approx(signal**2 - square)


@pytest.mark.parametrize("memory", [0.0, 0.8])
@pytest.mark.parametrize("gaps", ["none", "scattered", "unequal", "three"])
def test_unbiased_with_a_true_standard_error(gaps, memory):
    rng = np.random.default_rng(1)
    truth = rng.normal(size=300) + np.repeat([0, 1], 150)
    missing = np.zeros((10, 300), bool)
    if gaps == "scattered":
        missing[2:] = rng.random((8, 300)) < 0.2
    missing[5:, 150:] |= gaps == "unequal"
    missing[3:, 290:] |= gaps == "three"
    noise = lfilter([1], [1, -memory], rng.normal(size=(500, 10, 300)))
    runs = [signal_power(np.where(missing, np.nan, truth + each)) for each in noise]
    signal = np.array([run.signal for run in runs])
    assert abs(signal.mean() - truth.var()) < 4 * signal.std() / np.sqrt(500)
    claimed = np.sqrt(np.nanmean([run.standard_error**2 for run in runs]))
    assert claimed == pytest.approx(signal.std(), rel=0.15)


def test_clips_are_joined_in_time():
    repeats, prediction = noisy(6, 30, 0), np.arange(30.0)
    clips, pieces = np.split(repeats, [5, 13], axis=1), np.split(prediction, [5, 13])
    assert signal_power(clips) == signal_power(repeats)
    assert predictive_power(clips, pieces) == predictive_power(repeats, prediction)


def test_bins_with_one_sample_are_left_out():
    repeats, prediction = noisy(6, 30, 0), np.arange(30.0)
    clips, pieces = [repeats, np.full(4, 99.0)], [prediction, np.full(4, np.nan)]
    assert cc_norm(clips, pieces) == pytest.approx(cc_norm(repeats, prediction))


def test_a_lost_repeat_changes_nothing():
    repeats = noisy(6, 30, 0)
    padded = signal_power(np.vstack([repeats, np.full(30, np.nan)]))
    assert vars(padded) == pytest.approx(vars(signal_power(repeats)))


@pytest.mark.parametrize("scale", [1e-9, 50])
def test_units_and_offset_do_not_change_scores(scale):
    repeats = noisy(6, 50, 2)
    guess = repeats[0] / 2
    for score in (predictive_power, cc_norm):
        moved = score(scale * (repeats + 1e4), scale * guess)
        assert moved == pytest.approx(score(repeats, guess))


def test_cc_norm_squared_is_the_power_at_the_best_scale():
    repeats = noisy(6, 50, 3)
    best = np.polyfit(repeats[0], repeats.mean(axis=0), 1)[0] * repeats[0]
    assert predictive_power(repeats, best) == pytest.approx(cc_norm(repeats, best) ** 2)
    assert cc_norm(repeats, np.full(50, 0.1)) == 0


def test_identical_repeats_have_no_noise():
    power = signal_power(np.tile(np.sin(np.arange(50)), (7, 1)))
    assert (power.noise, power.standard_error) == pytest.approx((0, 0), abs=1e-12)


def test_bad_input_is_named():
    for one_repeat in ([1, 2, 3], [[1, 2, 3]], [np.arange(3), np.arange(3)]):
        with pytest.raises(ValueError, match="two repeats"):
            signal_power(one_repeat)
    with pytest.raises(ValueError, match="infinite"):
        signal_power([[0, np.inf], [1, 2]])
    with pytest.raises(ValueError, match="response needs"):
        cc_norm(REPEATS, [1, 2, 3])
    with pytest.raises(ValueError, match="NaN or infinite"):
        predictive_power(REPEATS, [1, 2, 3, np.nan])


def test_many_repeats_keep_a_true_standard_error():
    rng = np.random.default_rng(0)
    rate = rng.exponential(size=30)
    powers = [signal_power(rng.poisson(rate, (300, 30))) for _ in range(300)]
    stated = np.sqrt(np.mean([power.standard_error**2 for power in powers]))
    assert stated == pytest.approx(np.std([p.signal for p in powers]), rel=0.13)


@pytest.mark.parametrize("shapes", [[(5000, 20)], [(500, 100)] + [(2, 100)] * 300])
def test_memory_is_in_proportion_to_the_data(shapes):
    rng = np.random.default_rng(0)
    clips = [rng.normal(size=shape) for shape in shapes]
    tracemalloc.start()
    signal_power(clips)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * sum(clip.nbytes for clip in clips)
