"""Opening a file: a preview for each way in which it could be read."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

import duckdb

from stopout.core.errors import StopoutError
from stopout.engine.sql import literal
from stopout.engine.workspace import Workspace
from stopout.sources.files import delimited, documents, limits, text
from stopout.sources.files.archives import refusing_damage
from stopout.sources.files.finding import PARTITION, File
from stopout.sources.files.layouts import Typed, file_list
from stopout.sources.files.preview import SAMPLE_ROWS, Preview, unique_names

SQL_DUMP = re.compile(
    r"(\s*+(--.*+|\\.*+|/\*[\s\S]*?\*/;?))*+\s*(SET \S+ ?=|SET NAMES|(CREATE|DROP) (TABLE|DATABASE)|INSERT INTO|"
    r"COPY \S+ .*FROM stdin|BEGIN( TRANSACTION)?;|PRAGMA |LOCK TABLES)"
)
"""Comments, and then a statement."""
IS_A_DUMP = "is an SQL dump. Load it into a database, and export the log's table as CSV"

UNREADABLE = {
    b"7z\xbc\xaf": "is a 7z archive. Unpack it and pass the folder",
    b"Rar!\x1a": "is a RAR archive. Unpack it and pass the folder",
    b"%PDF-": "is a PDF. Download the log as CSV",
    b"<": "is a web page or XML. Download the log as CSV",
    b"PGDMP": IS_A_DUMP,
    b"SQLite format": "is a database. Export the log's table as CSV",
}


class NotATable(StopoutError):
    """The file is of some other sort, which among the files of a folder is no fault."""


class Empty(NotATable):
    """The file holds nothing, as a rotated log does after a quiet hour."""


def previews(
    file: File, workspace: Workspace, encoding: str | None, pages: documents.Pages, look: int = text.HEAD_BYTES
) -> Iterator[Preview]:
    """Each way to read a file that is not an archive, the likeliest first, judged from its first `look` bytes."""
    with file.path.open("rb") as stream:
        magic = stream.read(16).removeprefix(BOM_UTF8)
    if magic.startswith(b"PAR1"):
        yield _parquet(file, workspace.db)
        return
    for opening, problem in UNREADABLE.items():
        if magic.startswith(opening):
            raise NotATable(f"{file.label} {problem}.")
    with refusing_damage(file):
        utf8 = text.as_utf8(file, workspace, encoding)
        if utf8 is None:
            raise NotATable(
                f"{file.label} is not text, Parquet or a spreadsheet. If it is encrypted, decrypt it first."
            )
        start, whole = text.head(utf8.path, look)
        if not whole and start.count("\n") + start.count("\r") < 3:
            start, whole = text.head(utf8.path, limits.LINE_BYTES)
    if not start.strip():
        raise Empty(f"{file.label} is empty.")
    if SQL_DUMP.match(start):
        raise NotATable(f"{file.label} {IS_A_DUMP}.")
    is_json = text.JSON_OPENING.match(start)
    if not (is_json or whole or start.endswith(("\n", "\r"))):
        raise NotATable(f"{file.label} has a line of over {limits.LINE_BYTES // 10**6} MB, which no log does.")
    if text.is_json(start) and (preview := documents.records(utf8, start, workspace, pages)):
        yield preview
    if not is_json:
        yield from delimited.tables(utf8, start, workspace)
        if "{" in start and (preview := documents.records(utf8, start, workspace, pages)):
            yield preview


def _parquet(file: File, db: duckdb.DuckDBPyConnection) -> Preview:
    try:
        stored = db.sql(f"from read_parquet({file_list([str(file.path)])})")
        keys = {match[1] for folder in file.path.parent.parts if (match := PARTITION.fullmatch(folder))}
        if file.fetched or keys <= set(stored.columns):
            return _typed(file, stored)
        return _typed(file, db.sql(f"from read_parquet({file_list([str(file.path)], True)})"), partitioned=True)
    except duckdb.Error as error:
        raise StopoutError(f"{file.label} is a damaged or cut Parquet file. Export it again.") from error


def _typed(file: File, relation: duckdb.DuckDBPyRelation, partitioned: bool = False) -> Preview:
    columns = []
    for position, (name, stored) in enumerate(zip(relation.columns, relation.types, strict=True)):
        if stored.id == "struct":
            columns += [(f"{name}.{key}", str(kind), f"c{position}[{literal(key)}]") for key, kind in stored.children]
        else:
            columns.append((name, str(stored), f"c{position}"))
    names, types, places = zip(*columns, strict=True)
    layout = Typed(unique_names(names), types, places, len(relation.columns), partitioned)
    numbered = relation.limit(SAMPLE_ROWS).project(", ".join(f"#{at + 1} as c{at}" for at in range(layout.width)))
    rows = numbered.project(", ".join(f"{place}::varchar" for place in places)).fetchall()
    return Preview(file, layout, layout.names, [dict(zip(layout.names, row, strict=True)) for row in rows])
