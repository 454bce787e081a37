"""Plain tables of NumPy columns, which keep pandas off the command line's path."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

Table = dict[str, np.ndarray]
"""Columns of one length. Text is held as objects, and a missing number as NaN."""


def take(table: Table, rows: np.ndarray) -> Table:
    return {name: column[rows] for name, column in table.items()}


def stack(tables: Sequence[Table]) -> Table:
    return tables[0] if len(tables) == 1 else {name: np.concatenate([t[name] for t in tables]) for name in tables[0]}


def positions(column: np.ndarray, values: Iterable[object]) -> np.ndarray:
    """Where each cell stands among `values`."""
    place = {value: number for number, value in enumerate(values)}
    return np.fromiter(map(place.__getitem__, column.tolist()), np.int64, len(column))


def coded(column: np.ndarray) -> tuple[list, np.ndarray]:
    """The distinct values in the order in which they come, and each cell's position among them.

    >>> coded(np.array(["b", None, "b"], object))
    (['b', None], array([0, 1, 0]))
    """
    place: dict[object, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(place.__getitem__, column.tolist()), np.int64, len(column))
    return list(place), codes
