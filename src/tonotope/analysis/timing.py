"""Finds when each unit responds, from its spikes pooled over all stimuli.

As the stimuli play no part in choosing a window, tests of tuning in it stay valid.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, stdtr, xlogy
from tqdm import tqdm

from tonotope.recordings import Experiment
from tonotope.recordings.clocks import check_window

Window = tuple[float, float]
SIGNIFICANCE = 0.01
MOST_BINS, MOST_COUNTS = 250, 20_000_000
LONGEST_LEAD, LONGEST_EPOCH = 0.1, 5.0  # seconds before and after an onset
SHORTEST_BASELINE = 0.01
N_DRAWS, N_GROUPS = 199, 32
# A further episode counts if its evidence is this share of the clearest one's.
MOST_EPISODES, LEAST_SHARE = 4, 0.1
SIGNS = {1: "excited", -1: "suppressed", 0: "none"}


class Episode(NamedTuple):
    """Bins in which the rate differs from that in the rest."""

    first: int
    stop: int
    sign: int
    evidence: float
    inside: float
    outside: float


@dataclass
class Timing:
    """One unit's mean count in each bin around the onset, and what stands out in it."""

    edges: NDArray
    mean: NDArray
    p_value: float
    episodes: list[Episode]
    """In order of time, and all of the earliest one's sign."""

    @property
    def window(self) -> Window:
        """The span of the episodes."""
        first, stop = self.episodes[0].first, self.episodes[-1].stop
        return float(self.edges[first]), float(self.edges[stop])

    def evidence_in(self, window: Window) -> float:
        """Return how clearly a window's rate differs, in the episodes' direction."""
        known = ~np.isnan(self.mean)
        inside = known & (self.edges[1:] > window[0]) & (self.edges[:-1] < window[1])
        totals = (self.mean[inside].sum(), inside.sum())
        signed = _signed_ratio(*totals, np.nansum(self.mean), known.sum())
        return float(signed * self.episodes[0].sign)


class Windows:
    """The window in which each unit's spikes count, as given or as found."""

    def __init__(
        self, experiment: Experiment, given: Any, default: Window, seed: int | None
    ) -> None:
        self.experiment, self.edges = experiment, _epoch(experiment)
        given = experiment.settings.get("window") if given is None else given
        self.given = given is not None
        self.notes: list[str] = []
        self.timings = {}
        for unit in tqdm(experiment.units, "Timing", unit="unit", delay=2, leave=False):
            # Every unit gets the same draws, so that its company changes nothing.
            draws = np.random.default_rng(seed)
            counts = experiment.counts(unit, self.edges)
            self.timings[unit] = _find_episodes(counts, self.edges, draws)
        found = {u: t.window for u, t in self.timings.items() if t.episodes}
        self.own: dict[str, Window] = {}
        if self.given:
            self.shared, how = _checked(experiment, given, self.notes), "as given"
        elif found:
            starts, stops = np.transpose(list(found.values()))
            ends = (
                np.quantile(starts, 0.2, method="lower"),
                np.quantile(stops, 0.8, method="higher"),
            )
            self.shared = float(ends[0]), float(ends[1])
            how = "found from the responses to all stimuli together"
            for unit, window in found.items():
                timing = self.timings[unit]
                if timing.evidence_in(self.shared) < timing.evidence_in(window) / 2:
                    self.own[unit] = window
        else:
            if "duration" in experiment.trials:
                default = (0, experiment.trials.duration.median())
            start, stop = experiment.on_grid(np.minimum(default, self.edges[-1]))
            self.shared = float(start), float(stop)
            how = "by default, as no unit's rate changes with the time from onset"
        self.notes.append(f"Spikes count from {in_ms(self.shared)}, {how}.")
        if self.own:
            self.notes.append(
                f"Units that respond at other times have windows of their own: "
                f"{len(self.own):,}."
            )

    def of(self, unit: str) -> Window:
        """Return a unit's window."""
        return self.own.get(unit, self.shared)

    def measure(self, unit: str) -> tuple[NDArray, NDArray, dict[str, Any]]:
        """Return a unit's counts, those that its baseline would give, and its columns.

        A trial on which the unit was not recorded is NaN.
        """
        (start, stop), timing = self.of(unit), self.timings[unit]
        counts = self.experiment.counts(unit, [start, stop])[:, 0]
        if np.isnan(counts).all():
            raise ValueError(
                f"The unit was never recorded from {in_ms((start, stop))}."
            )
        episodes = timing.episodes
        sign, p_value = (episodes[0].sign if episodes else 0), timing.p_value
        rate, ratio, before = np.nan, np.nan, np.full(len(counts), np.nan)
        if span := self._baseline(timing, start, stop):
            before = self.experiment.counts(unit, span)[:, 0]
            ratio = (stop - start) / (span[1] - span[0])
            if (known := ~np.isnan(before)).any():
                rate = before[known].mean() / (span[1] - span[0])
        if self.given and span and not np.isnan(counts + before).all():
            sign, p_value = _paired_test(counts, before, ratio)
        if not (np.nansum(counts) or sign):
            raise ValueError("The unit has no spikes in the window.")
        seen = [e for e in episodes if e.sign == sign and timing.edges[e.stop] > start]
        seen = [e for e in seen if timing.edges[e.first] < stop]
        columns = {
            "window_start_s": start,
            "window_stop_s": stop,
            "n_trials": np.count_nonzero(~np.isnan(counts)),
            "baseline_rate": rate,
            "evoked_rate": np.nanmean(counts) / (stop - start),
            "response": SIGNS[sign],
            "response_p": p_value,
            "latency_s": self._latency(unit, seen[0]) if seen else np.nan,
            "psth": timing.mean / np.diff(self.edges),
        }
        return counts, before * ratio, columns

    def _baseline(self, timing: Timing, start: float, stop: float) -> Window | None:
        """Return the time before the onset, or else the end of the trial."""
        if timing.episodes:
            start, stop = min(start, timing.window[0]), max(stop, timing.window[1])
        edges = self.edges[np.append(~np.isnan(timing.mean), True)]
        late = max(stop, edges[-1] - np.ptp(edges) / 4)
        for span in (edges[edges < min(start, 0) + 1e-9], edges[edges > late - 1e-9]):
            if span.size and np.ptp(span) > SHORTEST_BASELINE - 1e-9:
                return span[0], span[-1]
        return None

    def _latency(self, unit: str, episode: Episode) -> float:
        """Return the likeliest millisecond for the step between two known rates."""
        width = self.edges[1] - self.edges[0]
        ends = self.edges[
            [max(episode.first - 3, 0), min(episode.first + 3, episode.stop)]
        ]
        steps = np.arange(np.floor(1000 * ends[0]), np.ceil(1000 * ends[1]) + 1) / 1000
        edges = self.experiment.on_grid(steps)
        counts = self.experiment.counts(unit, edges)
        inside, outside = np.maximum([episode.inside, episode.outside], 1e-9) / width
        expected = (inside - outside) * np.diff(edges)
        gains = np.nansum(counts * np.log(inside / outside) - expected, axis=0)
        return float(edges[np.cumsum(gains[::-1])[::-1].argmax()])


