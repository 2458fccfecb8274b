"""Receptive fields on a stimulus that has passed through adapting inputs."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import Tags, TransformerTags

from tonotope.strf.design.inputs import Response, Stimulus
from tonotope.strf.estimator import LaggedEstimator
from tonotope.strf.fitting.adaptation import INPUT_NAMES
from tonotope.strf.fitting.blend import AdaptiveDesign, blend, summed_drive
from tonotope.strf.linear import STRF
from tonotope.strf.outputs import fit_sigmoid


class AdaptiveSTRF(LaggedEstimator):
    """Six fields on adapting versions of the stimulus, summed into a sigmoid.

    The prediction is :math:`g(c + \\sum_k w_k * u_k)`, where each input :math:`u_k`
    has the stimulus's shape:

    level
        The stimulus itself.
    quiet, medium and loud onset
        The stimulus goes through a logistic curve centred one SD below its mean, at
        the mean, or one SD above. The input is the excess over a running mean of
        that (time constant 40 ms).
    fast and slow rise
        The excess of the stimulus over its running mean (8 ms or 120 ms), divided
        by the recent contrast (390 ms) in nearby channels.

    The times are for 15 lags of 20 ms, and are fixed shares of the span of the
    lags (or of 15 bins, if that is more). Channels should be in order of frequency.

    The fields are a blend of least-squares fits under smooth priors that fade with
    lag, of several strengths and centred on several frequencies. Unless the adapting
    inputs are clearly ahead of the level alone, the default :class:`STRF`
    joins the blend. The blend and the sigmoid are fitted to predictions from an
    inner three-fold cross-validation.

    Parameters
    ----------
    n_lags, circular, silence
        As for :class:`STRF`.

    Attributes
    ----------
    fields_ : array of shape (input, lag, channel)
        The field on each input that :meth:`transform` gives, in the order of
        ``input_names``. Inputs are correlated, so read the fields together.
    weights_ : array of shape (lag, channel)
        The first of those fields, per unit of the stimulus.
    intercept_ : float
    output_ : Sigmoid
    converged_ : bool

    Examples
    --------
    >>> level = np.random.default_rng(0).uniform(0, 60, 3000)
    >>> onsets = np.maximum(np.diff(level, prepend=0), 0)
    >>> models = STRF(n_lags=3), AdaptiveSTRF(n_lags=3)
    >>> [round(m.fit(level, onsets).score(level, onsets), 1) for m in models]
    [0.8, 1.0]
    """

    input_names = INPUT_NAMES
    _design_type = AdaptiveDesign

    def __init__(
        self, n_lags: int = 15, circular: bool = False, *, silence: float | None = None
    ) -> None:
        self.n_lags = n_lags
        self.circular = circular
        self.silence = silence

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), transformer_tags=TransformerTags())

    def _fit(self, design: AdaptiveDesign, response: Response) -> None:
        mean, bin_weights = response.mean, response.bin_weights
        centred = mean - np.average(mean, weights=bin_weights)
        folds = design.folds

        coefficients, held_out, adapting = folds.fit_smooth(centred)
        linear, self.converged_ = np.zeros(design.shape), True
        if not adapting:
            plain = STRF(self.n_lags, circular=self.circular)._fit_stage(
                design, response
            )
            drive = folds.refit_linear(centred, plain)
            weighted = np.array([held_out, drive]) * bin_weights
            shares = blend(weighted @ np.c_[held_out, drive], weighted @ centred)
            held_out = shares @ [held_out, drive]
            coefficients = shares[0] * coefficients
            linear, self.converged_ = shares[1] * plain.weights_, plain.converged_

        self._calibration, self._scales = design.calibration, folds.scales
        self._pooled_fields = design.lag_basis @ coefficients
        fields = self._pooled_fields @ design.channel_basis.T
        fields[0] += linear * design.calibration[1]
        self.fields_ = fields / folds.scales
        self.weights_ = fields[0] / design.calibration[1]
        self.intercept_ = -float(np.average(self._drive(design), weights=bin_weights))
        self.output_ = fit_sigmoid(held_out, mean, bin_weights)

    def _predict(self, design: AdaptiveDesign) -> np.ndarray:
        return self.output_(self.intercept_ + self._drive(design))

    def transform(self, stimulus: Stimulus) -> Any:
        """Return the inputs, of shape (input, time, channel), or a list of them.

        They are scaled to vary about equally in the training data, so that the sizes
        of their fields can be compared.
        """
        design: Any = self._fitted_design(stimulus)
        inputs = [list(design.inputs(clip, self._calibration)) for clip in design.clips]
        clips = [self._scales * np.array(clip) for clip in inputs]
        return clips if design.several else clips[0]

    def _drive(self, design: AdaptiveDesign) -> np.ndarray:
        _, *adapting = design.pooled(self._calibration)
        adapted = summed_drive(adapting, self._pooled_fields[1:])
        return design.filter(self.weights_) + adapted
