"""Tables as compressed columns, which scripts/backends/unpack.js reads back."""

import base64
import json
import zlib

import numpy as np

from stopout.core.tables import Table, coded

ALL_DIFFERENT = ("learner_id", "name", "email", "phone")
"""Listing the distinct values of these would save nothing."""


def pack(table: Table) -> dict[str, dict[str, str]]:
    """Each column as compressed text. One with several cells in each row is flattened, row by row.

    Dates become day numbers. Whole numbers must not be negative.
    """
    return {name: _column(name, column.ravel()) for name, column in table.items()}


def _column(name: str, column: np.ndarray) -> dict[str, str]:
    if column.dtype.kind == "M":
        return _numbers((column - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
    if column.dtype != object:
        return _numbers(column)
    if name in ALL_DIFFERENT:
        return _words(column.tolist())
    words, codes = coded(column)
    return _words(words) | _numbers(codes)


def _words(words: list) -> dict[str, str]:
    return {"words": _compressed(json.dumps(words, separators=(",", ":")).encode())}


def _numbers(column: np.ndarray) -> dict[str, str]:
    if column.dtype.kind == "f":
        narrow = np.dtype(np.float32)
    else:
        column = column.astype(np.int64, copy=False)
        narrow = np.min_scalar_type(column.max(initial=0))
    return {"type": narrow.name, "numbers": _compressed(column.astype(narrow.newbyteorder("<")).tobytes())}


def _compressed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()
