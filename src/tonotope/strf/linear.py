"""The linear spectrotemporal receptive field."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from tonotope.strf.design.inputs import Response
from tonotope.strf.design.lags import LaggedDesign
from tonotope.strf.design.machine import one_thread
from tonotope.strf.evidence.posterior import Statistics
from tonotope.strf.priors.solvers import DEFAULT_PRIOR, maximise_evidence


class LaggedEstimator(BaseEstimator):
    """What the estimators that filter a stimulus's history have in common."""

    n_lags: int
    circular: bool
    weights_: np.ndarray

    def prepare(self, stimulus: Any) -> LaggedDesign:
        """Return an object that ``fit`` and ``predict`` take as the stimulus.

        It keeps the work that depends on the stimulus alone, so that folds and
        neurons can share it.
        """
        if not isinstance(stimulus, LaggedDesign):
            return LaggedDesign(stimulus, self.n_lags, self.circular)
        if (stimulus.n_lags, stimulus.circular) != (self.n_lags, self.circular):
            raise ValueError("The stimulus was prepared with other n_lags or circular.")
        return stimulus

    def _fitted_design(self, stimulus: Any) -> LaggedDesign:
        if not hasattr(self, "weights_"):
            raise NotFittedError(f"{self!r} has not been fitted; call fit first.")
        design = self.prepare(stimulus)
        if design.shape != self.weights_.shape:
            raise ValueError(
                f"The model was fitted to {self.weights_.shape[1]} channels and "
                f"{len(self.weights_)} lags, but is asked to predict from "
                f"{design.shape[1]} channels and {design.n_lags} lags."
            )
        return design

    def _report_convergence(self, converged: bool) -> None:
        self.converged_ = converged
        if not converged:
            warnings.warn(
                f"{self!r} did not converge; its weights are the best found.",
                ConvergenceWarning,
                stacklevel=4,  # past fit and its decorator
            )


class STRF(LaggedEstimator):
    """A linear spectrotemporal receptive field, with a prior learned from the data.

    The model is

    .. math:: r(t) = b + \\sum_{\\tau, f} w(\\tau, f) s(t - \\tau, f) + \\text{noise}

    with Gaussian noise and :math:`w \\sim N(0, C)`. The weights are the posterior
    mean, under the :math:`C` and noise variance that maximise the evidence. Time
    grows linearly with the recording, and as the cube of the number of weights.

    Parameters
    ----------
    n_lags : int
        The length of the filter, in time bins.
    prior : str
        ``"auto"``
            Smooth and local like ALD, but with a Cauchy envelope, whose long tails
            leave room for weak, late or distant parts of a field. The evidence
            counts correlated bins for less (see ``redundancy_``), which matters
            with natural sounds.
        ``"none"``
            Least squares; of least norm, if the stimulus leaves weights undetermined.
        ``"ridge"``
            One variance for all weights.
        ``"ard"``
            One variance for each weight; most go to zero.
        ``"asd"``
            Smooth, with a scale for lag and one for channel.
        ``"asdrd"``
            ARD on the local bumps that make up the fitted ASD prior.
        ``"ald"``
            ASD within a Gaussian envelope of learned centre and width. This is the
            separable, low-pass case of the locality prior of Park and Pillow (2011).
    circular : bool
        Whether each clip is a loop. Otherwise the stimulus before a clip is zero.

    Attributes
    ----------
    weights_, weights_sd_ : arrays of shape (lag, channel)
        The posterior mean and standard deviation, in response units per stimulus
        unit. Lag 0 is first and a positive lag is the past. The error bars take the
        fitted prior as given, so a pruned weight has none.
    intercept_ : float
    log_evidence_ : float
        Of the centred mean response, in nats. NaN with no prior.
    hyperparameters_ : dict
        As :func:`prior_covariance` takes them, with the ``noise_variance`` of the
        mean response (multiplied by ``redundancy_``).
    redundancy_ : float
        How many bins were counted as one independent observation. It is 1 for every
        prior but ``"auto"``, and close to 1 for random chords.
    posterior_ : Posterior
    converged_ : bool
        If not, ``fit`` also warns.
    """

    def __init__(
        self, n_lags: int = 15, prior: str = DEFAULT_PRIOR, circular: bool = False
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular

    @one_thread()
    def fit(self, stimulus: Any, response: Any) -> Self:
        """Estimate the field.

        Parameters
        ----------
        stimulus : array of shape (time, channel) or (time,), or a list of them
            A list has one entry for each clip.
        response : array of shape (repeat, time) or (time,), or a list of them
            NaN marks a missing sample. Each bin counts in proportion to the
            number of repeats that it has.
        """
        design = self.prepare(stimulus)
        response = Response.of(response, design.lengths)
        mean, bin_weights = response.mean, response.bin_weights
        statistics = design.statistics(mean, bin_weights)
        self.redundancy_ = 1.0
        if self.prior == "auto":
            pilot = statistics.pilot()
            residual = mean - statistics.intercept(pilot) - design.filter(pilot)
            self.redundancy_ = redundancy(statistics, residual * np.sqrt(bin_weights))
        discounted = replace(statistics, count=statistics.count / self.redundancy_)
        self.posterior_ = posterior = maximise_evidence(discounted, self.prior)
        self.weights_ = posterior.weights
        self.weights_sd_ = posterior.weights_sd
        self.intercept_ = statistics.intercept(posterior.weights)
        self.hyperparameters_ = posterior.hyperparameters
        evidence = statistics.evidence_at(posterior.weights, posterior.log_determinant)
        uneven = np.log(bin_weights[bin_weights > 0]).sum() / 2
        self.log_evidence_ = float(evidence + uneven)
        self._report_convergence(posterior.converged)
        return self

    def predict(self, stimulus: Any) -> Any:
        """Return the response expected on one repeat: (time,), or a list of them."""
        design = self._fitted_design(stimulus)
        return design.split(self.intercept_ + design.filter(self.weights_))


def redundancy(statistics: Statistics, residual: np.ndarray) -> float:
    """How many time bins are worth one independent observation; at least 1.

    By Bartlett's formula, the variance of the correlation between stimulus and
    residual is inflated by the sum over lags of the product of their
    autocorrelations. Either being white gives 1, so a slow drift in the response to
    random chords is not held against the field.
    """
    n_lags, n_channels = statistics.cross.shape
    blocks = statistics.gram[:n_channels].reshape(n_channels, n_lags, n_channels)
    stimulus = np.einsum("flf->l", blocks)
    padded = np.append(residual, np.zeros(n_lags - 1))
    products = stimulus * np.correlate(padded, residual)
    return max(1.0, float(2 * products.sum() / products[0] - 1)) if products[0] else 1.0
