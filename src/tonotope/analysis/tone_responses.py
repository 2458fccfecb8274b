"""The analysis of tones: each unit's response area, and what all of them can decode."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn.model_selection import StratifiedKFold
from tqdm import tqdm

from tonotope import decoding, limits
from tonotope._conditions import condition_means
from tonotope.analysis import drift, pictures
from tonotope.analysis.common import check_settings, gather, numbered
from tonotope.analysis.comparison import Conditions
from tonotope.analysis.episodes import SIGNIFICANCE, Window
from tonotope.analysis.timing import SIGNS, Windows
from tonotope.recordings import Experiment
from tonotope.results import Results

DEFAULT_WINDOW = (0.005, 0.165)
MOST_FEATURES = 4096
# With tones in blocks, a baseline that falls below this share of its mean hides a CF.
LEAST_STEADY = 0.25
_AT_TIP = (
    *("cf_hz", "cf_low_hz", "cf_high_hz", "threshold_db", "bandwidth_octaves"),
    *("bandwidth_20_octaves", "monotonicity", "at_edge"),
)
COLUMNS = (
    *("mean_count", "tuned", "p_value", *_AT_TIP[:3]),
    *("best_frequency_hz", "variance_explained", *_AT_TIP[3:]),
)
_EDGES = {
    "threshold": "threshold_db",
    "bandwidth": "bandwidth_octaves",
    "bandwidth_20": "bandwidth_20_octaves",
}


def tones(
    experiment: Experiment,
    window: Window | None = None,
    *,
    bin_width: float = 0.02,
    n_folds: int = 5,
    seed: int = 0,
) -> Results:
    """Measure each unit's response to tones, and decode the tones from all of them.

    Parameters
    ----------
    experiment : Experiment
        From ``recordings.load_experiment("tones", ...)``.
    window : (float, float), optional
        When spikes count, in seconds after each onset. By default it is the
        experiment's, or else is found from the responses to all tones together.
    bin_width : float
        The decoder counts spikes in windows about this many seconds wide.
    n_folds, seed : int
        For the decoder's cross-validation; the seed is for the tests too.

    Examples
    --------
    >>> from tonotope import recordings
    >>> results = tones(recordings.load_experiment("tones"))
    >>> len(results.table), bool(results.arrays["accuracy"] > results.arrays["chance"])
    (8, True)
    """
    check_settings(experiment, "tones", n_folds, seed)
    if not 0.0001 <= bin_width <= 1:
        raise ValueError(f"--bin-width must be 0.0001 to 1 second, not {bin_width:g}.")
    frequency, notes = experiment.trials.frequency.to_numpy(), []
    played = experiment.trials.get("level", np.zeros(len(frequency)))
    level = decoding.group_levels(played, frequency)
    if (n_levels := len(set(level))) < len(set(played)):
        notes.append(
            f"The {len(set(played)):,} levels were not each played with most tones, so "
            f"they form {n_levels} group{'s' * (n_levels > 1)}."
        )
    tone = numbered(frequency)
    blocked = drift.is_blocked(tone)
    windows = Windows(experiment, window, DEFAULT_WINDOW, tone, seed)
    conditions = Conditions(experiment, numbered(frequency, level), seed)
    axes = decoding.response_area(np.zeros(len(level)), frequency, level)
    order = np.lexsort([level, frequency])

    def analyse(unit: str) -> dict[str, Any]:
        counts, before, found = windows.measure(unit)

        def in_condition(trials: NDArray[np.bool_]) -> dict[str, Any]:
            some = np.where(trials, counts, np.nan)
            own = _tuning(some, frequency, level, before, seed)
            return {
                k: own.get(k, np.nan)
                for k in ("cf_hz", "threshold_db", "response_area")
            }

        tuning = _tuning(counts, frequency, level, before, seed)
        if blocked and _drift_may_explain(tuning, found["response"], before):
            warnings.warn("It has no CF: drift could have made its peak.", stacklevel=1)
            tuning = {
                k: v for k, v in tuning.items() if k not in ("response", *_AT_TIP)
            }
        found |= tuning
        rates = counts / np.diff(windows.of(unit))
        found |= conditions.compare(rates, in_condition)
        raster = pictures.raster(
            experiment.counts(unit, windows.edges), order, frequency
        )
        return found | {"raster": raster}

    results = gather(analyse, experiment, pictures.TONES, COLUMNS)
    results.notes += [
        *notes,
        *[drift.BLOCKED] * blocked,
        *windows.notes,
        *conditions.notes,
    ]
    results.settings |= {"window": windows.shared, "window_found": not windows.given}
    results.settings |= {"bin_width": bin_width, "n_folds": n_folds, "seed": seed}
    results.shared |= {"frequencies": axes.frequencies, "levels": axes.levels}
    results.shared |= {"psth_edges": windows.edges, "conditions": conditions.names}
    _decode(results, experiment, level, windows, blocked)
    return results


def _tuning(
    counts: NDArray,
    frequency: NDArray,
    level: NDArray,
    before: NDArray,
    seed: int,
) -> dict[str, Any]:
    """Return the measures of one unit's response area."""
    rows, columns = numbered(level), numbered(frequency)
    seen, shape = ~np.isnan(counts), (rows.max() + 1, columns.max() + 1)
    cells = (rows * shape[1] + columns)[seen]
    area, _ = condition_means(cells, counts[seen], shape[0] * shape[1])
    counts, before, frequency, level = (
        a[seen] for a in (counts, before, frequency, level)
    )
    tones, tone = np.unique(frequency, return_inverse=True)
    means, _ = condition_means(tone, counts)
    found = {
        "mean_count": counts.mean(),
        "best_frequency_hz": tones[means.argmax()],
        "variance_explained": means[tone].var() / (counts.var() or 1),
        "response_area": area.reshape(shape),
    }
    if len(tones) < 2 or len(counts) <= len(tones):
        warnings.warn("No tone was repeated, so tuning is not tested.", stacklevel=1)
        return found
    roots = np.sqrt(counts + 3 / 8)
    roots -= condition_means(rows[seen], roots)[0][rows[seen]]
    tip, p_value, blocked = None, 1.0, drift.is_blocked(tone)
    baseline = None if np.isnan(before).all() else float(np.nanmean(before))
    if blocked:
        # A drift would tilt the response area, and could move its tip.
        counts = counts / drift.slow_gain(before)
    if len(tones) > 2:
        tip = decoding.characteristic_frequency(
            counts, frequency, level, seed, baseline
        )
        p_value = tip.p_value
    elif np.ptp(roots):
        p_value = stats.kruskal(roots[tone == 0], roots[tone == 1]).pvalue
    if blocked:
        p_value = max(p_value, drift.p_despite_drift(roots, tone, seed))
    found |= {"tuned": bool(p_value <= SIGNIFICANCE), "p_value": p_value}
    if not (tip and found["tuned"]):
        return found
    sizes = decoding.area_measures(
        counts, frequency, level, tip.frequency, baseline, tip.sign
    )
    edges = ["cf_hz"] * tip.at_edge + [_EDGES[name] for name in sizes.at_edge]
    return found | {
        "response": SIGNS[tip.sign],
        "cf_hz": tip.frequency,
        "cf_low_hz": tip.low,
        "cf_high_hz": tip.high,
        "threshold_db": sizes.threshold,
        "bandwidth_octaves": sizes.bandwidth,
        "bandwidth_20_octaves": sizes.bandwidth_20,
        "monotonicity": sizes.monotonicity,
        "at_edge": " ".join(edges),
    }


