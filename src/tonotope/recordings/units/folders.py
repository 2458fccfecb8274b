"""Reads the folders in which a sorter saves a file for each column: phy's and ALF's."""

import re
from pathlib import Path

import numpy as np

from tonotope.options import Reading, option
from tonotope.recordings.formats import names
from tonotope.recordings.formats.arrays import read_arrays
from tonotope.recordings.formats.files import kind, opening, visible_files
from tonotope.recordings.formats.table import Table, label
from tonotope.recordings.formats.text import read_text
from tonotope.recordings.units.rows import from_rows
from tonotope.recordings.units.trains import Trains

_PHY_LABELS = ("cluster_group.tsv", "cluster_groups.csv", "cluster_KSLabel.tsv")


def column_files(paths: list[Path]) -> dict[str, Path]:
    """Return the files of times, units, channels and trials, if they are columns."""
    found: dict[str, Path] = {}
    for role in ("time", "unit", "channel", "trial"):
        ranked = [(names.rank(_column(path), role), path) for path in paths]
        per_spike = role in ("time", "unit")
        ranked = [r for r in ranked if per_spike or r[1].stem.startswith("spike")]
        if best := sorted(
            (not path.stem.startswith("spike"), rank, len(path.stem), path)
            for rank, path in ranked
            if rank is not None and path.suffix in (".npy", ".txt")
        ):
            found[role] = best[0][-1]
    return found if "time" in found and len(found) > 1 else {}


def check_not_a_column(path: Path) -> None:
    """Refuse a sorter's file of times, which alone would merge its units."""
    if names.means(_column(path), "time"):
        files = column_files(
            [p for p in visible_files(path.parent) if p.suffix == path.suffix]
        )
        if (
            files.get("time") == path
            and files.get("unit", path).stem[:5] == "spike"
            and "unit" in files
        ):
            raise ValueError(
                f"The units of {path.name} are in {files['unit'].name}. Give their "
                f"folder, or to merge them give 'none' with {option('unit_column')}."
            )


def _column(path: Path) -> str:
    """Return "times" for ``spikes.times.npy``, ``spike_times.npy`` or ``times.npy``."""
    return re.sub(r"^(_[a-z]+_)?spikes?[._]", "", path.stem).partition(".")[0]


def from_columns(folder: Path, files: dict[str, Path], reading: Reading) -> Trains:
    """Read the units, less any that phy labels as noise."""
    columns = {_column(path): _values(path, reading) for path in files.values()}
    times, *others = columns.values()
    for path, values in zip(list(files.values())[1:], others, strict=True):
        if values.shape != times.shape:
            raise ValueError(f"{path} has {values.size} rows for {times.size} spikes.")
    found = from_rows(Table.of(folder, columns), reading, folder.name, time=0)
    for labels in [folder / n for n in _PHY_LABELS if (folder / n).is_file()][:1]:
        rows = read_text(labels, Reading()).cells.to_numpy()
        noise = {label(r[0]) for r in rows if "noise" in [label(c).lower() for c in r]}
        if noise := noise & set(found.times):
            found.times = {n: t for n, t in found.times.items() if n not in noise}
            found.notes.append(f"Left out {len(noise):,} clusters labelled noise.")
    if files["time"].name == "spike_times.npy" and times.dtype.kind in "iu":
        found.title = "spike_times.npy (samples)"
    return found


def _values(path: Path, reading: Reading) -> np.ndarray:
    if kind(path) == "text":
        return read_text(path, reading, unroll=True).cells.to_numpy().ravel()
    return np.ravel(read_arrays(path).get((path.stem,), []))


def listed_rate(folder: Path) -> float | None:
    """Return the sampling rate in the text of phy's ``params.py``, if there is one."""
    if not (parameters := folder / "params.py").is_file():
        return None
    with opening(parameters):
        line = rb"(?m)^sample_rate *= *([\d._]+(?:[eE]\+?\d+)?)\s*(?:#|$)"
        return [None, *map(float, re.findall(line, parameters.read_bytes()))][-1]
