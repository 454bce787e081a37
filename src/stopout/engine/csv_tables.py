"""Writing a table as CSV that is safe to open in a spreadsheet. DuckDB's COPY takes longer to give the same bytes."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from stopout.engine.formulas import is_formula

ROWS_PER_WRITE = 50_000
"""Keeps the text of a large table from being in memory all at once."""


def write_csv(path: Path, table: Mapping[str, np.ndarray]) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs only where some text is not ASCII."""

    def write(encoding: str) -> None:
        with path.open("w", encoding=encoding, newline="") as file:
            file.write(",".join(map(_text_cell, table)) + "\n")
            for start in range(0, len(next(iter(table.values()))), ROWS_PER_WRITE):
                cells = [_cells(column[start : start + ROWS_PER_WRITE]) for column in table.values()]
                file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")

    try:
        write("ascii")
    except UnicodeEncodeError:
        write("utf-8-sig")


def earlier_table(path: Path, *first_columns: str) -> list[Path]:
    """`path` if it holds a table from `write_csv` that starts with these columns, and not some file of the user's."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        header = ",".join(first_columns) + ","
        if file.read(len(header)) == header:
            return [path]
    return []


def _cells(column: np.ndarray) -> list[str]:
    """Each distinct value is spelled once, since most columns repeat a few."""
    if column.dtype.kind in "OUT":
        values = column.tolist()
        changed = {value: cell for value in set(values) if (cell := _text_cell(value)) != value}
        return list(map(changed.get, values, values)) if changed else values
    if column.dtype.kind == "b":
        return np.array(["false", "true"], object)[column.view(np.uint8)].tolist()
    numbers, which = np.unique(column, return_inverse=True)
    style = ".10g" if column.dtype.kind == "f" else ""
    words = ["" if value is None or value != value else format(value, style) for value in numbers.tolist()]
    return np.array(words, object)[which].tolist()


def _text_cell(value: object) -> str:
    """A guarded and quoted cell. Semicolons are quoted too, since Excel splits at them in much of Europe.

    >>> _text_cell("=1+1"), _text_cell('a "b", c'), _text_cell(None)
    ("'=1+1", '"a ""b"", c"', '')
    """
    text = "" if value is None else str(value)
    if is_formula(text):
        text = "'" + text
    if '"' in text or "," in text or ";" in text or not text.isprintable():
        return '"' + text.replace('"', '""') + '"'
    return text
