"""Properties of the readers and of binning, on generated inputs."""

from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tonotope.recordings import bin_spikes, read_spike_times

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
NAMES = st.sampled_from(["1", "007", "α1", "a b", "x,y", "NA", 'say "x"', "=A1", "神"])


@quick
@given(
    st.lists(
        st.tuples(NAMES, st.integers(1, 10**6)), min_size=1, unique_by=lambda r: r[1]
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.permutations(["unit", "time"]),
)
def test_a_table_reads_back(tmp_path_factory, rows, marks, encoding, ending, columns):
    frame = pd.DataFrame(rows, columns=["unit", "time"])
    frame["time"] = frame.time / 10_000
    path = tmp_path_factory.mktemp("table") / "spikes.csv"
    style = {"sep": marks[0], "decimal": marks[1], "float_format": "%.4f"}
    frame[columns].to_csv(
        path, index=False, encoding=encoding, lineterminator=ending, **style
    )
    found = {name: list(times) for name, times in read_spike_times(path).items()}
    assert found == {name: sorted(own) for name, own in frame.groupby("unit").time}


@quick
@given(st.lists(st.integers(0, 4999)), st.integers(1, 60), st.integers(0, 10**7))
def test_binning_agrees_with_whole_numbers(ticks, width, start):
    times = (np.array(ticks) + start) / 1000
    counts = bin_spikes(times, start / 1000, (start + 5000) / 1000, width / 1000)
    assert len(counts) == -(-5000 // width)
    assert {i: n for i, n in enumerate(counts) if n} == Counter(
        t // width for t in ticks
    )
