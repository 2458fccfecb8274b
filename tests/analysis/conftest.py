from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture
def lab():
    """Simulates spikes for 240 trials of twelve tones, 0.5 s apart."""
    rng = np.random.default_rng(0)
    tones, onset = np.round(1000 * 2 ** (np.arange(12) / 3)), 1 + np.arange(240) / 2

    def spikes(*epochs, onsets=onset):
        """Return Poisson spikes for some (start, stop, rate in each trial)."""
        times = []
        for start, stop, rate in epochs:
            counts = rng.poisson(np.multiply(rate, stop - start), len(onsets))
            times += [
                np.repeat(onsets, counts) + rng.uniform(start, stop, counts.sum())
            ]
        return np.sort(np.concatenate(times))

    def bump(frequency, centre=4000, width=0.4):
        return np.exp(-0.5 * (np.log2(frequency / centre) / width) ** 2)

    frequency = rng.permutation(np.repeat(tones, 20))
    return SimpleNamespace(**locals())
