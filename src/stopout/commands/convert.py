"""A log as the plain event table."""

from pathlib import Path
from typing import Any

import duckdb

from stopout.errors import StopoutError
from stopout.loading import open_events
from stopout.options import Options
from stopout.outputs import replacing
from stopout.progress import Progress, silent
from stopout.readers.sql import in_order, literal
from stopout.staff import set_staff_apart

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
    with open_events(log, Options(**options), progress=progress) as loaded:
        if path.resolve() in loaded.log.paths:
            raise StopoutError(f"{path} is part of the log. Write to another file, so that the log is not lost.")
        db = loaded.workspace.db
        set_staff_apart(db, loaded.log.roster)
        progress("Writing the table", None)
        columns = _columns(db)
        cells = [_guarded(name) if name in TEXT_COLUMNS and ending != ".parquet" else name for name in columns]
        table = f"select {', '.join(cells)} from learner_events as e order by e.{', e.'.join(columns)}"
        with replacing(path.parent) as folder, in_order(db):
            return db.execute(f"copy ({table}) to {literal(folder / path.name)} ({FORMATS[ending]})").fetchall()[0][0]


def _columns(db: duckdb.DuckDBPyConnection) -> list[str]:
    used = db.execute("select max(count) > 1, count(object), count(source) from events").fetchall()[0]
    optional = [name for name, is_used in zip(("count", "object", "source"), used, strict=True) if is_used]
    return ["course_id", "learner_id", "time", "event", *optional]


def _guarded(column: str) -> str:
    """An apostrophe before text that a spreadsheet would run as a formula. The readers take it off again."""
    return f"if(regexp_matches({column}, '^''*\\s*[=+@-]'), '''' || {column}, {column}) as {column}"
