"""The search for the hyperparameters of the smooth priors, local or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tonotope.strf.evidence.basis import Basis, kronecker_apply
from tonotope.strf.evidence.posterior import Solution, Statistics
from tonotope.strf.priors.covariance import AXES, axis_factor

MAX_STEPS = 100


@dataclass(frozen=True)
class Precision:
    """How hard a search works."""

    negligible: float  # a direction of less prior signal-to-noise than this is dropped
    tolerance: float  # nats of evidence that the next step must promise


FINE = Precision(1e-3, 0.1)
# Heavy tails keep many weak directions, and their evidence is flat at the top.
COARSE = Precision(1e-2, 0.25)


def _precision(settings: dict[str, Any]) -> Precision:
    return COARSE if "lag_halfwidth" in settings else FINE


def smooth_solution(
    statistics: Statistics, settings: dict[str, Any], noise_variance: float | None
) -> Solution:
    """Solve in the prior's eigenbasis. The variance is in units of the noise's."""
    factors = [
        axis_factor(a, n, settings) for a, n in enumerate(statistics.cross.shape)
    ]
    (lag_values, lag), (channel_values, channel) = map(np.linalg.eigh, factors)
    variances = settings["variance"] * np.outer(lag_values, channel_values)
    largest = variances[-1, -1]
    unit = min(1 / statistics.gram.diagonal().mean(), largest)
    keep = variances >= max(_precision(settings).negligible * unit, 1e-13 * largest)
    lags, channels = keep[:, -1], keep[-1]
    columns = np.flatnonzero(keep[lags][:, channels])
    basis = Basis(lag[:, lags], channel[:, channels], columns, np.sqrt(variances[keep]))
    dropped = lag**2 @ np.where(keep, 0, np.abs(variances)) @ channel.T**2
    return Solution(statistics, basis, noise_variance, dropped.ravel())


def to_coordinate(name: str, value: Any) -> Any:
    """Map a hyperparameter to an axis on which the evidence is nearly quadratic."""
    if name.endswith("scale"):
        # The log of a long scale, but the neighbours' correlation for a short one,
        # where the log would leave the search stranded on a plateau.
        return -np.log1p(-np.exp(-0.5 / value**2)) / 2
    return value if name.endswith("centre") else np.log(value)


def from_coordinate(name: str, coordinate: Any) -> Any:
    """The inverse of :func:`to_coordinate`."""
    if name.endswith("scale"):
        return (-2 * np.log(1 - np.exp(-2 * coordinate))) ** -0.5
    return coordinate if name.endswith("centre") else np.exp(coordinate)


def evidence_slope(
    solution: Solution, settings: dict[str, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The log evidence's gradient and curvature in the search's coordinates.

    The curvature is the average information of Gilmour, Thompson and Cullis (1995),
    which costs only products with vectors.
    """
    statistics, basis = solution.statistics, solution.basis
    shape = statistics.cross.shape
    factors = [axis_factor(axis, size, settings) for axis, size in enumerate(shape)]
    residual = statistics.cross.ravel() - statistics.gram @ solution.weights

    # In the eigenbasis, a change to one factor couples only those directions that
    # share their eigenvector of the other, so only a partial trace is needed.
    grid = (basis.lag.shape[1], basis.channel.shape[1])
    root = np.zeros((grid[0] * grid[1], len(basis.columns)))
    root[basis.columns] = solution.root.T
    by_lag, by_channel = root.reshape(grid[0], -1), root.reshape(*grid, -1)
    partial_traces = (by_lag @ by_lag.T, (by_channel @ by_channel.mT).sum(axis=0))
    sensitivity = []
    for axis, vectors in enumerate((basis.lag, basis.channel)):
        kept = np.bincount(np.divmod(basis.columns, grid[1])[axis])
        whiten = vectors / np.sqrt(np.sum(vectors * (factors[axis] @ vectors), axis=0))
        sensitivity.append(whiten @ (np.diag(kept) - partial_traces[axis]) @ whiten.T)

    traces, pushes = [], []
    for name, value in settings.items():
        axis = int(name.startswith("channel"))
        changed = list(factors)
        if name != "variance":
            # A complex step differentiates the covariance to machine precision.
            nudged = from_coordinate(name, to_coordinate(name, value) + 1e-20j)
            factor = axis_factor(axis, shape[axis], settings | {name: nudged})
            changed[axis] = factor.imag / 1e-20
        traces.append(np.sum(sensitivity[axis] * changed[axis]))
        pushes.append(settings["variance"] * kronecker_apply(residual, *changed))
    push = np.array(pushes)
    gradient = (push @ residual / solution.noise_variance - traces) / 2
    driven = push @ statistics.gram
    absorbed = basis.project(driven) @ solution.root.T
    curvature = (driven @ push.T - absorbed @ absorbed.T) / solution.noise_variance / 2
    return gradient, curvature


def _limits(name: str, statistics: Statistics) -> tuple[float, float]:
    if name == "variance":
        unit = 1 / statistics.gram.diagonal().mean()
        return 1e-6 * unit, 1e9 * unit
    axis, kind = name.split("_")
    size = statistics.cross.shape[AXES.index(axis)]
    return (0, max(size - 1, 0.5)) if kind == "centre" else (0.25, 4 * size)


