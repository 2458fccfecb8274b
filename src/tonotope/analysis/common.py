"""What the three analyses do alike: check their settings, and gather their results."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tonotope._checks import check_count
from tonotope.analysis import report
from tonotope.analysis.drift import Codes
from tonotope.recordings import Experiment
from tonotope.results import Results, for_each_unit


def check_settings(experiment: Experiment, name: str, n_folds: int, seed: int) -> None:
    """Refuse an experiment of another kind, and settings that make no sense."""
    if not isinstance(experiment, Experiment):
        raise TypeError(
            f"analysis.{name} takes the result of recordings.load_experiment."
        )
    if (kind := experiment.settings["analysis"]) != name:
        raise ValueError(f"This experiment was loaded for {kind!r}, not {name!r}.")
    check_count("--folds (n_folds= in Python)", n_folds, least=2)
    check_count("--seed (seed= in Python)", seed, least=0)


def numbered(*columns: Any) -> Codes:
    """Number the distinct rows of some columns, from 0."""
    frame = pd.DataFrame(dict(enumerate(map(np.asarray, columns))))
    return frame.groupby(list(frame), dropna=False).ngroup().to_numpy()


def gather(
    analyse: Callable[[str], dict[str, Any]],
    experiment: Experiment,
    layout: report.Layout,
    columns: Sequence[str],
) -> Results:
    """Analyse each unit. The table has at least `columns`, first and in that order."""
    results = for_each_unit(analyse, experiment, by_name=True, errors=ValueError)
    order = dict.fromkeys(["unit", "status", "note", *columns, *results.table])
    results.table = results.table.reindex(columns=list(order))
    simulated = experiment.data == "simulated"
    results.report = partial(report.render, layout=layout, simulated=simulated)
    return results
