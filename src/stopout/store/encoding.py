"""Rosters, work tables and schedules as JSON. This is a stored format: changing a field's name needs a migration."""

import base64
import json
import zlib
from dataclasses import fields
from datetime import date
from typing import Any

import numpy as np

from stopout.core.schedule import Schedule
from stopout.core.tables import Table, coded
from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable

_CLASSES = {kind.__name__: kind for kind in (Roster, WorkTable, Schedule)}


def encoded(value: Any) -> Any:
    """A value in JSON's types. Every object in the result has one key, which says how to decode it.

    Every command decodes all of a home's tables, so numbers are kept as bytes, and each distinct word once.

    >>> decoded(encoded({"a": (np.array([1.5, np.nan]), Schedule(date(2024, 1, 31)).start)}))
    {'a': (array([1.5, nan]), datetime.date(2024, 1, 31))}
    """
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            words, codes = coded(value)
            return {"words": [words, encoded(codes.astype(np.min_scalar_type(len(words))))]}
        return {"numbers": [value.dtype.str, base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()]}
    if isinstance(value, date):
        return {"date": value.isoformat()}
    if isinstance(value, dict):
        return {"dict": [[key, encoded(each)] for key, each in value.items()]}
    if isinstance(value, list | tuple):
        return [encoded(each) for each in value]
    if type(value) in _CLASSES.values():
        return {type(value).__name__: {each.name: encoded(getattr(value, each.name)) for each in fields(value)}}
    return value.item() if isinstance(value, np.generic) else value


def decoded(value: Any) -> Any:
    """What `encoded` was given, with tuples for lists."""
    if isinstance(value, list):
        return tuple(map(decoded, value))
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "numbers":
        return np.frombuffer(zlib.decompress(base64.b64decode(content[1])), content[0]).copy()
    if kind == "words":
        return np.array(content[0], object)[decoded(content[1])]
    if kind == "array":  # as the first homes kept them
        return np.array(content[1], content[0])
    if kind == "date":
        return date.fromisoformat(content)
    if kind == "dict":
        return {key: decoded(each) for key, each in content}
    return _CLASSES[kind](**{name: decoded(each) for name, each in content.items()})


def plain_cells(column: np.ndarray) -> list:
    """A column in JSON's types: dates as text, and None for a missing date or number."""
    if column.dtype.kind not in "fM":
        return column.tolist()
    cells = (column.astype(str) if column.dtype.kind == "M" else column).astype(object)
    cells[np.isnan(column)] = None
    return cells.tolist()


def json_rows(table: Table) -> list[str]:
    """Each of the `plain_rows` as JSON. A column's distinct values are spelled once.

    >>> json_rows({"item": np.array(["Essay"], object), "score": np.array([np.nan])})
    ['{"item": "Essay", "score": null}']
    """
    columns = []
    for name, column in table.items():
        if column.dtype == object:
            values, codes = coded(column)
        else:
            distinct, codes = np.unique(column, return_inverse=True)
            values = plain_cells(distinct)
        columns.append(np.array([json.dumps({name: value})[1:-1] for value in values], object)[codes].tolist())
    return ["{" + ", ".join(cells) + "}" for cells in zip(*columns, strict=True)]


def plain_rows(table: Table) -> list[dict[str, Any]]:
    """A table as a list of rows in JSON's types."""
    return [dict(zip(table, row, strict=True)) for row in zip(*map(plain_cells, table.values()), strict=True)]