def in_ms(window: Window) -> str:
    """Spell a window for a reader."""
    return f"{1000 * window[0]:.4g} to {1000 * window[1]:.4g} ms"


def _checked(experiment: Experiment, given: Any, notes: list[str]) -> Window:
    if np.shape(given) != (2,):
        raise ValueError(f"A window is a start and a stop in seconds, not {given!r}.")
    start, stop = map(float, given)
    overrun = check_window(experiment.trials.onset.dropna().to_numpy(), start, stop)
    notes += [note for note in overrun if note not in experiment.notes]
    first, last = experiment.span
    if min(stop, last) - max(start, first) < 0.8 * (stop - start):
        notes.append(f"The data reach only from {in_ms((first, last))}.")
    return start, stop


def _epoch(experiment: Experiment) -> NDArray:
    """Return even bins, from just before an onset until the next one's lead."""
    trials, onsets = experiment.trials, experiment.trials.onset.dropna()
    gap = np.quantile(np.diff(onsets), 0.02) if len(onsets) > 1 else np.inf
    lead = min(LONGEST_LEAD, gap / 8)
    longest = LONGEST_EPOCH + (trials.duration.median() if "duration" in trials else 0)
    if np.isfinite(experiment.span[1]) and not len(onsets):
        longest = experiment.span[1]
    start, stop = np.clip([-lead, min(gap - lead, longest)], *experiment.span)
    n_bins = min(MOST_BINS, MOST_COUNTS // len(trials))
    grain = experiment.resolution or 0.001
    width = grain * max(np.ceil((stop - start) / n_bins / grain), 1)
    origin = experiment.span[0] % grain if experiment.resolution else 0
    first = np.ceil((start - origin) / width - 1e-9)
    last = max(np.floor((stop - origin) / width + 1e-9), first + 1)
    return np.round(origin + width * np.arange(first, last + 1), 9)


def _signed_ratio(inside: Any, n_inside: Any, total: Any, n_bins: Any) -> NDArray:
    """Return the Poisson log likelihood ratio for two rates, negative for a fall."""
    share = np.clip(n_inside / n_bins, 1e-12, 1 - 1e-12)
    total, outside = np.maximum(total, 1e-12), np.maximum(total - inside, 0)
    ratio = xlogy(inside, inside / total / share)
    ratio += xlogy(outside, outside / total / (1 - share))
    return np.where(inside > share * total, ratio, -ratio)


def _scan(totals: NDArray) -> NDArray:
    """Return, for each row, the largest ratio over windows of a few widths."""
    n_bins, best = totals.shape[1], np.zeros(len(totals))
    sums = np.cumulative_sum(totals, axis=1, include_initial=True)
    for width in np.unique(np.geomspace(1, n_bins - 1, 16).round().astype(int)):
        inside = sums[:, width:] - sums[:, :-width]
        for extreme in (inside.max(axis=1), inside.min(axis=1)):
            ratio = _signed_ratio(extreme, width, sums[:, -1], n_bins)
            best = np.maximum(best, np.abs(ratio))
    return best


def _find_episodes(counts: NDArray, edges: NDArray, rng: np.random.Generator) -> Timing:
    """Test the PSTH against trials rotated in time, and peel off what stands out."""
    missing = np.isnan(counts)
    n_seen = (~missing).sum(axis=0)
    bins = np.flatnonzero(n_seen > n_seen.max() / 2)
    counts = counts[~missing[:, bins].any(axis=1)][:, bins]
    mean = np.full(len(edges) - 1, np.nan)
    if len(counts):
        mean[bins] = counts.mean(axis=0)
    if len(bins) < 4 or not counts.any():
        return Timing(edges, mean, np.nan, [])
    groups = np.array([counts[i::N_GROUPS].sum(axis=0) for i in range(N_GROUPS)])
    turns = np.lib.stride_tricks.sliding_window_view(np.tile(groups, 2), len(bins), 1)
    shifts = rng.integers(len(bins), size=(N_GROUPS, N_DRAWS))
    null = _scan(
        np.sum([turned[s] for turned, s in zip(turns, shifts, strict=True)], axis=0)
    )
    totals, left = groups.sum(axis=0), np.ones(len(bins), dtype=bool)
    found: list[Episode] = []

    def chance() -> float:
        beaten = np.sum(null >= _scan(totals[None, left]) - 1e-9)
        return float((1 + beaten) / (1 + N_DRAWS))

    p_value = chance()
    while len(found) < MOST_EPISODES and left.sum() > 3 and chance() <= SIGNIFICANCE:
        episode = _clearest(totals, left, edges[bins], len(counts))
        if not episode.evidence > LEAST_SHARE * (found[0].evidence if found else 0):
            break
        left[episode.first : episode.stop] = False
        first, stop = bins[episode.first], bins[episode.stop - 1] + 1
        found.append(episode._replace(first=first, stop=stop))
    found.sort()
    return Timing(edges, mean, p_value, [e for e in found if e.sign == found[0].sign])


def _clearest(
    totals: NDArray, left: NDArray[np.bool_], starts: NDArray, n_trials: int
) -> Episode:
    """Return the run of remaining bins whose rate differs most from the others'."""
    sums, sizes = np.cumulative_sum([totals * left, left], axis=1, include_initial=True)
    first, stop = np.triu_indices(len(sums), k=1)
    inside, n_inside = sums[stop] - sums[first], sizes[stop] - sizes[first]
    ratio = _signed_ratio(inside, n_inside, sums[-1], sizes[-1])
    # A marker may come a little late, but the time well before it is baseline. With
    # no such time, a low rate at either end is the baseline.
    allowed = (starts[first] >= starts[0] / 2) & (n_inside == stop - first)
    if starts[0] > -SHORTEST_BASELINE:
        allowed = n_inside == stop - first
        allowed &= (ratio > 0) | ((first > 0) & (stop < len(totals)))
    evidence = np.abs(ratio) * (allowed & (n_inside < sizes[-1]))
    i = evidence.argmax()
    outside = (sums[-1] - inside[i]) / max(sizes[-1] - n_inside[i], 1)
    rates = inside[i] / max(n_inside[i], 1) / n_trials, outside / n_trials
    return Episode(first[i], stop[i], int(np.sign(ratio[i])), evidence[i], *rates)


def _paired_test(counts: NDArray, before: NDArray, ratio: float) -> tuple[int, float]:
    """Compare each trial with its own baseline; the window is `ratio` times as long.

    The binomial test is exact for few spikes, and the t test allows for bursts. A
    response must pass both.
    """
    both = ~np.isnan(counts + before)
    counts, before = counts[both], before[both]
    change, total = counts - ratio * before, int(counts.sum() + before.sum())
    share = ratio / (1 + ratio)
    tails = bdtr(counts.sum(), total, share), bdtr(before.sum(), total, 1 - share)
    t = abs(change.mean()) / (change.std() + 1e-12) * np.sqrt(max(len(change) - 1, 0))
    p_value = min(1.0, 2 * max(min(tails), stdtr(max(len(change) - 1, 1), -t)))
    return int(np.sign(change.mean())) * int(p_value <= SIGNIFICANCE), p_value