def climb(
    statistics: Statistics, start: dict[str, float], noise_variance: float | None
) -> tuple[Solution, dict[str, float], bool]:
    """Maximise the evidence by Newton steps within a trust region.

    Returns the solution, its settings, and whether the search converged.
    """
    names = list(start)
    limits = np.array([_limits(name, statistics) for name in names])
    values = np.clip(list(start.values()), *limits.T)
    point = np.array(list(map(to_coordinate, names, values)))
    low, high = np.array(list(map(to_coordinate, names, limits))).T

    def solve(point: np.ndarray) -> tuple[Solution, dict[str, float]]:
        values = map(float, map(from_coordinate, names, point))
        settings = dict(zip(names, values, strict=True))
        return smooth_solution(statistics, settings, noise_variance), settings

    best, settings = solve(point)
    gradient, curvature = evidence_slope(best, settings)
    radius = 1.5
    for _ in range(MAX_STEPS):
        reach = np.array([_reach(name, settings) for name in names])
        bounds = (low - point) / reach, (high - point) / reach
        step = reach * _trust_step(
            gradient * reach, curvature * np.outer(reach, reach), radius, *bounds
        )
        promised = gradient @ step - step @ curvature @ step / 2
        if promised < _precision(start).tolerance:
            return best, settings, True
        trial, trial_settings = solve(point + step)
        gain = trial.log_evidence - best.log_evidence
        if gain < 0.25 * promised:
            radius = float(np.linalg.norm(step / reach)) / 2
        elif gain > 0.75 * promised:
            radius = min(2 * radius, 2.0)
        if gain > 0:
            point, best, settings = point + step, trial, trial_settings
            gradient, curvature = evidence_slope(best, settings)
    return best, settings, False


def _reach(name: str, settings: dict[str, float]) -> float:
    """How far a coordinate can move before a quadratic model is in doubt."""
    if name.endswith("centre"):
        axis = name.removesuffix("centre")
        return settings.get(f"{axis}width") or settings[f"{axis}halfwidth"]
    return 2.0 if name == "variance" else 0.6


def _trust_step(
    gradient: np.ndarray,
    curvature: np.ndarray,
    radius: float,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """The Newton step within bounds, damped until it is no longer than ``radius``."""
    values, vectors = np.linalg.eigh(curvature)
    damping = 1e-3
    while True:
        damped = vectors * (np.maximum(values, 0) + damping) @ vectors.T
        step = _bounded_step(gradient, damped, low, high)
        if (excess := np.linalg.norm(step) / radius) <= 1:
            return step
        damping *= 2 * excess


def _bounded_step(
    gradient: np.ndarray, curvature: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The top of a concave quadratic within bounds, by Murty's pivoting method.

    SciPy's ``lsq_linear`` gives the same, but would take a fifth of a fit's time.
    """
    side = np.zeros(len(gradient))  # -1 or 1 for a coordinate held at a bound
    for _ in range(3 ** len(side)):
        system = np.where(side[:, None], np.eye(len(side)), curvature)
        target = np.where(side, np.where(side < 0, low, high), gradient)
        step = np.linalg.solve(system, target)
        outside = 1.0 * (step > high) - (step < low)
        pressed = side * (gradient - curvature @ step) > 0
        wanted = np.where(side, side * pressed, outside)
        first = np.argmax(wanted != side)
        if wanted[first] == side[first]:
            break
        side[first] = wanted[first]
    return step.clip(low, high)


def first_guess(
    statistics: Statistics, envelope: str | None, noise_variance: float | None
) -> dict[str, float]:
    """A start that depends on the data but not on their units.

    ``envelope`` is "width" or "halfwidth" for a local prior.
    """
    shape = statistics.cross.shape
    pilot = statistics.pilot()
    noise = statistics.evidence(np.vdot(pilot, statistics.cross), 0, noise_variance)[1]
    guess = {"lag_scale": 1.0, "channel_scale": 1.5}
    blur = [axis_factor(axis, size, guess) for axis, size in enumerate(shape)]
    blurred = blur[0] @ pilot @ blur[1] / blur[0].sum(1).max() / blur[1].sum(1).max()
    spread = np.ones(shape)
    if envelope:
        energy = (blurred / (np.abs(blurred).max() or 1)) ** 4 + 1e-12
        for axis, name in enumerate(AXES):
            profile = energy.sum(axis=1 - axis) / energy.sum()
            position = np.arange(len(profile))
            centre = profile @ position
            width = 0.5 + 1.5 * profile @ np.abs(position - centre)
            guess |= {f"{name}_centre": centre, f"{name}_{envelope}": width}
        factors = (axis_factor(axis, size, guess) for axis, size in enumerate(shape))
        spread = np.outer(*(factor.diagonal() for factor in factors))
    variance = np.vdot(pilot * spread, pilot) / np.vdot(spread, spread) / noise
    return {"variance": max(variance, 0.1 / statistics.gram.diagonal().mean())} | guess
