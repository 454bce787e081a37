"""The plain event table: readers' rows, with each learner under one id and each event counted once.

`store` may run wherever a batch can be read. `settle` needs all the rows of a course in one place.
"""

import glob
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import duckdb

from stopout.kinds import KINDS

KIND = f"enum {KINDS}"
REQUIRED = {"course_id": "varchar", "learner_id": "varchar", "time": "timestamp", "event": KIND}
OPTIONAL = {
    "count": ("integer", "1"),
    "object": ("varchar", "null"),
    "source": ("varchar", "null"),
    "name": ("varchar", "null"),
    "staff": ("boolean", "false"),
    "sign": ("utinyint", "null"),
    "voided": ("timestamp", "null"),
    "left_out": ("varchar", "null"),
    "example": ("varchar", "null"),
    "file": ("integer", "0"),
    "detail": ("ubigint", "0"),
}
"""The columns that a reader may add, each with its type and its value where the reader has none."""
_TYPES = REQUIRED | {name: kind for name, (kind, _) in OPTIONAL.items()}


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    example: str


@dataclass(frozen=True)
class Tally:
    rows: int
    left_out: tuple[LeftOut, ...]
    newest: datetime | None
    """The time of the last row of any sort, which shows how far the export reaches."""


def typed(rows: duckdb.DuckDBPyRelation, item_text: bool) -> duckdb.DuckDBPyRelation:
    """A reader's rows with the table's types. A hash of `object` takes a tenth of the room that its text does."""
    cells = {name: f'"{name}"::{kind}' for name, kind in _TYPES.items() if name in rows.columns}
    if "object" in cells and not item_text:
        cells["object"] = "if(object is not null, hash(object::varchar) >> 33, null)::integer"
    return rows.project(", ".join(f'{cell} as "{name}"' for name, cell in cells.items()))


def store(db: duckdb.DuckDBPyConnection, relations: Iterable[duckdb.DuckDBPyRelation], item_text: bool = True) -> None:
    """Read each relation once, into the view `rows_read`."""
    tables: dict[tuple[str, ...], str] = {}
    for rows in (typed(relation, item_text) for relation in relations):
        columns = tuple(rows.columns)
        if columns in tables:
            rows.insert_into(tables[columns])
        else:
            tables[columns] = f"rows_{len(tables)}"
            rows.create(tables[columns])
    selects = (f"select *{_defaults(columns)} from {table}" for columns, table in tables.items())
    db.execute("create view rows_read as " + " union all by name ".join(selects))


def attach(db: duckdb.DuckDBPyConnection, files: list[str]) -> None:
    """Make the view `rows_read` of Parquet files that hold `typed` rows."""
    stored = db.read_parquet([glob.escape(file) for file in files], union_by_name=True, hive_partitioning=False)
    filled = [f"event::{KIND} as event"]
    filled += [f'coalesce("{name}", {OPTIONAL[name][1]}) as "{name}"' for name in stored.columns if name in OPTIONAL]
    stored.project(f"* replace ({', '.join(filled)}){_defaults(stored.columns)}").create_view("rows_read")


def _defaults(present: Sequence[str]) -> str:
    """A null `object` has no type, so that it fits text and hashes alike."""
    return "".join(
        f', {value if name == "object" else f"{value}::{kind}"} as "{name}"'
        for name, (kind, value) in OPTIONAL.items()
        if name not in present
    )


def tally(db: duckdb.DuckDBPyConnection) -> Tally:
    """What the readers kept and what they left out."""
    rows, newest = db.execute("select count(*), max(time) from rows_read").fetchall()[0]
    groups = db.execute("""
        select left_out, count(*), coalesce(min(example), '') from rows_read where left_out is not null group by all
    """).fetchall()
    return combined([Tally(rows, tuple(LeftOut(*group) for group in groups), newest)])


def combined(tallies: Sequence[Tally]) -> Tally:
    """One tally of all, with the commonest reason first."""
    by_reason = defaultdict(list)
    for group in (group for part in tallies for group in part.left_out):
        by_reason[group.reason].append(group)
    left_out = [
        LeftOut(reason, sum(group.rows for group in groups), min(group.example for group in groups))
        for reason, groups in sorted(by_reason.items())
    ]
    newest = max((part.newest for part in tallies if part.newest), default=None)
    return Tally(sum(part.rows for part in tallies), tuple(sorted(left_out, key=lambda group: -group.rows)), newest)


def settle(db: duckdb.DuckDBPyConnection, as_of: date | None = None) -> None:
    """From `rows_read` up to `as_of`, make the views `events` and `staff_signs`. Staff are still in `events`."""
    known = f"where time < date '{as_of.isoformat()}' + 1" if as_of else ""
    db.execute(f"create view rows_known as from rows_read {known}")
    unnamed = db.execute("select 1 from rows_known where learner_id is null and name is not null limit 1").fetchall()
    db.execute(f"create view identified as {_IDS_FROM_NAMES if unnamed else 'from rows_known'}")
    if db.execute("select max(file) from rows_read").fetchall()[0][0] and db.execute(_FILES_OVERLAP).fetchall():
        db.execute(f"create table events as {_OVERLAPS_ONCE}")
    else:
        db.execute(f"create view events as {_KEPT}")
    db.execute("""
        create view staff_signs as
        select course_id, learner_id, min(time) as since,
            arg_min(coalesce(left_out, 'staff action'), (time, left_out)) as sign
        from identified where staff and learner_id is not null group by all
    """)


_FILES_OVERLAP = """
    with spans as (
        select course_id, file, min(time) as first, max(time) as last
        from rows_known where left_out is null group by all
    )
    select 1 from spans qualify first <= lag(last) over (partition by course_id order by first, last) limit 1
"""

_IDS_FROM_NAMES = """
    with known as (
        select course_id, name, arg_min(learner_id, (time, learner_id)) as known_id
        from rows_known where learner_id is not null and name is not null group by all
    )
    select rows_known.* replace (coalesce(learner_id, known_id, name) as learner_id)
    from rows_known left join known using (course_id, name)
"""

_KEPT = "select course_id, learner_id, time, event, count, object, source, name from identified where left_out is null"

# Repeats within a file are real, so an event counts as often as the file that holds it most often has it.
_OVERLAPS_ONCE = """
    with in_each_file as (
        select course_id, learner_id, time, event, object, source, detail, file, sum(count) as count, max(name) as name
        from identified where left_out is null group by all
    )
    select course_id, learner_id, time, event, max(count)::integer as count, object, source, max(name) as name
    from in_each_file group by course_id, learner_id, time, event, object, source, detail
"""
