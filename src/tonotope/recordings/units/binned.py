"""Reads counts in bins, or a continuous signal, by trial or on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tonotope import limits
from tonotope.options import Reading, listing, option
from tonotope.recordings.formats import names
from tonotope.recordings.formats.arrays import Arrays, dotted, flatten, read_arrays
from tonotope.recordings.formats.choice import read_table
from tonotope.recordings.formats.files import Source, as_path, kind
from tonotope.recordings.formats.table import Table, label
from tonotope.recordings.responses import Array, Units
from tonotope.recordings.units.lists import axis_names
from tonotope.recordings.units.rows import find_owners, rows_of_units
from tonotope.recordings.units.sources import IN_MEMORY, unit_files
from tonotope.recordings.units.trains import Expected, check_size
from tonotope.recordings.units.variables import choose


@dataclass
class Bins:
    """Each unit's values: of shape (trial, bin), or (bin,) on the recording's clock."""

    values: Units
    trials: list[str] | None = None
    """The user's labels for the trials; None if they are known only by their order."""
    start: float | None = None
    """When the first bin begins, if the file says."""
    unused: list[str] = field(default_factory=list)


def bin_width(reading: Reading) -> float:
    """Return the seconds that each bin or sample lasts."""
    if bool(reading.binned) == bool(reading.continuous and reading.sample_rate):
        raise ValueError(
            f"Counts need {option('binned')}, and a signal needs that or "
            f"{option('sample_rate')}, but not both."
        )
    width = reading.binned or 1 / (reading.sample_rate or np.nan)
    if not 0 < width <= limits.WINDOW_SECONDS:
        raise ValueError(f"Bins must last from 0 to 60 seconds, not {width:g}.")
    return width


def read_bins(
    source: Source, reading: Reading, expected: Expected, skip: Sequence[Path] = ()
) -> Bins:
    """Read a file, a folder with a file for each unit, or data in memory."""
    path, reading = as_path(source), replace(reading, sheet=None)
    where = path or IN_MEMORY
    reading.refuse("counts or a signal", "unit", "recorded")
    if path and path.is_dir():
        paths, unused = unit_files(path, skip)
        parts = {file.stem: _read_one(file, reading, expected, True) for file in paths}
        if len({(str(p.trials), p.start) for p in parts.values()}) != 1:
            raise ValueError(f"The files in {path} must have the same trials and bins.")
        found = replace(next(iter(parts.values())), values={}, unused=unused)
        for stem, part in parts.items():
            for name, values in part.values.items():
                found.values[stem if name == stem else f"{stem}/{name}"] = values
    else:
        found = _read_one(source, reading, expected, False)
    check_size(where, len(found.values), 0)
    if len({values.ndim for values in found.values.values()}) > 1:
        raise ValueError(f"Only some units in {where} are kept trial by trial.")
    for name, values in found.values.items():
        known = values[~np.isnan(values)]
        if np.isinf(known).any():
            raise ValueError(f"Unit {name!r} in {where} holds an infinite value.")
        if not reading.continuous and ((known < 0) | (known % 1 != 0)).any():
            raise ValueError(
                f"Unit {name!r} in {where} holds fractions or negative numbers, not "
                "counts. Multiply rates by the bin width, or see "
                f"{option('continuous')}."
            )
    return found


def _read_one(source: Source, reading: Reading, expected: Expected, one: bool) -> Bins:
    path = as_path(source)
    where, default = (path, path.stem) if path else (IN_MEMORY, "1")
    if path and kind(path) == "nwb":
        reading.refuse(path, "binned", "continuous")
    if isinstance(source, pd.DataFrame) or (path and kind(path) != "arrays"):
        reading.refuse(where, "variable")
        table = read_table(source, reading, unroll=True)
        if table.names or reading.given("unit_column", "trial_column", "time_column"):
            return _from_table(table, default, reading)
        arrays: Arrays = {(default,): table.matrix().squeeze()}
    else:
        arrays = read_arrays(path) if path else flatten(source)
    reading.refuse(where, "time_column", "unit_column", "channel_column")
    wanted = {
        trail: array
        for trail, array in arrays.items()
        if reading.variable or not names.known(dotted(trail)) or array.ndim > 1
    }
    deepest = max((array.ndim for array in wanted.values()), default=0)
    wanted = {t: a for t, a in wanted.items() if reading.variable or a.ndim == deepest}
    chosen = choose(wanted or arrays, where, reading, not path or path.suffix != ".mat")
    found = Bins({}, unused=[dotted(trail) for trail in arrays if trail not in chosen])
    own_name = bool(chosen[1:]) or (not path and chosen[0] != ())
    for trail in chosen:
        array = _arranged(arrays[trail], where, reading, expected, one or own_name)
        for number, values in enumerate(array.astype(float), start=1):
            parts = (trail if own_name else ()) + ((number,) if len(array) > 1 else ())
            found.values[dotted(parts) or default] = values
    return found


