"""Reads a table with a row for each spike, and accounts for its every column.

Spikes of every format come through here, so no format can merge units unnoticed.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tonotope.options import Reading, option
from tonotope.recordings.formats import names
from tonotope.recordings.formats.table import Table, holds_labels, label
from tonotope.recordings.units.trains import NotSpikes, Trains, check_size

_SPIKE_HEADER = r"sp[ik]|time|unit|cell|neuron|\b(clu|ch|sig)|^(t|ts|st)$"
_OWNERS = ("unit_column", "channel_column", "trial_column")
_STIMULI = ("frequency", "level", "stimulus", "clip")


def from_rows(
    table: Table, reading: Reading, default: str, time: int | None = None
) -> Trains:
    """Read the units of a table. With no column of units, its one is `default`."""
    cells = table.cells
    time = _find_time(table, reading) if time is None else time
    owners = find_owners(table, reading, time)
    trial = table.find("trial", reading.trial_column)
    if trial is not None and cells[trial].nunique() < 2 and not reading.trial_column:
        trial = None
    times = table.numbers(time)
    if owners and not table.names and reading.unit_column is None:
        _check_not_psth(table, owners[0], times)
    # An empty time may stand for a trial without spikes, and only for that.
    for column in [*owners, time] if owners and trial is None else owners:
        table.refuse(column, cells[column].isna(), "is missing")
    rows = rows_of_units(table, owners) if owners else {default: np.arange(len(cells))}
    pooled = {i: name for name in reading.pool for i in table.named(name)}
    unused = [i for i in cells if i not in (time, trial, *owners)]
    for column in unused if reading.unit_column != "none" else []:
        if column not in pooled:
            _check_unused(table, column, times, rows, reading, bool(owners))
    played = {}
    for column in unused if trial is not None else []:
        if (
            names.means(table.title(column), *_STIMULI)
            and cells[column].dtype.kind in "iuf"
        ):
            first = cells[column].groupby(cells[trial], observed=True).first()
            played[table.title(column)] = dict(first.rename(label))
    return Trains(
        {unit: times[own] for unit, own in rows.items()},
        table.title(time),
        {} if trial is None else {u: cells[trial].array[o] for u, o in rows.items()},
        played,
        unused=[table.title(column) for column in unused],
        pooled=list(pooled.values()),
        notes=table.notes,
    )


def check_not_trials(table: Table) -> None:
    """Refuse a table of trials, or of our own results."""

    def has(role: str, below: int = 9) -> bool:
        return any(names.rank(name, role) in range(below) for name in table.names)

    if "tonotope_version" in table.names:
        raise NotSpikes(f"{table.path} holds tonotope's results, not spikes.")
    stimuli = len(table.names) > 1 and any(map(has, ("frequency", "stimulus", "clip")))
    spikes = has("time", 1) or (has("time") and has("unit", 1))
    units = any(map(names.is_numbered_unit, table.names))
    if (stimuli or has("onset", 2)) and not (spikes or units):
        raise NotSpikes(
            f"{table.path} looks like a trial table. If it holds spikes, name their "
            f"column with {option('time_column')}."
        )


def _find_time(table: Table, reading: Reading) -> int:
    cells = table.cells
    if reading.time_column is None:
        table.check_lone_header("time", _SPIKE_HEADER)
    time = table.find("time", reading.time_column)
    if time is None and _is_bare_pair(table):
        others = [column for column in cells if not holds_labels(cells[column])]
        time = others[0] if len(others) == 1 else None
    if time is None and cells.shape[1] == 1 and table.find("unit") is None:
        time = 0
    if time is None:
        raise ValueError(
            f"{table.ask('time')} For a column or a row of times for each unit, give "
            f"'spike,unit' or 'unit,spike' with {option('axes')}."
        )
    return time


def _is_bare_pair(table: Table) -> bool:
    return not table.names and table.cells.shape[1] == 2


def find_owners(table: Table, reading: Reading, time: int | None = None) -> list[int]:
    """Return the columns that together say whose each row is."""
    cells = table.cells
    if reading.unit_column == "none" and reading.channel_column is None:
        return []
    unit = table.find("unit", reading.unit_column)
    channel = table.find("channel", reading.channel_column)
    if reading.unit_column is None and unit is not None:
        vague = names.rank(table.title(unit), "unit") not in (0, 1)
        counter = len(cells) > 20 and (cells[unit].is_unique or _counts_up(cells[unit]))
        unit = None if vague and counter else unit
    elif time is not None and _is_bare_pair(table) and not reading.given(*_OWNERS):
        unit = 1 - time
    if reading.channel_column is None and unit is not None and channel is not None:
        pairs = cells[[unit, channel]].drop_duplicates()
        n_channels = pairs.iloc[:, 0].value_counts().max()
        # Numbered afresh on each channel, the first unit is found on most of them.
        if 1 < n_channels <= cells[channel].nunique() / 2:
            raise ValueError(
                f"Some units in {table.path} have spikes on several channels. If "
                f"those are different neurons, give {table.title(channel)!r} with "
                f"{option('channel_column')}; if not, give 'none'."
            )
        channel = channel if n_channels > 1 else None
    return [i for i in dict.fromkeys([channel, unit]) if i is not None]


def rows_of_units(table: Table, owners: list[int]) -> dict[str, NDArray[np.intp]]:
    """Return the places of each unit's rows."""
    groups = table.cells.groupby(owners, observed=True, dropna=False, sort=False)
    check_size(table.path, groups.ngroups, len(table.cells))
    rows: dict[str, Any] = {}
    for owner, places in groups.indices.items():
        name = "-".join(map(label, owner if isinstance(owner, tuple) else [owner]))
        rows[name] = np.union1d(rows[name], places) if name in rows else places
    return rows


