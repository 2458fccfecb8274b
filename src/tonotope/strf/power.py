"""Signal power, and the scores that divide by it.

The method is that of Sahani & Linden, "How linear are auditory cortical
responses?" (NIPS 2002). *Power* is variance over time, with divisor ``T``.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tonotope.strf.design.inputs import check_response, is_clips, split_clips

Array = NDArray[np.float64]


@dataclass(frozen=True)
class SignalPower:
    """The power of one repeat, split into a repeatable part and the rest.

    Attributes
    ----------
    signal : float
        Unbiased estimate of the power of the true mean response. It can be
        negative when the signal is weak.
    noise : float
        Power of the noise in a single repeat.
    standard_error : float
        Standard error of ``signal``. NaN when it is undetermined: if most bins have
        fewer than four repeats, or if the unbiased estimate of its square is
        negative.
    """

    signal: float
    noise: float
    standard_error: float


def signal_power(repeats: ArrayLike | list[Array]) -> SignalPower:
    """Split the power of a repeated response into signal and noise.

    With ``N`` complete repeats the signal power is
    ``(N P(mean) - mean P(repeat)) / (N - 1)``. The noise must have zero mean and be
    independent between repeats; it may have any distribution and be correlated in
    time.

    Parameters
    ----------
    repeats : array of shape (repeat, time), or a list of them
        A list holds clips, which are joined in time and may differ in length and
        in number of repeats. NaN marks a missing sample. A bin with fewer than two
        samples says nothing about the noise and is left out.

    Returns
    -------
    SignalPower
        In squared units of the response.
    """
    samples, _ = _scored_bins(repeats)
    _, signal, noise = _split_power(samples)
    return SignalPower(signal, noise, _standard_error(samples))


def predictive_power(
    repeats: ArrayLike | list[Array], prediction: ArrayLike | list[Array]
) -> float:
    """Return the share of the signal power that a prediction accounts for.

    This is ``(P(mean) - P(mean - prediction)) / signal``. It ignores a constant
    offset, and is not clipped: sampling error can take it above 1, and a harmful
    prediction scores below 0.

    Parameters
    ----------
    repeats : array of shape (repeat, time), or a list of them
        As for :func:`signal_power`.
    prediction : array of shape (time,), or a list of them
        In the units of one repeat.

    Returns
    -------
    float
        NaN, with a warning, if the signal power is not positive.
    """
    return normalised_scores(repeats, prediction)[0]


def cc_norm(
    repeats: ArrayLike | list[Array], prediction: ArrayLike | list[Array]
) -> float:
    """Return the correlation of a prediction with the noise-free response.

    This is ``cov(mean, prediction) / sqrt(signal P(prediction))`` (Schoppe et al.
    2016). It ignores offset and scale, and is not clipped.

    Parameters
    ----------
    repeats : array of shape (repeat, time), or a list of them
        As for :func:`signal_power`.
    prediction : array of shape (time,), or a list of them
        A constant prediction scores 0.

    Returns
    -------
    float
        NaN, with a warning, if the signal power is not positive.
    """
    return normalised_scores(repeats, prediction)[1]


def _clips(data: Any) -> list[Any]:
    return list(data) if is_clips(data) else [data]


def _scored_bins(repeats: ArrayLike | list[Array]) -> tuple[Array, list[NDArray]]:
    """Join the clips, padding with NaN; also say which bins of each were kept."""
    lengths = [np.atleast_1d(clip).shape[-1] for clip in _clips(repeats)]
    joined = check_response(repeats, lengths)
    kept = np.isfinite(joined).sum(axis=0) >= 2
    if kept.sum() < 2:
        raise ValueError(
            "Signal power needs at least two repeats of at least two time bins, as an "
            "array of shape (repeat, time). A list of arrays is read as clips."
        )
    samples = joined.compress(kept, axis=1)
    # Shifting by one of the samples makes a constant response exactly zero.
    return samples - np.nanmin(samples), split_clips(kept, lengths)


def _split_power(samples: Array) -> tuple[Array, float, float]:
    """Return the mean, and signal and noise power; each bin has its own count."""
    present = ~np.isnan(samples)
    count = present.sum(axis=0)
    mean = samples.sum(axis=0, where=present) / count
    residual = np.where(present, samples - mean, 0)
    squares = np.einsum("rt,rt->t", residual, residual)
    noise, noise_in_mean = (
        np.mean(squares / divisor) - np.sum((residual @ divisor**-0.5 / len(mean)) ** 2)
        for divisor in (count - 1, count * (count - 1))
    )
    return mean, float(mean.var() - noise_in_mean), float(max(noise, 0))


def _standard_error(samples: Array) -> float:
    """Return the root of the unbiased variance of the signal power.

    The signal power is a U-statistic, the mean covariance of two distinct repeats,
    so its variance follows from how those covariances scatter about their mean.
    """
    count = np.isfinite(samples).sum(axis=0).astype(float)
    enough = count >= 4
    if enough.mean() < 0.5:
        return np.nan
    seen = np.isfinite(samples).astype(float)
    mean = np.nanmean(samples, axis=0)
    offset = np.nansum(samples - mean, axis=1) / np.maximum(seen.sum(axis=1), 1)
    centred = np.nan_to_num(samples - mean.mean() - offset[:, None])
    pairs = count * (count - 1)
    square = (centred.sum(axis=0) ** 2 - (centred**2).sum(axis=0)) / pairs
    quadruples = np.where(enough, pairs * (count - 2) * (count - 3), np.inf)
    weight = 1 / (len(mean) * np.sqrt(quadruples))
    scatter = (centred * weight) @ centred.T - (seen * weight * square) @ seen.T
    np.fill_diagonal(scatter, 0)
    variance = 4 * (scatter.sum(axis=1) ** 2).sum() - 2 * (scatter**2).sum()
    # Bins with two or three repeats add variance in inverse proportion to their pairs.
    variance *= (1 / pairs).sum() / (1 / pairs[enough]).sum()
    rounding = (1e-12 * mean.var()) ** 2
    return float(np.sqrt(max(variance, 0))) if variance >= -rounding else np.nan


def normalised_scores(
    repeats: ArrayLike | list[Array], prediction: ArrayLike | list[Array]
) -> tuple[float, float]:
    """Return :func:`predictive_power` and :func:`cc_norm`, which share their work."""
    samples, kept = _scored_bins(repeats)
    clips = [np.asarray(clip, float) for clip in _clips(prediction)]
    found, wanted = [clip.shape for clip in clips], [keep.shape for keep in kept]
    if found != wanted:
        raise ValueError(
            f"The prediction has clips of shape {found}; the response needs {wanted}."
        )
    predicted = np.concatenate(clips)[np.concatenate(kept)]
    if not np.isfinite(predicted).all():
        raise ValueError("The prediction is NaN or infinite in a bin that is scored.")
    mean, signal, noise = _split_power(samples)
    if signal <= 1e-12 * (signal + noise):
        warnings.warn(
            f"The signal power ({signal:.3g}) is not positive: the response is silent "
            "or does not repeat, so the score is NaN.",
            RuntimeWarning,
            stacklevel=3,
        )
        return np.nan, np.nan
    covariance = np.mean((mean - mean.mean()) * (predicted - predicted.mean()))
    spread = predicted.std() if np.ptp(predicted) else np.inf
    return (
        float((mean.var() - (mean - predicted).var()) / signal),
        float(covariance / (np.sqrt(signal) * spread)),
    )
