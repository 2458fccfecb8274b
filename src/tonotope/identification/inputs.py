"""Checks on the arrays that the package is given."""

import numpy as np
from numpy.typing import ArrayLike

from tonotope._checks import check_values

Seed = int | np.random.Generator | None


def non_negative(values: ArrayLike, name: str) -> np.ndarray:
    """Return the values as floats, if all are finite and none is negative."""
    values = np.asarray(values, dtype=float)
    valid = (values >= 0) & (values < np.inf)
    check_values(valid, values, f"{name} must be finite and not negative")
    return values


def as_counts(counts: ArrayLike) -> np.ndarray:
    """Return spike counts as floats, if all are whole and none is negative."""
    counts = non_negative(counts, "A spike count")
    check_values(
        counts % 1 == 0, counts, "A spike count must be a whole number, not a rate"
    )
    return counts


def trial_counts(counts: ArrayLike, *stimuli: np.ndarray) -> np.ndarray:
    """Return spike counts, if there is one for each trial of every stimulus array."""
    counts = as_counts(counts)
    if counts.ndim != 1 or not counts.size:
        raise ValueError(f"Give one count for each trial, not shape {counts.shape}.")
    for stimulus in stimuli:
        if stimulus.shape[:1] != counts.shape:
            raise ValueError(
                f"There are {len(counts)} counts, "
                f"but the stimulus has shape {stimulus.shape}."
            )
    return counts
