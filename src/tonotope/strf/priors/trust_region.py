"""A Newton step within bounds and a trust region."""

import numpy as np


def trust_region_step(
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
