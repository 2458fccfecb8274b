"""Reads the sounds that were played, or a matrix that describes the stimulus."""

import numpy as np
import pandas as pd
import soundfile
from numpy.typing import NDArray

from tonotope import limits
from tonotope.options import Reading, listing, option
from tonotope.recordings.formats.arrays import dotted, flatten, read_arrays
from tonotope.recordings.formats.choice import read_table
from tonotope.recordings.formats.files import Source, as_path, kind, opening
from tonotope.recordings.formats.names import means
from tonotope.recordings.formats.table import Table


def sound_size(source: Source) -> tuple[int, float]:
    """Return a sound's samples a second and its seconds, without reading it all."""
    if path := as_path(source):
        with opening(path):
            info = soundfile.info(path)
        rate, n_frames, n_samples = info.samplerate, info.frames, info.channels
        n_samples *= n_frames
    elif isinstance(source, tuple) and len(source) == 2 and not np.ndim(source[1]):
        rate, n_frames, n_samples = round(source[1]), len(source[0]), np.size(source[0])
    else:
        raise ValueError("Give each sound as a file, or as a pair (samples, rate).")
    if not (0 < n_samples <= limits.SOUND_SAMPLES and rate > 0):
        raise ValueError(
            f"{path or 'A sound'} must hold between 1 and {limits.SOUND_SAMPLES:,} "
            "samples, at a positive rate."
        )
    return rate, n_frames / rate


def read_sound(
    path: Source, *, channel: int | None = None, rate: int | None = None
) -> tuple[NDArray[np.float64], int]:
    """Read a sound of any sampling rate, bit depth or number of channels.

    Parameters
    ----------
    path : str, Path or (samples, rate)
        WAV, FLAC, AIFF, Ogg or another format that libsndfile reads.
    channel : int, optional
        Which channel to take, from 1. By default, the mean of them all.
    rate : int, optional
        Resample to this many samples a second.

    Returns
    -------
    sound : array of shape (sample,)
        Integer formats are scaled to lie between -1 and 1.
    rate : int
    """
    native, _ = sound_size(path)
    if file := as_path(path):
        with opening(file):
            channels, _ = soundfile.read(file, always_2d=True)
    else:
        channels = np.reshape(path[0], (len(path[0]), -1)).astype(float)
    name, n_channels = file or "A sound", channels.shape[1]
    if channel is not None and not 1 <= channel <= n_channels:
        raise ValueError(f"For {name}, {option('channel')} is from 1 to {n_channels}.")
    if not np.isfinite(channels).all():
        raise ValueError(f"{name} holds NaN or infinity.")
    sound = channels[:, channel - 1] if channel else channels.mean(axis=1)
    loudest = np.ptp(channels, axis=0).max() / n_channels
    if not channel and np.ptp(sound) < 0.01 * loudest:
        raise ValueError(
            f"{name}'s channels cancel. Pick one with {option('channel')}."
        )
    if rate in (None, native):
        return sound, native
    from scipy.signal import resample_poly

    return resample_poly(sound, rate, native), rate or native


def read_stimulus(
    path: Source,
    *,
    variable: str | None = None,
    transpose: bool = False,
    decimal: str | None = None,
    first_row: str | None = None,
) -> NDArray[np.float64]:
    """Read a stimulus matrix, with a row for each time bin and a column a channel.

    Parameters
    ----------
    path : str, Path, array or DataFrame
        Text, CSV, Excel, ``.npy``, ``.npz`` or MATLAB. A column headed "time" is
        left out.
    variable : str, optional
        Which variable, if the file has several arrays.
    transpose : bool
        Whether the file has a row for each channel instead.
    decimal, first_row : str, optional
        As for `read_spike_times`.

    Returns
    -------
    array of shape (time, channel)
    """
    source, file = path, as_path(path)
    path, reading = (
        file or "The stimulus",
        Reading(decimal=decimal, first_row=first_row),
    )
    if isinstance(source, pd.DataFrame) or (file and kind(file) != "arrays"):
        Reading(stimulus_variable=variable).refuse(path, "stimulus_variable")
        table = read_table(source, reading, unroll=True)
        matrix = _matrix(table, vouched=first_row == "data" or not file)
    else:
        found = read_arrays(file) if file else flatten(np.asarray(source, dtype=float))
        arrays = {dotted(t): a for t, a in found.items() if a.size > 1}
        if variable is None and len(arrays) == 1:
            [variable] = arrays
        if variable not in arrays:
            raise ValueError(
                f"Say which variable in {path} is the stimulus with "
                f"{option('stimulus_variable')}. It has "
                f"{listing(arrays) or 'no array'}."
            )
        matrix = arrays[variable].astype(float)
    if matrix.ndim > 2 or not matrix.size:
        raise ValueError(
            f"{path} has shape {matrix.shape}, not (time, channel). "
            "Save each clip as a file of its own."
        )
    matrix = matrix.T if transpose and min(matrix.shape) > 1 else matrix
    matrix = matrix.reshape(len(matrix), -1)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0] + 1
        raise ValueError(f"{path} has NaN or infinity in bin {row}, channel {column}.")
    return matrix


def _matrix(table: Table, vouched: bool) -> NDArray[np.float64]:
    table.check_lone_header("stimulus", "stim|sound|env|amp|level|contrast|^value|hz")
    columns = [c for c in table.cells if not means(table.title(c), "time")]
    columns = [c for c in columns if not table.names or table.names[c]]
    matrix = np.transpose([table.numbers(c, complete=True) for c in columns])
    gaps = np.flatnonzero(np.diff(table.cells.index) > 1)
    if gaps.size and len(columns) == 1:
        line = table.cells.index[gaps[0]] + 1
        raise ValueError(f"{table.path}, line {line}: the stimulus is missing.")
    if len(columns) > 1 and len(matrix) >= 10 and not vouched:
        # Numbers that label the channels or the bins would pass for stimulus.
        top, left = matrix[0], matrix[:, 0]
        counting = (np.diff(top) == 1).all() and (len(top) > 3 or (matrix % 1).any())
        apart = (np.diff(top) > 0).all() and top[-1] > 10 * np.abs(matrix[1:]).max()
        if (not table.names and (counting or apart)) or (np.diff(left) > 0).all():
            raise ValueError(
                f"The first row or column of {table.path} looks like labels for the "
                "channels or bins. Delete it, head a column of times 'time', or save "
                "the matrix as .npy or .mat."
            )
    return matrix
