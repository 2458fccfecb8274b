"""The bases, inner folds and blend of priors behind :class:`AdaptiveSTRF`.

The constants were chosen for held-out prediction of the even-numbered ferret neurons.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from tonotope.strf.design.inputs import Stimulus
from tonotope.strf.design.lags import LaggedDesign
from tonotope.strf.evidence.gram import weighted_gram
from tonotope.strf.fitting.adaptation import adapting_inputs
from tonotope.strf.linear import STRF
from tonotope.strf.priors.covariance import gaussian
from tonotope.strf.priors.solvers import maximise_evidence

# The inner folds take turns at this many stretches of the recording.
N_FOLDS, N_STRETCHES = 3, 6
# Each field is a sum of bumps over channels, times tents over lag.
MOST_BUMPS, MOST_KNOTS, COEFFICIENTS = 17, 20, 140
BUMP_SD = 0.55  # of the spacing between bumps, so that their sum is nearly flat
FADE = 0.27  # the share of the lags over which a prior's SD falls by 1/e
N_BANDS = 4  # ranges of frequency, each of which has a prior of its own
NEGLIGIBLE_SD = 0.02  # of a prior's largest; such coefficients are left out
STRENGTHS = np.logspace(-2, 3, 9)  # in units of an input's own sum of squares
# The adapting inputs stand alone if they add this share to what is explained, and this
# many times the noise variance, which is far beyond chance.
CLEAR_SHARE, CLEAR_EXCESS = 0.15, 30
# The mean of the stimulus above silence, and its SD: one, or one for each channel.
Calibration = tuple[float, float | np.ndarray]


class AdaptiveDesign(LaggedDesign):
    """A stimulus, the bases of its fields, and the inner folds of its bins."""

    _BY_BINS = ("gram", "autocovariance", "calibration", "folds")

    def __init__(
        self, stimulus: Stimulus, n_lags: int, circular: bool, silence: float | None
    ) -> None:
        super().__init__(stimulus, n_lags, circular, silence)
        n_channels = self.shape[1]
        n_bumps = min(n_channels, MOST_BUMPS)
        centres = np.linspace(0, n_channels - 1, n_bumps)
        distance = (np.arange(n_channels)[:, None] - centres) * n_bumps / n_channels
        self.channel_basis = gaussian(distance / BUMP_SD)
        # Knots spread out with lag; few channels leave room for more of them.
        room = max(COEFFICIENTS // n_bumps, round(3 * np.log(n_lags)))
        n_knots = min(n_lags, MOST_KNOTS, room)
        knots = np.geomspace(2, n_lags + 1, n_knots) - 2
        self.knots = np.maximum(knots, np.arange(n_knots))
        self.lag_basis = np.transpose(
            [np.interp(np.arange(n_lags), self.knots, row) for row in np.eye(n_knots)]
        )

    @cached_property
    def calibration(self) -> Calibration:
        """The mean and SD of the stimulus, in the bins that have any weight."""
        units = 1.0 if self.channel_units is None else self.channel_units
        seen = (np.concatenate(self.clips)[self.bin_weights > 0] - self.silence) / units
        mean, spread = float(seen.mean()), float(seen.std()) or 1.0
        return mean * float(np.mean(units)), spread * units

    @cached_property
    def folds(self) -> "Folds":
        """The stimulus's share of the inner cross-validation."""
        return Folds(self)

    def inputs(
        self, clip: np.ndarray, calibration: Calibration
    ) -> Iterator[np.ndarray]:
        """Yield each adapting input of one clip."""
        mean, spread = calibration
        level, mean_level = (clip - self.silence) / spread, mean / np.mean(spread)
        return adapting_inputs(level, float(mean_level), self.n_lags, self.circular)

    def pooled(self, calibration: Calibration) -> list[LaggedDesign]:
        """Return the design of each input, pooled over nearby channels."""
        # A model predicts from the very design that it was fitted with, or a new one.
        if "folds" in vars(self) and calibration is self.calibration:
            return self.folds.pooled
        clips = [
            [each @ self.channel_basis for each in self.inputs(clip, calibration)]
            for clip in self.clips
        ]
        inputs = zip(*clips, strict=True)
        return [LaggedDesign(list(each), self.n_lags, self.circular) for each in inputs]


