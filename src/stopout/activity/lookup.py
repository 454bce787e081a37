"""Quick indexing of long arrays: by a table of a function's values, by a hash table, and by ranges."""

from collections.abc import Callable

import numpy as np

SPARE_BITS = 4
"""A table with 16 places for each key leaves about 3% of keys without a place of their own."""
MOST_BITS = 22
"""A larger table would be no quicker than a search, since it would not fit the processor's cache."""
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def tabulated(function: Callable[[np.ndarray], np.ndarray], counts: np.ndarray) -> np.ndarray:
    """`function(counts)`, worked out only once for each count. None may be negative.

    >>> tabulated(np.square, np.array([2, 0, 2, 1]))
    array([4, 0, 4, 1])
    """
    highest = int(counts.max(initial=0))
    return function(np.arange(highest + 1)).take(counts, axis=0) if highest < len(counts) else function(counts)


def finder(distinct: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """As `distinct.searchsorted`, for 64-bit keys that are all there. A hash table finds most with no search.

    >>> finder(np.array([5, 9, 70]))(np.array([70, 5, 70])).tolist()
    [2, 0, 2]
    """
    bits = min(len(distinct).bit_length() + SPARE_BITS, MOST_BITS)

    def hashed(numbers: np.ndarray) -> np.ndarray:
        return (numbers.view(np.uint64) * _SCATTER >> 64 - bits).view(np.int64)

    table = np.zeros(1 << bits, np.int64)
    table[hashed(distinct)] = np.arange(len(distinct))

    def places(keys: np.ndarray) -> np.ndarray:
        place = table.take(hashed(keys))
        wrong = np.flatnonzero(distinct.take(place) != keys)
        place[wrong] = np.searchsorted(distinct, keys[wrong])
        return place

    return places


def ranges(starts: np.ndarray, stops: np.ndarray) -> slice | np.ndarray:
    """The positions in all of some ranges, in order. Ranges that adjoin give a slice, which copies nothing.

    >>> ranges(np.array([1, 6]), np.array([3, 7])), ranges(np.array([1, 3]), np.array([3, 7]))
    (array([1, 2, 6]), slice(1, 7, None))
    """
    if len(starts) and (starts[1:] == stops[:-1]).all():
        return slice(int(starts[0]), int(stops[-1]))
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)
