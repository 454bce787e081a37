"""A log as the plain event table."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from stopout.buckets import Bucket
from stopout.errors import StopoutError
from stopout.loading import Part, open_parts
from stopout.options import Options
from stopout.outputs import replacing
from stopout.progress import Progress, silent
from stopout.readers.sql import in_order, literal
from stopout.roster import Roster
from stopout.staff import set_staff_apart
from stopout.workspace import is_disk_full

FORMATS = {".parquet": "format parquet", ".csv": "format csv", ".csv.gz": "format csv, compression gzip"}
TEXT_COLUMNS = ("course_id", "learner_id", "object", "source")


def convert(log: Any, out: Path | str, *, progress: Progress = silent, **options: Any) -> int:
    """Write the learners' events to `out`, as Parquet or CSV by its ending, and return the number of rows.

    Staff and whatever else `inspect` lists as left out are not written, nor are names. Rows are in order of course,
    learner and time. `count`, `object` and `source` are there only if the log has them.
    """
    path = Path(out)
    ending = next((ending for ending in FORMATS if path.name.lower().endswith(ending)), None)
    if ending is None:
        raise StopoutError(f"Cannot tell what to write to {path}: end its name with .parquet, .csv or .csv.gz.")
    with open_parts(log, Options(**options), progress=progress, item_text=True) as parted:
        if path.resolve() in parted.log.paths:
            raise StopoutError(f"{path} is part of the log. Write to another file, so that the log is not lost.")
        progress("Writing the table", None)
        parts, roster, workspace = parted.parts, parted.log.roster, parted.workspace
        if not parted.in_one_piece:
            files = parts.gather(_settled, roster, workspace.scratch)
            parts = parts.with_parts([Bucket(files, None, replace(workspace.limits, scratch=workspace.scratch))])
            roster = None
        with replacing(path.parent) as folder:
            return parts.gather(_write, roster, folder.absolute() / path.name, ending)[0]


def _settled(part: Part, roster: Roster | None, folder: Path) -> str:
    file = str(folder / f"{uuid4().hex}.parquet")
    with part.open() as workspace:
        set_staff_apart(workspace.db, roster)
        workspace.db.sql("select * exclude (name) from learner_events").write_parquet(file)
    return file


def _write(part: Part, roster: Roster | None, target: Path, ending: str) -> int:
    with part.open() as workspace, in_order(db := workspace.db):
        set_staff_apart(db, roster)
        columns = _columns(db)
        cells = [_guarded(name) if name in TEXT_COLUMNS and ending != ".parquet" else name for name in columns]
        table = f"select {', '.join(cells)} from learner_events as e order by e.{', e.'.join(columns)}"
        try:
            return db.execute(f"copy ({table}) to {literal(target)} ({FORMATS[ending]})").fetchall()[0][0]
        except duckdb.IOException as error:
            cause = "the disk is full" if is_disk_full(error) else "the machine that does the work cannot reach it"
            raise StopoutError(f"Cannot write to {target.parent.parent}: {cause}.") from error


def _columns(db: duckdb.DuckDBPyConnection) -> list[str]:
    used = db.execute("select max(count) > 1, count(object), count(source) from events").fetchall()[0]
    optional = [name for name, is_used in zip(("count", "object", "source"), used, strict=True) if is_used]
    return ["course_id", "learner_id", "time", "event", *optional]


def _guarded(column: str) -> str:
    """An apostrophe before text that a spreadsheet would run as a formula. The readers take it off again."""
    return f"if(regexp_matches({column}, '^''*\\s*[=+@-]'), '''' || {column}, {column}) as {column}"