def _drift_may_explain(tuning: dict[str, Any], pooled: str, before: NDArray) -> bool:
    """Say whether a tip contradicts the pooled response, or its baseline collapsed."""
    if "cf_hz" not in tuning:
        return False
    contrary = {pooled, tuning["response"]} == {"excited", "suppressed"}
    return contrary or drift.slow_gain(before).min() < LEAST_STEADY


def _decode(
    results: Results,
    experiment: Experiment,
    level: NDArray,
    windows: Windows,
    blocked: bool,
) -> None:
    """Add each trial's held-out posterior over tones, and the scores."""
    settings, units = results.settings, list(results.fits)
    spans = [windows.of(unit) for unit in units]
    start, stop = np.min(spans), np.max(spans)
    wanted = max(round((stop - start) / settings["bin_width"]), 1)
    # Memory grows with trials times features, and time with the square of the features.
    room = min(MOST_FEATURES, limits.PROBABILITIES // len(level)) // len(units)
    edges = np.linspace(start, stop, min(wanted, max(room, 1)) + 1)
    edges = experiment.on_grid(edges) if experiment.resolution else edges
    results.shared["window_edges"] = edges
    n_tuned = sum(fit.get("tuned", False) for fit in results.fits.values())
    if blocked and stats.binom.sf(n_tuned - 1, len(units), SIGNIFICANCE) > 0.05:
        results.notes.append(
            "Nothing is decoded, as drift alone could name the blocks."
        )
        return
    counts = np.stack([experiment.counts(unit, edges) for unit in units], axis=1)
    trials, kept = _complete(np.isnan(counts.sum(axis=2)))
    if not (trials.all() and kept.all()):
        results.notes.append(
            f"The decoder uses the {kept.sum():,} units that were all recorded on "
            f"{trials.sum():,} trials."
        )
    counts, level = counts[trials][:, kept].reshape(trials.sum(), -1), level[trials]
    frequency = experiment.trials.frequency.to_numpy()[trials]
    tones, tone = np.asarray(results.shared["frequencies"]), numbered(frequency)
    repeats = np.bincount(tone)
    if np.sum(repeats > 1) < 2:
        results.notes.append("Decoding needs two tones that were each played twice.")
        return
    settings["n_folds"] = n_folds = min(settings["n_folds"], int(repeats.max()))
    # A rare tone is simply absent from some folds.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splitter = StratifiedKFold(n_folds, shuffle=True, random_state=settings["seed"])
        folds = list(splitter.split(counts, tone))
    posterior = np.zeros((len(tone), len(tones)))
    for train, test in tqdm(folds, "Decoding", delay=2, leave=False):
        decoder = decoding.BayesDecoder(random_state=settings["seed"])
        decoder.fit(counts[train], frequency[train], level[train])
        columns = np.searchsorted(tones, decoder.classes_)
        posterior[np.ix_(test, columns)] = decoder.predict_proba(counts[test])
    decoded = tones[posterior.argmax(axis=1)]
    n_correct = int(np.sum(decoded == frequency))
    results.shared |= {
        "trial_onset": experiment.trials.onset[trials],
        "trial_frequency": frequency,
        "decoded_frequency": decoded,
        "posterior": posterior,
        "accuracy": n_correct / len(tone),
        "accuracy_interval": decoding.binomial_interval(n_correct, len(tone)),
        "chance": repeats.max() / len(tone),
        "octave_error": decoding.octave_error(frequency, decoded),
    }


def _complete(missing: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """Choose the trials and the units, of (trial, unit), that give most whole data."""
    order = np.argsort(missing.sum(axis=0), kind="stable")
    whole = ~np.logical_or.accumulate(missing[:, order], axis=1)
    n_units = int(np.argmax(whole.sum(axis=0) * np.arange(1, len(order) + 1))) + 1
    return whole[:, n_units - 1], np.isin(np.arange(len(order)), order[:n_units])
