"""Common kinds of neuron and design get the right answers."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import binom

from tonotope import analysis, decoding, identification, strf
from tonotope.recordings import load_experiment


def tones(units, lab, window=None, options=None, **columns):
    trials = {"onset": lab.onset, "frequency": lab.frequency} | columns
    experiment = load_experiment("tones", units, trials, **(options or {}))
    return analysis.tones(experiment, window).table.set_index("unit")


def test_responses_at_any_time_are_found(lab):
    delays = {"early": -0.005, "onset": 0.015, "late": 0.18, "offset": 0.315}
    rate = 150 * lab.bump(lab.frequency)
    units = {n: lab.spikes((0, 0.5, 4), (d, d + 0.04, rate)) for n, d in delays.items()}
    found = tones(units, lab).loc[list(delays)]
    assert (found.response == "excited").all()
    assert_allclose(found.latency_s, list(delays.values()), atol=0.002)
    assert_allclose(found.baseline_rate, 4, atol=1.6)
    assert_allclose(np.log2(found.cf_hz / 4000), 0, atol=0.15)


@pytest.mark.parametrize("centre", [1000, 4000])
@pytest.mark.parametrize("window", [None, (0.02, 0.2)])
def test_a_suppressed_unit(lab, centre, window):
    rate = 40 * (1 - 0.9 * lab.bump(lab.frequency, centre, 0.6))
    times = lab.spikes((0.02, 0.2, rate), (0.2, 0.52, 40))
    [found] = tones(times, lab, window).itertuples()
    assert found.response == "suppressed"
    assert found.evoked_rate < found.baseline_rate == pytest.approx(40, rel=0.15)
    assert abs(np.log2(found.cf_hz / centre)) < 0.35
    assert ("cf_hz" in found.at_edge) == (centre == 1000)


def test_threshold_bandwidth_and_monotonicity(lab):
    frequency, level = (
        g.ravel() for g in np.meshgrid(lab.tones, np.arange(10, 80, 10))
    )
    order = lab.rng.permutation(np.tile(np.arange(84), 10))
    frequency, level, onsets = frequency[order], level[order], np.arange(840) / 2
    driven = level > 35 + 30 * np.abs(np.log2(frequency / 4000))
    rates = {"rising": 80 * driven, "falling": np.where(level > 65, 40, 80) * driven}
    units = {
        n: lab.spikes((0, 0.5, 2), (0.01, 0.11, r), onsets=onsets)
        for n, r in rates.items()
    }
    found = tones(units, lab, onset=onsets, frequency=frequency, level=level)
    assert found.threshold_db.tolist() == [40, 40]
    assert_allclose(found.bandwidth_octaves, 1.0, atol=0.3)
    assert_allclose(found.bandwidth_20_octaves, 5 / 3, atol=0.3)
    assert_allclose(found.monotonicity[["rising", "falling"]], [1, 0.5], atol=0.25)


@pytest.mark.parametrize("kind", ["calibrated", "roved", "calibrated steps"])
def test_levels_that_differ_from_tone_to_tone(lab, kind):
    level = lab.rng.normal(70, 1.5, 12).round(2)[
        np.searchsorted(lab.tones, lab.frequency)
    ]
    level = lab.rng.uniform(50, 80, 240) if kind == "roved" else level
    if kind == "calibrated steps":
        level = level + lab.rng.choice([-30, 0], 240)
        assert len(set(decoding.group_levels(level, lab.frequency))) == 2
    times = lab.spikes((0.01, 0.11, 5 + 60 * lab.bump(lab.frequency)))
    assert tones(times, lab, level=level).cf_hz.item() == pytest.approx(4000, rel=0.15)


def test_two_tones_are_tested(lab):
    frequency = np.where(lab.frequency > 3500, 8000, 2000)
    units = {
        n: lab.spikes((0, 0.1, 20 + g * (frequency > 3000)))
        for n, g in {"a": 40, "b": 0}.items()
    }
    assert tones(units, lab, frequency=frequency).tuned.tolist() == [True, False]


def test_conditions_are_compared_within_each_stimulus(lab):
    # The laser is on more often at the best tones, which alone must not count.
    shape = lab.bump(lab.frequency, width=0.8)
    laser = 1 * (lab.rng.random(240) < 0.3 + 0.4 * shape)
    rate = 10 + 60 * shape
    units = {
        "same": lab.spikes((0, 0.1, rate)),
        "halved": lab.spikes((0, 0.1, rate / (1 + laser))),
    }
    found = tones(units, lab, options={"by": "laser"}, laser=laser)
    assert found.condition_p["halved"] < 1e-4 < 0.01 < found.condition_p["same"]
    ratio = found["rate[laser=1]"] / found["rate[laser=0]"]
    assert_allclose(ratio[["same", "halved"]], [1, 0.5], atol=0.2)


@pytest.mark.parametrize("full", [1, 100])
def test_a_contrast_curve(lab, full):
    contrast = lab.rng.permutation(np.repeat([0, 0.05, 0.1, 0.2, 0.4, 0.8], 40))
    times = lab.spikes((0.03, 0.23, 2 + 100 * contrast**2 / (contrast**2 + 0.15**2)))
    trials = {"onset": lab.onset, "contrast": full * contrast}
    [found] = analysis.tuning(
        load_experiment("tuning", times, trials)
    ).table.itertuples()
    assert (found.c50, found.exponent) == pytest.approx((0.15 * full, 2), rel=0.2)


def test_every_form_of_the_same_spikes_gives_the_same_tuning(lab):
    times = lab.spikes((-0.1, 0.4, 3), (0.01, 0.11, 60 * lab.bump(lab.frequency)))
    trial = ((times - 0.9) // 0.5).astype(int)
    aligned = pd.DataFrame({"trial": trial, "time": times - lab.onset[trial]})
    counts = np.histogram2d(
        trial, aligned.time, [np.arange(241), np.linspace(-0.1, 0.4, 51)]
    )[0]
    trials = {"trial": np.arange(240), "frequency": lab.frequency}
    expected = tones(times, lab, (0.01, 0.11)).iloc[0]
    for given, options in [
        (aligned, {}),
        ({"a": counts}, {"binned": 0.01, "start": -0.1}),
    ]:
        experiment = load_experiment("tones", given, trials, **options)
        assert (
            analysis.tones(experiment, (0.01, 0.11)).table.mean_count[0]
            == expected.mean_count
        )
        found = analysis.tones(experiment).table.iloc[0]
        assert found.latency_s == pytest.approx(0.01, abs=0.003)
        assert found.cf_hz == pytest.approx(expected.cf_hz, rel=0.05)


def test_a_field_can_be_read_and_used_again(tmp_path):
    rng = np.random.default_rng(0)
    clips = list(rng.normal(-40, 10, (8, 200, 10)))
    field = np.zeros((6, 10))
    field[1, 2], field[3, 7] = 0.6, -1
    drive = strf.standard_drive(field, [clip + 40 for clip in clips]).reshape(8, 200)
    played = rng.permutation(np.repeat(np.arange(8), 5))
    signal = {
        "voltage": drive[played] + rng.normal(size=(40, 200)),
        "noise": rng.normal(size=(40, 200)),
    }
    options = {"continuous": True, "sample_rate": 50, "start": 0, "n_lags": 6}
    experiment = load_experiment(
        "strf", signal, {"clip": played}, stimulus=clips, **options
    )
    results = analysis.strf(experiment, models=["sigmoid"], prior="ard", n_folds=4)
    results.save(tmp_path)
    found, noise = results.table.itertuples()
    assert (found.reliable, found.peak_sign, found.peak_channel) == (True, -1, 7)
    assert (found.excitatory_channel, found.excitatory_lag_s) == (2, 0.02)
    assert found.separability == pytest.approx(1 / 1.36, abs=0.03)
    assert (
        found.linear_predictive_power_low
        < 1
        < found.linear_predictive_power_high + 0.02
    )
    assert not noise.reliable
    assert np.isnan([noise.peak_lag_s, noise.linear_cc_norm]).all()
    with np.load(tmp_path / "arrays.npz") as saved:
        design = strf.LaggedDesign(clips[0], 6, silence=saved["silence"])
        linear = saved["intercept"][0] + design.filter(saved["weights"][0])
        assert_allclose(linear[5:], drive[0, 5:], atol=0.2)
        assert_allclose(saved["linear_prediction"][0, 5:200], linear[5:], atol=0.2)
        assert (
            np.corrcoef(strf.Sigmoid(*saved["sigmoid"][0])(linear), linear)[0, 1] > 0.9
        )


def test_the_test_of_coverage_is_exact():
    stimulus = np.tile([1, 2, 3], 8)
    test = identification.hold_out(
        stimulus, np.random.default_rng(0).poisson(2 * stimulus)
    )
    inside = identification.highest_density(test.probability, 0.6, axis=1)
    chances = np.ones(1)
    for held in (test.probability * inside).sum(axis=1):
        chances = np.convolve(chances, binom.pmf([0, 1], 1, 1 - held))
    n_misses = np.sum(~inside[np.arange(24), test.index])
    assert n_misses > 0
    assert test.coverage_test(0.6) == pytest.approx(chances[n_misses:].sum())


def test_glitches_are_not_triggers():
    channel = np.random.default_rng(0).normal(0, 0.02, 10_000) + 5 * (
        np.arange(10_000) % 1000 >= 900
    )
    channel[[300, 4300, 4301]], channel[2950] = 5, 0
    assert_allclose(decoding.find_triggers(channel, 1000), 0.9 + np.arange(10))


def test_many_trials_take_little_memory(lab):
    frequency = lab.rng.choice(lab.tones, 30_000)
    counts = lab.rng.poisson(1 + 3 * expit(lab.bump(frequency)))
    tracemalloc.start()
    decoding.characteristic_frequency(counts, frequency)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 150e6


def test_a_response_that_fills_most_of_the_trial(lab):
    times = lab.spikes((0, 0.5, 5), (0.03, 0.45, 40 * lab.bump(lab.frequency, width=1)))
    [found] = tones(times, lab).itertuples()
    assert (found.response, found.tuned) == ("excited", True)
    assert found.window_stop_s - found.window_start_s > 0.3
    assert found.latency_s == pytest.approx(0.03, abs=0.01)


def test_with_no_time_before_the_onset_blanks_are_the_baseline(lab):
    direction = lab.rng.permutation(np.repeat([0, 90, 180, 270, np.nan], 48))
    rate = np.where(direction == 90, 30, 4)
    spikes = {"a": [np.sort(lab.rng.uniform(0, 1, n)) for n in lab.rng.poisson(rate)]}
    experiment = load_experiment("tuning", spikes, {"direction": direction})
    for window in (None, (0, 0.2)):
        [found] = analysis.tuning(experiment, window).table.itertuples()
        assert (found.response, found.best_stimulus) == ("excited", 90)
        assert found.baseline_rate == pytest.approx(4, abs=1.5)


def test_a_laser_that_leads_the_tone(lab):
    laser = lab.rng.integers(2, size=240)
    tone = (0.015, 0.05, 100 * lab.bump(lab.frequency))
    times = lab.spikes((0, 0.5, 5), (-0.15, 0.2, 40 * laser), tone)
    [found] = tones(times, lab, options={"by": "laser"}, laser=laser).itertuples()
    assert found.cf_hz == pytest.approx(4000, rel=0.2)
    assert found.condition_p < 1e-6


def test_of_two_tips_one_is_taken(lab):
    mean = (
        1
        + 8 * lab.bump(lab.frequency, 2000, 0.25)
        + 7 * lab.bump(lab.frequency, 8000, 0.25)
    )
    tip = decoding.characteristic_frequency(
        lab.rng.poisson(mean), lab.frequency, baseline=1
    )
    assert np.abs(np.log2(tip.frequency / np.array([2000, 8000]))).min() < 0.2
