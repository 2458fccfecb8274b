"""Trials grouped by condition: their means, and their shares of the folds."""

import numpy as np
from numpy.typing import NDArray


def condition_means(
    condition: NDArray[np.intp], values: NDArray, n_conditions: int = 0
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return each condition's mean value (NaN if never shown) and number of trials."""
    n_trials = np.bincount(condition, minlength=n_conditions)
    totals = np.bincount(condition, values, n_conditions)
    return totals / np.where(n_trials, n_trials, np.nan), n_trials


def deal_folds(
    condition: NDArray, n_folds: int, seed: int | None = None
) -> NDArray[np.intp]:
    """Deal each condition's trials to the folds in turn, like cards.

    Unlike StratifiedKFold, this accepts conditions with fewer trials than folds.
    With a seed, the trials are shuffled first.
    """
    order = np.arange(len(condition))
    if seed is not None:
        order = np.random.default_rng(seed).permutation(order)
    return np.argsort(order[np.argsort(condition[order], kind="stable")]) % n_folds
