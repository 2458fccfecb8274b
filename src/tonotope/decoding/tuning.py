"""Response areas, and characteristic frequencies with their uncertainty."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tonotope._conditions import condition_means

_SIGNIFICANCE = 0.01
_N_DRAWS = 999


class ResponseArea(NamedTuple):
    """The mean response to each pair of frequency and level."""

    #: The distinct frequencies in Hz, rising.
    frequencies: NDArray
    #: The distinct levels in dB, rising.
    levels: NDArray
    #: Shape (level, frequency). A pair never shown is NaN, and a silent one is 0.
    mean: NDArray
    #: The number of trials behind each mean.
    n_trials: NDArray


class CharacteristicFrequency(NamedTuple):
    """An estimate and its interval, in Hz. Those of an untuned unit are NaN."""

    #: The estimate.
    frequency: float
    #: The lower end of its 95% bootstrap interval.
    low: float
    #: The upper end.
    high: float
    #: Whether the response depends on frequency, at the 1% level.
    tuned: bool
    #: The permutation test's p value, which is at least 0.001.
    p_value: float
    #: The loudest level that the estimate used, in dB.
    level: float
    #: The estimate from each bootstrap sample.
    draws: NDArray


def _checked_trials(
    response: ArrayLike, frequency: ArrayLike, level: ArrayLike | None
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the response, frequency and level of the trials that are not missing."""
    response, frequency = np.asarray(response, float), np.asarray(frequency)
    level = np.zeros(frequency.shape) if level is None else np.asarray(level)
    if response.ndim != 1 or not response.shape == frequency.shape == level.shape:
        raise ValueError(
            "response, frequency and level need one value a trial, but have shapes "
            f"{response.shape}, {frequency.shape} and {level.shape}."
        )
    if not (np.all(frequency > 0) and np.isfinite([frequency, level]).all()):
        raise ValueError("Frequencies must be positive, and levels finite.")
    if np.isinf(response).any() or np.isnan(response).all():
        raise ValueError("The response must have some trials, and none infinite.")
    present = ~np.isnan(response)
    return response[present], frequency[present], level[present]


def response_area(
    response: ArrayLike, frequency: ArrayLike, level: ArrayLike | None = None
) -> ResponseArea:
    """Average one unit's response over the repeats of each tone.

    Parameters
    ----------
    response : array of shape (trial,)
        A spike count or any other size of response. NaN marks a missing trial.
    frequency : array of shape (trial,)
        In Hz.
    level : array of shape (trial,), optional
        In dB. Without it there is one row, at level 0.
    """
    response, frequency, level = _checked_trials(response, frequency, level)
    frequencies, column = np.unique(frequency, return_inverse=True)
    levels, row = np.unique(level, return_inverse=True)
    shape = levels.size, frequencies.size
    cell = row * shape[1] + column
    mean, n_trials = condition_means(cell, response, shape[0] * shape[1])
    return ResponseArea(
        frequencies, levels, mean.reshape(shape), n_trials.reshape(shape)
    )


def characteristic_frequency(
    response: ArrayLike,
    frequency: ArrayLike,
    level: ArrayLike | None = None,
    seed: int | None = 0,
) -> CharacteristicFrequency:
    """Estimate the frequency to which a unit responds at the lowest level.

    Levels are pooled from the quietest upwards until the response has a clear peak
    over frequency, and the estimate is the centre of the symmetric bump that best
    fits that peak. The bump stands on a free baseline, so spontaneous firing does
    not bias it. "Clear" is judged by shuffling frequencies within each level, with
    allowance for the search over bumps and levels. The interval comes from
    resampling the pooled trials. The estimate never lies outside the tones played.

    Parameters
    ----------
    response, frequency, level : arrays of shape (trial,)
        As for `response_area`. A larger level must be louder, so negate attenuations.
    seed : int
        For the shuffles and the resampling.
    """
    response, frequency, level = _checked_trials(response, frequency, level)
    octaves, tone = np.unique(np.log2(frequency, dtype=float), return_inverse=True)
    if octaves.size < 3:
        raise ValueError(f"Tuning needs at least 3 frequencies, not {octaves.size}.")
    rng = np.random.default_rng(seed)
    played = np.eye(octaves.size)[tone]
    _, bumps = _bumps(octaves, 41)

    # Row 0 is the data, and the other rows are its shuffles.
    levels, scores = np.unique(level), []
    totals, residual = np.zeros((1 + _N_DRAWS, octaves.size)), np.zeros(response.size)
    for each in levels:
        here, so_far = level == each, level <= each
        if np.ptp(response[here]):
            residual[here] = response[here] - response[here].mean()
        shuffles = rng.permuted(np.tile(residual[here], (_N_DRAWS, 1)), axis=1)
        totals += np.vstack([residual[here], shuffles]) @ played[here]
        scaled = totals / (residual[so_far].std() or 1)
        scores.append(_fit(scaled, played[so_far].sum(axis=0), bumps).max(axis=1))
    observed, null = np.array(scores)[:, :1], np.max(scores, axis=0)[1:]
    p_values = (1 + np.sum(null >= observed - 1e-4, axis=1)) / (1 + _N_DRAWS)
    p_value, clear = float(p_values.min()), p_values <= _SIGNIFICANCE
    if not clear.any():
        nan = np.nan
        return CharacteristicFrequency(nan, nan, nan, False, p_value, nan, np.empty(0))

    loudest = levels[clear.argmax()]
    residual, played = residual[level <= loudest], played[level <= loudest]
    size = residual.size
    resamples = rng.multinomial(size, np.full(size, 1 / size), _N_DRAWS)
    weights = np.vstack([np.ones(size), resamples])
    centres, bumps = _bumps(octaves, 161)
    fits = _fit(weights * (residual / residual.std()) @ played, weights @ played, bumps)
    estimates = 2 ** centres[fits.argmax(axis=1)]
    low, high = np.quantile(estimates, [0.025, 0.975]).tolist()
    return CharacteristicFrequency(
        float(estimates[0]), low, high, True, p_value, float(loudest), estimates[1:]
    )


def _bumps(octaves: NDArray, n_centres: int) -> tuple[NDArray, NDArray]:
    """Return the centres and values, (tone, bump), of round and flat-topped bumps."""
    span = np.ptp(octaves)
    centre, width, flatness = np.meshgrid(
        np.linspace(octaves[0], octaves[-1], n_centres),
        np.geomspace(span / octaves.size / 2, span / 2, 16),
        [2, 5],
    )
    distance = np.abs(octaves[:, None] - centre.ravel()) / width.ravel()
    # The cap keeps the tails clear of subnormal numbers, which are slow.
    values = np.exp(-np.minimum(distance ** flatness.ravel(), 20))
    return centre.ravel(), values.astype(np.float32)


def _fit(totals: NDArray, n_trials: NDArray, bumps: NDArray) -> NDArray:
    """Score each bump, (draw, bump), in proportion to its correlation with a response.

    `totals` and `n_trials` hold the summed response and the trials at each tone.
    """
    size = n_trials.sum(axis=-1, keepdims=True)
    share = (n_trials / size).astype(np.float32)
    centred = (totals - share * totals.sum(axis=-1, keepdims=True)) / np.sqrt(size)
    variance = share @ bumps**2 - (share @ bumps) ** 2
    return centred.astype(np.float32) @ bumps / np.sqrt(np.maximum(variance, 1e-4))
