"""Receptive fields with an output nonlinearity, fitted afterwards or throughout."""

from typing import Any, Self

import numpy as np
from scipy.special import gammaln

from tonotope.strf.design.inputs import Response
from tonotope.strf.design.machine import one_thread
from tonotope.strf.evidence.noise import NOISES
from tonotope.strf.fitting.laplace import Peak, Point, Problem
from tonotope.strf.linear import STRF, LaggedEstimator
from tonotope.strf.outputs import OUTPUTS, Sigmoid, fit_sigmoid, held_out_drive
from tonotope.strf.priors.solvers import DEFAULT_PRIOR


class STRFSigmoid(LaggedEstimator):
    """A linear receptive field, and then a sigmoid fitted to its prediction.

    The weights know nothing of the sigmoid; :class:`GLM` learns them through it.

    Parameters
    ----------
    n_lags, prior, circular
        As for :class:`STRF`.

    Attributes
    ----------
    linear_ : STRF
        The first stage.
    weights_ : array of shape (lag, channel)
        Its weights.
    sigmoid_ : Sigmoid
        The curve from the linear prediction to the response.
    converged_ : bool
    """

    def __init__(
        self, n_lags: int = 15, prior: str = DEFAULT_PRIOR, circular: bool = False
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular

    @one_thread()
    def fit(self, stimulus: Any, response: Any) -> Self:
        """Fit both stages. The arguments are those of :meth:`STRF.fit`."""
        design = self.prepare(stimulus)
        response = Response.of(response, design.lengths)
        self.linear_ = STRF(self.n_lags, self.prior, self.circular)
        self.weights_ = self.linear_.fit(design, response).weights_
        mean, counts = response.mean, response.counts
        prediction = self.linear_.intercept_ + design.filter(self.weights_)
        drive = held_out_drive(prediction, mean, counts)
        self.sigmoid_ = fit_sigmoid(drive, np.where(counts > 0, mean, np.nan))
        self.converged_ = self.linear_.converged_
        return self

    def predict(self, stimulus: Any) -> Any:
        """Return the response expected on one repeat: (time,), or a list of them."""
        design = self._fitted_design(stimulus)
        drive = self.linear_.intercept_ + design.filter(self.weights_)
        return design.split(self.sigmoid_(drive))


class GLM(LaggedEstimator):
    r"""A receptive field learned through an output nonlinearity.

    The expected response is :math:`r_0 + A\,g(b + x_t \cdot w)`, where :math:`x_t`
    is the recent stimulus. The fit maximises the likelihood times a Gaussian prior
    on :math:`w`. That prior takes its shape (smoothness, locality or sparsity)
    from a linear fit, and its strength from Laplace's approximation to the
    evidence, allowing for noise that is uneven or correlated in time.

    Parameters
    ----------
    n_lags, prior, circular
        As for :class:`STRF`. With ``prior="none"`` the weights are those of
        maximum likelihood, which overfit far more than a linear model's do.
    noise : {"gaussian", "poisson"}
        Poisson noise takes responses as counts.
    output : {"sigmoid", "softplus", "exp"}
        The curve :math:`g`, which is the inverse of the link. A sigmoid's floor
        :math:`r_0` and height :math:`A` are fitted, with a prior that keeps the
        height near the range of the response. The other two have a floor of 0
        and the mean response as their height, and with Poisson noise their loss
        is convex.
    limits : (float, float), optional
        A sigmoid's floor and ceiling, to hold them fixed.

    Attributes
    ----------
    weights_, weights_sd_ : arrays of shape (lag, channel)
        The most probable weights, in drive per unit of stimulus, and their
        standard deviations given the floor, the height and the prior. These use
        the noise that the residuals show, not only the noise that was assumed.
    intercept_, floor_, height_ : float
        :math:`b`, :math:`r_0` and :math:`A`.
    log_evidence_ : float
        Laplace's approximation, given those three; NaN with no prior. With
        Gaussian noise it is for the mean response, and can be compared with
        that of :class:`STRF`. With Poisson noise it is for the counts.
    hyperparameters_ : dict
        The prior, as :func:`prior_covariance` takes it, and ``noise_variance``.
    start_ : STRFSigmoid
        The two-stage fit from which the search began.
    converged_ : bool
        If False, the fit also warns.
    """

    def __init__(
        self,
        n_lags: int = 15,
        prior: str = DEFAULT_PRIOR,
        circular: bool = False,
        noise: str = "gaussian",
        output: str = "sigmoid",
        limits: tuple[float, float] | None = None,
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular
        self.noise = noise
        self.output = output
        self.limits = limits

    @one_thread()
    def fit(self, stimulus: Any, response: Any) -> Self:
        """Estimate the field. The arguments are those of :meth:`STRF.fit`."""
        design = self.prepare(stimulus)
        response = Response.of(response, design.lengths)
        repeats, mean = response.repeats(), response.mean
        self._check(repeats)
        self.start_ = first = STRFSigmoid(self.n_lags, self.prior, self.circular)
        first.fit(design, response)
        linear, bin_weights = first.linear_, response.bin_weights
        statistics = design.statistics(mean, bin_weights)
        basis, coefficients = linear.posterior_.coordinates(statistics)
        shaped = basis is linear.posterior_.basis
        shape = linear.hyperparameters_ if shaped else {"variance": 1.0}

        floor, height, least_floor = self._limits(first.sigmoid_, np.nanmean(repeats))
        output, noise = OUTPUTS[self.output], NOISES[self.noise]
        drive = design.filter(linear.weights_)
        rise = (first.sigmoid_(linear.intercept_ + drive) - floor) / height
        scale, intercept = output.match(drive, rise, bin_weights)
        problem = Problem(design, mean, bin_weights, output, noise, basis, least_floor)
        peak, converged = problem.fit(
            Point(scale * coefficients, intercept, floor, height),
            basis.rotate(statistics.gram),
            np.inf if self.prior == "none" else scale**2,
        )

        best = peak.point
        self.weights_ = basis.expand(best.coefficients).reshape(design.shape)
        variance = peak.noise * np.sum(basis.expand(peak.root) ** 2, axis=0)
        self.weights_sd_ = np.sqrt(variance).reshape(design.shape)
        self.intercept_ = float(best.intercept)
        self.floor_, self.height_ = float(best.floor), float(best.height)
        self.log_evidence_, noise_variance = self._evidence(problem, peak, repeats)
        self.hyperparameters_ = {
            name: value * (noise_variance / peak.penalty if "variance" in name else 1)
            for name, value in shape.items()
            if self.prior != "none"
        } | {"noise_variance": noise_variance}
        self._report_convergence(converged and first.converged_)
        return self

    def predict(self, stimulus: Any) -> Any:
        """Return the response expected on one repeat: (time,), or a list of them."""
        design = self._fitted_design(stimulus)
        rise, _ = OUTPUTS[self.output](self.intercept_ + design.filter(self.weights_))
        return design.split(self.floor_ + self.height_ * rise)

    def _evidence(
        self, problem: Problem, peak: Peak, repeats: np.ndarray
    ) -> tuple[float, float]:
        """The Laplace log evidence, and the noise variance that it assumes."""
        _, rate, _ = problem.evaluate(peak.point)
        cost = peak.penalty * np.sum(peak.point.coefficients**2)
        if self.noise == "gaussian":
            weights = problem.bin_weights[problem.bin_weights > 0]
            misfit = problem.bin_weights @ (problem.response - rate) ** 2
            noise = (misfit + cost) / len(weights)
            fit = np.sum(np.log(weights / (2 * np.pi * noise)) - 1) / 2
        else:
            noise = 1 / np.isfinite(repeats).sum(axis=0).max()
            fit = np.nansum(repeats * np.log(rate) - rate - gammaln(repeats + 1))
            fit -= cost / noise / 2
        occam = np.log(peak.root.diagonal() * np.sqrt(peak.penalty)).sum()
        return np.nan if self.prior == "none" else float(fit + occam), float(noise)

    def _limits(
        self, sigmoid: Sigmoid, mean: float
    ) -> tuple[float, float, float | None]:
        """The floor and height to start from, and the least floor if they are free."""
        if self.output != "sigmoid":
            return 0.0, mean, None
        if self.limits is not None:
            return self.limits[0], self.limits[1] - self.limits[0], None
        least = 0.0 if self.noise == "poisson" else -np.inf
        floor = max(sigmoid.floor, least)
        return floor, sigmoid.floor + sigmoid.height - floor, least

    def _check(self, repeats: np.ndarray) -> None:
        for name, known in (("noise", NOISES), ("output", OUTPUTS)):
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be in {tuple(known)}, not {value!r}.")
        if self.noise == "poisson" and (least := np.nanmin(repeats)) < 0:
            raise ValueError(f"Poisson counts cannot be negative, but one is {least}.")
        mean = np.nanmean(repeats)
        if self.output != "sigmoid" and (mean <= 0 or self.limits is not None):
            raise ValueError(
                f"output={self.output!r} needs a positive mean response (this one "
                f"is {mean:g}), and takes no limits."
            )
        if self.limits is not None:
            least = 0 if self.noise == "poisson" else -np.finfo(float).max
            limits = np.ravel(self.limits)
            if len(limits) != 2 or not least <= limits[0] < mean < limits[1] < np.inf:
                raise ValueError(
                    "limits must be a finite floor and ceiling on either side of the "
                    f"mean response, {mean:g}, not {self.limits!r}. A Poisson floor "
                    "cannot be negative."
                )
