"""The decoding report's two-layer support vector machine."""

from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted, validate_data

from tonotope._conditions import deal_folds


def weighted_guess(scores: ArrayLike, ranks: ArrayLike, power: float = 5) -> NDArray:
    """Reduce each row of class scores to a weighted mean of the classes' ranks.

    A row is rescaled to run from 0 to 1, and raised to `power`, to give the weights.
    Equal scores give equal weights.

    Parameters
    ----------
    scores : array of shape (..., class)
    ranks : array of shape (class,)
    power : float
    """
    scores = np.asarray(scores, float)
    span = np.ptp(scores, axis=-1, keepdims=True)
    raised = scores - scores.min(axis=-1, keepdims=True)
    weights = np.divide(raised, span, out=np.ones_like(raised), where=span > 0) ** power
    return weights @ np.asarray(ranks) / weights.sum(axis=-1)


class _FirstLayer(NamedTuple):
    scaler: StandardScaler
    svms: list[LinearSVC]


class LayeredSVM(ClassifierMixin, BaseEstimator):
    """One SVM for each neuron, whose guesses feed a second SVM.

    Each neuron's one-against-the-rest linear SVM scores every class. `weighted_guess`
    turns the scores into one number between 1 and the number of classes, and the
    second SVM classifies the neurons' numbers. Every SVM standardises its input.

    Parameters
    ----------
    n_neurons : int
        The columns are this many equal blocks, one after another.
    power : float
        The exponent on the rescaled scores.
    scores : {"in-sample", "out-of-fold"}
        What the second layer learns from: the first layer's scores for its own
        training trials, as in the report, or for trials held out from it. A class
        that is absent from a fold's training trials has no weight in that fold.
    n_folds : int
        The number of stratified folds for out-of-fold scores.
    C : float
        The SVMs' penalty on errors.
    second_layer : classifier, optional
        Replaces the second linear SVM, as ``SVC()`` does with a Gaussian kernel.

    Attributes
    ----------
    classes_ : array of shape (class,)
        The labels in rising order. Their ranks are 1, 2 and so on.
    training_guesses_ : array of shape (trial, neuron)
        The guesses from which the second layer learned.
    """

    def __init__(
        self,
        n_neurons: int = 5,
        power: float = 5,
        scores: Literal["in-sample", "out-of-fold"] = "in-sample",
        n_folds: int = 3,
        C: float = 1.0,
        second_layer: BaseEstimator | None = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.power = power
        self.scores = scores
        self.n_folds = n_folds
        self.C = C
        self.second_layer = second_layer

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train both layers on features, (trial, feature), and tones, (trial,)."""
        features, y = validate_data(self, X, y, dtype=float)
        self.classes_, label = np.unique(y, return_inverse=True)
        if self.scores not in ("in-sample", "out-of-fold"):
            raise ValueError("scores must be 'in-sample' or 'out-of-fold'.")
        if not self.power > 0 or self.n_folds < 2:
            raise ValueError("power must be positive, and n_folds at least 2.")
        if self.n_neurons < 1 or features.shape[1] % self.n_neurons:
            raise ValueError(
                f"{features.shape[1]} feature(s) cannot be shared equally among "
                f"n_neurons={self.n_neurons}."
            )
        if self.classes_.size < 2:
            raise ValueError("There is only one class, so nothing to tell apart.")
        rank = label + 1
        self.first_layer_ = self._fit_first_layer(features, rank)
        if self.scores == "in-sample":
            self.training_guesses_ = self._guess(self.first_layer_, features)
        else:
            self.training_guesses_ = self._guess_out_of_fold(features, rank)
        second = self._svm() if self.second_layer is None else clone(self.second_layer)
        self.second_layer_ = make_pipeline(StandardScaler(), second)
        self.second_layer_.fit(self.training_guesses_, label)
        return self

    def guesses(self, X: ArrayLike) -> NDArray:
        """Return each neuron's weighted guess at the rank, shape (trial, neuron)."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=float, reset=False)
        return self._guess(self.first_layer_, features)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the decoded tone of each trial."""
        guesses = self.guesses(X)
        return self.classes_[self.second_layer_.predict(guesses)]

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: NDArray | None = None
    ) -> float:
        """Return the accuracy. Labels may be fractional, such as 188.988 Hz."""
        predicted, y = self.predict(X), np.ravel(y)
        if predicted.size != y.size:
            raise ValueError(f"There are {predicted.size} trials but {y.size} labels.")
        return float(np.average(predicted == y, weights=sample_weight))

    def _svm(self) -> LinearSVC:
        return LinearSVC(C=self.C, dual=False)

    def _fit_first_layer(self, features: NDArray, rank: NDArray) -> _FirstLayer:
        scaler = StandardScaler()
        blocks = np.hsplit(scaler.fit_transform(features), self.n_neurons)
        return _FirstLayer(scaler, [self._svm().fit(block, rank) for block in blocks])

    def _guess(self, layer: _FirstLayer, features: NDArray) -> NDArray:
        blocks = np.hsplit(layer.scaler.transform(features), len(layer.svms))
        guesses = []
        for svm, block in zip(layer.svms, blocks, strict=True):
            scores = block @ svm.coef_.T + svm.intercept_
            if scores.shape[1] == 1:
                scores = np.column_stack([-scores, scores])
            guesses.append(weighted_guess(scores, svm.classes_, self.power))
        return np.column_stack(guesses)

    def _guess_out_of_fold(self, features: NDArray, rank: NDArray) -> NDArray:
        if np.sum(np.bincount(rank) >= 2) < 2:
            raise ValueError("Out-of-fold scores need two classes with 2 trials each.")
        fold = deal_folds(rank, self.n_folds)
        guesses = np.empty((rank.size, self.n_neurons))
        for each in np.unique(fold):
            held = fold == each
            layer = self._fit_first_layer(features[~held], rank[~held])
            guesses[held] = self._guess(layer, features[held])
        return guesses
