"""Writing a table as CSV that is safe to open in a spreadsheet. DuckDB's COPY takes longer to give the same bytes."""

import codecs
import re
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice, repeat
from pathlib import Path

import numpy as np

from stopout.engine.formulas import is_formula

ROWS_FORMATTED_AT_ONCE = 50_000
"""Keeps the cells of a large table from being in memory all at once."""
ROWS_PER_WRITE = 2_000
"""Few enough for their text to stay in the processor's cache."""
_is_plain = re.compile(r"\w[\w .:/@+-]*").fullmatch
"""Most ids, names and addresses, which need neither guard nor quotes."""


def write_csv(path: Path, table: Mapping[str, np.ndarray]) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs only where some text is not ASCII."""
    is_ascii = True
    with path.open("wb") as file:
        for text in _lines(table):
            file.write(text.encode())
            is_ascii &= text.isascii()
    if not is_ascii:
        unmarked = path.replace(path.with_name(f"{path.name}.unmarked"))
        with path.open("wb") as file, unmarked.open("rb") as rest:
            file.write(codecs.BOM_UTF8)
            shutil.copyfileobj(rest, file)
        unmarked.unlink()


@contextmanager
def writing_csv(path: Path, table: Mapping[str, np.ndarray]) -> Iterator[None]:
    """`write_csv`, in a thread beside the work of the `with` block. It is done when the block ends."""
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(write_csv, path, table)
        yield
        written.result()


def earlier_table(path: Path, *first_columns: str) -> list[Path]:
    """`path` if it holds a table from `write_csv` that starts with these columns, and not some file of the user's."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        header = ",".join(first_columns) + ","
        if file.read(len(header)) == header:
            return [path]
    return []


def _lines(table: Mapping[str, np.ndarray]) -> Iterator[str]:
    """The header, and then many rows at a time."""
    yield ",".join(map(_text_cell, table)) + "\n"
    for start in range(0, len(next(iter(table.values()))), ROWS_FORMATTED_AT_ONCE):
        columns = [_cells(column[start : start + ROWS_FORMATTED_AT_ONCE]) for column in table.values()]
        rows = map(",".join, zip(*columns, strict=True))
        while some := list(islice(rows, ROWS_PER_WRITE)):
            yield "\n".join(some) + "\n"


def _cells(column: np.ndarray) -> list[str]:
    """Each distinct value is spelled once, since most columns repeat a few."""
    if column.dtype.kind in "OUT":
        values = column.tolist()
        changed = {each: _text_cell(each) for each in set(values) if not (isinstance(each, str) and _is_plain(each))}
        return list(map(changed.get, values, values)) if changed else values
    if column.dtype.kind == "b":
        return np.array(["false", "true"], object)[column.view(np.uint8)].tolist()
    numbers, which = np.unique(column, return_inverse=True)
    style = ".10g" if column.dtype.kind == "f" else ""
    words = np.array(list(map(format, numbers.tolist(), repeat(style))), object)
    words[numbers != numbers] = ""
    return words[which].tolist()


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
