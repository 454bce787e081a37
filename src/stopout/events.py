"""The plain event table: readers' rows, with each learner under one id and each event counted once.

`store` may run wherever a batch can be read. `settle` needs all the rows of a course in one place.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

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
    "left_out": ("varchar", "null"),
    "example": ("varchar", "null"),
    "file": ("integer", "0"),
    "detail": ("ubigint", "0"),
}
"""The columns that a reader may add, each with its type and its value where the reader has none."""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    rows: int
    example: str


@dataclass(frozen=True)
class Tally:
    rows: int
    left_out: tuple[LeftOut, ...]
    files: int
    newest: datetime | None
    """The time of the last row of any sort, which shows how far the export reaches."""


def store(db: duckdb.DuckDBPyConnection, relations: Iterable[duckdb.DuckDBPyRelation]) -> None:
    """Read each relation once, into the view `rows_read`."""
    types = REQUIRED | {name: kind for name, (kind, _) in OPTIONAL.items()}
    tables: dict[tuple[str, ...], str] = {}
    for relation in relations:
        columns = tuple(name for name in types if name in relation.columns)
        typed = relation.project(", ".join(f'"{name}"::{types[name]} as "{name}"' for name in columns))
        if columns in tables:
            typed.insert_into(tables[columns])
        else:
            tables[columns] = f"rows_{len(tables)}"
            typed.create(tables[columns])
    selects = []
    for columns, table in tables.items():
        filled = [f'{value}::{kind} as "{name}"' for name, (kind, value) in OPTIONAL.items() if name not in columns]
        selects.append(f"select {', '.join(['*', *filled])} from {table}")
    db.execute("create view rows_read as " + " union all by name ".join(selects))


def tally(db: duckdb.DuckDBPyConnection) -> Tally:
    """What the readers kept and what they left out."""
    groups = db.execute("""
        select left_out, count(*), coalesce(min(example), ''), max(time), min(file), max(file)
        from rows_read group by left_out order by 2 desc, 1
    """).fetchall()
    return Tally(
        rows=sum(group[1] for group in groups),
        left_out=tuple(LeftOut(*group[:3]) for group in groups if group[0] is not None),
        files=sum(group[5] - group[4] + 1 for group in groups if group[0] is None),
        newest=max((group[3] for group in groups if group[3]), default=None),
    )


def settle(db: duckdb.DuckDBPyConnection, several_files: bool, as_of: date | None = None) -> None:
    """From `rows_read` up to `as_of`, make the views `events` and `staff_signs`. Staff are still in `events`."""
    rows = db.view("rows_read")
    if as_of:
        rows = rows.filter(
            duckdb.ColumnExpression("time") <= duckdb.ConstantExpression(datetime.combine(as_of, time.max))
        )
    rows.create_view("rows_known")
    unnamed = rows.filter("learner_id is null and name is not null").limit(1).fetchall()
    db.execute(f"create view identified as {_IDS_FROM_NAMES if unnamed else 'from rows_known'}")
    db.execute(f"create view events as {_OVERLAPS_ONCE if several_files else _KEPT}")
    db.execute("""
        create view staff_signs as
        select course_id, learner_id, min(time) as since, arg_min(coalesce(left_out, 'staff action'), time) as sign
        from identified where staff and learner_id is not null group by all
    """)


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
