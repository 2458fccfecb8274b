"""Picks the one table that is wanted from a file, or from data in memory."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from tonotope.options import Reading, listing, option
from tonotope.recordings.formats import nwb
from tonotope.recordings.formats.arrays import flatten, read_arrays, tables_in
from tonotope.recordings.formats.files import IN_MEMORY, Source, as_path, kind, opening
from tonotope.recordings.formats.names import key
from tonotope.recordings.formats.table import Table
from tonotope.recordings.formats.text import read_sheet, read_text


def read_table(
    source: Source,
    reading: Reading,
    *,
    suits: Callable[[Table], bool] = bool,
    unroll: bool = False,
) -> Table:
    """Return the table that ``reading.sheet`` names, or else the only one that `suits`.

    `unroll` makes a text file's lone line a column.
    """
    path = as_path(source)
    if isinstance(source, pd.DataFrame):
        reading.refuse("a DataFrame", "sheet")
        return Table.of(IN_MEMORY, source)
    if path is None:
        tables = tables_in(flatten(source), IN_MEMORY)
    elif kind(path) == "text":
        reading.refuse(path, "sheet")
        return read_text(path, reading, unroll=unroll)
    elif kind(path) == "workbook":
        return _from_workbook(path, reading)
    elif kind(path) == "nwb":
        tables = nwb.read_intervals(path)
        tables.pop("invalid_times", None)
    else:
        tables = tables_in(read_arrays(path), path)
    likely = [name for name, table in tables.items() if suits(table)] or list(tables)
    likely = ["trials"] if "trials" in likely else likely
    name = _choose(path or IN_MEMORY, list(tables), likely, reading.sheet)
    if others := [other for other in tables if other != name]:
        tables[name].notes.append(f"Trials are from {name!r}, not {listing(others)}.")
    return tables[name]


def _from_workbook(path: Path, reading: Reading) -> Table:
    with opening(path):
        sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
    number = pd.api.types.is_number
    likely = [name for name, s in sheets.items() if s.map(number).any(axis=None)]
    name = _choose(path, list(sheets), likely or list(sheets), reading.sheet)
    return read_sheet(path, sheets[name], reading)


def _choose(path: object, names: list[str], likely: list[str], said: str | None) -> str:
    if not names:
        raise ValueError(f"{path} holds no table.")
    found = [name for name in names if key(name) == key(said)] if said else likely
    if len(found) != 1:
        problem = f"no table {said!r}" if said else "several tables"
        raise ValueError(
            f"{path} has {problem}. Choose among {listing(names)} with "
            f"{option('sheet')}."
        )
    return found[0]
