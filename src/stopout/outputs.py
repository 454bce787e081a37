"""Writing results: whole or not at all, private, and safe to open in a spreadsheet."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np

from stopout.errors import StopoutError

Table = dict[str, np.ndarray]
"""Columns of one length. Text is held as objects, and a missing number as NaN."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_PER_WRITE = 50_000


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A staging folder, whose files replace their namesakes in `folder` only once all are written."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".stopout-", dir=folder) as name:
            staging = Path(name)
            yield staging
            moves = {path: folder / path.relative_to(staging) for path in staging.rglob("*") if path.is_file()}
            for path, target in moves.items():
                if target.is_dir():
                    raise StopoutError(f"Cannot write {target}: it is a folder.")
                path.chmod(0o600)
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            for path, target in moves.items():
                path.replace(target)
    except OSError as error:
        raise StopoutError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def csv_cell(value: object) -> str:
    """One cell, with an apostrophe before text that a spreadsheet would run.

    >>> csv_cell("=1+1"), csv_cell('a "b", c'), csv_cell(None)
    ("'=1+1", '"a ""b"", c"', '')
    """
    text = "" if value is None else str(value)
    if text.startswith(FORMULA_STARTS) or text.lstrip().startswith(FORMULA_STARTS):
        text = "'" + text
    if '"' in text or "," in text or ";" in text or not text.isprintable():
        return '"' + text.replace('"', '""') + '"'
    return text


def _cells(column: np.ndarray) -> list[str]:
    """Each distinct value is spelled once, since most columns repeat a few."""
    if column.dtype.kind in "OUT":
        values = column.tolist()
        distinct = list(set(values))
        spelled = _text_cells(distinct)
        return (
            values if spelled == distinct else list(map(dict(zip(distinct, spelled, strict=True)).__getitem__, values))
        )
    if column.dtype.kind == "b":
        return np.array(["false", "true"], object)[column.view(np.uint8)].tolist()
    numbers, which = np.unique(column, return_inverse=True)
    if column.dtype.kind == "f":
        words = ["" if value != value else f"{value:.10g}" for value in numbers.tolist()]
    else:
        words = ["" if value is None else str(value) for value in numbers.tolist()]
    return np.array(words, object)[which].tolist()


def _text_cells(values: list[object]) -> list[str]:
    """Nearly always one look at a whole column shows that its cells need no more than quotes, or nothing."""
    if set(map(type, values)) == {str}:
        texts = cast(list[str], values)
        whole, initials = "".join(texts), {text[:1] for text in texts}
        if whole.isprintable() and '"' not in whole and initials.isdisjoint((*FORMULA_STARTS, " ")):
            return [f'"{text}"' if "," in text or ";" in text else text for text in texts]
    return list(map(csv_cell, values))


def write_csv(path: Path, table: Mapping[str, np.ndarray]) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs only where some text is not ASCII."""

    def write(encoding: str) -> None:
        with path.open("w", encoding=encoding, newline="") as file:
            file.write(",".join(map(csv_cell, table)) + "\n")
            for start in range(0, len(next(iter(table.values()))), ROWS_PER_WRITE):
                cells = [_cells(column[start : start + ROWS_PER_WRITE]) for column in table.values()]
                file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")

    try:
        write("ascii")
    except UnicodeEncodeError:
        write("utf-8-sig")


def remove(path: Path) -> None:
    """Take away an earlier run's file, if it is there."""
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise StopoutError(f"Cannot remove {path}, which is out of date: {error.strerror}.") from error
