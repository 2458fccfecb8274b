import numpy as np
import pytest

from tonotope.strf import STRF, cross_validate, prediction_test, reliability_test


def noise_units(rng, kind, shape):
    """Counts, (clip, repeat, time), that have nothing to do with the clips."""
    if kind == "bursty":
        starts = rng.poisson(0.03, shape) * rng.geometric(0.4, shape)
        return starts + np.roll(starts, 1, axis=2)
    walk = np.cumsum(rng.normal(0, 0.05, np.prod(shape))).reshape(shape)
    ramp = np.linspace(3, 0.1, np.prod(shape)).reshape(shape)
    rates = {"plain": 0.3, "sparse": 0.005, "wandering": np.abs(walk), "fading": ramp}
    return rng.poisson(rates[kind], shape)


@pytest.mark.parametrize("kind", ["plain", "sparse", "bursty", "wandering", "fading"])
@pytest.mark.parametrize("n_repeats", [2, 10])
def test_noise_seems_reliable_no_more_often_than_stated(kind, n_repeats):
    rng = np.random.default_rng(n_repeats)
    shape = (3, n_repeats, 100)
    p = [reliability_test(list(noise_units(rng, kind, shape)), n) for n in range(400)]
    for level in (0.01, 0.05):
        limit = level + 3 * np.sqrt(level * (1 - level) / len(p))
        assert np.mean(np.array(p) <= level) < limit


def test_two_repeats_show_a_weak_signal():
    rng = np.random.default_rng(0)
    rates = 0.3 * np.exp(0.6 * rng.normal(size=(10, 1, 150)))
    assert reliability_test(list(rng.poisson(rates, (10, 2, 150)))) < 0.01
    assert reliability_test(np.ones((5, 50))) == 1


def test_held_out_predictions_of_noise_pass_no_more_often_than_stated():
    rng = np.random.default_rng(0)

    def p_value(gain):
        stimulus = rng.normal(size=(300, 2))
        response = rng.normal(size=300) + gain * stimulus[:, 0]
        held_out = cross_validate(STRF(3, prior="none"), stimulus, response, 5)
        return prediction_test(response, held_out.prediction)

    assert np.mean([p_value(0) <= 0.05 for _ in range(200)]) < 0.08
    assert p_value(0.6) < 0.01
