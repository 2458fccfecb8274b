"""Tests of certainty functions on trials that played no part in making them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binom

from tonotope import limits
from tonotope._checks import check_values
from tonotope._conditions import deal_folds
from tonotope.identification.bayes import highest_density, posterior
from tonotope.identification.inputs import as_counts
from tonotope.identification.noise import NegativeBinomial, Noise, check_family
from tonotope.identification.tuning import tuning_curve

# Added to each stimulus's total (the Jeffreys prior of a Poisson rate), so that a few
# silent trials do not make a spike impossible.
PRIOR_SPIKES = 0.5


class Coverage(NamedTuple):
    """How often regions held the true stimulus, against how often they should have."""

    claimed: float
    """Mean probability inside the regions; with few stimuli, above their level."""
    observed: float
    """Share of trials whose stimulus lay inside the region."""
    standard_error: float
    """Of ``observed``, if the claims were right and the trials independent."""
    size: float
    """Mean share of the stimuli inside a region."""
    n_trials: int
    """Number of trials tested."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The result of :func:`hold_out`, for the trials that could be tested.

    Attributes
    ----------
    values : ndarray of shape (stimulus,) or (stimulus, dimension)
        The candidate stimuli.
    prior : ndarray of shape (stimulus,)
        The share of trials that showed each.
    index : ndarray of shape (trial,)
        Each trial's true stimulus, as a place in ``values``.
    counts : ndarray of shape (trial,)
        Each trial's spike count.
    probability : ndarray of shape (trial, stimulus)
        Each trial's certainty function.
    log_likelihood : ndarray of shape (trial,)
        Natural logarithm of the probability of the count, given the true stimulus.
    means : ndarray of shape (stimulus,)
        Mean counts estimated from all the trials, for use on new ones.
    noise : Noise
        The noise model, likewise.
    """

    values: np.ndarray
    prior: np.ndarray
    index: np.ndarray
    counts: np.ndarray
    probability: np.ndarray
    log_likelihood: np.ndarray
    means: np.ndarray
    noise: Noise

    def posterior(self, counts: ArrayLike) -> np.ndarray:
        """Return the certainty function for each of some new counts."""
        return posterior(counts, self.means, self.noise, self.prior)

    def coverage(self, level: float = 0.95, *, at_least: int = 0) -> Coverage:
        """Compare the highest-density regions of one level with the true stimuli.

        Only trials with ``at_least`` this many spikes are used.
        """
        inside, mass, held = self._regions(level, at_least)
        return Coverage(
            claimed=float(mass.mean()),
            observed=float(held.mean()),
            standard_error=float(np.sqrt(mass @ (1 - mass)) / len(mass)),
            size=float(inside.mean()),
            n_trials=len(mass),
        )

    def coverage_test(self, level: float = 0.95, *, at_least: int = 0) -> float:
        """Return the exact chance that honest regions would miss this often, or more.

        Where few misses are expected, a standard error is no guide: one miss can be
        many of them. The arguments are those of :meth:`coverage`.
        """
        _, mass, held = self._regions(level, at_least)
        fewer = np.arange(np.count_nonzero(~held))
        if not fewer.size:
            return 1.0
        masses, n_trials = np.unique(mass, return_counts=True)
        chances, reach = np.ones(1), fewer[: n_trials.max() + 1]
        for own in binom.pmf(reach, n_trials[:, None], 1 - masses[:, None]):
            chances = np.convolve(chances, own)[: len(fewer)]
        return max(float(1 - chances.sum()), 0.0)

    def _regions(
        self, level: float, at_least: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each trial's region, its probability, and if it held the truth."""
        chosen = self.counts >= at_least
        check_values(chosen.any(), at_least, "at_least must leave some trials")
        probability = self.probability[chosen]
        inside = highest_density(probability, level, axis=1)
        mass = np.minimum((probability * inside).sum(axis=1), 1)
        return inside, mass, inside[np.arange(len(inside)), self.index[chosen]]

    def calibration(self) -> np.ndarray:
        """Return the claimed and the observed coverage, a row for each of six levels.

        The levels are 0.3, 0.5, 0.7, 0.8, 0.9 and 0.95.
        """
        levels = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
        return np.array([self.coverage(level)[:2] for level in levels])

    def information(self) -> float:
        """Return the mean bits a trial gained about the true stimulus, over the prior.

        Errors in the model lower it, and for an untuned cell it is usually negative.
        """
        truth = self.probability[np.arange(len(self.index)), self.index]
        return float(np.log2(np.maximum(truth, 1e-300) / self.prior[self.index]).mean())


def hold_out(
    stimulus: ArrayLike,
    counts: ArrayLike,
    noise: type[Noise] = NegativeBinomial,
    *,
    period: float | None = None,
    n_folds: int = 10,
) -> HeldOut:
    """Compute each trial's certainty function from the other trials alone.

    The repeats of each stimulus are dealt in turn to the folds. No tuning shape is
    assumed: a stimulus's mean is its training total, plus half a spike, over its
    number of training trials. The noise is fitted to each training count against the
    mean of the *other* training repeats, so it includes the error in those means.

    Parameters
    ----------
    stimulus, counts, period
        As for :func:`tuning_curve`. Blank trials, and stimuli shown only once, are left
        out. Trials times stimuli may be at most 20 million.
    noise : type of Noise
        The noise model to fit.
    n_folds : int
        Number of folds.

    Examples
    --------
    >>> stimulus = np.tile([1, 2], 50)
    >>> counts = np.random.default_rng(0).poisson(20 * stimulus - 19)
    >>> round(hold_out(stimulus, counts).information(), 1)
    1.0
    """
    check_family(noise)
    check_values(n_folds >= 2, n_folds, "n_folds must be at least 2")
    curve = tuning_curve(stimulus, counts, period=period)
    repeated = curve.repeats > 1
    if repeated.sum() < 2:
        raise ValueError(
            "Testing needs two or more stimuli, each shown at least twice."
        )
    tested = (curve.index >= 0) & repeated[curve.index]
    index = (np.cumsum(repeated) - 1)[curve.index[tested]]
    spikes = as_counts(counts)[tested]
    if not spikes.any():
        raise ValueError("The cell is silent: there are no spikes in these trials.")
    prior = np.bincount(index) / len(index)
    if len(index) * len(prior) > limits.PROBABILITIES:
        raise ValueError(
            f"{len(index):,} trials of {len(prior):,} stimuli are too many to test: "
            "round the stimulus to fewer values."
        )

    folds = deal_folds(index, n_folds)
    probability = np.empty((len(index), len(prior)))
    log_likelihood = np.empty(len(index))
    for fold in np.unique(folds):
        test = folds == fold
        means, model = _train(index[~test], spikes[~test], noise)
        seen, which = np.unique(spikes[test], return_inverse=True)
        probability[test] = posterior(seen, means, model, prior)[which]
        log_likelihood[test] = model.log_probability(spikes[test], means[index[test]])
    return HeldOut(
        curve.values[repeated],
        prior,
        index,
        spikes,
        probability,
        log_likelihood,
        *_train(index, spikes, noise),
    )


def _train(
    index: np.ndarray, counts: np.ndarray, noise: type[Noise]
) -> tuple[np.ndarray, Noise]:
    repeats, totals = np.bincount(index), np.bincount(index, counts) + PRIOR_SPIKES
    usable = repeats[index] > 1
    if not usable.any():
        raise ValueError("Too few repeats are left to fit the noise: use more folds.")
    index, counts = index[usable], counts[usable]
    others = (totals[index] - counts) / (repeats[index] - 1)
    return totals / repeats, noise.fit(counts, others)
