"""A generalised linear model's most probable weights, and its prior's strength."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from tonotope.strf.design.lags import LaggedDesign
from tonotope.strf.evidence.basis import Basis
from tonotope.strf.evidence.gram import inverse_cholesky, weighted_gram
from tonotope.strf.evidence.noise import Family, effective_variance
from tonotope.strf.outputs import LOG_HEIGHT_SD, Output

MAX_ROUNDS, MAX_STEPS = 8, 60
TOLERANCE = 1e-2  # on the gradient, in posterior standard deviations
WORTH_A_ROUND = 2.0  # nats of evidence


@dataclass(frozen=True)
class Point:
    """Coefficients in the prior's basis, and the rest of a model's parameters."""

    coefficients: np.ndarray
    intercept: float
    floor: float
    height: float


@dataclass(frozen=True)
class Laplace:
    """A Gaussian approximation to the posterior.

    The coefficients' covariance is ``noise * root.T @ root``, and their prior
    variance is ``noise / penalty``.
    """

    point: Point
    root: np.ndarray
    irls_weights: np.ndarray
    noise: float
    penalty: float


@dataclass(frozen=True)
class Problem:
    """A response, a model of it, and the basis in which its prior is white."""

    design: LaggedDesign
    response: np.ndarray
    bin_weights: np.ndarray
    output: Output
    family: Family
    basis: Basis
    least_floor: float | None

    def fit(
        self, start: Point, gram: np.ndarray, variance: float
    ) -> tuple[Laplace, bool]:
        r"""Find the mode, tune the prior's variance, and say whether both settled.

        ``gram`` is the linear model's, in the basis. An infinite ``variance`` means
        no prior; any other is updated by MacKay's rule for the evidence:

        .. math::

            \lambda \leftarrow \sigma^2 \gamma / u^T u, \qquad
            \gamma = n - \lambda \operatorname{tr} (X^T W X + \lambda I)^{-1},

        for the penalty :math:`\lambda` on :math:`n` coefficients :math:`u`, of which
        the data determine :math:`\gamma`. :math:`W` holds the IRLS weights.
        """
        irls_weights, noise = self._linearise(start)
        gram = gram * irls_weights.sum() / self.bin_weights.sum()
        # Too small a penalty to matter, except that it keeps every solve finite.
        least = 1e-10 * gram.diagonal().mean()
        point, penalty = start, max(noise / (variance or least), least)
        for _ in tqdm(range(MAX_ROUNDS), desc="Rounds", delay=2, leave=False):
            near = Laplace(point, _root(gram, penalty), irls_weights, noise, penalty)
            point, converged = self._descend(near)
            penalty *= (point.height / near.point.height) ** 2
            irls_weights, noise = self._linearise(point)
            gram = self._gram(irls_weights)
            root = _root(gram, penalty)
            determined = len(root) - penalty * np.sum(root**2)
            # The fit absorbs some noise: most, if a few bins have all the weight.
            noise /= max(
                1
                - determined * (irls_weights @ irls_weights) / irls_weights.sum() ** 2,
                0.1,
            )
            laplace, size = (
                Laplace(point, root, irls_weights, noise, penalty),
                point.coefficients,
            )
            if variance < np.inf and determined > 1:
                penalty = max(noise * determined / (size @ size), least)
            # Roughly the evidence that the new penalty would add.
            gain = determined * np.log(penalty / laplace.penalty) ** 2 / 4
            if converged and gain < WORTH_A_ROUND:
                return laplace, True
        return laplace, False

    def evaluate(self, point: Point) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The drive, the rate, and the slope of the rate against the drive."""
        weights = self.basis.expand(point.coefficients)
        drive = point.intercept + self.design.filter(weights)
        rise, slope = self.output(drive)
        return drive, point.floor + point.height * rise, point.height * slope

    def gradient(self, point: Point) -> np.ndarray:
        """The log likelihood's gradient in the weights, of shape (lag, channel)."""
        _, rate, slope = self.evaluate(point)
        error = (self.response - rate) / self.family.variance(rate)
        return self.design.adjoint(self.bin_weights * slope * error)

    def _linearise(self, point: Point) -> tuple[np.ndarray, float]:
        """Each bin's weight in reweighted least squares, and that problem's noise."""
        drive, rate, slope = self.evaluate(point)
        irls_weights = self.bin_weights * slope**2 / self.family.variance(rate)
        noise = effective_variance((self.response - rate) / slope, drive, irls_weights)
        return irls_weights, noise

    def _gram(self, irls_weights: np.ndarray) -> np.ndarray:
        mean_row = self.design.adjoint(irls_weights).ravel() / irls_weights.sum()
        bins = np.flatnonzero(irls_weights > 1e-4 * irls_weights.mean())

        def rows_of(some: np.ndarray) -> np.ndarray:
            return self.basis.project(self.design.rows(some) - mean_row)

        return weighted_gram(rows_of, bins, irls_weights)

    def _descend(self, near: Laplace) -> tuple[Point, bool]:
        r"""Minimise the deviance plus the penalty, and say whether that converged.

        .. math::

            \sum_t n_t D\big(y_t, r_0 + A g(b + x_t \cdot Ru)\big)
            + \lambda \lVert u A / A_0 \rVert^2 + \sigma^2 (\log (A / \Delta y) / s)^2

        L-BFGS runs in coordinates that ``near`` makes white, so it takes few steps,
        each costing one pass of the filter and its adjoint. The floor and height
        move too, unless ``least_floor`` is None. The penalty acts on the weights
        times the height, or a taller curve could evade it.
        """
        start, noise, root = near.point, near.noise, near.root * np.sqrt(near.noise)
        mean_row = (
            self.design.adjoint(near.irls_weights).ravel() / near.irls_weights.sum()
        )
        centre = self.basis.project(mean_row)
        middle = start.intercept + centre @ start.coefficients
        seen = self.response[self.bin_weights > 0]
        precision = self.bin_weights.sum() / self.family.variance(seen.mean())
        units = np.sqrt(
            noise / np.r_[near.irls_weights.sum(), precision, precision * seen.var()]
        )

        def unpack(values: np.ndarray) -> Point:
            shift, lift, growth = values[:3] * units
            coefficients = (start.coefficients + values[3:] @ root) / np.exp(growth)
            intercept = middle + shift - centre @ coefficients
            floor, height = start.floor + lift, start.height * np.exp(growth)
            return Point(coefficients, intercept, floor, height)

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            point = unpack(values)
            _, rate, slope = self.evaluate(point)
            error = (
                self.bin_weights * (rate - self.response) / self.family.variance(rate)
            )
            by_drive = error * slope
            by_coefficient = self.basis.project(self.design.adjoint(by_drive).ravel())
            by_coefficient -= centre * by_drive.sum()
            ratio = point.height / start.height
            scaled = ratio * point.coefficients
            excess = np.log(point.height / np.ptp(seen)) / LOG_HEIGHT_SD
            by_height = (
                error @ (rate - point.floor) - by_coefficient @ point.coefficients
            )
            by_height += noise * excess / LOG_HEIGHT_SD
            gradient = np.r_[
                units * (by_drive.sum(), error.sum(), by_height),
                root @ (by_coefficient / ratio + near.penalty * scaled),
            ]
            loss = self.bin_weights @ self.family.deviance(self.response, rate)
            loss += near.penalty * scaled @ scaled + noise * excess**2
            return loss / noise / 2, gradient / noise

        bounds = np.tile([-np.inf, np.inf], (3 + len(root), 1))
        bounds[1:3] = 0
        if self.least_floor is not None:
            bounds[1:3] = [self.least_floor - start.floor, np.inf], [-5, 5]
        bounds[:3] /= units[:, None]
        found = minimize(
            objective,
            np.zeros(len(bounds)),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"gtol": TOLERANCE, "ftol": 1e-13, "maxiter": MAX_STEPS},
        )
        return unpack(found.x), bool(found.success)


def _root(gram: np.ndarray, penalty: float) -> np.ndarray:
    return inverse_cholesky(gram + penalty * np.eye(len(gram)))
