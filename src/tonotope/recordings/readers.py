"""The readers of spikes and of trials, each for use alone.

With no summary to put them in, what they leave out is logged as warnings.
"""

import logging
from contextlib import suppress

import pandas as pd

from tonotope.options import Column, Reading, listing, option
from tonotope.recordings.formats.files import Source
from tonotope.recordings.formats.names import means, words
from tonotope.recordings.responses import Units
from tonotope.recordings.trials import find_role, open_trials, values
from tonotope.recordings.units.sources import read_trains
from tonotope.recordings.units.trains import Expected

_LOG = logging.getLogger("tonotope")


def read_spike_times(
    path: Source,
    unit: str | None = None,
    *,
    sample_rate: float | None = None,
    variable: str | None = None,
    time_column: Column = None,
    unit_column: Column = None,
    channel_column: Column = None,
    trial_column: Column = None,
    axes: str | None = None,
    pool: str | list[str] | None = None,
    decimal: str | None = None,
    first_row: str | None = None,
) -> Units:
    """Read spike times that are on the clock of the whole recording.

    Parameters
    ----------
    path : str, Path or data in memory
        Text, CSV, Excel, ``.npy``, ``.npz``, MATLAB or NWB; a folder of them; or a phy,
        Kilosort or ALF folder, less the clusters labelled noise.
    unit : {"s", "ms", "us", "samples"}, optional
        By default seconds, unless a header says otherwise; times that then look
        like milliseconds are refused.
    sample_rate : float, optional
        Samples a second, for times counted in samples.
    variable : str, optional
        Which variables of a MATLAB or ``.npz`` file to read; ``*`` is a wildcard.
    time_column, unit_column, channel_column, trial_column : str or int, optional
        A table's columns or a struct's fields, by name or by number from 1.
        ``unit_column="none"`` takes every row as one unit.
    axes : {"unit,spike", "spike,unit"}, optional
        Of a matrix with a row or a column for each unit.
    pool : str or list of str, optional
        Columns that look like labels, but do not divide the units.
    decimal : {".", ","}, optional
        The decimal mark, where a file leaves it open.
    first_row : {"header", "data"}, optional
        What a first row of ``0`` or ``0,1`` is, where a file leaves it open.

    Returns
    -------
    dict
        Sorted times in seconds, for each unit's name.

    Examples
    --------
    >>> spikes = read_spike_times({"unit": [1, 2, 1], "time_ms": [250, 40, 30]})
    >>> spikes["1"].tolist()
    [0.03, 0.25]
    """
    reading = Reading(**{n: value for n, value in locals().items() if n != "path"})
    found, unreadable = read_trains(path, reading, Expected())
    if unreadable:
        raise ValueError(next(iter(unreadable.values())))
    if unmatched := set(reading.pool) - set(found.pooled):
        raise ValueError(f"{option('pool')} matches no column {listing(unmatched)}.")
    if found.trials:
        raise ValueError(
            "These spikes are timed from the onset of each trial. Read them together "
            "with their trials, by load_experiment."
        )
    for note in found.notes:
        _LOG.warning(note)
    return found.times


def read_trials(
    path: Source,
    unit: str | None = None,
    *,
    sample_rate: float | None = None,
    onset_column: Column = None,
    frequency_column: Column = None,
    level_column: Column = None,
    sheet: str | None = None,
    decimal: str | None = None,
    first_row: str | None = None,
) -> pd.DataFrame:
    """Read a table with one row for each trial, less any rows with no onset.

    Parameters
    ----------
    path : str, Path or data in memory
        CSV, TSV, plain text, Excel, ``.npy``, ``.npz``, MATLAB or NWB.
    unit : {"s", "ms", "us", "samples"}, optional
        Of the onsets. By default seconds, unless the header says otherwise.
    sample_rate : float, optional
        Samples a second, for onsets counted in samples.
    onset_column, frequency_column, level_column : str or int, optional
        By name, in any case or spacing, or by number from 1. Usual names, such as
        "Start time" or "dB SPL", are found unaided.
    sheet : str, optional
        Which sheet of a workbook, table of an NWB file, or struct.
    decimal, first_row : str, optional
        As for `read_spike_times`.

    Returns
    -------
    DataFrame
        Rows and columns in the file's order. Those found are renamed ``onset`` (s),
        ``frequency`` (Hz) and ``level`` (dB). The rest keep their values, under their
        names in lower case with underscores, or ``column_1`` and so on. An attenuation
        stays, and its negative is the ``level``.

    Examples
    --------
    >>> read_trials({"Start (ms)": [500, 900], "Freq (kHz)": [2, 4]}).to_dict("list")
    {'onset': [0.5, 0.9], 'frequency': [2000.0, 4000.0]}
    """
    given = {n: value for n, value in locals().items() if n not in ("path", "unit")}
    reading = Reading(**given, trial_unit=unit)
    table = open_trials(path, ("frequency",), reading)
    roles = {
        find_role(table, role, getattr(reading, f"{role}_column")): role
        for role in ("onset", "frequency", "level")
    }
    roles.pop(None, None)
    frame = pd.DataFrame()
    for column, cells in table.cells.items():
        title = table.title(column)
        if column in roles:
            frame[roles[column]] = values(table, roles[column], column, reading)
        if column not in roles or (means(title, "attenuation") and not level_column):
            name, kept = "_".join(words(title)), cells.to_numpy()
            with suppress(ValueError):
                kept = table.numbers(column)
            taken = name in frame or name in roles.values()
            frame[f"{name}_{column + 1}" if taken else name] = kept
    if "onset" in frame and (n_rows := frame.onset.isna().sum()):
        table.notes.append(
            f"Left out {n_rows:,} of {len(frame):,} rows, with no onset."
        )
        frame = frame.dropna(subset="onset", ignore_index=True)
    for note in table.notes:
        _LOG.warning(note)
    return frame
