import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from stopout.activity.sorting import order_by, sort_pairs

LARGEST = 2**31 - 1
NUMBER = st.integers(0, 3) | st.integers(0, LARGEST)


def columns(rows, width):
    return np.array(rows, np.int64).reshape(-1, width).T


@given(st.lists(st.tuples(NUMBER, NUMBER | st.integers(-(2**40), 2**40))))
@example([(LARGEST, 2**40), (0, 0), (LARGEST, 0)])
def test_rows_are_ordered_as_python_orders_pairs_even_where_they_cannot_be_packed(pairs):
    assert order_by(*columns(pairs, 2)).tolist() == sorted(range(len(pairs)), key=pairs.__getitem__)


@given(st.lists(st.tuples(NUMBER, NUMBER)))
@example([(LARGEST, LARGEST), (0, 0)])
def test_pairs_survive_packing(pairs):
    assert list(zip(*sort_pairs(*columns(pairs, 2)), strict=True)) == sorted(pairs)
