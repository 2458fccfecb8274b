"""Tests of whether a response is locked to its stimulus, by shifting it in time."""

import numpy as np
from scipy import fft

from tonotope.strf.design.inputs import Repeats, check_repeats
from tonotope.strf.power import Array, group_repeats

N_SHIFTS = 999


def reliability_test(repeats: Repeats, seed: int | None = 0) -> float:
    """Return the chance that a response not locked to the clips would repeat so well.

    The statistic is the sum, over pairs of repeats of a clip, of their product. It is
    compared with its values when the repeats are rotated in time against each other,
    which keeps their bursts and slow swings. Each repeat first loses its mean and its
    linear trend, so a drifting rate does not count. Unlike the standard error of
    :func:`signal_power`, this works from two repeats up.

    Parameters
    ----------
    repeats : array of shape (repeat, time), or a list of them
        As for :func:`signal_power`.
    seed : int

    Returns
    -------
    float
        A p value, which is at least 0.001.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> reliability_test(rng.poisson(rng.exponential(size=2000), (3, 2000)))
    0.001
    """
    return _shift_test(check_repeats(repeats), seed)


def prediction_test(
    repeats: Repeats, prediction: Repeats, seed: int | None = 0
) -> float:
    """Return the chance that held-out predictions of noise would match it so well.

    This is :func:`reliability_test` between the prediction and the mean response, so
    it needs no repeats. Each fold both trains the others' models and is tested by
    them, which counts a chance likeness twice. The test allows for that.

    Parameters
    ----------
    repeats, prediction
        As for :func:`predictive_power`.
    seed : int
    """
    means = [np.ma.masked_invalid(clip).mean(axis=0) for clip in check_repeats(repeats)]
    predicted = check_repeats(prediction, list(map(len, means)))
    pairs = zip(means, predicted, strict=True)
    return _shift_test([np.vstack([m.filled(np.nan), p]) for m, p in pairs], seed, 2)


def _shift_test(clips: list[Array], seed: int | None, inflation: float = 1) -> float:
    """Test the rows of the clips, with the shifts' variance multiplied by `inflation`.

    Each repeat is rotated against the sum of those before it. One Fourier transform
    gives that product for every rotation, from which the draws then pick.
    """
    rng = np.random.default_rng(seed)
    observed, shifted, scale = 0.0, np.zeros(N_SHIFTS), 0.0
    for clip in clips:
        clip = clip[:, np.isfinite(clip).sum(axis=0) > 1]
        if clip.shape[1] < 3:
            continue
        scale += np.nansum(clip**2)
        spectra = fft.rfft(_detrended(group_repeats(clip)))
        earlier = np.cumsum(spectra[:-1], axis=0)
        products = fft.irfft(earlier * spectra[1:].conj(), clip.shape[1])
        shifts = rng.integers(clip.shape[1], size=(len(products), N_SHIFTS))
        observed += products[:, 0].sum()
        shifted += np.take_along_axis(products, shifts, axis=1).sum(axis=0)
    # Ties, which are common with few spikes, must not be broken by rounding.
    as_large = np.sqrt(inflation) * shifted >= observed - 1e-12 * scale
    return float((1 + as_large.sum()) / (1 + N_SHIFTS))


def _detrended(clip: Array) -> Array:
    """Take from each repeat its least-squares line. Missing samples become zero."""
    seen = np.isfinite(clip)
    n_seen = np.maximum(seen.sum(axis=1, keepdims=True), 1)
    both = seen * np.array(np.broadcast_arrays(np.nan_to_num(clip), range(len(clip.T))))
    values, time = seen * (both - both.sum(axis=2, keepdims=True) / n_seen)
    slope = np.vecdot(values, time) / np.maximum(np.vecdot(time, time), 0.5)
    return values - slope[:, None] * time
