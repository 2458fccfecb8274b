"""From a sound to its level by time and frequency band, roughly as the ear has it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from tonotope._checks import check_count
from tonotope.strf.design.inputs import is_clips

SHORTEST_FRAME = 0.01
SAMPLES_PER_BLOCK = 2**18


def band_frequencies(
    n_bands: int = 34, lowest: float = 500.0, bands_per_octave: float = 6
) -> NDArray[np.float64]:
    """Return the centre of each band of :func:`cochleagram`, in hertz."""
    return lowest * 2 ** (np.arange(check_count("n_bands", n_bands)) / bands_per_octave)


def cochleagram(
    sound: ArrayLike | Sequence[NDArray[Any]],
    sample_rate: float | Sequence[float],
    *,
    bin_width: float = 0.02,
    n_bands: int = 34,
    lowest: float = 500.0,
    bands_per_octave: float = 6,
    dynamic_range: float = 80.0,
) -> Any:
    """Return a sound's level by time bin and frequency band.

    Each bin has one Hann frame, which ends with the bin, so that no bin hears
    later sound. The frame is as long as the bin, or 10 ms if that is more. Its
    power spectrum is summed under triangles spaced evenly in octaves.

    Parameters
    ----------
    sound : array of shape (sample,) or (sample, channel), or a list of them
        Floating-point or integer samples. The channels' powers are averaged.
        The clips of a list share one floor, and so keep their relative levels;
        they must be in the same units.
    sample_rate : float, or one for each clip
        Samples per second. A band above half of this rate is silent.
    bin_width : float
        Seconds. What is left over after the last whole bin is dropped.
    n_bands, lowest, bands_per_octave
        The bands, as in :func:`band_frequencies`: 0.5 to 22.6 kHz by default.
    dynamic_range : float
        Decibels from the floor to the loudest bin and band of all the clips.

    Returns
    -------
    array of shape (time, band), or a list of them
        Decibels above the floor; 0 is silence.
    """
    settings = (bin_width, n_bands, lowest, bands_per_octave, dynamic_range)
    if not all(0 < value < np.inf for value in settings):
        raise ValueError(
            "bin_width, n_bands, lowest, bands_per_octave and dynamic_range must all "
            f"be positive and finite, but are {settings}."
        )
    many = is_clips(sound)
    clips: Any = sound if many else [sound]
    if np.size(sample_rate) not in (1, len(clips)):
        raise ValueError(
            f"Give one sample rate, or one for each of {len(clips)} clips."
        )
    centres = band_frequencies(n_bands, lowest, bands_per_octave)
    powers = []
    for index, rate in enumerate(np.broadcast_to(sample_rate, len(clips))):
        name = f"Clip {index}" if many else "The sound"
        samples = _checked(clips[index], rate, bin_width, lowest, name)
        powers.append(_band_power(samples, rate, bin_width, centres, bands_per_octave))
    floor = max(power.max() for power in powers) * 10 ** (-dynamic_range / 10)
    levels = [10 * np.log10(np.maximum(power / (floor or 1), 1)) for power in powers]
    return levels if many else levels[0]


def _checked(
    sound: ArrayLike, rate: float, bin_width: float, lowest: float, name: str
) -> NDArray[Any]:
    samples = np.asarray(sound)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must be real numbers, (sample,) or (sample, channel)."
        )
    if not 2 * lowest < rate < np.inf:
        raise ValueError(
            f"{name} has a sample rate of {rate:g} Hz, which cannot carry the lowest "
            f"band, at {lowest:g} Hz. Give the rate in hertz, or reduce lowest."
        )
    if not 1 <= rate * bin_width <= len(samples) + 0.5:
        raise ValueError(
            f"{name} has shape {samples.shape}, and a bin of {bin_width:g} s is "
            f"{rate * bin_width:g} samples. It needs a whole bin, of one sample or "
            "more: bin_width is in seconds, and time runs down the rows."
        )
    if not (finite := np.isfinite(samples)).all():
        raise ValueError(
            f"{name} is not finite at sample {np.argwhere(~finite)[0, 0]}."
        )
    return samples.reshape(len(samples), -1)


def _band_power(
    samples: NDArray[Any],
    rate: float,
    bin_width: float,
    centres: NDArray[np.float64],
    bands_per_octave: float,
) -> NDArray[np.float64]:
    n_bins = int((len(samples) + 0.5) / (rate * bin_width))
    ends = np.round(np.arange(1, n_bins + 1) * rate * bin_width).astype(int)
    length = max(round(rate * max(bin_width, SHORTEST_FRAME)), 2)
    window = np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2
    # Padding puts a line of the spectrum on each slope of the narrowest triangle.
    narrowest = centres[0] * (1 - 2 ** (-1 / bands_per_octave))
    n_fft = fft.next_fast_len(max(length, int(rate / narrowest) + 1), real=True)
    octaves = np.log2(fft.rfftfreq(n_fft, 1 / rate)[1:, None] / centres)
    triangles = np.maximum(1 - bands_per_octave * np.abs(octaves), 0)
    triangles /= n_fft * (window @ window) * samples.shape[1]

    power = np.zeros((n_bins, len(centres)))
    step = max(SAMPLES_PER_BLOCK // n_fft, 1)
    for start in range(0, n_bins, step):
        indices = ends[start : start + step, None] + np.arange(-length, 0)
        indices = indices.clip(0, len(samples) - 1)
        for channel in samples.T:
            frames = channel[indices].astype(float)
            # An offset, as in unsigned samples, would leak into the low bands.
            frames -= frames.mean(axis=1, keepdims=True)
            spectrum = fft.rfft(frames * window, n_fft)[:, 1:]
            power[start : start + step] += np.abs(spectrum) ** 2 @ triangles
    return power
