import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stopout.activity.lookup import finder, ranges, tabulated


@given(st.lists(st.integers(0, 2**63 - 1), max_size=300))
def test_a_finder_gives_each_keys_place(numbers):
    distinct = sorted(set(numbers))
    places = finder(np.array(distinct, np.int64))(np.array(numbers, np.int64))
    assert places.tolist() == [distinct.index(number) for number in numbers]


@given(st.lists(st.integers(0, 12), max_size=30))
def test_tabulating_changes_no_value(counts):
    assert tabulated(np.square, np.array(counts, int)).tolist() == [count * count for count in counts]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 3)), max_size=6))
def test_ranges_give_every_position_within_them(gaps_and_lengths):
    starts, stops = np.cumsum(gaps_and_lengths, dtype=int).reshape(-1, 2).T
    expected = [position for start, stop in zip(starts, stops, strict=True) for position in range(start, stop)]
    assert np.arange(30)[ranges(starts, stops)].tolist() == expected
