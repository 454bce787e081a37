import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from stopout.activity.sorting import order_by, pair_key, sort_pairs, sort_with_flags

LARGEST = 2**31 - 1
NUMBER = st.integers(0, 3) | st.integers(0, LARGEST)


def columns(rows, width):
    return np.array(rows, np.int64).reshape(-1, width).T


@given(st.lists(st.tuples(NUMBER, NUMBER | st.integers(-(2**40), 2**40))))
@example([(LARGEST, 2**40), (0, 0), (LARGEST, 0)])
def test_rows_are_ordered_as_python_orders_pairs_even_where_they_cannot_be_packed(pairs):
    assert order_by(*columns(pairs, 2)).tolist() == sorted(range(len(pairs)), key=pairs.__getitem__)


@given(st.lists(st.tuples(NUMBER, NUMBER, st.booleans())))
@example([(LARGEST, LARGEST, True), (0, 0, False)])
def test_pairs_and_their_flags_survive_packing(rows):
    major, minor, flags = columns(rows, 3)
    assert list(zip(*sort_pairs(major, minor), strict=True)) == [row[:2] for row in sorted(rows)]
    keys, carried = sort_with_flags(pair_key(major, minor), flags.astype(bool))
    assert list(zip(keys, carried, strict=True)) == [(a * 2**32 + b, flag) for a, b, flag in sorted(rows)]
