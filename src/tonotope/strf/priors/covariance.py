"""The priors' covariances, each a Kronecker product over lag and channel."""

from typing import Any

import numpy as np

AXES = ("lag", "channel")


def axis_covariance(
    size: int,
    scale: Any = 1e-3,
    centre: Any = 0.0,
    width: Any = None,
    halfwidth: Any = None,
) -> np.ndarray:
    """Covariance along one axis: smooth over ``scale``, and local to ``centre``.

    The prior's standard deviation follows an envelope: a Gaussian of the given
    ``width``, or a Cauchy curve of the given ``halfwidth``. All are in bins.
    """
    position = np.arange(size)
    correlation = np.exp(-0.5 * (position / scale) ** 2)
    envelope = np.ones(size)
    if width is not None:
        envelope = np.exp(-0.5 * ((position - centre) / width) ** 2)
    if halfwidth is not None:
        envelope = envelope / (1 + ((position - centre) / halfwidth) ** 2)
    distance = np.abs(position[:, None] - position)
    return envelope[:, None] * correlation[distance] * envelope


def axis_factor(axis: int, size: int, hyperparameters: dict[str, Any]) -> np.ndarray:
    """The lag (0) or channel (1) factor of the covariance, without the variance."""
    prefix = f"{AXES[axis]}_"
    settings = {
        name.removeprefix(prefix): value
        for name, value in hyperparameters.items()
        if name.startswith(prefix)
    }
    return axis_covariance(size, **settings)


def square_root(covariance: np.ndarray) -> np.ndarray:
    """The symmetric square root, whose columns are local bumps."""
    values, vectors = np.linalg.eigh(covariance)
    values[values < 1e-12 * values[-1]] = 0
    return vectors * np.sqrt(values) @ vectors.T


def prior_covariance(shape: tuple[int, int], **hyperparameters: Any) -> np.ndarray:
    """Return a prior's dense covariance :math:`C`, over flattened weights.

    The hyperparameters given decide the prior, so
    ``prior_covariance(model.weights_.shape, **model.hyperparameters_)`` is the
    prior of a fitted :class:`STRF`.

    ======  ====================================================================
    ridge   ``variance``
    ARD     ``variances``, of shape (lag, channel)
    ASD     ``variance``, ``lag_scale``, ``channel_scale``
    ASD/RD  ``variances`` (one for each bump), ``lag_scale``, ``channel_scale``
    ALD     those of ASD, with ``lag_centre``, ``lag_width``,
            ``channel_centre`` and ``channel_width``
    auto    those of ALD, with each ``width`` replaced by a ``halfwidth``
    ======  ====================================================================

    Parameters
    ----------
    shape : tuple
        The shape of the weights, (lag, channel).
    **hyperparameters
        Scales, centres and widths are in bins.

    Returns
    -------
    array of shape (lag * channel, lag * channel)
    """
    kinds = ("scale", "centre", "width", "halfwidth")
    known = {"variance", "variances", "noise_variance"}
    known |= {f"{axis}_{kind}" for axis in AXES for kind in kinds}
    if unknown := set(hyperparameters) - known:
        raise ValueError(f"Unknown hyperparameters {unknown}; use {sorted(known)}.")
    lag, channel = (axis_factor(a, n, hyperparameters) for a, n in enumerate(shape))
    if "variances" not in hyperparameters:
        return hyperparameters.get("variance", 1.0) * np.kron(lag, channel)
    bumps = np.kron(square_root(lag), square_root(channel))
    return bumps * np.ravel(hyperparameters["variances"]) @ bumps.T
