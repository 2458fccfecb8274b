"""Maximum-likelihood fits of the model cell to spike counts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from tqdm import tqdm

from tonotope._checks import check_values
from tonotope.identification.cell import Cell
from tonotope.identification.inputs import Seed, trial_counts
from tonotope.identification.noise import NegativeBinomial, Noise, check_family

# The first guess at a parameter, and the least and the most that it may be.
Search = dict[str, tuple[float, float, float]]
STEP = 1e-6


@dataclass(frozen=True, eq=False)
class CellFit:
    """The result of :func:`fit_cell`.

    Attributes
    ----------
    cell : Cell
        The fitted cell. Fields that are not in ``parameters`` keep their defaults,
        but for the variance ratio, which is the fitted noise's over these trials.
    noise : Noise
        The fitted noise model.
    parameters : dict of str to float
        Every parameter that was fitted.
    log_likelihood : float
        Natural logarithm of the probability of the counts.
    bootstrap : dict of str to ndarray
        The same parameters, fitted to each resampling of the trials.
    """

    cell: Cell
    noise: Noise
    parameters: dict[str, float]
    log_likelihood: float
    bootstrap: dict[str, np.ndarray]

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Return the percentile bootstrap interval of a parameter."""
        check_values(0 < level < 1, level, "The level is a fraction between 0 and 1")
        if name not in self.parameters:
            raise ValueError(f"Only {list(self.parameters)} were fitted, not {name!r}.")
        if len(self.bootstrap[name]) < 2:
            raise ValueError("Intervals need resamples: fit with n_bootstrap=200.")
        low, high = np.quantile(
            self.bootstrap[name], [(1 - level) / 2, (1 + level) / 2]
        )
        return float(low), float(high)


