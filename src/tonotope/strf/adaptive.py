"""Receptive fields on a stimulus that has passed through adapting inputs."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls
from scipy.signal import lfilter
from scipy.special import expit

from tonotope.strf.design.inputs import Response
from tonotope.strf.design.lags import CHUNK, LaggedDesign
from tonotope.strf.design.machine import one_thread
from tonotope.strf.linear import STRF, LaggedEstimator
from tonotope.strf.outputs import fit_sigmoid
from tonotope.strf.priors.solvers import maximise_evidence

INPUT_NAMES = (
    "level",
    "quiet onset",
    "medium onset",
    "loud onset",
    "fast rise",
    "slow rise",
)
N_FOLDS, N_STRETCHES = 3, 6
MOST_BUMPS = 17
STRENGTHS = np.logspace(-2, 3, 9)  # in units of an input's own sum of squares


class AdaptiveSTRF(LaggedEstimator):
    """Six fields on adapting versions of the stimulus, summed into a sigmoid.

    The prediction is :math:`g(c + \\sum_k w_k * u_k)`, where each input :math:`u_k`
    has the stimulus's shape:

    level
        The stimulus itself.
    quiet, medium and loud onset
        The stimulus goes through a logistic curve centred one SD below its mean, at
        the mean, or one SD above. The input is the excess over a running mean of
        that (time constant 40 ms).
    fast and slow rise
        The excess of the stimulus over its running mean (8 ms or 120 ms), divided
        by the recent contrast (390 ms) in nearby channels.

    The times are for 15 lags of 20 ms, and are fixed shares of the span of the
    lags (or of 15 bins, if that is more). Channels should be in order of frequency.

    The fields are a blend of least-squares fits under smooth priors that fade with
    lag, of several strengths and centred on several frequencies. Unless the adapting
    inputs are clearly ahead of the level alone, the default :class:`STRF`
    joins the blend. The blend and the sigmoid are fitted to predictions from an
    inner three-fold cross-validation.

    Parameters
    ----------
    n_lags : int
    circular : bool
        Whether each clip is a loop. Otherwise the history before it is zero.

    Attributes
    ----------
    fields_ : array of shape (input, lag, channel)
        The field on each input that :meth:`transform` gives, in the order of
        ``input_names``. Inputs are correlated, so read the fields together.
    weights_ : array of shape (lag, channel)
        The first of those fields, per unit of the stimulus.
    intercept_ : float
    output_ : Sigmoid
    converged_ : bool
    """

    input_names = INPUT_NAMES

    def __init__(self, n_lags: int = 15, circular: bool = False) -> None:
        self.n_lags = n_lags
        self.circular = circular

    def prepare(self, stimulus: Any) -> "_Design":
        """Return an object that ``fit`` and ``predict`` take as the stimulus.

        It keeps the work that depends on the stimulus alone, for neurons to share.
        """
        if not isinstance(stimulus, _Design):
            stimulus = _Design(stimulus, self.n_lags, self.circular)
        super().prepare(stimulus)
        return stimulus

    @one_thread()
    def fit(self, stimulus: Any, response: Any) -> Self:
        """Estimate the fields and the sigmoid; arguments as for :meth:`STRF.fit`."""
        design = self.prepare(stimulus)
        response = Response.of(response, design.lengths)
        mean, bin_weights = response.mean, response.bin_weights
        centred = mean - np.average(mean, weights=bin_weights)
        folds = design.folds(bin_weights)

        coefficients, held_out, adapting = folds.fit_smooth(centred)
        linear, converged = np.zeros(design.shape), True
        if not adapting:
            plain = STRF(self.n_lags, circular=self.circular).fit(design, response)
            drive = folds.refit_linear(centred, plain)
            weighted = np.array([held_out, drive]) * bin_weights
            shares = _blend(weighted @ np.c_[held_out, drive], weighted @ centred)
            held_out = shares @ [held_out, drive]
            coefficients = shares[0] * coefficients
            linear, converged = shares[1] * plain.weights_, plain.converged_

        self._calibration, self._scales = folds.calibration, folds.scales
        self._pooled_fields = design.lag_basis @ coefficients
        fields = self._pooled_fields @ design.channel_basis.T
        fields[0] += linear * folds.calibration[1]
        self.fields_ = fields / folds.scales
        self.weights_ = fields[0] / folds.calibration[1]
        self.intercept_ = -float(np.average(self._drive(design), weights=bin_weights))
        self.output_ = fit_sigmoid(held_out, np.where(bin_weights > 0, mean, np.nan))
        self._report_convergence(converged)
        return self

    def predict(self, stimulus: Any) -> Any:
        """Return the response expected on one repeat: (time,), or a list of them."""
        design = self._fitted_design(self.prepare(stimulus))
        return design.split(self.output_(self.intercept_ + self._drive(design)))

    def transform(self, stimulus: Any) -> Any:
        """Return the inputs, of shape (input, time, channel), or a list of them.

        They are scaled to vary about equally in the training data, so that the sizes
        of their fields can be compared.
        """
        design = self.prepare(stimulus)
        self._fitted_design(design)
        inputs = [list(design.inputs(clip, self._calibration)) for clip in design.clips]
        clips = [self._scales * np.array(clip) for clip in inputs]
        return clips if design.several else clips[0]

    def _drive(self, design: Any) -> np.ndarray:
        pooled = design.pooled(self._calibration)
        return design.filter(self.weights_) + _filter(
            pooled[1:], self._pooled_fields[1:]
        )


class _Design(LaggedDesign):
    """A stimulus, its inputs pooled over nearby channels, and its latest folds."""

    def __init__(self, stimulus: Any, n_lags: int, circular: bool) -> None:
        super().__init__(stimulus, n_lags, circular)
        n_channels = self.shape[1]
        n_bumps = min(n_channels, MOST_BUMPS)
        centres = np.linspace(0, n_channels - 1, n_bumps)
        distance = (np.arange(n_channels)[:, None] - centres) * n_bumps / n_channels
        self.channel_basis = np.exp(-0.5 * (distance / 0.55) ** 2)
        # Knots spread out with lag; few channels leave room for more of them.
        n_knots = min(n_lags, 20, max(140 // n_bumps, round(3 * np.log(n_lags))))
        knots = np.geomspace(2, n_lags + 1, n_knots) - 2
        self.knots = np.maximum(knots, np.arange(n_knots))
        self.lag_basis = np.transpose(
            [np.interp(np.arange(n_lags), self.knots, row) for row in np.eye(n_knots)]
        )
        self._pooled: dict[tuple[float, float], list[LaggedDesign]] = {}
        self._folds: _Folds | None = None

    def inputs(
        self, clip: np.ndarray, calibration: tuple[float, float]
    ) -> Iterator[np.ndarray]:
        """Yield each input. All are zero in silence, like the history before a clip."""

        def running_mean(values: np.ndarray, share: float) -> np.ndarray:
            memory = share * max(self.n_lags, 15)
            keep = np.exp(-1 / memory)
            lead = int(30 * memory) + 1 if self.circular else 0
            looped = np.pad(values, ((lead, 0), (0, 0)), "wrap") if lead else values
            return lfilter([0, 1 - keep], [1, -keep], looped, axis=0)[lead:]

        centre, spread = calibration
        level = clip / spread
        yield level
        for midpoint in centre / spread + np.array([-1, 0, 1]):
            fibre = expit(3 * (level - midpoint)) - expit(-3 * midpoint)
            yield np.maximum(fibre - running_mean(fibre, 0.13), 0)
        del fibre
        contrast = np.abs(level - running_mean(level, 0.13))
        contrast = running_mean(gaussian_filter1d(contrast, 3, mode="nearest"), 1.3)
        for share in (0.025, 0.4):
            yield np.maximum(level - running_mean(level, share), 0) / (0.2 + contrast)

    def pooled(self, calibration: tuple[float, float]) -> list[LaggedDesign]:
        if calibration not in self._pooled:
            self._pooled = {}
            clips = [
                [each @ self.channel_basis for each in self.inputs(clip, calibration)]
                for clip in self.clips
            ]
            self._pooled[calibration] = [
                LaggedDesign(each, self.n_lags, self.circular)
                for each in zip(*clips, strict=True)
            ]
        return self._pooled[calibration]

    def folds(self, bin_weights: np.ndarray) -> "_Folds":
        if not (self._folds and np.array_equal(self._folds.bin_weights, bin_weights)):
            self._folds = None
            self._folds = _Folds(self, bin_weights)
        return self._folds


class _Folds:
    """The stimulus's share of the inner cross-validation, for one set of time bins."""

    def __init__(self, design: _Design, bin_weights: np.ndarray) -> None:
        seen = np.flatnonzero(bin_weights)
        stretch = np.arange(len(seen)) * min(N_STRETCHES, len(seen)) // len(seen)
        self.bins = [seen[stretch % N_FOLDS == fold] for fold in range(N_FOLDS)]
        self.bin_weights, self.lag_basis = bin_weights, design.lag_basis
        heard = np.concatenate(design.clips)[seen]
        self.calibration = float(heard.mean()), float(heard.std()) or 1.0
        del heard
        self.pooled = design.pooled(self.calibration)
        # A design keeps only its latest Gram matrix, so each fold has its own.
        self.designs = [copy.copy(design) for _ in self.bins]

        mean_row = self._adjoint(bin_weights) / bin_weights.sum()
        self.shape, self.mean_row = mean_row.shape, mean_row.ravel()
        self.grams = np.zeros((N_FOLDS, mean_row.size, mean_row.size))
        for gram, bins in zip(self.grams, self.bins, strict=True):
            for chunk in np.array_split(bins, len(bins) // CHUNK + 1):
                lagged = (p.rows(chunk).reshape(-1, *p.shape) for p in self.pooled)
                rows = np.stack([self.lag_basis.T @ each for each in lagged], axis=1)
                rows = rows.reshape(-1, mean_row.size) - self.mean_row
                rows *= np.sqrt(bin_weights[chunk, None])
                gram += rows.T @ rows
        total = self.grams.sum(axis=0)
        power = total.diagonal().reshape(self.shape)[:, :1].mean(axis=2, keepdims=True)
        power = np.maximum(power / bin_weights.sum(), 1e-8)
        self.scales = 1 / np.sqrt(power)

        # The priors' SDs: first the level alone, then all inputs at all frequencies,
        # then all inputs within each quarter of the frequency range.
        fading = np.exp(-design.knots[:, None] / (0.27 * design.n_lags))
        envelopes = [np.eye(len(power))[0, :, None, None] * fading, fading]
        if (n_bumps := self.shape[2]) >= 8:
            distance = np.linspace(0, 4, n_bumps) - np.arange(0.5, 4)[:, None]
            envelopes += [fading * row for row in np.exp(-0.5 * (distance / 0.55) ** 2)]
        self.paths = []
        for envelope in envelopes:
            envelope = np.broadcast_to(envelope, self.shape)
            keep = np.flatnonzero(envelope > 0.02)
            sd = (envelope * self.scales / np.sqrt(bin_weights.sum())).ravel()[keep]
            spectra = [
                np.linalg.eigh((total - gram)[np.ix_(keep, keep)] * np.outer(sd, sd))
                for gram in [*self.grams, 0]
            ]
            self.paths.append((keep, sd, spectra))

    def fit_smooth(self, response: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
        """Blend the fits to a centred response under all the smooth priors.

        Returns the coefficients, their held-out drive, and whether the adapting
        inputs add to the level both substantially and far beyond chance.
        """
        parts = [self._held(fold) * response for fold in range(N_FOLDS)]
        crosses = [self._adjoint(p).ravel() - self.mean_row * p.sum() for p in parts]
        total = np.sum(crosses, axis=0)
        fits = np.array([self._fits(total - c, fold) for fold, c in enumerate(crosses)])
        gram = np.sum(fits @ self.grams @ fits.transpose(0, 2, 1), axis=0)
        match = np.einsum("fmd,fd->m", fits, crosses)
        shares = _blend(gram, match)
        held_out = np.zeros_like(response)
        for bins, blended in zip(self.bins, shares @ fits, strict=True):
            drive = _filter(self.pooled, self.lag_basis @ blended.reshape(self.shape))
            held_out[bins] = drive[bins] - self.mean_row @ blended
        coefficients = (shares @ self._fits(total, N_FOLDS)).reshape(self.shape)

        # The first two priors differ only in whether they use the adapting inputs.
        by_level, by_all = (
            match[:n] @ _blend(gram[:n, :n], match[:n])
            for n in (len(STRENGTHS), 2 * len(STRENGTHS))
        )
        seen = self.bin_weights > 0
        noise = np.mean(self.bin_weights * (response - held_out) ** 2, where=seen)
        adapting = by_all - by_level > max(0.15 * by_all, 30 * noise)
        return coefficients, held_out, bool(adapting)

    def refit_linear(self, response: np.ndarray, model: STRF) -> np.ndarray:
        """The held-out drive of a linear field, under the prior that it has learned."""
        held_out = np.zeros_like(response)
        for fold, design in enumerate(self.designs):
            try:
                rest = design.statistics(response, self.bin_weights - self._held(fold))
            except ValueError:  # all the sound is in this fold, so nothing predicts it
                continue
            posterior = maximise_evidence(
                rest, model.prior, start=model.hyperparameters_, frozen=True
            )
            drive = design.filter(posterior.weights)
            drive -= np.average(drive, weights=self.bin_weights)
            held_out[self.bins[fold]] = drive[self.bins[fold]]
        return held_out

    def _held(self, fold: int) -> np.ndarray:
        weights = np.zeros_like(self.bin_weights)
        weights[self.bins[fold]] = self.bin_weights[self.bins[fold]]
        return weights

    def _adjoint(self, values: np.ndarray) -> np.ndarray:
        return self.lag_basis.T @ [each.adjoint(values) for each in self.pooled]

    def _fits(self, cross: np.ndarray, fold: int) -> np.ndarray:
        """The coefficients under each prior at each strength, one to a row."""
        fits = np.zeros((len(self.paths), len(STRENGTHS), len(cross)))
        for rows, (keep, sd, spectra) in zip(fits, self.paths, strict=True):
            values, vectors = spectra[fold]
            shrunk = (cross[keep] * sd) @ vectors / (values + STRENGTHS[:, None])
            rows[:, keep] = shrunk @ vectors.T * sd
        return fits.reshape(-1, len(cross))


def _filter(designs: list[LaggedDesign], fields: np.ndarray) -> np.ndarray:
    drives = [each.filter(field) for each, field in zip(designs, fields, strict=True)]
    return np.sum(drives, axis=0)


def _blend(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Non-negative least squares, from the normal equations."""
    size = gram.trace() or 1.0
    root = np.linalg.cholesky(gram / size + 1e-7 * np.eye(len(gram)))
    return nnls(root.T, np.linalg.solve(root, cross / size), maxiter=10_000)[0]
