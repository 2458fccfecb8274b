"""Every test's false alarms, and every interval's coverage, are as the manual says."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import binom

from tonotope import analysis, decoding, identification, strf
from tonotope.recordings import load_experiment

pytestmark = pytest.mark.slow
KINDS = ["noise", "sparse", "bursty", "falling", "wandering", "swinging"]
N_UNITS = 100


def assert_rare(events, rate):
    """Fail if so many events would arise at that rate less than once in 200 times."""
    n_events = int(np.sum(events))
    assert binom.sf(n_events - 1, np.size(events), rate) > 0.005, n_events


def gains(kind, n_trials, rng):
    """Return a unit's rate on each trial, relative to the usual."""
    time = np.linspace(0, 1, n_trials)
    return {
        "sparse": np.full(n_trials, 0.03),
        "falling": 1.4 - 0.8 * time,
        "wandering": np.exp(np.cumsum(rng.normal(0, n_trials**-0.5, n_trials))),
        "swinging": 1 + 0.5 * np.sin(rng.uniform(3, 15) * time + rng.uniform(0, 7)),
    }.get(kind, np.ones(n_trials))


def untuned(kind, lab, onsets, seconds):
    rates = 15 * gains(kind, len(onsets), lab.rng)
    if kind != "bursty":
        return lab.spikes((0, seconds, rates), onsets=onsets)
    starts = lab.spikes((0, seconds, rates / 4), onsets=onsets)
    return np.sort(np.ravel(starts[:, None] + 0.004 * np.arange(4)))