def fit_cell(
    counts: ArrayLike,
    contrast: ArrayLike,
    frequency: ArrayLike | None = None,
    direction: ArrayLike | None = None,
    *,
    noise: type[Noise] = NegativeBinomial,
    n_bootstrap: int = 0,
    seed: Seed = 0,
) -> CellFit:
    """Fit a :class:`Cell` and its noise to single trials by maximum likelihood.

    Only what the experiment can determine is fitted: the tuning along each dimension
    that varies, ``c50`` given two contrasts above zero, and ``exponent`` given three.
    Otherwise they keep their defaults, and ``r_max`` is only as good as those are.
    A tuning width is kept from falling far below the spacing of the stimuli.

    Parameters
    ----------
    counts : array_like of shape (trial,)
        Spikes in each trial.
    contrast, frequency, direction : float or array_like of shape (trial,)
        Each trial's stimulus, as for :meth:`Cell.mean`. Frequency and direction may be
        NaN where the contrast is 0.
    noise : type of Noise
        The noise model whose likelihood is maximised. The default has variance
        proportional to the mean, with a ratio above 1; :class:`Gaussian` allows less.
    n_bootstrap : int
        Number of times to draw the trials with replacement, and fit again.
    seed : int or Generator
        For the bootstrap.

    Examples
    --------
    >>> contrast = np.repeat([0, 0.05, 0.1, 0.2, 0.4, 0.8], 200)
    >>> counts = np.random.default_rng(0).poisson(Cell(c50=0.2).mean(contrast))
    >>> round(fit_cell(counts, contrast).parameters["c50"], 1)
    0.2
    """
    check_family(noise)
    spikes, stimulus, weights = _distinct_trials(
        counts, contrast=contrast, frequency=frequency, direction=direction
    )
    search = _search(spikes, weights, stimulus)
    n_cell = len(search)
    if noise.bounds is not None:
        [(name, guess)] = vars(noise()).items()
        search[name] = (guess, *noise.bounds)
    # The search is over logarithms, except for parameters that may be zero.
    units = {"baseline": search["r_max"][0] / 5, "opposite": 1, "peak_direction": 60}
    linear = np.isin(list(search), list(units))
    unit = np.array([units.get(name, 1) for name in search])
    limits = np.array(list(search.values())).T
    start, low, high = np.log(limits, out=limits / unit, where=~linear)
    steps = STEP * np.eye(len(start) + 1, len(start), k=-1)
    # A cost per spike has gentle slopes, so the first step does not leap to a bound.
    scale = 2 * (spikes @ weights + weights.sum())

    def decode(points: np.ndarray) -> np.ndarray:
        return np.exp(points, out=points * unit, where=~linear)

    def build(parameters: Any) -> tuple[Cell, Noise]:
        cell = Cell(**dict(zip(search, parameters[:n_cell], strict=False)))
        return cell, noise(*parameters[n_cell:])

    def cost(point: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        # One broadcast call gives the cost and all of its finite differences.
        cell, model = build(decode(point + steps).T[..., None])
        costs = -model.log_probability(spikes, cell.mean(**stimulus)) @ weights
        return costs[0], (costs[1:] - costs[0]) / STEP

    def solve(start: np.ndarray, weights: np.ndarray) -> Any:
        return minimize(
            cost,
            np.clip(start, low, high),
            args=(weights / scale,),
            jac=True,
            method="L-BFGS-B",
            bounds=np.c_[low, high],
            options={"ftol": 1e-11, "gtol": 1e-6, "maxcor": 20},
        )

    widths = np.isin(list(search), ["c50", "bandwidth", "direction_width"])
    starts = [start + shift * widths for shift in (0, -0.7, 0.7)]
    if "peak_direction" in search:
        starts.append(start + (np.array(list(search)) == "peak_direction") * 180 / unit)
    tries = [solve(each, weights) for each in starts]
    best = min(tries, key=lambda result: result.fun)
    resamples = np.random.default_rng(seed).multinomial(
        weights.sum(), weights / weights.sum(), size=n_bootstrap
    )
    progress = tqdm(resamples, desc="Bootstrap", delay=2, leave=False)
    found = decode(np.array([best.x, *(solve(best.x, each).x for each in progress)]))
    if "peak_direction" in search:
        # Resamples share the fit's turn, so that an interval may straddle 0 degrees.
        peak = found[:, list(search).index("peak_direction")]
        peak -= 360 * (peak[0] // 360)

    cell, model = build(found[0].tolist())
    means = cell.mean(**stimulus)
    ratio = float(model.variance(means) @ weights / (means @ weights))
    return CellFit(
        cell=replace(cell, variance_ratio=ratio),
        noise=model,
        parameters=dict(zip(search, found[0].tolist(), strict=True)),
        log_likelihood=float(-best.fun * scale),
        bootstrap=dict(zip(search, found[1:].T, strict=True)),
    )


def _distinct_trials(
    counts: ArrayLike, **given: ArrayLike | None
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Return each distinct pair of count and stimulus, and how often it occurred."""
    columns = {n: np.asarray(v, dtype=float) for n, v in given.items() if v is not None}
    counts = trial_counts(counts, *(each for each in columns.values() if each.ndim))
    if not counts.any():
        raise ValueError("The cell is silent: there are no spikes to fit.")
    table = np.stack(np.broadcast_arrays(counts, *columns.values()))
    blank = table[1] == 0
    if blank.all():
        raise ValueError("Every trial is blank: no contrast is above 0.")
    # A blank has no frequency or direction, so any valid ones will do.
    table[2:, blank] = table[2:, ~blank][:, :1]
    (spikes, *values), weights = np.unique(table, axis=1, return_counts=True)
    stimulus = dict(zip(columns, values, strict=True))
    Cell().mean(**stimulus)  # Raises on a stimulus that no cell could be shown.
    if not np.ptp(values, axis=1).any():
        raise ValueError("Every trial has the same stimulus: there is no curve to fit.")
    stimulus = {n: v for n, v in stimulus.items() if n == "contrast" or np.ptp(v)}
    return spikes, stimulus, weights


def _search(
    counts: np.ndarray, weights: np.ndarray, stimulus: dict[str, np.ndarray]
) -> Search:
    """Choose the parameters to fit, starting from the most effective stimulus."""
    table = np.stack(list(stimulus.values()))
    conditions, index = np.unique(table, axis=1, return_inverse=True)
    means = np.bincount(index, counts * weights) / np.bincount(index, weights)
    best = dict(zip(stimulus, conditions[:, means.argmax()], strict=True))
    top = means.max()
    search = {
        "r_max": (top, top / 1e3, top * 1e3),
        "baseline": (means.min() + top / 50, top / 1e6, top),
    }
    contrasts = np.unique(stimulus["contrast"][stimulus["contrast"] > 0])
    if len(contrasts) > 1:
        search["c50"] = (float(np.median(contrasts)), 0.005, 1.999)
    if len(contrasts) > 2:
        search["exponent"] = (2, 0.3, 10)
    if "frequency" in stimulus:
        low, high = stimulus["frequency"].min(), stimulus["frequency"].max()
        search["peak_frequency"] = (best["frequency"], low / 4, high * 4)
        narrowest = _narrowest(np.log2(stimulus["frequency"]))
        search["bandwidth"] = (np.log2(high / low) / 3, min(narrowest, 1), 20)
    if "direction" in stimulus:
        peak, narrowest = best["direction"], _narrowest(stimulus["direction"])
        search["peak_direction"] = (peak, peak - 360, peak + 360)
        search["direction_width"] = (45, min(narrowest, 45), 359)
        search["opposite"] = (0.5, 0, 1 - 2 * STEP)
    return search


def _narrowest(values: np.ndarray) -> float:
    """Return a width below which a tall peak could hide between the stimuli."""
    return 0.7 * float(np.diff(np.unique(values)).min())