def _arranged(
    array: np.ndarray, path: object, reading: Reading, expected: Expected, one: bool
) -> np.ndarray:
    """Return an array with axes (unit, trial, bin) or (unit, bin)."""
    axes = axis_names(reading, ("unit", "trial", "bin", "time", "sample"))
    axes = [axis if axis in ("unit", "trial") else "bin" for axis in axes]
    by_trial = [size == expected.n_trials > 1 for size in array.shape]
    if array.ndim < 3 and max(array.shape) * bin_width(reading) > expected.duration / 2:
        by_trial = [False] * array.ndim
    if not axes and array.ndim == 1:
        axes = ["trial" if by_trial[0] else "bin"]
    elif not axes and array.ndim == 2 and not any(by_trial):
        axes = ["unit", "bin"] if array.shape[0] < array.shape[1] else ["bin", "unit"]
    elif not axes and array.ndim == 2 and one and not all(by_trial):
        axes = ["trial", "bin"] if by_trial[0] else ["bin", "trial"]
    elif not axes and by_trial in ([False, True, False], [True, False, False]):
        usual = ["trial", "unit", "bin"] if by_trial[0] else ["unit", "trial", "bin"]
        # With fewer bins than units, they could as well be the other way about.
        axes = usual if array.shape[2] > array.shape[usual.index("unit")] else []
    if len(axes) != array.ndim:
        raise ValueError(
            f"{path} has the shape {array.shape}, and the table has "
            f"{expected.n_trials:,} trials. Name its {array.ndim} axes, from unit, "
            f"trial and bin, with {option('axes')}."
        )
    for absent in [axis for axis in ("unit", "bin") if axis not in axes]:
        array, axes = array[..., None], [*axes, absent]
    return array.transpose(
        [axes.index(a) for a in ("unit", "trial", "bin") if a in axes]
    )


def _from_table(table: Table, default: str, reading: Reading) -> Bins:
    """Read columns of unit, trial and bin; the rest are values, by bin or by unit."""
    reading.refuse(f"{table.path}, which has a header", "axes")
    cells, owners = table.cells, find_owners(table, reading)
    trial, time = table.find("trial", reading.trial_column), table.find("bin")
    time = table.find("time", reading.time_column) if time is None else time
    columns = [i for i in cells if i not in (trial, time, *owners) and table.names[i]]
    if (count := table.find("count")) is not None:
        columns = [count]
    if not columns or (owners and time is not None and len(columns) > 1):
        raise ValueError(
            f"{table.path} must have one column of values, headed 'count', beside its "
            f"units and bins, but has {listing(table.names)}."
        )
    used = (trial, time, *owners, *columns)
    found = Bins({}, unused=[table.title(i) for i in cells if i not in used])
    values = np.column_stack([table.numbers(column) for column in columns])
    row = np.zeros(len(cells), dtype=int)
    if trial is not None:
        row, labels = pd.factorize(cells[trial].map(label))
        found.trials = list(labels)
    rows = rows_of_units(table, owners) if owners else {default: np.arange(len(cells))}
    # With no column of bins, they run across the page if rows are units or trials.
    across = time is None and len(columns) > 1 and bool(owners or trial is not None)
    across &= not all(names.is_numbered_unit(table.title(i)) for i in columns)
    if time is not None:
        place, found.start = _places(table, time, bin_width(reading))
    else:
        keys = [cells[i] for i in owners] or [np.zeros(len(cells))]
        place = cells.groupby([*keys, row], observed=True).cumcount().to_numpy()
    for unit, own in rows.items():
        if pd.Index(row[own] * (place.max() + 1) + place[own] * (not across)).is_unique:
            grid = _grid(row, place, own, values, table.path)
        else:
            raise ValueError(f"{table.path} has several rows for one bin of {unit!r}.")
        if across or len(columns) == 1:
            named = {unit: grid[:, 0] if across else grid[..., 0]}
        else:
            named = {table.title(c): grid[..., i] for i, c in enumerate(columns)}
        found.values |= {n: v[0] if trial is None else v for n, v in named.items()}
    return found


def _grid(
    row: np.ndarray, place: np.ndarray, own: np.ndarray, values: Array, path: object
) -> Array:
    """Lay one unit's rows out by trial and bin."""
    shape = (row.max() + 1, place.max() + 1, values.shape[1])
    if np.prod(shape) > limits.BINS:
        raise ValueError(f"{path} makes over {limits.BINS:,} bins.")
    # A table that never says 0 leaves its empty bins out.
    grid = np.full(shape, np.nan if (values == 0).any() or (values % 1).any() else 0.0)
    grid[row[own], place[own]] = values[own]
    return grid


def _places(table: Table, column: int, width: float) -> tuple[np.ndarray, float | None]:
    """Return each row's bin, from 0, and the first one's time if they are seconds."""
    times = table.numbers(column, complete=True)
    step = np.diff(np.unique(times)).min(initial=np.inf)
    for size in (width, 1000 * width, 1):
        if abs(step / size - 1) < 0.01 or np.isinf(step):
            places = np.round((times - times.min()) / size).astype(int)
            return places, times.min() * width / size if size != 1 else None
    raise ValueError(
        f"{table.title(column)!r} in {table.path} rises in steps of {step:g}, but the "
        f"bins are said to last {width:g} s."
    )
