"""Receptive fields with an output nonlinearity, fitted afterwards or throughout."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from tonotope.strf.bands import Bands, Likelihood
from tonotope.strf.design.inputs import Response
from tonotope.strf.design.lags import LaggedDesign
from tonotope.strf.estimator import LaggedEstimator
from tonotope.strf.evidence.noise import FAMILIES
from tonotope.strf.evidence.posterior import scale_variances
from tonotope.strf.fitting.laplace import Laplace, Point, Problem
from tonotope.strf.linear import STRF
from tonotope.strf.outputs import OUTPUTS, Sigmoid, fit_sigmoid, held_out_drive
from tonotope.strf.priors.base import Prior
from tonotope.strf.priors.solvers import DEFAULT_PRIOR, as_prior


class STRFSigmoid(Bands, LaggedEstimator):
    """A linear receptive field, and then a sigmoid fitted to its prediction.

    The weights know nothing of the sigmoid; :class:`GLM` learns them through it.

    Parameters
    ----------
    n_lags, prior, circular, silence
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

    Examples
    --------
    >>> stimulus = np.random.default_rng(0).normal(size=2000)
    >>> response = stimulus > 0.5
    >>> models = STRF(n_lags=2), STRFSigmoid(n_lags=2)
    >>> [round(m.fit(stimulus, response).score(stimulus, response), 1) for m in models]
    [0.6, 1.0]
    """

    def __init__(
        self,
        n_lags: int = 15,
        prior: str | Prior = DEFAULT_PRIOR,
        circular: bool = False,
        *,
        silence: float | None = None,
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular
        self.silence = silence

    def _fit(self, design: LaggedDesign, response: Response) -> None:
        linear = STRF(self.n_lags, self.prior, self.circular, silence=design.silence)
        linear.keeps_likelihood = self.keeps_likelihood
        self.linear_ = linear._fit_stage(design, response)
        self.weights_, self.converged_ = linear.weights_, linear.converged_
        self.likelihood_, linear.likelihood_ = linear.likelihood_, None
        mean, counts = response.mean, response.counts
        drive = held_out_drive(linear._predict(design), mean, counts)
        self.sigmoid_ = fit_sigmoid(drive, mean, counts)

    def _predict(self, design: LaggedDesign) -> np.ndarray:
        return self.sigmoid_(self.linear_._predict(design))


class GLM(Bands, LaggedEstimator):
    r"""A receptive field learned through an output nonlinearity.

    The expected response is :math:`r_0 + A\,g(b + x_t \cdot w)`, where :math:`x_t`
    is the recent stimulus. The fit maximises the likelihood times a Gaussian prior
    on :math:`w`. That prior takes its shape (smoothness, locality or sparsity)
    from a linear fit, and its strength from Laplace's approximation to the
    evidence, allowing for noise that is uneven or correlated in time.

    Parameters
    ----------
    n_lags, prior, circular, silence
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

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> stimulus = rng.normal(size=5000)
    >>> counts = rng.poisson(np.exp(0.5 * stimulus))
    >>> model = GLM(n_lags=1, noise="poisson", output="exp").fit(stimulus, counts)
    >>> model.weights_.round(1).tolist()
    [[0.5]]
    """

    def __init__(
        self,
        n_lags: int = 15,
        prior: str | Prior = DEFAULT_PRIOR,
        circular: bool = False,
        noise: str = "gaussian",
        output: str = "sigmoid",
        limits: tuple[float, float] | None = None,
        *,
        silence: float | None = None,
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular
        self.silence = silence
        self.noise = noise
        self.output = output
        self.limits = limits

    def _fit(self, design: LaggedDesign, response: Response) -> None:
        mean, bin_weights = response.mean, response.bin_weights
        samples = np.concatenate([clip[~np.isnan(clip)] for clip in response.repeats()])
        self._check(samples)
        first = STRFSigmoid(
            self.n_lags, self.prior, self.circular, silence=design.silence
        )
        first.keeps_likelihood = False
        self.start_, linear = first._fit_stage(design, response), first.linear_
        statistics, flat = design.statistics(mean), as_prior(self.prior).flat
        basis, coefficients = linear.posterior_.coordinates(statistics)
        shaped = basis is linear.posterior_.basis
        shape = linear.hyperparameters_ if shaped else {"variance": 1.0}

        floor, height, least_floor = self._limits(first.sigmoid_, samples.mean())
        output, noise = OUTPUTS[self.output], FAMILIES[self.noise]
        drive = design.filter(linear.weights_)
        rise = (first.sigmoid_(linear.intercept_ + drive) - floor) / height
        scale, intercept = output.match(drive, rise, bin_weights)
        problem = Problem(design, mean, bin_weights, output, noise, basis, least_floor)
        laplace, converged = problem.fit(
            Point(scale * coefficients, intercept, floor, height),
            basis.rotate(statistics.gram),
            np.inf if flat else scale**2,
        )

        best = laplace.point
        self.weights_ = basis.expand(best.coefficients).reshape(design.shape)
        variance = laplace.noise * np.sum(basis.expand(laplace.root) ** 2, axis=0)
        self.weights_sd_ = np.sqrt(variance).reshape(design.shape)
        self.intercept_ = float(best.intercept)
        self.floor_, self.height_ = float(best.floor), float(best.height)
        evidence, noise_variance = self._evidence(problem, laplace, response, samples)
        self.log_evidence_ = np.nan if flat else evidence
        prior = {} if flat else scale_variances(shape, noise_variance / laplace.penalty)
        self.hyperparameters_ = prior | {"noise_variance": noise_variance}
        self.converged_ = converged and first.converged_
        if not self.keeps_likelihood:
            return
        # The bands take the curvature to be the linear model's, scaled to this one's.
        share = laplace.irls_weights.sum() / bin_weights.sum()
        at_mode = (statistics.gram @ self.weights_.ravel()).reshape(design.shape)
        cross = at_mode + problem.gradient(best) / share
        working = replace(statistics, cross=cross)
        self.likelihood_ = Likelihood.of(working, laplace.noise / share)

    def _predict(self, design: LaggedDesign) -> np.ndarray:
        rise, _ = OUTPUTS[self.output](self.intercept_ + design.filter(self.weights_))
        return self.floor_ + self.height_ * rise

    def _evidence(
        self,
        problem: Problem,
        laplace: Laplace,
        response: Response,
        samples: np.ndarray,
    ) -> tuple[float, float]:
        """The Laplace log evidence, and the noise variance that it assumes."""
        _, rate, _ = problem.evaluate(laplace.point)
        cost = laplace.penalty * np.sum(laplace.point.coefficients**2)
        if self.noise == "gaussian":
            weights = problem.bin_weights[problem.bin_weights > 0]
            misfit = problem.bin_weights @ (problem.response - rate) ** 2
            noise = (misfit + cost) / len(weights)
            fit = np.sum(np.log(weights / (2 * np.pi * noise)) - 1) / 2
        else:
            noise = 1 / response.counts.max()
            fit = response.counts @ (response.mean * np.log(rate) - rate)
            fit -= gammaln(samples + 1).sum() + cost / noise / 2
        occam = np.log(laplace.root.diagonal() * np.sqrt(laplace.penalty)).sum()
        return float(fit + occam), float(noise)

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

    def _check(self, samples: np.ndarray) -> None:
        for name, known in (("noise", FAMILIES), ("output", OUTPUTS)):
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be in {tuple(known)}, not {value!r}.")
        if self.noise == "poisson" and (least := samples.min()) < 0:
            raise ValueError(f"Poisson counts cannot be negative, but one is {least}.")
        mean = samples.mean()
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
