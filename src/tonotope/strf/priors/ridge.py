"""Ridge regression by the evidence, and least squares, its limit with no penalty."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from tonotope.strf.evidence.basis import Basis
from tonotope.strf.evidence.posterior import Posterior, Statistics, inverse_cholesky

LOG_RATIOS = np.arange(-14.0, 23.0)  # of a weight's prior signal to its noise
REFINEMENTS = (0.1, 0.01)  # spacings of the parabolas that follow that grid


class _Tridiagonal:
    """The Gram matrix as :math:`QTQ^T`, with :math:`T` tridiagonal.

    This costs a third as much as diagonalising it, and a trial penalty is still
    solved in time proportional to the number of weights.
    """

    def __init__(self, statistics: Statistics) -> None:
        gram, self.penalised = statistics.gram, statistics.penalised
        packed, self.diagonal, beside, self.factors, _ = lapack.dsytrd(
            gram.T, lower=True, lwork=32 * len(gram)
        )
        self.reflectors = np.asfortranarray(packed[1:, :-1])
        self.beside = np.append(beside, 0)

    def rotate(self, vector: np.ndarray, transpose: bool) -> np.ndarray:
        """Multiply by :math:`Q`, or by its transpose."""
        if len(vector) == 1:
            return vector
        rest = lapack.dormqr(
            "L", "NT"[transpose], self.reflectors, self.factors, vector[1:, None], 1
        )[0]
        return np.append(vector[0], rest)

    def solve(
        self, ratios: np.ndarray, cross: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rotated weights and the log determinant for each ratio, in one system."""
        pivots, _, weights, _ = lapack.dptsv(
            np.append(1 + ratios[:, None] * self.diagonal, 1),
            np.ravel(ratios[:, None] * self.beside),
            np.append(ratios[:, None] * cross, 0),
        )
        shape = len(ratios), len(cross)
        return weights[:-1].reshape(shape), np.log(pivots[:-1]).reshape(shape).sum(1)

    def variances(self, ratio: float) -> np.ndarray:
        """Each weight's posterior variance, in units of the noise's."""
        root = inverse_cholesky(self.penalised(1 / ratio))
        return np.einsum("ij,ij->j", root, root)


class _Diagonal:
    """The same, with :math:`T` diagonal, which makes further responses almost free."""

    def __init__(self, statistics: Statistics) -> None:
        self.diagonal, self.vectors = statistics.spectrum()
        self.squares = self.vectors**2

    def rotate(self, vector: np.ndarray, transpose: bool) -> np.ndarray:
        return vector @ self.vectors if transpose else self.vectors @ vector

    def solve(
        self, ratios: np.ndarray, cross: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        growth = 1 + ratios[:, None] * self.diagonal
        return ratios[:, None] * cross / growth, np.log(growth).sum(axis=1)

    def variances(self, ratio: float) -> np.ndarray:
        return self.squares @ (1 / (1 / ratio + self.diagonal))


def ridge(
    statistics: Statistics, noise_variance: float | None, ratio: float | None
) -> Posterior:
    """The posterior for a ratio of prior to noise variance, or for the best ratio."""
    cache = statistics.cache
    if "ridge" in cache and cache["ridge"] is None:
        cache["ridge"] = _Diagonal(statistics)
    # The first response to a stimulus may be the only one.
    matrix = cache.setdefault("ridge", None) or _Tridiagonal(statistics)
    cross = matrix.rotate(statistics.cross.ravel(), transpose=True)

    judge, grid = statistics, LOG_RATIOS
    if statistics.count <= len(cross) + 1:
        # Centring takes one bin's freedom. Were that ignored, enough weights would
        # seem to predict that bin exactly, and no noise would always win.
        judge, grid = replace(statistics, count=statistics.count - 1), grid[grid <= 12]

    def summit(points: np.ndarray) -> float:
        """The top of a parabola through the best log ratio and its neighbours."""
        weights, log_determinants = matrix.solve(np.exp(points), cross)
        heights, _ = judge.evidence(weights @ cross, log_determinants, noise_variance)
        best = min(max(heights.argmax(), 1), len(points) - 2)
        left, middle, right = heights[best - 1 : best + 2]
        shift = (right - left) / max(4 * middle - 2 * left - 2 * right, 1e-6)
        return points[best] + min(max(shift, -2), 2) * (points[1] - points[0])

    if ratio is None:
        log_ratio = summit(grid - np.log(matrix.diagonal.mean()))
        for spacing in REFINEMENTS:
            log_ratio = summit(log_ratio + np.array([-spacing, 0, spacing]))
        ratio = np.exp(log_ratio)
    (weights,), (log_determinant,) = matrix.solve(np.array([ratio]), cross)
    evidence, noise = statistics.evidence(
        weights @ cross, log_determinant, noise_variance
    )
    shape = statistics.cross.shape
    return Posterior(
        matrix.rotate(weights, transpose=False).reshape(shape),
        np.sqrt(noise * matrix.variances(ratio)).reshape(shape),
        float(evidence),
        float(log_determinant),
        {"variance": float(ratio * noise), "noise_variance": float(noise)},
        Basis.whole(np.eye(shape[0]), np.eye(shape[1]), np.sqrt(ratio * noise)),
    )


def least_squares(statistics: Statistics, noise_variance: float | None) -> Posterior:
    """The solution of least norm, with its standard errors."""
    if "inverse" not in statistics.cache:
        root = _inverse_root(statistics)
        statistics.cache["inverse"] = root, np.einsum("ij,ij->j", root, root)
    root, variance = statistics.cache["inverse"]
    whitened = root @ statistics.cross.ravel()
    misfit = max(statistics.sum_squares - whitened @ whitened, 0)
    freedom = statistics.count - len(root) - 1
    noise = noise_variance or (misfit / freedom if freedom > 0 else np.nan)
    return Posterior(
        (whitened @ root).reshape(statistics.cross.shape),
        np.sqrt(noise * variance).reshape(statistics.cross.shape),
        np.nan,
        np.nan,
        {"noise_variance": float(noise)},
    )


def _inverse_root(statistics: Statistics) -> np.ndarray:
    """A matrix whose ``root.T @ root`` is the Gram matrix's pseudo-inverse."""
    with suppress(np.linalg.LinAlgError):
        root = inverse_cholesky(statistics.gram.copy())
        if np.vdot(root.T, root.T) * statistics.gram.diagonal().max() < 1e11:
            return root
    values, vectors = statistics.spectrum()
    return (vectors[:, values > 0] / np.sqrt(values[values > 0])).T
