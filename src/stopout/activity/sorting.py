"""Sorting by two whole numbers at once, by packing them into one.

NumPy sorts plain integers several times quicker than it finds their order. benchmarks/counting.py measures each
function here against `np.lexsort`.
"""

import numpy as np

from stopout.engine.shards import in_threads

MINOR_BITS = 32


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


def sort_with_flags(keys: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys in order, and the flag that goes with each, as 0 or 1. No key may be negative."""
    packed = np.sort(keys.view(np.uint64) << 1 | flags)
    return (packed >> 1).view(np.int64), (packed & 1).view(np.int64)


def order_by(major: np.ndarray, minor: np.ndarray, threads: int = 1) -> np.ndarray:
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
    # Parting the lower half from the upper takes a tenth of a sort's time, and gives two threads a half each.
    keys.partition(len(keys) // 2)
    in_threads(np.ndarray.sort, np.split(keys, [len(keys) // 2]), threads)
    keys &= 2**row_bits - 1
    return keys


def run_starts(values: np.ndarray) -> np.ndarray:
    """Whether each value starts a run of equal ones."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
