"""Measured tuning curves: the mean and variance of the count to each stimulus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tonotope._checks import check_values
from tonotope._conditions import condition_means
from tonotope.identification.inputs import trial_counts


@dataclass(frozen=True, eq=False)
class TuningCurve:
    """The result of :func:`tuning_curve`.

    Attributes
    ----------
    values : ndarray of shape (stimulus,) or (stimulus, dimension)
        The stimuli.
    mean, variance : ndarray of shape (stimulus,)
        Of the count. The mean is NaN for a stimulus that was never shown, and the
        (unbiased) variance for one shown fewer than two times.
    repeats : ndarray of shape (stimulus,)
        Number of trials.
    blank : float
        Mean count in the blank trials, or NaN if there are none.
    index : ndarray of shape (trial,)
        Each trial's place in ``values``, or -1 if it has none.
    """

    values: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    repeats: np.ndarray
    blank: float
    index: np.ndarray

    @property
    def standard_error(self) -> np.ndarray:
        """The standard error of each mean."""
        return np.sqrt(self.variance / self.repeats)

    @property
    def variance_ratio(self) -> float:
        """Variance over mean, averaged across the stimuli that drew any spikes.

        Each is weighted by its degrees of freedom. NaN if none was repeated.
        """
        usable = (self.repeats > 1) & (self.mean > 0)
        if not usable.any():
            return np.nan
        ratios = self.variance[usable] / self.mean[usable]
        return float(np.average(ratios, weights=self.repeats[usable] - 1))


def tuning_curve(
    stimulus: ArrayLike,
    counts: ArrayLike,
    *,
    values: ArrayLike | None = None,
    period: float | None = None,
) -> TuningCurve:
    """Group spike counts by stimulus.

    Parameters
    ----------
    stimulus : array_like of shape (trial,) or (trial, dimension)
        Each trial's stimulus. NaN marks a blank trial.
    counts : array_like of shape (trial,)
        Spikes in each trial.
    values : array_like, optional
        The stimuli to report. By default, all that were shown, in rising order.
    period : float, optional
        For a circular stimulus, the value that is the same as 0, such as 360.

    Examples
    --------
    >>> tuning_curve([0, 90, 360, np.nan], [4, 1, 6, 0], period=360).mean.tolist()
    [5.0, 1.0]
    """
    stimulus = _tidy(stimulus, period)
    counts = trial_counts(counts, stimulus)
    blank = np.isnan(stimulus).reshape(len(counts), -1).any(axis=1)
    shown = stimulus[~blank]
    wanted = np.unique(shown, axis=0) if values is None else _tidy(values, period)
    _, label = np.unique(np.concatenate([wanted, shown]), axis=0, return_inverse=True)
    if len(set(label[: len(wanted)].tolist())) < len(wanted):
        raise ValueError("values lists the same stimulus twice.")
    place = np.full(len(label), -1)
    place[label[: len(wanted)]] = np.arange(len(wanted))
    index = np.full(len(counts), -1)
    index[~blank] = place[label[len(wanted) :]]

    group, spikes = index[index >= 0], counts[index >= 0]
    mean, repeats = condition_means(group, spikes, len(wanted))
    squares = np.bincount(group, (spikes - mean[group]) ** 2, len(wanted))
    variance = squares / np.where(repeats > 1, repeats - 1, np.nan)
    baseline = float(counts[blank].mean()) if blank.any() else np.nan
    return TuningCurve(wanted, mean, variance, repeats, baseline, index)


def _tidy(stimulus: ArrayLike, period: float | None) -> np.ndarray:
    """Return stimuli as floats, with circular ones wrapped into one period."""
    stimulus = np.asarray(stimulus, dtype=float)
    check_values(
        ~np.isinf(stimulus), stimulus, "A stimulus must be finite, or NaN if blank"
    )
    if period is None:
        return stimulus
    check_values(0 < period < np.inf, period, "The period must be positive")
    # Rounding makes -0.1 and 359.9 the same stimulus.
    wrapped = np.round(stimulus % period, 9)
    return np.where(wrapped == np.round(period, 9), 0, wrapped)
