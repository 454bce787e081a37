"""Plain tables of NumPy columns, which keep pandas off the command line's path."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count, repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

if TYPE_CHECKING:
    import pandas as pd

Table = dict[str, np.ndarray]
"""Columns of one length. Text is held as objects, and a missing number as NaN."""
Schema = Mapping[str, DTypeLike]
"""The columns of a table that passes from one layer to another, each with its type."""


def take(table: Table, rows: np.ndarray) -> Table:
    """Some rows of a table, by position or by mask."""
    return {name: column[rows] for name, column in table.items()}


def stack(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one below the other."""
    return tables[0] if len(tables) == 1 else {name: np.concatenate([t[name] for t in tables]) for name in tables[0]}


def numbered(values: Iterable[Hashable]) -> dict[Any, int]:
    """Each value's position, for `look_up`. One that comes twice gets the later."""
    return dict(zip(values.tolist() if isinstance(values, np.ndarray) else values, count()))


def look_up(keys: Iterable[Hashable], numbers: Mapping[Any, int]) -> np.ndarray:
    """The number of each key, or -1 for one that has none.

    >>> look_up(["b", "z"], numbered("ab"))
    array([ 1, -1])
    """
    return np.fromiter(map(numbers.get, keys.tolist() if isinstance(keys, np.ndarray) else keys, repeat(-1)), np.int64)


def positions(column: np.ndarray, values: Iterable[Hashable]) -> np.ndarray:
    """Where each cell stands among `values`, which must hold them all."""
    return np.fromiter(map(numbered(values).__getitem__, column.tolist()), np.int64, len(column))


def coded(column: np.ndarray) -> tuple[list, np.ndarray]:
    """The distinct values in the order in which they come, and each cell's position among them.

    >>> coded(np.array(["b", None, "b"], object))
    (['b', None], array([0, 1, 0]))
    """
    place: dict[object, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(place.__getitem__, column.tolist()), np.int64, len(column))
    return list(place), codes


def groups(numbers: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct number, the lowest first, with the positions at which it stands.

    >>> list(groups(np.array([7, 2, 7])))
    [(2, array([1])), (7, array([0, 2]))]
    """
    order = np.argsort(numbers, kind="stable")
    distinct, starts = np.unique(numbers[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def conform(table: Table, schema: Schema) -> Table:
    """The schema's columns of `table`, in its order and with its types.

    >>> conform({"b": np.array([1]), "unlisted": np.array([2])}, {"b": float})
    {'b': array([1.])}
    """
    return {name: table[name].astype(kind, copy=False) for name, kind in schema.items()}


def as_frame(table: Table) -> "pd.DataFrame":
    """The table for pandas, which is imported only now."""
    import pandas as pd

    return pd.DataFrame(table)


def learner_keys(table: Table) -> list[tuple[str, str]]:
    """The course and id of each row."""
    return list(zip(table["course_id"].tolist(), table["learner_id"].tolist(), strict=True))
