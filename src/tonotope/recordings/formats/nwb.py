"""Reads the units and the tables of intervals in an NWB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tonotope.recordings.formats.files import opening
from tonotope.recordings.formats.table import Table


class NwbUnits(NamedTuple):
    """The units table: its plain columns, and two lists for each row."""

    table: Table
    times: list[NDArray[Any]]
    observed: list[NDArray[Any]]


def read_units(path: Path) -> NwbUnits:
    """Return each unit's spike times, and any intervals in which it was observed."""
    with _open(path) as content:
        units = content.units
        if units is None or "spike_times" not in units.colnames:
            raise ValueError("it has no units table with spike times.")
        rows = range(len(units))
        times = [np.asarray(units["spike_times"][row]) for row in rows]
        stated = "obs_intervals" in units.colnames
        observed: list[Any] = [
            units["obs_intervals"][row] if stated else [] for row in rows
        ]
        table = Table.of(path, {"id": units.id[:], **_plain_columns(units)})
        return NwbUnits(table, times, [np.reshape(o, (-1, 2)) for o in observed])


def read_intervals(path: Path) -> dict[str, Table]:
    """Return ``trials``, ``invalid_times`` and any other table of intervals."""
    with _open(path) as content:
        tables = {n: getattr(content, n) for n in ("trials", "invalid_times")}
        tables |= dict(content.intervals or {})
        return {
            name: Table.of(path, _plain_columns(table))
            for name, table in tables.items()
            if table is not None
        }


def _plain_columns(table: Any) -> pd.DataFrame:
    """Read the columns that have one number or one text for each row."""
    columns = {name: table[name] for name in table.colnames}
    return pd.DataFrame(
        {
            name: column.data[:]
            for name, column in columns.items()
            if type(column).__name__ == "VectorData" and len(column.data.shape) == 1
            if all(map(np.isscalar, column.data[:1]))
        }
    )


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    # Only small tables are read, so a file full of raw voltages may be of any size.
    with opening(path, limit=np.inf):
        try:
            from pynwb import NWBHDF5IO
        except ImportError:
            raise ValueError("NWB needs `pip install pynwb`.") from None
        with NWBHDF5IO(path, "r") as file:
            yield file.read()