@pytest.mark.parametrize("blocked", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_false_alarms_for_tones_and_tuning(lab, kind, blocked):
    tables = []
    # A shuffled design's rate is an average over its shuffles, so there are several.
    for _ in range(5):
        order = np.sort if blocked else lab.rng.permutation
        laser = np.arange(240) // 10 % 2 if blocked else lab.rng.integers(2, size=240)
        units = [untuned(kind, lab, lab.onset, 0.5) for _ in range(N_UNITS // 5)]
        trials = {"onset": lab.onset, "frequency": order(lab.frequency), "laser": laser}
        experiment = load_experiment("tones", units, trials, pool="laser")
        tables.append(analysis.tones(experiment, n_folds=2).table)
        experiment = load_experiment("tuning", units, trials, by="laser")
        tables.append(analysis.tuning(experiment, (0, 0.2), n_folds=3).table)
    tones, tuning = pd.concat(tables[::2]), pd.concat(tables[1::2])
    assert_rare(tones.tuned.eq(True), 0.01)
    assert_rare(tones.p_value <= 0.05, 0.05)
    assert_rare(tones.response_p <= 0.01, 0.01)
    assert_rare(tones.response.isin(["excited", "suppressed"]), 0.02)
    for column in ("tuning_p", "response_p", "condition_p"):
        assert_rare(tuning[column] <= 0.05, 0.05)


@pytest.mark.parametrize("means", [[0.1, 0.2, 3], [1, 4, 12, 30], [1, 30]])
def test_false_alarms_for_honest_regions(means):
    rng, means, p_values = np.random.default_rng(0), np.array(means), []
    stimulus = np.tile(np.arange(len(means)), 20)
    test = identification.hold_out(stimulus, rng.poisson(means[stimulus]))
    for _ in range(300):
        index = rng.integers(len(means), size=len(stimulus))
        counts = rng.poisson(means[index])
        true = identification.posterior(counts, means, identification.Poisson())
        p_values += [replace(test, index=index, probability=true).coverage_test()]
    assert_rare(np.less_equal(p_values, 0.05), 0.05)


@pytest.mark.parametrize("blocked", [False, True])
@pytest.mark.parametrize("kind", ["noise", "falling", "swinging"])
@pytest.mark.parametrize("sign", [1, -1])
def test_plainly_tuned_units_are_found(lab, kind, blocked, sign):
    frequency = np.sort(lab.frequency) if blocked else lab.frequency
    rate = 50 + (100 if sign > 0 else -48) * lab.bump(frequency)
    gain = [gains(kind, 240, lab.rng) for _ in range(20)]
    units = [lab.spikes((0, 0.2, g * rate), (0.2, 0.5, g * 50)) for g in gain]
    trials = {"onset": lab.onset, "frequency": frequency}
    found = analysis.tones(load_experiment("tones", units, trials), n_folds=2).table
    given = found.dropna(subset="cf_hz")
    assert np.mean(given.response == ("excited" if sign > 0 else "suppressed")) >= 0.9
    assert np.mean(np.abs(np.log2(given.cf_hz / 4000)) < 0.4) >= 0.9
    # A swing of half the rate, over a few blocks, looks much like a tuning curve. The
    # manual says that such units are often missed.
    assert len(given) >= (8 if blocked and kind == "swinging" else 18)


AREAS = {
    "symmetric": lambda d, level: 0.5 + 6 * np.exp(-3 * d**2),
    "skewed": lambda d, level: 0.5 + 6 * np.exp(-np.where(d < 0, 0.6, 5) * d**2),
    "suppressed": lambda d, level: 5 - 4.5 * np.exp(-2 * d**2),
    "skewed V": lambda d, level: (
        0.5 + 5 * expit((level - 30 - np.maximum(-25 * d, 80 * d)) / 4)
    ),
    "long tail": lambda d, level: (
        0.5 + 5 * expit((level - 30 - np.maximum(-10 * d, 120 * d)) / 4)
    ),
    "sparse": lambda d, level: 0.02 + 0.6 * np.exp(-2 * d**2) * (level > 30),
}


@pytest.mark.parametrize("burst", [1, 3])
@pytest.mark.parametrize("area", AREAS)
def test_the_interval_of_the_characteristic_frequency(area, burst):
    rng, misses = np.random.default_rng(0), []
    frequency, level = (
        np.repeat(1000 * 2 ** (np.arange(16) / 3), 40),
        np.tile([20, 40, 60, 80], 160),
    )
    for tip in 2500 * 2 ** rng.uniform(0, 2.2, 60):
        counts = burst * rng.poisson(
            AREAS[area](np.log2(frequency / tip), level) / burst
        )
        found = decoding.characteristic_frequency(counts, frequency, level)
        misses += [not found.low <= tip <= found.high] * found.tuned
    assert len(misses) > 30
    assert_rare(misses, 0.05)


def field_experiment(units, clips, played):
    trials = {"onset": 3.0 * np.arange(len(played)), "clip": played}
    experiment = load_experiment("strf", units, trials, stimulus=clips, n_lags=5)
    return analysis.strf(experiment, models=["linear"], n_folds=3)


@pytest.mark.parametrize(("n_repeats", "blocked"), [(1, False), (2, False), (8, True)])
@pytest.mark.parametrize("kind", KINDS[:5])
def test_false_alarms_for_fields(lab, kind, n_repeats, blocked):
    clips = list(lfilter([1], [1, -0.7], lab.rng.normal(size=(9, 150, 4)), axis=1))
    played = np.repeat(np.arange(9), n_repeats)
    played = played if blocked else lab.rng.permutation(played)
    onsets = 3.0 * np.arange(len(played))
    results = field_experiment(
        [untuned(kind, lab, onsets, 3) for _ in range(N_UNITS)], clips, played
    )
    assert_rare(results.table.reliable.eq(True), 0.01)
    assert_rare(results.table.prediction_p <= 0.05, 0.05)
    assert_rare(np.nansum(results.arrays["weights_significant"], axis=(1, 2)) > 0, 0.05)


@pytest.mark.parametrize("gain", [0.1, 0.3])
@pytest.mark.parametrize("sharp", [False, True])
def test_the_intervals_of_weights_and_scores(gain, sharp):
    rng, weights, scores = np.random.default_rng(0), [], []
    field = strf.gabor_field(5, 6, channel_sd=0.3 if sharp else 1.5, channel=3, lag=2)
    for _ in range(60):
        clips, new = rng.normal(size=(10, 150, 6)), rng.normal(size=(20_000, 6))
        true = field * gain / np.linalg.norm(field)
        rates = 1 + strf.LaggedDesign(list(clips), 5).filter(true).reshape(10, 150)
        played = rng.permutation(np.repeat(np.arange(10), 8))
        counts = {"a": rng.poisson(rates[played].clip(0))}
        options = {"stimulus": list(clips), "n_lags": 5, "binned": 0.02, "start": 0}
        experiment = load_experiment("strf", counts, {"clip": played}, **options)
        found = analysis.strf(experiment, models=["linear"]).fits["a"]
        outside = (true < found["weights_low"]) | (true > found["weights_high"])
        weights += [outside.flat[np.abs(true).argmax()]]
        drive, guess = (
            strf.LaggedDesign(new, 5).filter(w) for w in (true, found["weights"])
        )
        truth = np.corrcoef(drive, guess)[0, 1]
        if "linear_cc_norm" in found:
            scores += [
                found["linear_cc_norm_low"] > truth
                or found["linear_cc_norm_high"] < truth
            ]
    assert_rare(weights, 0.05)
    assert len(scores) > 50
    assert_rare(scores, 0.05)
