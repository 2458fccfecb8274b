"""Times what else a user waits for: `python benchmarks/waits.py`.

Each task runs at a small size and at a hundred times that, on one thread. The last
column, from one run, shows whether the time grows faster than the input.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tonotope import analysis, decoding, identification, recordings, strf

Task = Callable[[], object]
rng = np.random.default_rng()
scratch = tempfile.TemporaryDirectory()


def simulate_epochs(scale: int) -> Task:
    tones = decoding.random_tones(100 * scale, rng)
    return lambda: decoding.Simulator().epochs(*tones, rng)


def detect_spikes(scale: int) -> Task:
    trace = rng.normal(size=180_000 * scale)
    trace[::3000] += 20
    return lambda: decoding.detect_spikes(trace, 30_000)


def fit_decoder(scale: int) -> Task:
    frequency, level = decoding.random_tones(340 * scale, rng)
    counts = decoding.Simulator().counts(frequency, level, rng)
    return lambda: decoding.BayesDecoder().fit(counts, frequency, level)


def synthesise_chords(scale: int) -> Task:
    chords = strf.random_chords(50 * scale, seed=rng)
    frequencies = strf.chord_frequencies("low")
    return lambda: strf.chord_waveform(chords, frequencies, 96_000, seed=rng)


def cochleagram(scale: int) -> Task:
    sound = rng.normal(size=6 * 48_000 * scale)
    return lambda: strf.cochleagram(sound, 48_000)


def certainty(scale: int) -> Task:
    cell = identification.Cell(11.7, 0.092, 2.3, 4.95, 1.05, 1.15)
    counts = rng.integers(15, size=scale)
    return lambda: [identification.certainty(cell, n).region(0.95) for n in counts]


def read_spikes(scale: int) -> Task:
    path, n = Path(scratch.name) / "spikes.csv", 100_000 * scale
    times = np.sort(rng.uniform(0, 36 * scale, n)).round(5)
    table = pd.DataFrame({"unit": rng.integers(500, size=n), "time": times})
    table.to_csv(path, index=False)
    return lambda: recordings.read_spike_times(path)


def analyse(kind: str, scale: int) -> Task:
    """Read, analyse and save an hour of five units, or of five hundred."""
    onsets, frequency = np.arange(3600.0), rng.choice(2 ** np.arange(9, 15, 0.5), 3600)
    units = []
    for best in rng.choice(frequency, 5 * scale):
        counts = rng.poisson(3 * np.exp(-2 * np.log2(frequency / best) ** 2))
        evoked = np.repeat(onsets, counts) + rng.uniform(0.01, 0.1, counts.sum())
        units.append(np.sort(np.r_[evoked, rng.uniform(0, 3600, 10_000)]))

    def task() -> None:
        trials = {"onset": onsets, "frequency": frequency}
        results = getattr(analysis, kind)(
            recordings.load_experiment(kind, units, trials)
        )
        results.save(Path(scratch.name) / kind, overwrite=True)

    return task


TASKS = {
    "Simulate 10,000 trials of five traces": simulate_epochs,
    "Detect spikes in 10 minutes at 30 kHz": detect_spikes,
    "Fit `BayesDecoder` to 34,000 trials of five cells": fit_decoder,
    "Synthesise 100 s of chords at 96 kHz": synthesise_chords,
    "Cochleagram of 10 minutes at 48 kHz": cochleagram,
    "100 certainty functions, contrast unknown": certainty,
    "Read ten million spikes from CSV": read_spikes,
    "`analysis.tones` and its report, an hour of 500 units": partial(analyse, "tones"),
    "`analysis.tuning` likewise": partial(analyse, "tuning"),
}


def cpu_seconds(task: Task) -> float:
    started = time.process_time()
    task()
    return time.process_time() - started


if __name__ == "__main__":
    print("| Task | CPU seconds | Against a hundredth of it |\n|---|--:|--:|")
    with threadpool_limits(1):
        for name, prepare in TASKS.items():
            small = prepare(1)
            quick = min(cpu_seconds(small) for _ in range(3))
            slow = cpu_seconds(prepare(100))
            print(f"| {name} | {slow:.2g} | {slow / quick:.0f} times |", flush=True)
