"""The three forms that responses take, each of which counts in windows of a trial.

Every `counts` takes a unit's name, rising edges in seconds from the onset, and some
rows of the table of trials. It returns floats of shape (trial, window), with NaN
wherever any part of the window was not recorded.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tonotope import limits
from tonotope.options import option
from tonotope.recordings.binning import count_spikes, rounding

Array = NDArray[np.float64]
Units = dict[str, Array]
NEVER: Array = np.empty((0, 2))


@dataclass
class ClockedSpikes:
    """Spike times on the clock of the whole recording."""

    spikes: Units
    unobserved: Units = field(default_factory=dict)
    """For some units, the (start, stop) of stretches in which they were not held."""
    gaps: Array = field(default_factory=NEVER.copy)
    """Likewise, for all units."""
    span = (-np.inf, np.inf)
    resolution = labels = None

    def __post_init__(self) -> None:
        self.units = list(self.spikes)

    def counts(self, unit: str, edges: Array, trials: pd.DataFrame) -> Array:
        onsets = trials.onset.to_numpy()
        counts = count_spikes(self.spikes[unit], onsets, edges).astype(float)
        gaps = np.vstack([self.gaps, self.unobserved.get(unit, NEVER)])
        if gaps.size:
            starts, stops = np.sort(gaps, axis=0).T
            bounds = onsets[:, None] + edges
            slack = 1e-9 + rounding(np.abs(bounds).max(initial=0))
            begun = np.searchsorted(starts + slack, bounds[:, 1:])
            ended = np.searchsorted(stops - slack, bounds[:, :-1])
            counts[begun > ended] = np.nan
        return counts


@dataclass
class AlignedSpikes:
    """Spike times from the onset of each one's trial."""

    spikes: Units
    rows: dict[str, NDArray[np.intp]]
    """For each spike, the place of its trial among `labels`."""
    labels: pd.Index
    span: tuple[float, float]
    """The seconds in which there are spikes."""
    recorded: tuple[float, float] = (-np.inf, np.inf)
    """The seconds outside which there can be none."""
    resolution = None

    def __post_init__(self) -> None:
        self.units = list(self.spikes)

    def totals_by_trial(self) -> Array:
        """Return the spikes of all the units, for each of `labels`."""
        rows = np.concatenate(list(self.rows.values()))
        return np.bincount(rows, minlength=len(self.labels)).astype(float)

    def counts(self, unit: str, edges: Array, trials: pd.DataFrame) -> Array:
        rows = np.full(len(self.labels), -1)
        rows[self.labels.get_indexer(trials.trial)] = np.arange(len(trials))
        row, n_windows = rows[self.rows[unit]], len(edges) - 1
        early = edges - rounding(np.abs(edges).max())
        window = np.searchsorted(early, self.spikes[unit], side="right") - 1
        inside = (row >= 0) & (window >= 0) & (window < n_windows)
        cells = (row * n_windows + window)[inside]
        counts = np.bincount(cells, minlength=len(trials) * n_windows)
        covered = (edges > self.recorded[0] - 1e-9) & (edges < self.recorded[1] + 1e-9)
        whole = covered[:-1] & covered[1:]
        return np.where(whole, counts.reshape(len(trials), n_windows), np.nan)


class Samples:
    """Binned counts, which add up in a window, or a signal, which is averaged.

    Each unit's array has the shape (trial, bin), with `labels` naming the trials and
    `start` counted from their onsets. With no `labels` it has the shape (1, bin), and
    runs through the whole recording from `start` on its clock.
    """

    def __init__(
        self,
        values: Mapping[str, Array],
        labels: pd.Index | None,
        start: float,
        width: float,
        continuous: bool,
    ) -> None:
        self.units, self.labels = list(values), labels
        self.start, self.width, self.continuous = start, width, continuous
        self.resolution = None if continuous else width
        self.totals = {u: _running(np.nan_to_num(v)) for u, v in values.items()}
        self.holes = {
            u: _running(np.isnan(v)) for u, v in values.items() if np.isnan(v).any()
        }
        self.n_bins = max(v.shape[1] for v in values.values())
        reach = width * np.floor(limits.WINDOW_SECONDS / width)
        self.span = (start, round(start + width * self.n_bins, 12))
        if labels is None:
            self.span = (-np.inf, np.inf) if continuous else (-reach, reach)

    @property
    def description(self) -> str:
        """How the data were understood, in words."""
        kind = "samples" if self.continuous else "bins"
        trials = (
            "" if self.labels is None else f" in each of {len(self.labels):,} trials"
        )
        return (
            f"Each unit has {self.n_bins:,} {kind} of {self.width:g} s{trials}, "
            f"from {self.start:g} s."
        )

    def totals_by_trial(self) -> Array:
        """Return the spikes of all the units, for each of `labels`."""
        return np.sum([totals[:, -1] for totals in self.totals.values()], axis=0)

    def counts(self, unit: str, edges: Array, trials: pd.DataFrame) -> Array:
        if self.labels is None:
            rows = np.zeros((len(trials), 1), dtype=int)
            onsets = (trials.onset.to_numpy()[:, None] - self.start) / self.width
            # A count cannot be split, so each onset moves to the nearest edge.
            places = (
                onsets if self.continuous else onsets.round()
            ) + edges / self.width
        else:
            rows = self.labels.get_indexer(trials.trial)[:, None]
            places = np.tile((edges - self.start) / self.width, (len(trials), 1))
        on_edge = np.abs(places - places.round()) < 1e-6
        if not (self.continuous or on_edge.all()):
            raise ValueError(
                f"The counts are in bins with edges at {self.span[0]:g} s and every "
                f"{self.width:g} s after, so cannot be divided at "
                f"{edges[on_edge.all(axis=0).argmin()]:g} s. Put {option('window')} "
                f"and {option('bin_width')} on those edges."
            )
        places = np.where(on_edge, places.round(), places)
        totals = self.totals[unit]
        inside = places.clip(0, totals.shape[1] - 1)
        below, above = np.floor(inside).astype(int), np.ceil(inside).astype(int)
        low, high = totals[rows, below], totals[rows, above]
        sums = np.diff(low + (inside - below) * (high - low))
        missing = (places != inside)[:, :-1] | (places != inside)[:, 1:]
        if (holes := self.holes.get(unit)) is not None:
            missing |= holes[rows, above[:, 1:]] > holes[rows, below[:, :-1]]
        sums[missing] = np.nan
        return sums / np.diff(places) if self.continuous else sums


def _running(values: NDArray[np.generic]) -> Array:
    """Return the sum of each row up to each edge between its bins."""
    return np.cumulative_sum(values, axis=1, dtype=float, include_initial=True)


Responses = ClockedSpikes | AlignedSpikes | Samples
