"""From a sound to its level by time and frequency band, roughly as the ear has it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from tonotope._checks import check_count, check_values
from tonotope.strf.design.inputs import is_clips

# Seconds over which one bin's window hands over to the next. Of 5 and 10 ms, this
# gave slightly better linear fields for the even-numbered ferret neurons.
CROSSFADE = 0.01
# A window reaches into the next bins, but may not make its own bin this many times
# more powerful (20 dB) than the bin's own samples are. So silence stays silent.
MOST_BORROWED = 100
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
    floor: float | None = None,
    return_floor: bool = False,
) -> Any:
    """Return a sound's level by time bin and frequency band.

    Each bin has one frame, centred on it. The squares of the frames' windows add up
    to one, so every sample counts equally, wherever in a bin it falls. A frame's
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
    floor : float, optional
        The floor of an earlier call, in place of ``dynamic_range``. A model can only
        predict the response to a new sound that is on the floor it was fitted on.
    return_floor : bool
        Whether to return the floor too.

    Returns
    -------
    levels : array of shape (time, band), or a list of them
        Decibels above the floor; 0 is silence.
    floor : float
        With ``return_floor``: a band's power at 0 dB, in squared units of the samples.

    Examples
    --------
    >>> tone = np.sin(2 * np.pi * 2000 * np.arange(4800) / 48_000)
    >>> loud, floor = cochleagram(tone, 48_000, return_floor=True)
    >>> soft = cochleagram(tone / 10, 48_000, floor=floor)
    >>> print(loud.shape, loud.max().round(), soft.max().round())
    (5, 34) 80.0 60.0
    """
    settings = (bin_width, n_bands, lowest, bands_per_octave, dynamic_range)
    if not all(0 < value < np.inf for value in settings):
        raise ValueError(
            "bin_width, n_bands, lowest, bands_per_octave and dynamic_range must all "
            f"be positive and finite, but are {settings}."
        )
    if floor is not None:
        check_values(0 < floor < np.inf, floor, "floor must be a positive power")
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
    if floor is None:
        loudest = max(power.max() for power in powers) or 1
        floor = float(loudest * 10 ** (-dynamic_range / 10))
    clips = [10 * np.log10(np.maximum(power / floor, 1)) for power in powers]
    levels = clips if many else clips[0]
    return (levels, floor) if return_floor else levels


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
    width, fade = round(rate * bin_width), round(rate * CROSSFADE / 2)
    starts = np.round(np.arange(n_bins) * rate * bin_width).astype(int)
    # The square of the window is the bin, blurred by a kernel of unit area.
    kernel = np.hanning(2 * fade + 3)[1:-1] ** 2
    window = np.sqrt(np.convolve(np.ones(width), kernel / kernel.sum()))
    # Padding puts a line of the spectrum on each slope of the narrowest triangle.
    narrowest = centres[0] * (1 - 2 ** (-1 / bands_per_octave))
    n_fft = fft.next_fast_len(max(len(window), int(rate / narrowest) + 1), real=True)
    # A line stands for the frequencies nearest it, so each triangle keeps its area.
    lines = np.arange(1, n_fft // 2 + 1)[:, None] + np.linspace(-0.4, 0.4, 5)
    octaves = np.log2(lines[..., None] * rate / n_fft / centres)
    triangles = np.maximum(1 - bands_per_octave * np.abs(octaves), 0).mean(axis=1)
    triangles *= 2 / (n_fft * width)

    power = np.zeros((n_bins, len(centres)))
    step = max(SAMPLES_PER_BLOCK // n_fft, 1)
    for channel in samples.T:
        # Unsigned samples, and some microphones, rest at a value other than zero.
        rest = np.median(channel[:: len(channel) // SAMPLES_PER_BLOCK + 1])
        for first in range(0, n_bins, step):
            some = starts[first : first + step]
            frames = _frames(channel, rest, some - fade, len(window))
            own = np.mean(frames[:, fade : fade + width] ** 2, axis=1)
            spectrum = fft.rfft(frames * window, n_fft)[:, 1:]
            bands = (spectrum.real**2 + spectrum.imag**2) @ triangles
            total, most = bands.sum(axis=1), MOST_BORROWED * own
            bands[total > most] *= (most[total > most] / total[total > most])[:, None]
            power[first : first + step] += bands
    return power / samples.shape[1]


def _frames(
    channel: NDArray[Any], rest: float, starts: NDArray[np.intp], length: int
) -> NDArray[np.float64]:
    """Cut frames, (frame, sample), from a channel that has silence on either side."""
    begin, end = starts[0], starts[-1] + length
    stretch = channel[max(begin, 0) : end].astype(float) - rest
    stretch = np.pad(stretch, (max(-begin, 0), max(end - len(channel), 0)))
    return sliding_window_view(stretch, length)[starts - begin]