def _check_unused(
    table: Table,
    column: int,
    times: NDArray[np.float64],
    rows: dict[str, NDArray[np.intp]],
    reading: Reading,
    labelled: bool,
) -> None:
    """Refuse a column that could divide the units further, or make them a PSTH."""
    title, cells = table.title(column), table.cells[column]
    busiest = max(rows.values(), key=len, default=np.arange(0))
    if names.is_property(title) or _counts_up(cells) or len(busiest) < 2:
        return
    own = cells.iloc[busiest]
    counted = names.means(title, "count") or names.mentions(title, "rates?|psth|hz")
    if own.nunique() > 1 and (
        counted or not names.means(title, *_STIMULI[:2], "trial")
    ):
        _check_not_psth(table, column, times[busiest])
    if not holds_labels(cells) or cells.nunique() > max(
        len(cells) / (5 if labelled else 2), 10
    ):
        return
    if reading.channel_column == "none" and names.means(title, "channel"):
        return
    if reading.trial_column == "none" and names.means(title, "trial"):
        return
    codes = pd.factorize(cells)[0]
    if not any(np.ptp(codes[own]) for own in rows.values()):
        return
    # A stimulus or an epoch, unlike a second label, is shared by all units at a time.
    shared = names.means(title, *_STIMULI, "onset", "trial")
    if labelled and (
        shared
        or _counts_up(own)
        or (len(rows) > 1 and mixing(codes[np.argsort(times)]) < 0.2)
    ):
        return
    raise ValueError(
        f"{table.path} may hold several units under one name: {title!r} takes "
        f"{cells.nunique():,} values. Give it with {option('unit_column')}, "
        f"{option('channel_column')} or {option('trial_column')}, or mix its values "
        f"with {option('pool')}."
    )


def _check_not_psth(table: Table, column: int, times: NDArray[np.float64]) -> None:
    steps = np.diff(np.unique(times))
    if len(steps) > 8 and np.ptp(steps) < 0.01 * steps[0]:
        raise NotSpikes(
            f"The times in {table.path} are evenly spaced, so {table.title(column)!r} "
            f"looks like a PSTH. For counts in bins, see {option('binned')}; for "
            f"spikes, name it with {option('unit_column')} or {option('pool')}."
        )


def mixing(codes: NDArray[np.intp]) -> float:
    """Return how often a sequence changes value, relative to a shuffled one."""
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    by_chance = (len(codes) - 1) * (1 - shares @ shares)
    return (
        float(np.count_nonzero(np.diff(codes)) / by_chance) if by_chance > 10 else 1.0
    )


def _counts_up(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf" and bool((np.diff(cells) == 1).all())
