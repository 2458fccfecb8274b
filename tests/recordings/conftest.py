from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sorted_units():
    """Four units on two channels, as a list for each and as a row for each spike."""
    rng = np.random.default_rng(0)
    sizes = 300 + 100 * np.arange(4)
    trains = [np.sort(rng.choice(59_999, n, replace=False) + 1) / 1000 for n in sizes]
    order = np.argsort(np.concatenate(trains), kind="stable")
    unit = np.repeat([1, 2, 3, 4], sizes)[order]

    def check(units):
        assert len(units) == 4, list(units)
        for got, true in zip(sorted(units.values(), key=len), trains, strict=True):
            np.testing.assert_allclose(got, true, atol=1e-4)

    return SimpleNamespace(
        trains=trains,
        time=np.concatenate(trains)[order],
        unit=unit,
        channel=(unit + 1) // 2,
        code=2 - unit % 2,
        amplitude=rng.uniform(20, 90, len(unit)),
        check=check,
    )


@pytest.fixture
def session():
    """Three tuned units on 60 trials, with their true counts in 20 bins of 10 ms."""
    rng = np.random.default_rng(1)
    trials = pd.DataFrame({"trial": np.arange(60) + 1, "onset": 1 + np.arange(60) / 2})
    trials["frequency"] = rng.permutation(np.repeat([1000, 2000, 4000], 20))
    rate = 0.1 + 0.3 * (trials.frequency.to_numpy() == np.c_[[1000, 2000, 4000]])
    counts = rng.poisson(rate[..., None], (3, 60, 20))
    unit, row, place = (
        np.repeat(i, counts.ravel()) for i in np.indices(counts.shape).reshape(3, -1)
    )
    time = (place + rng.uniform(0.1, 0.9, len(place))) / 100
    spikes = pd.DataFrame({"trial": row + 1, "unit": unit + 1, "time": time})
    spikes = spikes.sort_values(["unit", "trial", "time"], ignore_index=True)
    cells = np.empty((3, 60), dtype=object)
    for u, t in np.ndindex(3, 60):
        cells[u, t] = np.sort(time[(unit == u) & (row == t)])

    def check(experiment):
        got = [experiment.counts(u, np.arange(21) / 100) for u in experiment.units]
        np.testing.assert_array_equal(got, counts)
        assert experiment.trials.frequency.tolist() == trials.frequency.tolist()

    clocked = spikes.assign(time=spikes.time + 0.5 + spikes.trial / 2)
    return SimpleNamespace(
        trials=trials,
        counts=counts,
        spikes=spikes,
        cells=cells,
        clocked=clocked,
        check=check,
    )


@pytest.fixture
def nwb(tmp_path):
    """An empty NWB file, and a function that saves it and returns its path."""
    pynwb = pytest.importorskip("pynwb")
    content = pynwb.NWBFile("made up", "1", datetime(2020, 1, 1, tzinfo=UTC))

    def save():
        with pynwb.NWBHDF5IO(tmp_path / "session.nwb", "w") as file:
            file.write(content)
        return tmp_path / "session.nwb"

    return content, save
