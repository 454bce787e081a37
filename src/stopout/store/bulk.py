"""Reading and writing many rows as columns. A model instance for each would take ten times as long."""

from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from numpy.typing import DTypeLike

from stopout.core.tables import Table

STATEMENTS_PER_WRITE = 200
"""Keeps a large table from being in memory as Python's objects all at once."""


def select(found: models.QuerySet, **columns: tuple[str, DTypeLike]) -> Table:
    """A table of what a query finds. Each column is given as a field and a type, and JSON stays text."""
    rows = []
    with connection.cursor() as cursor, suppress(EmptyResultSet):
        cursor.execute(*found.values_list(*(field for field, _ in columns.values())).query.sql_with_params())
        rows = cursor.fetchall()
    cells = np.fromiter(chain.from_iterable(rows), object, len(rows) * len(columns)).reshape(-1, len(columns))
    return {name: cells[:, at].astype(kind) for at, (name, (_, kind)) in enumerate(columns.items())}


def insert(model: type[models.Model], table: Table, on_conflict: str = "") -> None:
    """Insert a table's rows, as many to a statement as SQLite takes. NaN becomes null."""
    names, marks = ", ".join(f'"{name}"' for name in table), f"({', '.join(['%s'] * len(table))})"
    count, per_statement = len(next(iter(table.values()))), (connection.features.max_query_params or 0) // len(table)
    whole = count - count % per_statement
    edges = sorted({*range(0, whole, per_statement * STATEMENTS_PER_WRITE), whole, count})
    with connection.cursor() as cursor:
        for start, end in pairwise(edges):
            cells, together = np.empty((end - start, len(table)), object), min(per_statement, end - start)
            for at, column in enumerate(table.values()):
                # sqlite3 looks for an adapter for each True or False, and for none for a number.
                cells[:, at] = column[start:end].astype(int) if column.dtype == bool else column[start:end]
            values = ", ".join([marks] * together)
            statement = f"insert into {model._meta.db_table} ({names}) values {values} {on_conflict}"
            cursor.executemany(statement, cells.reshape(-1, together * len(table)).tolist())
