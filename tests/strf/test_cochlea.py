import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

from tonotope.strf import band_frequencies, cochleagram


def tone(frequency, rate=48_000, duration=0.2):
    return np.sin(2 * np.pi * frequency * np.arange(round(rate * duration)) / rate)


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_828.125, 192_000])
@pytest.mark.parametrize("width", [0.001, 0.005, 0.02])
def test_a_tone_peaks_in_its_band_at_any_rate_and_width(rate, width):
    for band in (3, 12, 21):
        sound = tone(band_frequencies()[band], rate)
        levels = cochleagram(sound, rate, bin_width=width)
        assert levels.shape == (round(0.2 / width), 34)
        assert levels[len(levels) // 2].argmax() == band
        assert levels.max() == pytest.approx(80)


def band_power(sound, **options):
    levels, floor = cochleagram(sound, 48_000, return_floor=True, **options)
    return floor * np.where(levels > 0, 10 ** (levels / 10), 0)


def test_agrees_with_scipys_spectrum():
    noise = np.random.default_rng(0).normal(size=480_000)
    sound = signal.lfilter([1], [1, -0.9], noise)
    lines, density = signal.welch(sound, 48_000, nperseg=1440, nfft=9600)
    corners = np.log2(500) + np.arange(-1, 35) / 6
    triangles = [
        np.interp(np.log2(lines[1:]), corners[band : band + 3], [0, 1, 0])
        for band in range(34)
    ]
    expected = triangles @ density[1:] * lines[1]
    assert_allclose(band_power(sound).mean(axis=0), expected, rtol=0.05)


@pytest.mark.parametrize("width", [0.002, 0.005, 0.02])
def test_a_pip_keeps_its_energy_and_its_time_wherever_it_falls(width):
    pip = tone(4000, duration=0.005) * np.hanning(240)
    for start in range(4800, 5760, 60):
        sound = np.zeros(9600)
        sound[start : start + 240] = pip
        power = band_power(sound, bin_width=width).sum(axis=1)
        lost = 10 * np.log10(pip @ pip / (48_000 * width * power.sum()))
        assert -0.1 < lost < 1.5
        centre = np.average(np.arange(len(power)) + 0.5, weights=power)
        assert abs(centre * width - (start + 120) / 48_000) <= width / 2


def test_a_click_is_in_its_own_bin_even_at_the_edge():
    places = 4800 * np.arange(9) + np.array([0, 0, 1, 100, 480, 900, 958, 959, 960])
    sound = np.zeros(48_000)
    sound[places] = 1
    levels = cochleagram(sound, 48_000).max(axis=1)
    assert np.flatnonzero(levels).tolist() == (places // 960).tolist()
    assert np.ptp(levels[places // 960]) < 3.1


def test_a_later_sound_can_share_the_floor():
    together = cochleagram([tone(2000), tone(4000) / 30], 48_000)
    _, floor = cochleagram(tone(2000), 48_000, return_floor=True)
    assert_allclose(cochleagram(tone(4000) / 30, 48_000, floor=floor), together[1])


def test_clips_share_a_floor_whatever_their_rates():
    clips = [tone(4000), tone(4000, 22_050, 0.1) / 10, np.zeros(960)]
    loud, quiet, silent = cochleagram(clips, [48_000, 22_050, 48_000])
    assert (len(loud), len(quiet)) == (10, 5)
    # The rates' spectral lines meet the triangle's apex differently, by up to 5%.
    assert loud.max() - quiet.max() == pytest.approx(20, abs=0.2)
    assert not silent.any()
    assert not quiet[:, band_frequencies() > 12_500].any()


@pytest.mark.parametrize("width", [0.002, 0.02])
def test_silence_before_a_sound_stays_silent(width):
    levels = cochleagram(np.r_[np.zeros(4800), tone(2000)], 48_000, bin_width=width)
    assert np.flatnonzero(levels.any(axis=1))[0] == round(0.1 / width)


def test_bins_do_not_drift_when_a_bin_is_not_a_whole_number_of_samples():
    sound = np.zeros(22_050 * 30)
    sound[round(29.505 * 22_050)] = 1
    levels = cochleagram(sound, 22_050, bin_width=0.01)
    assert (len(levels), levels.sum(axis=1).argmax()) == (3000, 2950)


def test_sample_formats_agree():
    samples = np.random.default_rng(1).integers(-128, 128, 9600)
    expected = cochleagram(samples / 128, 48_000)
    for sound in (
        (samples * 256).astype(np.int16),
        (samples + 128).astype(np.uint8),
        np.c_[samples, -samples],
        samples.tolist(),
    ):
        assert_allclose(cochleagram(sound, 48_000), expected, atol=1e-8)


def test_silence_is_zero():
    assert not cochleagram(np.zeros(4800), 48_000).any()


@pytest.mark.parametrize(
    ("sound", "rate", "options", "message"),
    [
        (np.r_[tone(900), np.nan], 48_000, {}, "not finite at sample 9600"),
        ([tone(900), np.ones(5)], 48_000, {}, "Clip 1 has shape"),
        (np.zeros((2, 9600)), 48_000, {}, "time runs down the rows"),
        (tone(900), 48, {}, "rate in hertz"),
        (tone(900), 48_000, {"bin_width": 20}, "in seconds"),
        (tone(900), 48_000, {"dynamic_range": -80}, "positive"),
        (tone(900), 48_000, {"floor": -80}, "positive power"),
        (tone(900), 48_000, {"n_bands": 2.5}, "whole number"),
        (tone(900), [48_000, 44_100], {}, "one sample rate"),
        ("sound.wav", 48_000, {}, "real numbers"),
    ],
)
def test_bad_input_names_its_cause(sound, rate, options, message):
    with pytest.raises(ValueError, match=message):
        cochleagram(sound, rate, **options)
