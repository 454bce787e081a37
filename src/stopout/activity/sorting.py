"""Sorting many rows: by two whole numbers that are packed into one, and into groups that fit in the cache.

NumPy sorts plain integers several times quicker than it finds their order. benchmarks/counting.py measures each
function here against its plain form.
"""

from itertools import pairwise

import numpy as np

from stopout.core.tables import Table
from stopout.engine.shards import in_threads

MINOR_BITS = 32
ROWS_PER_STRETCH = 2**18
"""This many rows stay in the processor's cache while they are moved, which is several times quicker."""


def pair_key(major: np.ndarray, minor: np.ndarray | int) -> np.ndarray:
    """One number that sorts as the pair (major, minor) does. Both must fit in 31 bits."""
    return (major.astype(np.int64, copy=False) << MINOR_BITS) + minor


def split_key(key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pair that `pair_key` was given, if neither was negative."""
    return key >> MINOR_BITS, key & (2**MINOR_BITS - 1)


def sort_pairs(major: np.ndarray, minor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both columns, sorted by the first and then by the second.

    >>> sort_pairs(np.array([2, 1, 2]), np.array([9, 8, 7]))
    (array([1, 2, 2]), array([8, 7, 9]))
    """
    return split_key(np.sort(pair_key(major, minor)))


def order_by(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """The row numbers in the order of `major` and then `minor`, as `np.lexsort((minor, major))` gives them."""
    if not len(major):
        return np.arange(0)
    minor_span, row_bits = int(np.ptp(minor)) + 1, len(major).bit_length()
    if (int(np.ptp(major)) + 1) * minor_span << row_bits > np.iinfo(np.int64).max:
        return np.lexsort((minor, major))
    keys = np.subtract(major, major.min(), dtype=np.int64)
    keys *= minor_span
    keys += minor
    keys -= minor.min()
    # Each key carries its row's number through the sort, in its lowest bits.
    keys <<= row_bits
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    keys &= 2**row_bits - 1
    return keys


def in_groups(table: Table, group: np.ndarray, count: int, threads: int = 1) -> list[list[Table]]:
    """The rows of each of `count` groups, in pieces. `table` is reordered in place, and the pieces are views of it.

    >>> in_groups({"letter": np.array(["a", "b", "c"])}, np.array([1, 0, 1]), 2)[1]
    [{'letter': array(['a', 'c'], dtype='<U1')}]
    """

    def pieces(start: int) -> list[Table]:
        stretch = slice(start, start + ROWS_PER_STRETCH)
        order = np.argsort(group[stretch], kind="stable")
        for column in table.values():
            column[stretch] = column[stretch].take(order)
        edges = start + group[stretch].take(order).searchsorted(np.arange(count + 1))
        return [{name: column[slice(*ends)] for name, column in table.items()} for ends in pairwise(edges.tolist())]

    stretches = in_threads(pieces, range(0, len(group) or 1, ROWS_PER_STRETCH), threads)
    return [list(of_a_group) for of_a_group in zip(*stretches, strict=True)]


def run_starts(values: np.ndarray) -> np.ndarray:
    """Whether each value starts a run of equal ones."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
