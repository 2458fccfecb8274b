"""A receptive field with a contextual gain field."""

from typing import Any, Self

from tonotope._checks import check_count
from tonotope.strf.design.inputs import Response
from tonotope.strf.design.machine import one_thread
from tonotope.strf.fitting.gain import Search, bend, heard
from tonotope.strf.linear import LaggedEstimator
from tonotope.strf.priors.solvers import DEFAULT_PRIOR


class ContextModel(LaggedEstimator):
    r"""A receptive field whose every input is scaled by the sound around it.

    .. math::

        x(t) = c + \sum_{\tau, f} w(\tau, f)\, s(t - \tau, f)
        \Big[1 + \sum_{m, n} v(m, n)\, s(t - \tau - m, f + n)\Big]

    with :math:`v(0, 0) = 0` (Williamson et al., 2016). This drive is linear in
    either field when the other is held, so the fit alternates between them, each
    under a prior set by the evidence, until it stops changing. The stimulus should
    be 0 for silence.

    A curved output also makes sounds interact, and would be mistaken for context.
    So the prediction is :math:`x + \kappa (x - x_0)^2`, held level beyond its
    turning point. For a cell with a linear output, :math:`\kappa` is close to 0.

    The data fix the shapes of the two fields, and their product, well. Their
    separate sizes rest on the gain in silence, which dense sound shows only by
    extrapolation, and can be out by a factor of two if suppression is strong.

    Parameters
    ----------
    n_lags, prior, circular
        As for :class:`STRF`. Both fields get the same kind of prior.
    n_delays : int
        The gain field covers delays of 0 to ``n_delays - 1`` bins.
    reach : int
        It covers this many channels on either side of a tone.

    Attributes
    ----------
    weights_, weights_sd_ : arrays of shape (lag, channel)
        The principal field :math:`w`, and its standard deviation given :math:`v`.
    gain_field_, gain_field_sd_ : arrays of shape (n_delays, 2 * reach + 1)
        :math:`v`, in gain per unit of stimulus, and its standard deviation apart
        from the doubt about its overall size. Delay 0 is first, and the middle
        column is the tone's own channel.
    intercept_, curvature_, centre_ : float
        :math:`c`, :math:`\kappa` and :math:`x_0`, which is near the mean response.
    converged_ : bool
        If False, the fit also warns.
    """

    def __init__(
        self,
        n_lags: int = 15,
        prior: str = DEFAULT_PRIOR,
        circular: bool = False,
        n_delays: int = 13,
        reach: int = 10,
    ) -> None:
        self.n_lags = n_lags
        self.prior = prior
        self.circular = circular
        self.n_delays = n_delays
        self.reach = reach

    @one_thread()
    def fit(self, stimulus: Any, response: Any) -> Self:
        """Estimate both fields. The arguments are those of :meth:`STRF.fit`."""
        design = self.prepare(stimulus)
        n_delays = check_count("n_delays", self.n_delays)
        reach = check_count("reach", self.reach, least=0)
        response = Response.of(response, design.lengths)
        search = Search(design, response, self.prior, (n_delays, 2 * reach + 1))
        fit, converged = search.run()
        gain, unit = fit.gain, fit.gain.in_silence
        self.weights_ = fit.principal.weights * unit
        self.weights_sd_ = fit.principal.weights_sd * abs(unit)
        self.gain_field_ = gain.field / unit
        spread = gain.posterior.weights_sd if gain.posterior else 0 * gain.field
        self.gain_field_sd_ = spread / abs(unit)
        self.intercept_, self.curvature_ = (
            fit.intercept + fit.bias,
            float(gain.curvature),
        )
        self.centre_ = search.mean_rate + fit.bias
        self._report_convergence(converged)
        return self

    def predict(self, stimulus: Any) -> Any:
        """Return the response expected on one repeat: (time,), or a list of them."""
        design = self._fitted_design(stimulus)
        scaled = heard(design, 1, self.gain_field_)
        drive = self.intercept_ + scaled.filter(self.weights_)
        square = bend(drive - self.centre_, self.curvature_)
        return design.split(drive + self.curvature_ * square)
