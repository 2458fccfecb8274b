"""Held-out scores for any estimator of a receptive field."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from tqdm import tqdm

from tonotope._checks import check_count
from tonotope.strf.design.inputs import (
    Response,
    check_stimulus,
    is_clips,
    split_clips,
)
from tonotope.strf.power import normalised_scores


@dataclass(frozen=True)
class CrossValidation:
    """Held-out predictions, and their scores over all clips joined.

    Attributes
    ----------
    prediction : array of shape (time,), or a list of them
        Each bin comes from the model that did not see its response.
    predictive_power, cc_norm : float
        NaN with one repeat, or if the signal power is not positive.
    correlation : float
        Between the prediction and the mean response.
    models : list
        The fitted estimator of each fold.
    folds : array of shape (time,), or a list of them
        The fold that held out each bin.
    message : str
        In a population, what went wrong for this neuron, if anything did.
    """

    prediction: Any = field(repr=False)
    predictive_power: float
    cc_norm: float
    correlation: float
    models: list[Any] = field(repr=False)
    folds: Any = field(repr=False)
    message: str = ""


def assign_folds(lengths: list[int], n_folds: int) -> np.ndarray:
    """Return the fold of every time bin, for clips of the given lengths.

    Clip ``i`` goes in fold ``i % n_folds``. A single clip is cut into contiguous
    blocks.
    """
    n_folds = check_count("n_folds", n_folds, least=2)
    if len(lengths) > 1:
        return np.repeat(np.arange(len(lengths)) % n_folds, lengths)
    if n_folds > lengths[0]:
        raise ValueError(f"{lengths[0]} time bins cannot make {n_folds} folds.")
    size, extra = divmod(lengths[0], n_folds)
    return np.repeat(np.arange(n_folds), size + (np.arange(n_folds) < extra))


class Experiment:
    """An estimator and a stimulus, ready for any number of responses and folds."""

    def __init__(self, model: Any, stimulus: Any) -> None:
        self.model = clone(model)
        self.lengths = [len(clip) for clip in check_stimulus(stimulus)]
        self.several = is_clips(stimulus)
        prepare = getattr(self.model, "prepare", None)
        self.stimulus = prepare(stimulus) if prepare else stimulus

    def split(self, joined: np.ndarray) -> Any:
        """Return a joined array in the form of the stimulus."""
        return split_clips(joined, self.lengths) if self.several else joined

    def fit(self, response: Response) -> Any:
        """Return a fitted copy of the estimator."""
        # Only our own estimators take a response that is already checked.
        if type(self.model).__module__.startswith("tonotope."):
            return copy(self.model).fit(self.stimulus, response)
        return clone(self.model).fit(self.stimulus, self.split(response.repeats()))

    def hold_out(
        self, response: Response, folds: np.ndarray, fold: int
    ) -> tuple[Any, np.ndarray]:
        """Return a copy fitted without one fold's responses, and its prediction there.

        The stimulus stays whole, so every bin keeps its true history.
        """
        held = folds == fold
        try:
            model = self.fit(response.without(held))
        except ValueError as error:
            raise ValueError(f"With fold {fold} held out: {error}") from error
        prediction = model.predict(self.stimulus)
        return model, (np.concatenate(prediction) if self.several else prediction)[held]

    def score(
        self, response: Response, folds: np.ndarray, fits: list[tuple[Any, np.ndarray]]
    ) -> CrossValidation:
        """Join the folds' predictions and score them."""
        prediction = np.empty(len(folds))
        for fold, (_, part) in enumerate(fits):
            prediction[folds == fold] = part
        repeats, mean, counts = response.recorded, response.mean, response.counts
        seen = counts > 0
        varies = np.ptp(prediction[seen]) > 0
        repeated = np.count_nonzero(counts > 1) > 1
        power, cc_norm = (
            normalised_scores(repeats, prediction) if repeated else (np.nan, np.nan)
        )
        return CrossValidation(
            self.split(prediction),
            power,
            cc_norm,
            float(np.corrcoef(mean[seen], prediction[seen])[0, 1]) if varies else 0.0,
            [model for model, _ in fits],
            self.split(folds),
        )


def cross_validate(
    model: Any, stimulus: Any, response: Any, n_folds: int = 10
) -> CrossValidation:
    """Score an estimator on responses that it has not seen.

    Each fold fits a fresh copy, hyperparameters included, with the fold's responses
    marked as missing. Clip ``i`` goes in fold ``i % n_folds``, so there are no more
    folds than clips. A single clip is cut into contiguous blocks, each of which
    keeps the stimulus before it as its history.

    Parameters
    ----------
    model : estimator
        Anything that scikit-learn can clone, with ``fit(stimulus, response)`` and
        ``predict(stimulus)``, that skips NaN in a response. If it has
        ``prepare(stimulus)``, that is called once and its result stands in for the
        stimulus.
    stimulus : array of shape (time, channel) or (time,), or a list of them
    response : array of shape (repeat, time) or (time,), or a list of them
    n_folds : int

    Returns
    -------
    CrossValidation
    """
    experiment = Experiment(model, stimulus)
    folds = assign_folds(experiment.lengths, n_folds)
    response = Response.of(response, experiment.lengths)
    progress = tqdm(range(folds.max() + 1), desc="Folds", delay=2, leave=False)
    fits = [experiment.hold_out(response, folds, fold) for fold in progress]
    return experiment.score(response, folds, fits)
