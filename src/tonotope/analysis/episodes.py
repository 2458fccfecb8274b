"""Finds the stretches of a PSTH that stand out, with no regard to the stimuli."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

Window = tuple[float, float]
SIGNIFICANCE = 0.01
N_DRAWS, N_GROUPS = 199, 32
# An episode is part of the response if its evidence is this share of the clearest's.
MOST_EPISODES, LEAST_SHARE = 4, 0.1
# Nats by which a weaker, earlier rise must beat the baseline, bursts or no bursts.
CLEAR_RISE = 40
# Seconds before the marker: a response may start this early, and the rate this long
# before it is the one from which a response must depart.
EARLIEST, RESTING = 0.02, 0.05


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
    found: list[Episode]
    """In order of time."""

    @property
    def episodes(self) -> list[Episode]:
        """The main episodes that have the sign of the earliest of them."""
        least = LEAST_SHARE * max((e.evidence for e in self.found), default=0)
        main = [episode for episode in self.found if episode.evidence >= least]
        return [episode for episode in main if episode.sign == main[0].sign]

    @property
    def window(self) -> Window:
        """The span of the episodes."""
        first, stop = self.episodes[0].first, self.episodes[-1].stop
        return float(self.edges[first]), float(self.edges[stop])

    def earliest(self, episode: Episode, rest: float, n_trials: int) -> Episode:
        """Return a weaker rise from `rest`, a count a bin, that precedes an episode."""
        bins = np.flatnonzero((self.edges[:-1] >= 0) & ~np.isnan(self.mean))
        bins = bins[bins < episode.first]
        if episode.sign < 0 or not bins.size or np.isnan(rest):
            return episode
        rest = max(rest, episode.inside / 20)
        sums = np.cumulative_sum(self.mean[bins], include_initial=True)
        first, stop = np.triu_indices(len(sums), k=1)
        rate = np.maximum((sums[stop] - sums[first]) / (stop - first), rest)
        evidence = (
            n_trials * (stop - first) * (rate * np.log(rate / rest) - rate + rest)
        )
        i = np.argmax(evidence * (rate > 3 * rest))
        if evidence[i] < CLEAR_RISE or rate[i] <= 3 * rest:
            return episode
        return Episode(
            bins[first[i]], bins[stop[i] - 1] + 1, 1, evidence[i], rate[i], rest
        )

    def is_held_by(self, window: Window) -> bool:
        """Say whether a window has over half of the evidence of the episodes' own."""
        return self._evidence_in(window) > self._evidence_in(self.window) / 2

    def _evidence_in(self, window: Window) -> float:
        """Return how clearly a window's rate differs, in the episodes' direction."""
        known = ~np.isnan(self.mean)
        inside = known & (self.edges[1:] > window[0]) & (self.edges[:-1] < window[1])
        totals = (self.mean[inside].sum(), inside.sum())
        signed = _signed_ratio(*totals, np.nansum(self.mean), known.sum())
        return float(signed * self.episodes[0].sign)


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


def find_episodes(counts: NDArray, edges: NDArray, rng: np.random.Generator) -> Timing:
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
    left, p_values, found = np.ones(len(bins), dtype=bool), [], list[Episode]()
    while len(found) < MOST_EPISODES and left.sum() > 3:
        p_values.append(_rotation_test(groups[:, left], rng))
        if p_values[-1] > SIGNIFICANCE:
            break
        episode = _clearest(groups.sum(axis=0), left, edges[bins], len(counts))
        if not episode.evidence:
            break
        left[episode.first : episode.stop] = False
        first, stop = bins[episode.first], bins[episode.stop - 1] + 1
        found.append(episode._replace(first=first, stop=stop))
    return Timing(edges, mean, p_values[0], sorted(found))


def _rotation_test(groups: NDArray, rng: np.random.Generator) -> float:
    """Return the chance of so uneven a PSTH, from groups of trials rotated in time."""
    n_bins = groups.shape[1]
    turns = np.lib.stride_tricks.sliding_window_view(np.tile(groups, 2), n_bins, 1)
    shifts = np.pad(rng.integers(n_bins, size=(len(groups), N_DRAWS)), [(0, 0), (1, 0)])
    ratios = _scan(sum(turned[s] for turned, s in zip(turns, shifts, strict=True)))  # type: ignore[arg-type]
    return float(np.mean(ratios >= ratios[0] - 1e-9))


def _clearest(
    totals: NDArray, left: NDArray[np.bool_], starts: NDArray, n_trials: int
) -> Episode:
    """Return the run of remaining bins whose rate differs most from the others'."""
    sums, sizes = np.cumulative_sum([totals * left, left], axis=1, include_initial=True)
    first, stop = np.triu_indices(len(sums), k=1)
    inside, n_inside = sums[stop] - sums[first], sizes[stop] - sizes[first]
    ratio = _signed_ratio(inside, n_inside, sums[-1], sizes[-1])
    allowed = (n_inside == stop - first) & (n_inside < sizes[-1])
    resting = (starts >= -RESTING) & (starts < -EARLIEST / 2)
    if resting.any():
        # A stretch that only carries on the rate before the onset is no response.
        roots = np.sqrt(
            [
                inside / np.maximum(n_inside, 1),
                (sums[-1] - inside) / np.maximum(sizes[-1] - n_inside, 1),
            ]
        )
        from_inside, from_outside = np.abs(roots - np.sqrt(totals[resting].mean()))
        at_rest = (from_outside > from_inside) & (
            from_outside > 2 / np.sqrt(resting.sum())
        )
        allowed &= (starts[first] >= max(-EARLIEST, starts[0] / 2)) & ~at_rest
    else:
        # With no time before the onset, a low rate at either end is the baseline.
        allowed &= (ratio > 0) | ((first > 0) & (stop < len(totals)))
    evidence = np.abs(ratio) * allowed
    i = evidence.argmax()
    outside = (sums[-1] - inside[i]) / max(sizes[-1] - n_inside[i], 1)
    rates = inside[i] / max(n_inside[i], 1) / n_trials, outside / n_trials
    return Episode(first[i], stop[i], int(np.sign(ratio[i])), evidence[i], *rates)
