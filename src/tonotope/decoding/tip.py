"""The tip of a response area: which V-shaped areas could have given the responses."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

N_CENTRES, N_WIDTHS = 81, 7
# Rate rises with level over about this many decibels, and the tip's threshold lies
# this far below the first level that shows it (or above, where only a trace shows).
RISE_DB, DEPTHS_DB = 4.0, (-8, 4, 14, 26)
# A flank's width is the octaves in which the threshold rises this much.
FLANK_DB = 10
# The prior's SD for the log of the ratio of the two flanks' widths.
SKEW_SD = 1.0


def tip_posterior(
    octaves: NDArray, levels: NDArray, mean: NDArray, n_trials: NDArray, noise: float
) -> tuple[NDArray, NDArray]:
    """Return a grid of octaves, and the probability that the tip is at each.

    A candidate area has its own threshold, and a straight or rounded flank of its own
    width on either side. At each level it is scaled to fit, on a free baseline.

    Parameters
    ----------
    octaves, levels : arrays
        The tones, and the decibels above the first level that shows a tip.
    mean, n_trials : arrays of shape (level, tone)
        Of the responses, signed so that the tip is a peak.
    noise : float
        The variance of one trial's response.
    """
    centres, shapes, log_prior = _areas(tuple(octaves), tuple(levels))
    explained, total = 0.0, 0.0
    for row, n, shape in zip(np.nan_to_num(mean), n_trials, shapes, strict=True):
        centred = row - np.average(row, weights=n)
        moments = np.array([n * centred, n], dtype=np.float32) @ shape
        spread = n.astype(np.float32) @ shape**2 - moments[1] ** 2 / n.sum()
        fit = np.maximum(moments[0], 0) ** 2 / np.maximum(spread, 1e-4 * n.sum())
        explained, total = explained + fit.astype(float), total + n @ centred**2
    # Where no candidate fits well, the misfit counts as noise.
    freedom = max(np.count_nonzero(n_trials) - 2 * len(levels) - 3, 3)
    noise = max(noise, (total - np.max(explained)) / freedom, 1e-4 * total)
    log_posterior = explained / noise / 2 + log_prior
    weights = np.exp(log_posterior - log_posterior.max()).reshape(N_CENTRES, -1)
    return centres, weights.sum(axis=1) / weights.sum()


@lru_cache(maxsize=8)
def _areas(
    octaves: tuple[float, ...], levels: tuple[float, ...]
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the centres, the areas as (level, tone, area), and their log prior."""
    span = octaves[-1] - octaves[0]
    centres = np.linspace(octaves[0], octaves[-1], N_CENTRES)
    widths = np.geomspace(span / len(octaves) / 4, span / 3, N_WIDTHS)
    below, above, power, depth = np.array(
        list(product(widths, widths, (1, 2), DEPTHS_DB)), dtype=np.float32
    ).T
    distance = (np.array(octaves)[:, None] - centres)[..., None].astype(np.float32)
    rise = FLANK_DB * np.maximum(-distance / below, distance / above) ** power
    # The floor keeps the tails clear of subnormal numbers, which are slow.
    drives = [np.maximum((float(db) + depth - rise) / RISE_DB, -15) for db in levels]
    shapes = expit(np.array(drives)).reshape(len(levels), len(octaves), -1)
    log_prior = -0.5 * (np.log(below / above) / SKEW_SD) ** 2
    return centres, shapes, np.tile(log_prior, N_CENTRES)
