"""Plain tables of NumPy columns, which keep pandas off the command line's path."""

from collections.abc import Sequence

import numpy as np

from stopout.outputs import Table


def take(table: Table, rows: np.ndarray) -> Table:
    return {name: column[rows] for name, column in table.items()}


def stack(tables: Sequence[Table]) -> Table:
    return tables[0] if len(tables) == 1 else {name: np.concatenate([t[name] for t in tables]) for name in tables[0]}
