"""A log as the plain event table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb

from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.core.settling import view_learner_events
from stopout.engine.formulas import guarded
from stopout.engine.outputs import replacing
from stopout.engine.sql import in_order, literal
from stopout.engine.workspace import is_disk_full
from stopout.people.census import Census, take_census
from stopout.people.checks import check_people
from stopout.sources.buckets import Bucket
from stopout.sources.inputs import input_files
from stopout.sources.loading import LogPart, open_parts, register_of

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
    settings = options_from(options, convert)
    with open_parts(log, settings, progress=progress, item_text=True) as parted:
        parts, workspace = parted.parts, parted.workspace
        standing = register_of(parts.gather(_census, parted.log.may_have_staff), parted.log).on()
        check_people(standing, parted.log.listed_courses)
        progress("Writing the table", None)
        if not parted.in_one_piece:
            files = parts.gather(_settled, workspace.scratch)
            parts = parts.with_shards([Bucket(files, None, replace(workspace.limits, scratch=workspace.scratch))])
        with replacing(path.parent, input_files(log, parted.log, settings)) as folder:
            return parts.gather(_write, standing.set_apart, folder.absolute() / path.name, ending)[0]


def _census(part: LogPart, may_have_staff: bool) -> Census:
    with part.open() as workspace:
        return take_census(workspace.db, may_have_staff)


def _settled(part: LogPart, folder: Path) -> str:
    file = str(folder / f"{uuid4().hex}.parquet")
    with part.open() as workspace:
        workspace.db.sql("select course_id, learner_id, time, event, count, object, source from events").write_parquet(
            file
        )
    return file


def _write(part: LogPart, set_apart: Mapping[str, set[str]], target: Path, ending: str) -> int:
    with part.open() as workspace, in_order(db := workspace.db):
        view_learner_events(db, set_apart)
        columns, texts = _columns(db), () if ending == ".parquet" else TEXT_COLUMNS
        cells = [f"{guarded(name)} as {name}" if name in texts else name for name in columns]
        table = f"select {', '.join(cells)} from learner_events as e order by e.{', e.'.join(columns)}"
        try:
            return db.execute(f"copy ({table}) to {literal(target)} ({FORMATS[ending]})").fetchall()[0][0]
        except duckdb.IOException as error:
            cause = "the disk is full" if is_disk_full(error) else "the machine that does the work cannot reach it"
            raise StopoutError(f"Cannot write to {target.parents[2]}: {cause}.") from error


def _columns(db: duckdb.DuckDBPyConnection) -> list[str]:
    used = db.execute("select max(count) > 1, count(object), count(source) from learner_events").fetchall()[0]
    optional = [name for name, is_used in zip(("count", "object", "source"), used, strict=True) if is_used]
    return ["course_id", "learner_id", "time", "event", *optional]
