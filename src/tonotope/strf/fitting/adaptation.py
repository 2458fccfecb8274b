"""The adapting inputs of :class:`AdaptiveSTRF`.

The constants were chosen for held-out prediction of the even-numbered ferret neurons.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.special import expit

INPUT_NAMES = (
    "level",
    "quiet onset",
    "medium onset",
    "loud onset",
    "fast rise",
    "slow rise",
)
# Time constants, as shares of the span of the lags; for 15 lags of 20 ms they are
# 40 ms, 390 ms, 8 ms and 120 ms.
ONSET_MEMORY, CONTRAST_MEMORY, RISE_MEMORIES = 0.13, 1.3, (0.025, 0.4)
LEAST_SPAN = 15  # bins
# The midpoints and slope of the three rate-level curves, in SDs of the stimulus.
MIDPOINTS, FIBRE_SLOPE = (-1, 0, 1), 3
CONTRAST_SPREAD = 3  # channels, as the SD of a Gaussian
LEAST_CONTRAST = 0.2  # SDs of the stimulus; it keeps the gain finite after silence
FORGOTTEN = 30  # time constants, after which a loop's start leaves no trace


def adapting_inputs(
    level: np.ndarray, mean_level: float, n_lags: int, circular: bool
) -> Iterator[np.ndarray]:
    """Yield each input, for a clip in SDs above silence. All are zero in silence."""

    def running_mean(values: np.ndarray, share: float) -> np.ndarray:
        memory = share * max(n_lags, LEAST_SPAN)
        keep = np.exp(-1 / memory)
        lead = int(FORGOTTEN * memory) + 1 if circular else 0
        looped = np.pad(values, ((lead, 0), (0, 0)), "wrap") if lead else values
        return lfilter([0, 1 - keep], [1, -keep], looped, axis=0)[lead:]

    yield level
    for midpoint in mean_level + np.array(MIDPOINTS):
        fibre = expit(FIBRE_SLOPE * (level - midpoint)) - expit(-FIBRE_SLOPE * midpoint)
        yield np.maximum(fibre - running_mean(fibre, ONSET_MEMORY), 0)
    del fibre
    change = np.abs(level - running_mean(level, ONSET_MEMORY))
    change = gaussian_filter1d(change, CONTRAST_SPREAD, mode="nearest")
    contrast = LEAST_CONTRAST + running_mean(change, CONTRAST_MEMORY)
    for share in RISE_MEMORIES:
        yield np.maximum(level - running_mean(level, share), 0) / contrast
