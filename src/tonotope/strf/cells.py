"""Model cells: a known field, its drive, a firing rate and Poisson spikes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tonotope.strf.chords import CHORD_DURATION
from tonotope.strf.design.lags import LaggedDesign
from tonotope.strf.outputs import OUTPUTS

_OUTPUTS = {name: output.curve for name, output in OUTPUTS.items()}
_OUTPUTS["linear"] = lambda drive: np.maximum(1 + drive, 0)


def gabor_field(
    n_lags: int = 15,
    n_channels: int = 48,
    *,
    channel: ArrayLike | None = None,
    channel_sd: float = 3.0,
    lag: float = 3.0,
    lag_sd: float = 1.8,
    period: float = 8.0,
    phase: float = np.pi / 4,
    tilt: float = 0.0,
) -> NDArray[np.float64]:
    """Return a Gabor field: a Gaussian envelope times a cosine in lag.

    All positions and widths are in bins and channels. The default is excitatory
    near lag 2 and suppressive near lag 5.

    Parameters
    ----------
    n_lags, n_channels : int
        Shape of the field.
    channel : float or sequence of floats, optional
        Centre of the envelope, by default the middle channel. Several centres give
        a field with several peaks.
    channel_sd, lag, lag_sd : float
        Width of the envelope in frequency, and its centre and width in lag.
    period, phase : float
        The cosine is ``cos(2 pi (tau - lag) / period + phase)``.
    tilt : float
        Channels by which the centre moves with each lag. Any tilt makes the field
        inseparable.

    Returns
    -------
    ndarray of shape (n_lags, n_channels)
        Lag 0 first; the largest absolute weight is 1.
    """
    if not (channel_sd > 0 and lag_sd > 0 and period > 0):
        raise ValueError("channel_sd, lag_sd and period must be positive.")
    centres = np.reshape(n_channels // 2 if channel is None else channel, (-1, 1, 1))
    delay = np.arange(n_lags)[:, None] - lag
    distance = np.arange(n_channels) - centres - tilt * delay
    envelope = np.exp(-((delay / lag_sd) ** 2 + (distance / channel_sd) ** 2) / 2)
    field = envelope.sum(axis=0) * np.cos(2 * np.pi * delay / period + phase)
    if not np.abs(field).max(initial=0) > 1e-6:
        raise ValueError("The field's centre lies outside its lags and channels.")
    return field / np.abs(field).max()


def standard_drive(
    field: ArrayLike, stimulus: ArrayLike, *, circular: bool = False
) -> NDArray[np.float64]:
    """Filter a stimulus with a field, and scale the result to mean 0 and SD 1.

    The scale comes from this stimulus. To test one cell on fresh sound, simulate a
    long stimulus and split it.

    Parameters
    ----------
    field : array of shape (lag, channel)
    stimulus : array of shape (time, channel)
    circular : bool
        Whether the stimulus is looped; otherwise silence precedes it.

    Returns
    -------
    ndarray of shape (time,)
    """
    weights = np.asarray(field, float)
    design = LaggedDesign(stimulus, len(weights), circular)
    if weights.reshape(len(weights), -1).shape != design.shape:
        raise ValueError(
            f"The field has shape {weights.shape}, but the stimulus has "
            f"{design.shape[1]} channels."
        )
    drive = design.filter(weights)
    if not np.ptp(drive) > 0:
        raise ValueError(
            "The drive does not vary: the field is all zero or not finite, "
            "or the stimulus is constant."
        )
    return (drive - drive.mean()) / drive.std()


def firing_rate(
    drive: ArrayLike,
    mean_rate: float = 10.0,
    *,
    output: str = "softplus",
    gain: float = 1.0,
    threshold: float = 0.0,
) -> NDArray[np.float64]:
    """Pass ``gain * (drive - threshold)`` through an output curve.

    Parameters
    ----------
    drive : array of shape (time,)
    mean_rate : float
        The result is scaled to this mean, in spikes per second.
    output : {"linear", "softplus", "sigmoid", "exp"}
        ``max(1 + x, 0)``, ``log(1 + exp(x))``, ``1 / (1 + exp(-x))`` or ``exp(x)``.
        A rate cannot be negative, so "linear" is truly linear only at a small gain:
        at 0.4 the floor is reached in under 1% of bins.
    gain, threshold : float

    Returns
    -------
    ndarray of shape (time,)
        Spikes per second.
    """
    if output not in _OUTPUTS:
        raise ValueError(f"output must be one of {list(_OUTPUTS)}, not {output!r}.")
    if not mean_rate >= 0:
        raise ValueError(f"mean_rate must not be negative; got {mean_rate}.")
    shape = _OUTPUTS[output](gain * (np.asarray(drive, float) - threshold))
    if not 0 < shape.mean() < np.inf:
        raise ValueError("The drive is not finite, or never reaches the threshold.")
    return mean_rate * shape / shape.mean()


def poisson_repeats(
    rate: ArrayLike,
    n_repeats: int = 20,
    *,
    width: float = CHORD_DURATION,
    seed: int | np.random.Generator | None = None,
) -> NDArray[np.int64]:
    """Draw independent Poisson spike counts for repeats of one stimulus.

    Parameters
    ----------
    rate : array of shape (time,)
        Spikes per second.
    n_repeats : int
    width : float
        Seconds in a bin; the mean count is ``rate * width``.
    seed : int or Generator, optional

    Returns
    -------
    ndarray of shape (n_repeats, time)
    """
    mean = np.asarray(rate, float) * width
    if mean.ndim != 1 or not (np.isfinite(mean) & (mean >= 0)).all():
        raise ValueError("rate must have shape (time,), be finite and not be negative.")
    return np.random.default_rng(seed).poisson(mean, (n_repeats, len(mean)))
