"""From a file or frame to the sources that it could be."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from stopout.errors import StopoutError
from stopout.readers import delimited, documents, limits, text
from stopout.readers.archives import DAMAGED, GZIP
from stopout.readers.files import File
from stopout.readers.layouts import Typed, file_list
from stopout.readers.quotes import without_stray_quotes
from stopout.readers.sources import SAMPLE_ROWS, Source, unique_names
from stopout.readers.sql import literal
from stopout.workspace import Workspace

JSON_FURTHER_ON = re.compile(r' - \{"|\n\{"')
"""Shows lines of JSON after a logger's prefix or below comments, which would be slow to try as a table first."""

UNREADABLE = {
    b"7z\xbc\xaf": "is a 7z archive. Unpack it and pass the folder",
    b"Rar!\x1a": "is a RAR archive. Unpack it and pass the folder",
    b"%PDF-": "is a PDF. Download the log as CSV",
    b"<": "is a web page or XML. Download the log as CSV",
    b"SQLite format": "is a database. Export the log's table as CSV",
}


class NotATable(StopoutError):
    """The file is of some other sort, which among the files of a folder is no fault."""


class Empty(NotATable):
    """The file holds nothing, as a rotated log does after a quiet hour."""


def readings(file: File, workspace: Workspace, notes: list[str], look: int = text.HEAD_BYTES) -> Iterator[Source]:
    """Each way to read a file that is not an archive, the likeliest first, judged from its first `look` bytes."""
    magic = _magic(file.path)
    if magic.startswith(b"PAR1"):
        yield _parquet(file, workspace.db)
        return
    for opening, problem in UNREADABLE.items():
        if magic.startswith(opening):
            raise NotATable(f"{file.label} {problem}.")
    try:
        path = text.as_utf8(file.path, workspace.scratch)
        if path is None:
            raise NotATable(
                f"{file.label} is not text, Parquet or a spreadsheet. If it is encrypted, decrypt it first."
            )
        start, whole = text.head(path, look)
        if not whole and start.count("\n") + start.count("\r") < 3:
            start, whole = text.head(path, limits.LINE_BYTES)
    except DAMAGED as error:
        raise StopoutError(f"{file.label} is damaged or cut short ({error}). Download it again.") from error
    if not start.strip():
        raise Empty(f"{file.label} is empty.")
    file, compression = File(path, file.label), "gzip" if _magic(path).startswith(GZIP) else "none"
    is_json = documents.OPENING.match(start)
    if not (is_json or whole or start.endswith(("\n", "\r"))):
        raise NotATable(f"{file.label} has a line of over {limits.LINE_BYTES // 10**6} MB, which no log does.")
    if (is_json or JSON_FURTHER_ON.search(start)) and (
        source := documents.records(file, start, compression, workspace, notes)
    ):
        yield source
    if not is_json:
        simple = compression == "none" and not text.holds_any(path, b'"\r', workspace.limits.threads)
        if compression == "none" and not simple and (mended := without_stray_quotes(path, workspace.scratch)) != path:
            file, start = File(mended, file.label), text.head(mended)[0]
        yield from delimited.tables(file, start, compression, simple or text.has_one_line_ending(file.path))
        if "{" in start and (source := documents.records(file, start, compression, workspace, notes)):
            yield source


def _magic(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(16)


def is_frame(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "collect_schema")


def frame_source(frame: Any, db: duckdb.DuckDBPyConnection) -> Source:
    if hasattr(frame, "collect"):
        frame = frame.collect()
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        frame = frame.set_axis(unique_names(map(str, frame.columns)), axis="columns")
    view = f"frame_{uuid4().hex}"
    try:
        db.register(view, frame)
        source = _typed(File(Path(), "The data frame"), db.table(view))
    except duckdb.Error as error:
        raise StopoutError(f"The data frame cannot be read: {str(error).splitlines()[0]}") from error
    assert isinstance(source.layout, Typed)
    return replace(source, layout=replace(source.layout, view=view, frame=frame))


def _parquet(file: File, db: duckdb.DuckDBPyConnection) -> Source:
    try:
        return _typed(file, db.sql(f"from read_parquet({file_list([str(file.path)])})"))
    except duckdb.Error as error:
        raise StopoutError(f"{file.label} is a damaged or cut Parquet file. Export it again.") from error


def _typed(file: File, relation: duckdb.DuckDBPyRelation) -> Source:
    columns = []
    for position, (name, stored) in enumerate(zip(relation.columns, relation.types, strict=True)):
        if stored.id == "struct":
            columns += [(f"{name}.{key}", str(kind), f"c{position}[{literal(key)}]") for key, kind in stored.children]
        else:
            columns.append((name, str(stored), f"c{position}"))
    names, types, places = zip(*columns, strict=True)
    layout = Typed(unique_names(names), types, places, len(relation.columns))
    numbered = relation.limit(SAMPLE_ROWS).project(", ".join(f"#{at + 1} as c{at}" for at in range(layout.width)))
    rows = numbered.project(", ".join(f"{place}::varchar" for place in places)).fetchall()
    return Source(file, layout, layout.names, [dict(zip(layout.names, row, strict=True)) for row in rows])
