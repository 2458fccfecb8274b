"""What users expect of every estimator, checked on the nonlinear ones."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from tonotope import strf

pytestmark = pytest.mark.filterwarnings("error")

MODELS = [
    strf.STRFSigmoid(4),
    strf.GLM(4),
    strf.GLM(4, noise="poisson"),
    strf.ContextModel(4, n_delays=3, reach=2),
]


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    return clone(request.param)


def cell(seed=0):
    chords = strf.random_chords(600, 5, seed=0)
    drive = strf.standard_drive(strf.gabor_field(4, 5, channel_sd=1, lag=2), chords)
    return chords, strf.poisson_repeats(strf.firing_rate(drive, 30), 10, seed=seed)


def test_it_pickles_and_checks_what_it_predicts_from(model):
    chords, spikes = cell()
    with pytest.raises(NotFittedError):
        model.predict(chords)
    expected = model.fit(chords, spikes).predict(chords)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(chords), expected)
    with pytest.raises(ValueError, match="5 channels"):
        model.predict(chords[:, :3])


@pytest.mark.parametrize("factor", [50, 0.001])
def test_units_do_not_change_the_prediction(model, factor):
    chords, spikes = cell()
    expected = model.fit(chords, spikes).predict(chords)
    levels = np.rint(70 * chords).astype(np.uint8)
    found = model.fit(levels, factor * spikes).predict(levels) / factor
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_missing_clip_is_the_same_as_none_and_history_stays_in_its_clip(model):
    chords, spikes = cell()
    expected = model.fit(chords, spikes).predict(chords)
    clips = [chords[::-1][:50], chords]
    first, second = model.fit(clips, [np.full(50, np.nan), spikes]).predict(clips)
    assert len(first) == 50
    np.testing.assert_allclose(second, expected, atol=1e-3)


def test_a_loop_can_start_anywhere(model):
    chords, spikes = cell()
    expected = model.set_params(circular=True).fit(chords, spikes).predict(chords)
    rolled = np.roll(chords, 77, axis=0)
    np.testing.assert_allclose(model.predict(rolled), np.roll(expected, 77))


def test_the_past_drives_the_response(model):
    stimulus = np.random.default_rng(0).random(400)
    response = np.random.default_rng(1).poisson(1 + 20 * np.r_[0, 0, stimulus[:-2]])
    assert model.fit(stimulus, response).weights_.argmax() == 2


def test_held_out_responses_do_not_reach_their_fold(model):
    chords, spikes = cell()
    before = strf.cross_validate(model, chords, spikes, n_folds=3)
    spikes[:, :200] = spikes[:, 199::-1].copy()
    after = strf.cross_validate(model, chords, spikes, n_folds=3)
    assert before.predictive_power > 0.8
    assert np.array_equal(before.prediction[:200], after.prediction[:200])


@pytest.mark.parametrize("prior", ["auto", "none", "ridge", "ard"])
@pytest.mark.parametrize("kind", [strf.GLM, strf.ContextModel, strf.AdaptiveSTRF])
def test_tiny_and_degenerate_problems_give_finite_fits(kind, prior):
    rng = np.random.default_rng(0)
    one_hot = np.eye(4)[rng.integers(3, size=100)]
    for n_lags, stimulus, response in [
        (1, [0, 1], [0, 1]),
        (1, [0, 1, 2, 3], [1, 3, np.nan, 7]),
        (3, [0, 0, 1, 0, 0, 0], [0, 0, 1, 2, 3, 0]),
        (15, rng.random((8, 3)), rng.poisson(2, 8)),
        (2, one_hot, rng.poisson(1 + 3 * one_hot[:, 0])),
    ]:
        model = kind(n_lags) if kind is strf.AdaptiveSTRF else kind(n_lags, prior)
        # No model may fit its own data much worse than their mean does.
        assert model.fit(stimulus, response).score(stimulus, response) > -0.2


def test_company_and_a_silent_cell_change_nothing(model):
    chords, spikes = cell()
    with pytest.warns(RuntimeWarning, match="silent"):
        fits = strf.fit_population(model, chords, [cell(1)[1], 0 * spikes, spikes])
    assert fits[1] is None
    alone = model.fit(chords, spikes).weights_
    np.testing.assert_allclose(fits[2].weights_, alone, atol=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_a_nearly_silent_cell_gets_a_finite_prediction(model, seed):
    rng = np.random.default_rng(seed)
    chords = strf.random_chords(300, 5, seed=rng)
    spikes = np.zeros((2, 300))
    spikes[0, rng.choice(300, 1 + seed)] = 1
    model.fit(chords, spikes)
    assert np.isfinite(model.predict(strf.random_chords(300, 5, seed=rng))).all()
    assert model.predict(chords).mean() == pytest.approx(spikes.mean(), rel=0.5)
