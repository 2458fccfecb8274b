"""Finds and reads the clips that a trial table names, and checks that they fit it."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from tonotope import limits
from tonotope.options import Reading, listing, option
from tonotope.recordings.formats.files import (
    Source,
    as_path,
    natural_order,
    visible_files,
)
from tonotope.recordings.formats.table import label
from tonotope.recordings.stimuli import read_sound, read_stimulus, sound_size
from tonotope.recordings.trials import TrialLog

Stimuli = dict[str, NDArray[np.float64]]


class Clips(NamedTuple):
    """Each clip's sound or matrix, and the samples a second if they are sounds."""

    stimuli: Stimuli
    rate: int | None
    width: float = 0

    @property
    def longest(self) -> float:
        """The seconds that the longest clip lasts."""
        return self._seconds(max(map(len, self.stimuli.values()), default=0))

    def _seconds(self, n_rows: Any) -> Any:
        return n_rows / self.rate if self.rate else n_rows * self.width

    def durations(self, trials: pd.DataFrame, onsets: NDArray) -> NDArray[np.float64]:
        """Return the seconds that each trial lasts, if all end before the next."""
        seconds = self._seconds(
            np.array([len(self.stimuli[c]) for c in trials["clip"]])
        )
        gaps = np.diff(onsets)
        for i in np.flatnonzero(seconds[: len(gaps)] > gaps * 1.01 + self.width):
            raise ValueError(
                f"Clip {trials['clip'].iloc[i]!r}, played at {onsets[i]:g} s, lasts "
                f"{seconds[i]:g} s, but the next starts {gaps[i]:g} s later. Check the "
                f"trial table and, for a matrix, {option('bin_width')}."
            )
        return seconds


def read_clips(
    log: TrialLog, sources: dict[str, Any], width: float, n_lags: int, reading: Reading
) -> Clips:
    """Read each clip's sound or matrix, and make `log` name the clips as they are."""
    if not 1e-4 <= width <= 1 or n_lags < 1:
        raise ValueError("--bin-width must be 0.0001 to 1 s, and --lags at least 1.")
    sounds = sources["sounds"] is not None
    source = sources["sounds" if sounds else "stimulus"]
    useless = ("stimulus_variable", "transpose") if sounds else ("channel",)
    reading.refuse("sounds" if sounds else "a stimulus matrix", *useless)
    where, available = as_path(source) or "the clips in memory", _available(source)
    log.trials = log.trials.assign(clip=_match(log.trials, list(available), where))
    played = sorted(log.trials["clip"].unique(), key=natural_order)
    rate = _common_rate([available[name] for name in played]) if sounds else None
    stimuli = {}
    for name in tqdm(played, desc="Reading", unit="clip", delay=2, leave=False):
        if sounds:
            clip, _ = read_sound(available[name], channel=reading.channel, rate=rate)
        else:
            clip = read_stimulus(
                available[name],
                variable=reading.stimulus_variable,
                transpose=reading.transpose,
                decimal=reading.decimal,
                first_row=reading.first_row,
            )
        stimuli[name] = clip
    if not sounds and (fault := _fault(stimuli, n_lags)):
        hint = f"If the rows are channels, not time bins, use {option('transpose')}."
        raise ValueError(f"{where}: {fault}. {hint}")
    if unplayed := [name for name in available if name not in stimuli]:
        log.notes.append(f"Not used, as no trial played them: {listing(unplayed)}.")
    return Clips(stimuli, rate, width)


def _available(source: Source) -> dict[str, Any]:
    """Return each clip's file or data, by its name."""
    if path := as_path(source):
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist.")
        return {f.name: f for f in (visible_files(path) if path.is_dir() else [path])}
    if isinstance(source, list) and all(
        isinstance(c, np.ndarray | tuple) for c in source
    ):
        source = dict(enumerate(source))
    clips = source if isinstance(source, Mapping) else {"clip": source}
    return {label(name): clip for name, clip in clips.items()}


def _match(trials: pd.DataFrame, names: list[str], where: object) -> Any:
    """Return the name of each trial's clip."""
    if len(names) == 1 and ("clip" not in trials or trials["clip"].nunique() == 1):
        return names[0]
    if "clip" not in trials:
        raise ValueError(
            f"{where} has {len(names)} files, so the trial table must say which was "
            f"played: see {option('trials')} and {option('clip_column')}."
        )
    spellings = {n: {label(s).lower() for s in (n, Path(n).stem)} for n in names}
    found = {}
    for clip in trials["clip"].unique():
        # Only the last part of a path counts: tables often hold the rig's own folders.
        wanted = PureWindowsPath(clip).name.lower()
        matches = [name for name in names if wanted in spellings[name]]
        matches = [clip] if clip in names else matches
        if len(matches) != 1:
            raise ValueError(
                f"The trials name the clip {clip!r}, which matches {len(matches)} of "
                f"the files in {where} ({listing(matches or names)})."
            )
        [found[clip]] = matches
    return trials["clip"].map(found)


def _common_rate(sounds: list[Source]) -> int:
    rates, seconds = zip(*map(sound_size, sounds), strict=True)
    if max(rates) * sum(seconds) > limits.SOUND_SAMPLES:
        limit = f"{limits.SOUND_SAMPLES:,}"
        raise ValueError(f"The sounds are over the limit of {limit} samples.")
    return max(rates)


def _fault(matrices: Stimuli, n_lags: int) -> str | None:
    widths = {matrix.shape[1]: name for name, matrix in matrices.items()}
    if len(widths) > 1:
        return f"{listing(widths.values())} differ in their number of channels"
    [n_channels] = widths
    if max(map(len, matrices.values())) < n_channels:
        return "there are more channels than time bins"
    if n_channels * n_lags > (most := limits.WEIGHTS):
        return f"{n_channels} channels by {n_lags} lags is over {most:,} weights"
    return None
