"""Bayes' rule on a table of mean counts."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from tonotope._checks import check_values
from tonotope.identification.inputs import non_negative
from tonotope.identification.noise import Noise, check_model


def posterior(
    counts: ArrayLike,
    means: ArrayLike,
    noise: Noise,
    prior: ArrayLike | None = None,
    *,
    population: bool = False,
) -> np.ndarray:
    """Return the probability of each stimulus in a table, given a spike count.

    Parameters
    ----------
    counts : int or array_like
        One count, or one for each trial.
    means : array_like
        Mean count to each stimulus, of any shape. NaN marks a stimulus that was never
        shown, which gets no probability.
    noise : Noise
        How counts scatter about their mean.
    prior : array_like, optional
        Weights of the stimuli, which broadcast to the table and need not sum to 1.
        Equal by default.
    population : bool
        Whether several independent cells were counted together. Cells are then the
        last axis of ``counts`` and the first of ``means``.

    Returns
    -------
    ndarray
        A table of probabilities that sums to 1, for each trial.
    """
    check_model(noise)
    counts, means = np.asarray(counts), np.asarray(means, dtype=float)
    if not population:
        counts, means = counts[..., None], means[None]
    if means.ndim < 2 or counts.shape[-1:] != means.shape[:1]:
        raise ValueError("Give a table of means, and a count, for each cell.")
    shown = ~np.isnan(means).any(axis=0)
    by_cell = np.moveaxis(counts, -1, 0)[(..., *[None] * shown.ndim)]
    terms = map(noise.log_probability, by_cell, np.where(shown, means, 0))
    return combine(terms, prior_weights(prior, shown.shape) * shown)


def prior_weights(prior: ArrayLike | None, shape: tuple[int, ...]) -> np.ndarray:
    """Return a prior as one weight for each stimulus."""
    weights = non_negative(1 if prior is None else prior, "The prior")
    try:
        return np.broadcast_to(weights, shape)
    except ValueError:
        message = f"The prior has shape {weights.shape}, but the stimuli have {shape}."
        raise ValueError(message) from None


def combine(log_likelihoods: Iterable[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Multiply likelihoods by a prior, and normalise over the prior's axes."""
    if not weights.any():
        raise ValueError("The prior has no mass on any possible stimulus.")
    axes = tuple(range(-weights.ndim, 0))
    total = np.zeros(())
    for term in log_likelihoods:
        term = np.where(weights > 0, term, -np.inf)
        total = total + (term - term.max(axis=axes, keepdims=True))
    joint = weights * np.exp(total - total.max(axis=axes, keepdims=True))
    return joint / joint.sum(axis=axes, keepdims=True)


def highest_density(
    probability: ArrayLike, level: float = 0.95, *, axis: int | None = None
) -> np.ndarray:
    """Mark the most probable stimuli that together reach a given probability.

    Stimuli that tie are kept or dropped together, so the region can hold more than
    ``level``, and with few stimuli it usually does.

    Parameters
    ----------
    probability : array_like
        One distribution, of any shape.
    level : float
        The least share of the probability that the region holds.
    axis : int, optional
        If given, each line along this axis is a distribution of its own.

    Returns
    -------
    ndarray of bool
        True inside the region.
    """
    check_values(0 < level < 1, level, "The level is a fraction between 0 and 1")
    probability = non_negative(probability, "A probability")
    ordered = -np.sort(-probability, axis=axis)
    total = np.cumsum(ordered, axis=axis)
    # The margins keep rounding error from breaking ties.
    enough = total >= level * total.max(axis=axis, keepdims=True) * (1 - 1e-12)
    least = np.take_along_axis(ordered, enough.argmax(axis, keepdims=True), axis)
    return probability >= least * (1 - 1e-12)
