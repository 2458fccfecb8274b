"""Many neurons that heard one stimulus."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from tonotope.strf.design.inputs import Response
from tonotope.strf.design.machine import one_thread
from tonotope.strf.validation import CrossValidation, Experiment, assign_folds

BATCH = 32  # the most neurons in one task, which does the stimulus's work once


@dataclass
class _Outcome:
    """What one step gave for one neuron: a value, or None and the reason."""

    value: Any = None
    messages: list[Warning] = field(default_factory=list)


def fit_population(
    model: Any, stimulus: Any, responses: Any, n_jobs: int | None = None
) -> Any:
    """Fit a copy of an estimator to each neuron, sharing the stimulus's work.

    Parameters
    ----------
    model : estimator
        As for :func:`cross_validate`.
    stimulus : array of shape (time, channel) or (time,), or a list of them
    responses : sequence or dict
        One response for each neuron, in any form that ``fit`` takes.
    n_jobs : int, optional
        Workers, as joblib counts them; -1 uses every core. Each has one BLAS
        thread, and their number does not change the results.

    Returns
    -------
    list or dict
        The fitted estimators. A neuron that cannot be fitted, such as a silent
        one, gives None and a warning that names it and says why. If none can be
        fitted, that is an error.
    """
    experiment = Experiment(model, stimulus)
    neurons = _run(experiment, responses, [experiment.fit], n_jobs)
    models = [fits[0].value for _, fits in neurons]
    _report(responses, [[checked, *fits] for checked, fits in neurons])
    return _like(responses, models)


def cross_validate_population(
    model: Any,
    stimulus: Any,
    responses: Any,
    n_folds: int = 10,
    n_jobs: int | None = None,
) -> Any:
    """Run :func:`cross_validate` for each neuron, sharing the stimulus's work.

    Parameters
    ----------
    model, stimulus, responses, n_jobs
        As for :func:`fit_population`.
    n_folds : int

    Returns
    -------
    list or dict of CrossValidation
        A silent or unreliable neuron has NaN for the scores that it lacks, and the
        reason in its ``message`` and in a warning that names it.
    """
    experiment = Experiment(model, stimulus)
    folds = assign_folds(experiment.lengths, n_folds)
    steps = [
        partial(experiment.hold_out, folds=folds, fold=fold)
        for fold in range(folds.max() + 1)
    ]
    outcomes = []
    for checked, fits in _run(experiment, responses, steps, n_jobs):
        scored = _Outcome()
        if all(fit.value for fit in fits):
            values = [fit.value for fit in fits]
            scored = _attempt(experiment.score, checked.value, folds, values)
        outcomes.append([checked, *fits, scored])
    results = []
    for own, message in zip(outcomes, _report(responses, outcomes), strict=True):
        blank = experiment.split(np.full(len(folds), np.nan))
        result = own[-1].value or CrossValidation(
            blank, np.nan, np.nan, np.nan, [], experiment.split(folds)
        )
        results.append(replace(result, message=message))
    return _like(responses, results)


def _run(
    experiment: Experiment, responses: Any, steps: list[Any], n_jobs: int | None
) -> list[tuple[_Outcome, list[_Outcome]]]:
    """For each neuron, its checked response and the outcome of every step on it."""
    given = responses.values() if isinstance(responses, Mapping) else responses
    checked = [_attempt(Response.of, each, experiment.lengths) for each in given]
    if not checked:
        raise ValueError("responses is empty; it needs one response for each neuron.")
    workers = -(-effective_n_jobs(n_jobs) // len(steps))
    size = min(BATCH, -(-len(checked) // workers))
    values = [outcome.value for outcome in checked]
    tasks = (
        delayed(_attempt_each)(step, values[start : start + size])
        for step in steps
        for start in range(0, len(checked), size)
    )
    done: list[_Outcome] = []
    total = len(steps) * len(checked)
    progress = tqdm(total=total, desc="Fits", delay=2, leave=False)
    with progress, one_thread():
        for batch in Parallel(n_jobs=n_jobs, return_as="generator")(tasks):
            done += batch
            progress.update(len(batch))
    return [(own, done[index :: len(checked)]) for index, own in enumerate(checked)]


def _attempt_each(step: Callable[..., Any], batch: list[Any]) -> list[_Outcome]:
    with one_thread():
        return [_Outcome() if own is None else _attempt(step, own) for own in batch]


def _attempt(step: Callable[..., Any], *arguments: Any) -> _Outcome:
    """Gather warnings too, since a worker's would not reach the caller."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = step(*arguments)
        except ValueError as error:
            return _Outcome(None, [RuntimeWarning(str(error))])
    return _Outcome(
        value, [w.message for w in caught if isinstance(w.message, Warning)]
    )


def _report(responses: Any, outcomes: list[list[_Outcome]]) -> list[str]:
    """Warn once for each neuron in trouble, and return every neuron's message."""
    names = responses if isinstance(responses, Mapping) else range(len(outcomes))
    troubles = [[m for outcome in own for m in outcome.messages] for own in outcomes]
    if all(own[-1].value is None for own in outcomes):
        raise ValueError(f"No neuron could be fitted. The first: {troubles[0][0]}")
    messages = [" ".join(dict.fromkeys(map(str, own))) for own in troubles]
    for name, own, message in zip(names, troubles, messages, strict=True):
        if own:
            warnings.warn(f"Neuron {name}: {message}", type(own[0]), stacklevel=3)
    return messages


def _like(responses: Any, results: list[Any]) -> Any:
    if isinstance(responses, Mapping):
        return dict(zip(responses, results, strict=True))
    return results
