"""Leaves out the trials that were not recorded, and marks the gaps within the rest."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tonotope.options import Reading
from tonotope.recordings import gaps
from tonotope.recordings.clocks import trial_period
from tonotope.recordings.formats import nwb
from tonotope.recordings.responses import (
    AlignedSpikes,
    Array,
    ClockedSpikes,
    Responses,
    Samples,
)
from tonotope.recordings.trials import TrialLog

_SILENT = "in gaps where no unit fired"
# An overlap shorter than this many seconds is rounding.
_TOUCHING = 1e-6


def leave_out_unrecorded(
    form: Responses,
    log: TrialLog,
    start: float,
    stop: ArrayLike,
    nwb_files: Iterable[Path],
    reading: Reading,
) -> None:
    """Check each trial from `start` to `stop`, in seconds from its onset."""
    log.trials = log.trials.assign(start=start, stop=stop)
    if isinstance(form, ClockedSpikes):
        _check_clock(form, log, _invalid_times(nwb_files), reading)
    elif isinstance(form, Samples) and form.labels is None:
        starts, stops = _bounds(log)
        end = form.start + form.n_bins * form.width
        log.leave_out((stops <= form.start) | (starts >= end), "outside the recording")
    elif form.labels is not None and not reading.recorded and not reading.continuous:
        counts = form.totals_by_trial()[form.labels.get_indexer(log.trials.trial)]
        silent = np.zeros(len(counts), dtype=bool)
        for first, last in gaps.silent_runs(counts, log.stimulus_numbers()):
            silent[first:last] = True
        log.leave_out(silent, _SILENT)
        if isinstance(form, AlignedSpikes) and "clip" in log.trials:
            # Spikes may have been kept for only the first part of each clip.
            slack = 20 * np.ptp(form.span) / counts.sum()
            form.recorded = (form.span[0] - slack, form.span[1] + slack)
    log.trials = log.trials.drop(columns=["start", "stop"])


def _bounds(log: TrialLog) -> tuple[Array, Array]:
    trials = log.trials
    return (trials.onset + trials.start).to_numpy(), (
        trials.onset + trials.stop
    ).to_numpy()


def _invalid_times(paths: Iterable[Path]) -> Array:
    tables = [nwb.read_intervals(path).get("invalid_times") for path in paths]
    found = [table.cells[[0, 1]].to_numpy(dtype=float) for table in tables if table]
    return np.vstack([np.empty((0, 2)), *found])


def _check_clock(
    form: ClockedSpikes, log: TrialLog, stated: Array, reading: Reading
) -> None:
    def mark(found: Array, why: str) -> None:
        starts, stops = _bounds(log)
        # The rest of a long clip is still worth fitting.
        allowed = stops - starts if "clip" in log.trials else 2 * _TOUCHING
        lost = gaps.overlap(found, starts, stops)
        log.leave_out(lost > allowed - _TOUCHING, why)
        if partly := lost[(lost > _TOUCHING) & (lost <= allowed - _TOUCHING)].sum():
            log.notes.append(f"Left out {partly:,.3g} s within trials, {why}.")
        form.gaps = np.vstack([form.gaps, found])

    if reading.recorded:
        begin, end = reading.recorded
        mark(np.array([[-np.inf, begin], [end, np.inf]]), "outside the recording")
    mark(stated, "in the file's invalid times")
    onsets = log.trials.onset.to_numpy()
    unseen = {
        unit: gaps.overlap(own, onsets, onsets + 0.01) > 0.005
        for unit, own in form.unobserved.items()
    }
    if partial := [f"{u} ({n:,})" for u, o in unseen.items() if (n := o.sum())]:
        more = f", and {len(partial) - 10:,} more" if partial[10:] else ""
        log.notes.append(
            "Left out, unit by unit, the trials in which each was not observed: "
            f"{', '.join(partial[:10])}{more}."
        )
    if len(unseen) == len(form.spikes):
        log.leave_out(np.all(list(unseen.values()), axis=0), "with no unit observed")
    starts, stops = _bounds(log)
    if not reading.recorded:
        gaps.check_overlap(form.spikes, starts, stops)
        mark(gaps.find_gaps(form.spikes, *_pieces(log)), _SILENT)


def _pieces(log: TrialLog) -> tuple[Array, Array, np.ndarray]:
    """Return stretches of about a second or less, and which had the same stimulus."""
    starts, stops = log.trials.onset.to_numpy(), _bounds(log)[1]
    # Spikes between the trials show that the recording was on, too.
    spare = np.minimum(np.append(np.diff(starts), np.inf), trial_period(starts))
    spare[-1] = min(spare[-1], stops[-1] - starts[-1])
    stops = np.maximum(stops, starts + spare)
    if "clip" not in log.trials:
        return starts, stops, log.stimulus_numbers()
    n_pieces = np.ceil(stops - starts).astype(int)
    trial = np.repeat(np.arange(len(starts)), n_pieces)
    piece = np.concatenate([np.arange(n) for n in n_pieces])
    length = ((stops - starts) / n_pieces)[trial]
    begins = starts[trial] + piece * length
    return (
        begins,
        begins + length,
        log.stimulus_numbers()[trial] * n_pieces.max() + piece,
    )
