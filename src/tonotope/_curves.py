"""The width of a peak in a sampled curve."""

import numpy as np
from numpy.typing import NDArray


def width_above(
    places: NDArray, values: NDArray, peak: int | np.intp, least: float
) -> tuple[float, bool]:
    """Return the span about `peak` that reaches `least`, and if an end cuts it."""
    ends, cut = [], False
    for side in (np.arange(peak, -1, -1), np.arange(peak, len(values))):
        if (below := values[side] < least).any():
            pair = side[[below.argmax(), below.argmax() - 1]]
            ends.append(np.interp(least, values[pair], places[pair]))
        else:
            ends, cut = [*ends, places[side[-1]]], True
    return float(ends[1] - ends[0]), cut
