"""Accounts for the columns of the trial table that the analysis does not use."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tonotope._conditions import condition_means
from tonotope.options import Reading, listing, option
from tonotope.recordings.formats import names
from tonotope.recordings.trials import TrialLog

_LEVELS = "amps?|amplitudes?|vol|volume|gain|loud(ness)?|att|attn|db|spl|volts?"
# Neither the order of trials nor what the animal did is part of the stimulus.
_BOOKKEEPING = (
    "trials?|rep(eat|etition)?s?|blocks?|runs?|sweeps?|order|index|n|this|correct|hit|"
    "outcome|choice|resp(onse)?|rt|rewards?|licks?|notes?|comments?"
)
# A column matters if it explains this much of a unit's variance, beyond any doubt.
LEAST_EFFECT, FALSE_ALARM = 0.02, 1e-4
MOST_VALUES = 30


def account_for_columns(
    log: TrialLog,
    stimulus: NDArray[np.intp],
    counts: Callable[[], NDArray[np.float64]],
    reading: Reading,
) -> None:
    """Name the unused columns, and refuse one whose values ought not to be mixed.

    `counts` gives each unit's response on each trial, as (unit, trial).
    """
    table = log.table
    chosen = [condition.partition("=")[0] for condition in map(str, reading.where)]
    settled = {i for name in (*chosen, *reading.pool) for i in table.named(name)}
    unused = [i for i in table.cells if i not in log.columns.values()]
    if "trial" in log.trials:
        unused = [i for i in unused if not names.means(table.title(i), "trial")]
    if titles := [table.title(i) for i in unused if not table.names or table.names[i]]:
        log.notes.append(f"Not used, in the trial table: {listing(titles)}.")
    needs_level = "frequency" in log.trials and "level" not in log.trials
    for column in (i for i in unused if i not in settled):
        title, cells = table.title(column), table.cells[column][log.trials.index]
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        ignored = reading.level_column == "none" and _is_level(title)
        n_pairs = len(set(zip(stimulus, codes, strict=True)))
        if ignored or n_pairs == len(set(stimulus)):
            continue
        rival = "level" in log.trials and names.means(title, "level", "attenuation")
        if rival:
            rival = cells.groupby([stimulus, log.trials.level]).nunique().max() > 1
        if rival or (needs_level and _is_level(title)):
            doubt = f"It may be the sound level: if so, see {option('level_column')}"
        elif (
            codes.max() < min(MOST_VALUES, len(codes) / 3)
            and not names.mentions(title, _BOOKKEEPING)
            and _matters(codes, stimulus, counts())
        ):
            doubt = (
                f"The responses depend on it. Compare its values with {option('by')}"
            )
            if needs_level:
                doubt += f", name it as the sound level with {option('level_column')}"
        else:
            continue
        raise ValueError(
            f"{title!r} in {table.path} varies among trials of the same stimulus. "
            f"{doubt}. Or choose one value with {option('where')}, or mix them with "
            f"{option('pool')}."
        )


def _is_level(title: str) -> bool:
    return names.mentions(title, _LEVELS) or names.means(title, "level", "attenuation")


def _matters(
    codes: NDArray[np.intp], stimulus: NDArray[np.intp], counts: NDArray[np.float64]
) -> bool:
    """Test by F whether a column explains any unit's counts, beyond the stimulus."""
    from scipy.special import fdtrc

    def residuals(rows: NDArray[np.float64]) -> NDArray[np.float64]:
        means = [condition_means(stimulus, row)[0][stimulus] for row in rows]
        return (rows - means).T

    # The square root evens out the variance of counts.
    roots = np.sqrt(counts) if np.nanmin(counts) >= 0 else counts
    roots = roots[~np.isnan(roots).any(axis=1)]
    if not roots.size:
        return False
    left, design = residuals(roots), residuals(np.eye(codes.max() + 1)[codes].T)
    weights, _, rank, _ = np.linalg.lstsq(design, left, rcond=1e-8)
    share = np.sum((design @ weights) ** 2, axis=0) / (np.sum(left**2, axis=0) + 1e-12)
    freedom = len(codes) - len(set(stimulus)) - rank
    if not rank or freedom < 10:
        return False
    p_values = fdtrc(rank, freedom, share / (1 - share + 1e-12) * freedom / rank)
    return bool(np.any((share > LEAST_EFFECT) & (p_values < FALSE_ALARM / len(roots))))
