"""Chooses the window in which each unit's spikes count, and measures its response."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.special import bdtr, chdtrc, stdtr
from tqdm import tqdm

from tonotope._conditions import condition_means
from tonotope.analysis.drift import Codes
from tonotope.analysis.episodes import (
    RESTING,
    SIGNIFICANCE,
    Episode,
    Window,
    find_episodes,
)
from tonotope.recordings import Experiment
from tonotope.recordings.clocks import check_window

MOST_BINS, MOST_COUNTS = 250, 20_000_000
LONGEST_LEAD, LONGEST_EPOCH = 0.1, 5.0  # seconds before and after an onset
SHORTEST_BASELINE = 0.01
# Another window replaces the pooled response's if it has twice the evidence of tuning,
# at this p value. With a dozen tried, that adds 1 in 100,000 to the false alarms.
BEYOND_DOUBT = 1e-6
OTHER_STOPS = (0.05, 0.1, 0.2, 0.5, 1)
SIGNS = {1: "excited", -1: "suppressed", 0: "none"}


class Windows:
    """The window in which each unit's spikes count, as given or as found.

    `stimulus` numbers each trial's, and `blank` marks the trials that had none.
    """

    def __init__(
        self,
        experiment: Experiment,
        given: Any,
        default: Window,
        stimulus: Codes,
        seed: int | None,
        blank: NDArray[np.bool_] | None = None,
    ) -> None:
        self.experiment, self.edges = experiment, _epoch(experiment)
        self.stimulus, self.blank = stimulus, blank
        given = experiment.settings.get("window") if given is None else given
        self.given = given is not None
        self.notes: list[str] = []
        self.own: dict[str, Window] = {}
        # Every unit gets the same draws, so that its company changes nothing.
        self.timings = {
            unit: find_episodes(
                experiment.counts(unit, self.edges),
                self.edges,
                np.random.default_rng(seed),
            )
            for unit in tqdm(
                experiment.units, "Timing", unit="unit", delay=2, leave=False
            )
        }
        if "duration" in experiment.trials:
            default = (0, experiment.trials.duration.median())
        self.default = self._within(default)
        if self.given:
            self.shared = _checked(experiment, given, self.notes)
            self.notes.append(f"Spikes count from {in_ms(self.shared)}, as given.")
        else:
            self._choose()

    def _within(self, window: Window) -> Window:
        start, stop = self.experiment.on_grid(np.minimum(window, self.edges[-1]))
        return float(start), float(stop)

    def _choose(self) -> None:
        """Set the shared window, and those of the units that it does not suit."""
        found = {u: t.window for u, t in self.timings.items() if t.episodes}
        self.shared = self.default
        how = "by default, as no unit's rate changes with the time from onset"
        if found:
            starts, stops = np.transpose(list(found.values()))
            start = float(np.quantile(starts, 0.2, method="lower"))
            self.shared = start, float(np.quantile(stops, 0.8, method="higher"))
            how = "found from the responses to all stimuli together"
        for unit, timing in self.timings.items():
            apart = unit in found and not timing.is_held_by(self.shared)
            window = found[unit] if apart else self.shared
            if (window := self._best_tuned(unit, window)) != self.shared:
                self.own[unit] = window
        if len(self.own) == len(self.timings) and len(set(self.own.values())) == 1:
            self.shared, self.own = self.own.popitem()[1], {}
            how = "where the responses depend on the stimulus"
        self.notes.append(f"Spikes count from {in_ms(self.shared)}, {how}.")
        if self.own:
            self.notes.append(
                f"That suits {len(self.own):,} of the {len(self.timings):,} units "
                "poorly, so they have windows of their own."
            )

    def _best_tuned(self, unit: str, window: Window) -> Window:
        """Return the window, unless it plainly misses a dependence on the stimulus."""
        others = [
            (self.edges[e.first], self.edges[e.stop]) for e in self.timings[unit].found
        ]
        others += [
            self.shared,
            self.default,
            *((0, stop) for stop in (*OTHER_STOPS, np.inf)),
        ]
        scores = {
            w: self._dependence(unit, w) for w in {window, *map(self._within, others)}
        }
        best = max(sorted(scores), key=lambda each: scores[each][0])
        (excess, p_value), (own, _) = scores[best], scores[window]
        return best if p_value < BEYOND_DOUBT and excess > 2 * own else window

    def _dependence(self, unit: str, window: Window) -> tuple[float, float]:
        """Return the evidence that counts differ by stimulus, and its p value."""
        counts = self.experiment.counts(unit, window)[:, 0]
        seen = ~np.isnan(counts)
        roots, stimulus = np.sqrt(counts[seen]), self.stimulus[seen]
        # A handful of spikes could share one stimulus by luck.
        if np.count_nonzero(roots) < 10 or not np.ptp(roots):
            return 0.0, 1.0
        means, n_trials = condition_means(stimulus, roots)
        share = min(means[stimulus].var() / roots.var(), 1 - 1e-9)
        freedom = np.count_nonzero(n_trials) - 1
        ratio = -(len(roots) - freedom / 2 - 1) * np.log1p(-share)
        return ratio - freedom, chdtrc(freedom, (len(roots) - 1) * share)

    def of(self, unit: str) -> Window:
        """Return a unit's window."""
        return self.own.get(unit, self.shared)

    def measure(self, unit: str) -> tuple[NDArray, NDArray, dict[str, Any]]:
        """Return a unit's counts, those that its baseline would give, and its columns.

        A trial on which the unit was not recorded is NaN.
        """
        window, timing = self.of(unit), self.timings[unit]
        seconds = window[1] - window[0]
        counts = self.experiment.counts(unit, window)[:, 0]
        if np.isnan(counts).all():
            raise ValueError(f"The unit was never recorded from {in_ms(window)}.")
        before, sign, p_value = self._against_rest(unit, counts)
        if not (np.nansum(counts) or sign):
            raise ValueError("The unit has no spikes in the window.")
        seen = [
            e
            for e in timing.found
            if e.sign == sign and timing.edges[e.first] < window[1]
        ]
        seen = [e for e in seen if not self.given or timing.edges[e.stop] > window[0]]
        known = before[~np.isnan(before)]
        rate = known.mean() / seconds if known.size else np.nan
        if seen and not self.given:
            rest = rate * (self.edges[1] - self.edges[0])
            seen[0] = timing.earliest(seen[0], rest, len(counts))
        # A response that is under way when the data begin has no known start.
        seen = seen if seen and (seen[0].first or self.edges[0] < 0) else []
        columns = {
            "window_start_s": window[0],
            "window_stop_s": window[1],
            "n_trials": np.count_nonzero(~np.isnan(counts)),
            "baseline_rate": rate,
            "evoked_rate": np.nanmean(counts) / seconds,
            "response": SIGNS[sign] if sign or not np.isnan(p_value) else "",
            "response_p": p_value,
            "latency_s": self._latency(unit, seen[0]) if seen else np.nan,
            "psth": timing.mean / np.diff(self.edges),
        }
        return counts, before, columns

    def _against_rest(self, unit: str, counts: NDArray) -> tuple[NDArray, int, float]:
        """Return the counts expected at rest, and the response's sign and p value."""
        (start, stop), timing = self.of(unit), self.timings[unit]
        span, before = self._rest(unit), np.full(len(counts), np.nan)
        blanks = None if self.blank is None else np.where(self.blank, counts, np.nan)
        if (
            blanks is not None
            and np.isfinite(blanks).sum() > 2
            and not (span and span[0] < 0)
        ):
            shown = counts[np.isnan(blanks) & ~np.isnan(counts)]
            p_value = np.nan_to_num(
                stats.mannwhitneyu(shown, blanks, nan_policy="omit").pvalue, nan=1
            )
            change = shown.mean() - np.nanmean(blanks)
            return blanks, int(np.sign(change)) * int(p_value <= SIGNIFICANCE), p_value
        if span:
            ratio = (stop - start) / (span[1] - span[0])
            before = self.experiment.counts(unit, span)[:, 0]
            tested = (
                _paired_test(counts, before, ratio)
                if np.isfinite(counts + before).any()
                else (0, np.nan)
            )
            before = before * ratio
        # A window that was chosen for its rate must be judged by the search's own test.
        if not self.given and not timing.episodes:
            return before, 0, timing.p_value
        if not self.given and timing.is_held_by((start, stop)):
            return before, timing.episodes[0].sign, timing.p_value
        return (before, *tested) if span else (before, 0, np.nan)

    def _rest(self, unit: str) -> Window | None:
        """Return the time before the onset, or else a quiet end of the trial."""
        (start, stop), timing = self.of(unit), self.timings[unit]
        if timing.episodes:
            start, stop = min(start, timing.window[0]), max(stop, timing.window[1])
        known = np.flatnonzero(~np.isnan(timing.mean))
        lead = known[self.edges[known + 1] < min(start, 0) + 1e-9]
        near = self.edges[lead] >= -RESTING
        if near.any() and not near.all():
            # The response to the trial before may not have ended.
            rates = timing.mean[lead[near]].mean(), timing.mean[lead[~near]].mean()
            error = np.sqrt(
                max(rates) / len(self.stimulus) * (1 / near.sum() + 1 / np.sum(~near))
            )
            lead = lead[near] if abs(rates[0] - rates[1]) > 4 * error else lead
        if "duration" in self.experiment.trials:
            stop = max(stop, self.default[1])
        tail = known[
            self.edges[known]
            > max(stop, self.edges[-1] - np.ptp(self.edges) / 4) - 1e-9
        ]
        for bins in (lead, tail):
            span = (
                (self.edges[bins[0]], self.edges[bins[-1] + 1]) if bins.size else (0, 0)
            )
            if span[1] - span[0] > SHORTEST_BASELINE - 1e-9:
                at_rest = bins is lead or self._dependence(unit, span)[1] > SIGNIFICANCE
                return span if at_rest else None
        return None

    def _latency(self, unit: str, episode: Episode) -> float:
        """Return the posterior median, to 1 ms, of the step between two known rates."""
        width = self.edges[1] - self.edges[0]
        ends = self.edges[
            [max(episode.first - 10, 0), min(episode.first + 10, episode.stop)]
        ]
        steps = np.arange(np.floor(1000 * ends[0]), np.ceil(1000 * ends[1]) + 1) / 1000
        edges = self.experiment.on_grid(steps)
        counts = self.experiment.counts(unit, edges)
        inside, outside = np.maximum([episode.inside, episode.outside], 1e-9) / width
        expected = (inside - outside) * np.diff(edges)
        gains = np.nansum(counts * np.log(inside / outside) - expected, axis=0)
        log_likelihood = np.cumsum(gains[::-1])[::-1]
        below = np.cumsum(np.exp(log_likelihood - log_likelihood.max()))
        return float(edges[np.searchsorted(below, below[-1] / 2)])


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
    if first < -SHORTEST_BASELINE and start < last < stop - 0.05 * (stop - start):
        # Units that fire before the onset would not all stop at once.
        notes.append(f"The data end at {1000 * last:.4g} ms, and so does the window.")
        return start, last + 1e-6 * (not experiment.resolution)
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