class Folds:
    """The stimulus's share of the inner cross-validation, for one set of time bins."""

    def __init__(self, design: AdaptiveDesign) -> None:
        bin_weights = design.bin_weights
        seen = np.flatnonzero(bin_weights)
        stretch = np.arange(len(seen)) * min(N_STRETCHES, len(seen)) // len(seen)
        self.bins = [seen[stretch % N_FOLDS == fold] for fold in range(N_FOLDS)]
        self.bin_weights, self.lag_basis = bin_weights, design.lag_basis
        self.pooled = design.pooled(design.calibration)
        self.rests = [
            design.for_bins(bin_weights - self._held(fold)) for fold in range(N_FOLDS)
        ]

        mean_row = self._adjoint(bin_weights) / bin_weights.sum()
        self.shape, self.mean_row = mean_row.shape, mean_row.ravel()

        def rows_of(bins: np.ndarray) -> np.ndarray:
            lagged = (p.rows(bins).reshape(-1, *p.shape) for p in self.pooled)
            rows = np.stack([self.lag_basis.T @ each for each in lagged], axis=1)
            return rows.reshape(-1, mean_row.size) - self.mean_row

        self.grams = np.array(
            [weighted_gram(rows_of, b, bin_weights) for b in self.bins]
        )
        total = self.grams.sum(axis=0)
        power = total.diagonal().reshape(self.shape)[:, :1].mean(axis=2, keepdims=True)
        power = np.maximum(power / bin_weights.sum(), 1e-8)
        self.scales = 1 / np.sqrt(power)

        # The priors' SDs: first the level alone, then all inputs at all frequencies,
        # then all inputs within each quarter of the frequency range.
        fading = np.exp(-design.knots[:, None] / (FADE * design.n_lags))
        envelopes = [np.eye(len(power))[0, :, None, None] * fading, fading]
        if (n_bumps := self.shape[2]) >= 2 * N_BANDS:
            distance = (
                np.linspace(0, N_BANDS, n_bumps) - np.arange(0.5, N_BANDS)[:, None]
            )
            envelopes += [fading * row for row in gaussian(distance / BUMP_SD)]
        self.paths = []
        for envelope in envelopes:
            envelope = np.broadcast_to(envelope, self.shape)
            keep = np.flatnonzero(envelope > NEGLIGIBLE_SD)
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
        shares = blend(gram, match)
        held_out = np.zeros_like(response)
        for bins, blended in zip(self.bins, shares @ fits, strict=True):
            drive = summed_drive(
                self.pooled, self.lag_basis @ blended.reshape(self.shape)
            )
            held_out[bins] = drive[bins] - self.mean_row @ blended
        coefficients = (shares @ self._fits(total, N_FOLDS)).reshape(self.shape)

        # The first two priors differ only in whether they use the adapting inputs.
        by_level, by_all = (
            match[:n] @ blend(gram[:n, :n], match[:n])
            for n in (len(STRENGTHS), 2 * len(STRENGTHS))
        )
        seen = self.bin_weights > 0
        noise = np.mean(self.bin_weights * (response - held_out) ** 2, where=seen)
        adapting = by_all - by_level > max(CLEAR_SHARE * by_all, CLEAR_EXCESS * noise)
        return coefficients, held_out, bool(adapting)

    def refit_linear(self, response: np.ndarray, model: STRF) -> np.ndarray:
        """The held-out drive of a linear field, under the prior that it has learned."""
        held_out = np.zeros_like(response)
        for fold, design in enumerate(self.rests):
            try:
                rest = design.statistics(response)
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


def summed_drive(designs: list[LaggedDesign], fields: np.ndarray) -> np.ndarray:
    drives = [each.filter(field) for each, field in zip(designs, fields, strict=True)]
    return np.sum(drives, axis=0)


def blend(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Non-negative least squares, from the normal equations."""
    size = gram.trace() or 1.0
    root = np.linalg.cholesky(gram / size + 1e-7 * np.eye(len(gram)))
    return nnls(root.T, np.linalg.solve(root, cross / size), maxiter=10_000)[0]
