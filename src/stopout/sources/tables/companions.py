"""The small tables that go with a log: a data set's other files, a roster, a table of courses."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from stopout.core.errors import StopoutError
from stopout.engine.sql import in_order
from stopout.engine.workspace import Workspace
from stopout.sources.event_source import files_of
from stopout.sources.files import limits, opening
from stopout.sources.files.archives import unpack
from stopout.sources.files.finding import File
from stopout.sources.files.layouts import Typed
from stopout.sources.files.preview import Preview

ENDING = r"\.(csv(\.gz)?|parquet)"
COMPANIONS = re.compile(
    r"(enrollment_\w+|truth_\w+|\w+_truth|date|object|samplesubmission|course_info|user_info"
    r"|vle|courses|assessments|student(info|registration|assessment))" + ENDING,
    re.IGNORECASE,
)
"""The files of the research data sets that are not logs."""


class Companions:
    """Finds a data set's other files: in the log's own folder or archive, else among all the files given."""

    def __init__(self, given: Iterable[File], workspace: Workspace, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.workspace = workspace
        self.given: dict[Path, list[File]] = defaultdict(list)
        for file in given:
            if COMPANIONS.fullmatch(file.name):
                self.given[Path(file.label).parent].append(file)
        self.on_disk = cache(_companions_in)

    def tables(self, preview: Preview, name: str, *columns: str) -> list[Preview]:
        """The tables whose name matches the pattern `name` and that have `columns`, or with none, no header."""
        if preview.file.fetched:
            return []
        folder = Path(preview.file.label).parent
        everywhere = [file for listed in self.given.values() for file in listed]
        for place in (self.given.get(folder, []), self.on_disk(folder), everywhere):
            named = [file for file in place if re.fullmatch(f"({name}){ENDING}", file.name, re.IGNORECASE)]
            if found := [table for file in named if (table := self._open(file, columns))]:
                return found
        return []

    def _open(self, file: File, columns: tuple[str, ...]) -> Preview | None:
        try:
            previews = _previews([file], self.workspace, self.encoding)
            return next((each for each in previews if (each.has(*columns) if columns else not each.headed)), None)
        except opening.NotATable:
            return None


def _companions_in(folder: Path) -> list[File]:
    paths = sorted(folder.glob("*")) if folder.is_dir() else []
    return [File(path.absolute(), str(path)) for path in paths if COMPANIONS.fullmatch(path.name) and path.is_file()]


def _previews(found: list[File], workspace: Workspace, encoding: str | None) -> Iterator[Preview]:
    for member in unpack(found, workspace):
        yield from opening.previews(member, workspace, encoding, {})


def open_table(
    given: Any, accepts: Callable[[Preview], object], needs: str, workspace: Workspace, encoding: str | None = None
) -> Preview:
    """The table that an option names: the first preview, of the first sheet, that `accepts` takes."""
    first = None
    for preview in _previews(files_of(given, workspace), workspace, encoding):
        if accepts(preview):
            return preview
        first = first or preview
    if first is None:
        raise StopoutError(f"{given} is empty.")
    raise StopoutError(f"{first.file.label} needs {needs}. Its columns are {first.columns_shown}.")


def records(preview: Preview, fields: Iterable[str | None], workspace: Workspace) -> list[tuple]:
    """A small table's rows as text, in order and without the blank ones. One broken line is an error."""
    wanted: Mapping[str, str | None] = {f"field_{position}": name for position, name in enumerate(fields)}
    db, rejects = workspace.db, f"rejects_{uuid4().hex}"
    texts = (f"replace(left({alias}::varchar, {limits.CELL_LETTERS}), chr(0), '')" for alias in wanted)
    cells = ", ".join(f"nullif(trim(nfc_normalize({cell}), ' ' || chr(9) || chr(160)), '')" for cell in texts)
    with in_order(db):
        rows = db.execute(f"select {cells} from ({preview.scan(wanted, rejects)})").fetchall()
    if not isinstance(preview.layout, Typed):
        # A line with no separator at all is a note below the table.
        broken = db.execute(f"""
            select line, csv_line, error_type = 'INVALID ENCODING' as undecoded from {rejects}
            where undecoded or regexp_matches(csv_line, '\\w.*[,;|\\t]') order by line limit 1
        """).fetchall()
        db.execute(f"drop table {rejects}; drop table {rejects}_scans")
        for line, content, undecoded in broken:
            if undecoded:
                raise StopoutError(
                    f"The encoding of line {line} of {preview.file.label} is in doubt: {content.strip()[:100]}. "
                    "Pass `encoding`, such as cp1250, or save the file as UTF-8."
                )
            raise StopoutError(f"Line {line} of {preview.file.label} does not fit the header: {content.strip()[:100]}")
    return [row for row in rows if any(row)]
