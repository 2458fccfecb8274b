"""What a stimulus's values say of its silence, and of the units of its channels."""

import numpy as np

SAMPLE = 5000  # time bins, which are enough to judge either by
# Channels whose SDs differ by more than this are in different units. The bands of a
# cochleagram in decibels differ by less; one at ten times the rest hides a field.
UNEVEN = 8


def _sample(clips: list[np.ndarray]) -> np.ndarray:
    step = sum(map(len, clips)) // SAMPLE | 1
    return np.concatenate([clip[::step] for clip in clips])


def find_silence(clips: list[np.ndarray]) -> tuple[float, bool]:
    """Return the value that precedes a clip, and whether that is more than a guess.

    It is 0 for a stimulus that rises from about 0 or swings about 0. For any other,
    such as decibels below full scale, it is the least value. That is sure if the
    stimulus often rests there.
    """
    least, sample = float(min(clip.min() for clip in clips)), _sample(clips)
    if 0 <= least <= 0.2 * sample.mean():
        return 0.0, True
    resting = (np.sum(sample == least) - 4) / sample.size
    # Noise that takes only a few values is often at its least, but does not rest there.
    if resting > 0.005 and (resting > 0.6 or len(np.unique(sample[:200])) > 50):
        return least, True
    varying = sample[:, np.ptp(sample, axis=0) > 0]
    centred = np.all(np.abs(varying.mean(axis=0)) <= varying.std(axis=0))
    return (0.0, True) if centred else (least, False)


def channel_units(clips: list[np.ndarray]) -> np.ndarray | None:
    """Return each channel's standard deviation, or None if they are all alike."""
    sample = _sample(clips)
    spread = sample.std(axis=0)
    varies = np.ptp(sample, axis=0) > 0
    if not varies.any():
        return None
    # A channel that is mostly silent is small for that reason, not for its units.
    rare = np.mean(sample == sample.min(axis=0), axis=0) > 0.5
    spread = np.where(rare, np.maximum(spread, np.median(spread[varies])), spread)
    return spread if spread.max() > UNEVEN * spread.min() else None
