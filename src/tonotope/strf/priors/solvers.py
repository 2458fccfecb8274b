"""The one routine that fits weights and hyperparameters under any prior."""

from dataclasses import replace
from typing import Any

import numpy as np

from tonotope.strf.design.machine import one_thread
from tonotope.strf.evidence.basis import Basis
from tonotope.strf.evidence.posterior import Posterior, Solution, Statistics
from tonotope.strf.priors.covariance import axis_factor, square_root
from tonotope.strf.priors.relevance import relevant_variances
from tonotope.strf.priors.ridge import least_squares, ridge
from tonotope.strf.priors.smoothness import climb, first_guess, smooth_solution

PRIORS = ("none", "ridge", "ard", "asd", "asdrd", "ald", "auto")
DEFAULT_PRIOR = "auto"
ENVELOPES = {"ald": "width", "auto": "halfwidth"}


@one_thread()
def maximise_evidence(
    statistics: Statistics,
    prior: str,
    *,
    noise_variance: float | None = None,
    start: dict[str, Any] | None = None,
    frozen: bool = False,
) -> Posterior:
    """Fit :math:`y = Xw + \\text{noise}` with :math:`w \\sim N(0, C)`.

    The hyperparameters of :math:`C` are those that maximise the evidence,
    :math:`p(y \\mid C, \\sigma^2)`.

    Parameters
    ----------
    statistics : Statistics
    prior : {"none", "ridge", "ard", "asd", "asdrd", "ald", "auto"}
    noise_variance : float, optional
        Holds :math:`\\sigma^2` at this value; otherwise it is estimated.
    start : dict, optional
        The ``hyperparameters`` of an earlier result, to search from.
    frozen : bool
        Whether to use ``start`` as it is, with no search.

    Returns
    -------
    Posterior
    """
    if prior not in PRIORS:
        raise ValueError(f"prior must be one of {PRIORS}, not {prior!r}.")
    if prior == "none":
        return least_squares(statistics, noise_variance)
    if frozen and not start:
        raise ValueError("frozen=True needs the hyperparameters, as start.")
    settings = dict(start or {})
    if start:
        noise = noise_variance or start["noise_variance"]
        noise_variance = noise if frozen else noise_variance
        settings.pop("noise_variance", None)
        settings = _rescale(settings, 1 / noise)

    if prior == "ridge":
        return ridge(
            statistics, noise_variance, settings["variance"] if frozen else None
        )
    converged = True
    if prior != "ard" and not frozen:
        if "variance" not in settings:
            settings.pop("variances", None)
            guess = first_guess(statistics, ENVELOPES.get(prior), noise_variance)
            settings = guess | settings
        solution, settings, converged = climb(statistics, settings, noise_variance)
    elif prior not in ("ard", "asdrd"):
        solution = smooth_solution(statistics, settings, noise_variance)
    if prior in ("ard", "asdrd"):
        solution, settings, settled = _sparse(
            statistics, settings, noise_variance, frozen
        )
        converged &= settled
    return solution.posterior(_rescale(settings, solution.noise_variance), converged)


def _rescale(settings: dict[str, Any], factor: float) -> dict[str, Any]:
    """Convert prior variances to or from units of the noise variance."""
    return {
        name: value * float(factor) if name.startswith("variance") else value
        for name, value in settings.items()
    }


def _sparse(
    statistics: Statistics,
    settings: dict[str, Any],
    noise_variance: float | None,
    frozen: bool,
) -> tuple[Solution, dict[str, Any], bool]:
    """ARD on the bumps of a smooth prior, or on the weights if it has no scales."""
    shape = statistics.cross.shape
    scales = {name: settings[name] for name in settings if name.endswith("scale")}
    lag, channel = (square_root(axis_factor(a, n, scales)) for a, n in enumerate(shape))
    if frozen:
        variances, converged = np.ravel(settings["variances"]), True
    else:
        problem = statistics
        if scales:
            bumps = Basis.whole(lag, channel)
            cross = bumps.project(statistics.cross.ravel())
            gram = bumps.rotate(statistics.gram)
            problem = replace(statistics, gram=gram, cross=cross, cache={})
        variances, converged = relevant_variances(problem, noise_variance)
    active = np.flatnonzero(variances)
    basis = Basis(lag, channel, active, np.sqrt(variances[active]))
    solution = Solution(statistics, basis, noise_variance)
    return solution, scales | {"variances": variances.reshape(shape)}, converged
