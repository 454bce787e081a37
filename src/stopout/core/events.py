"""The plain event table: readers' rows, with each learner under one id and each event counted once.

`store` may run wherever a batch can be read. `settle` needs all the rows of a course in one place.
"""

import glob
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import duckdb

from stopout.core.kinds import KINDS

KIND = f"enum {KINDS}"
REQUIRED = {"course_id": "varchar", "learner_id": "varchar", "time": "timestamp", "event": KIND}
OPTIONAL = {
    "count": ("integer", "1"),
    "object": ("varchar", "null"),
    "source": ("varchar", "null"),
    "name": ("varchar", "null"),
    "sign": ("utinyint", "null"),
    "voided": ("timestamp", "null"),
    "left_out": ("varchar", "null"),
    "example": ("varchar", "null"),
    "file": ("integer", "0"),
    "detail": ("ubigint", "0"),
    "work": ("varchar", "null"),
    "title": ("varchar", "null"),
    "extended": ("varchar", "null"),
    "event_id": ("ubigint", "null"),
}
"""The columns that a reader may add, each with its type and its value where the reader has none.

`left_out` is why a row is no learner's activity, and `example` shows such a row. `sign` is a `Sign`. `voided` is when a
later row withdrew it. `detail` tells apart events that are otherwise alike, where files overlap. `work` is the id of
the item that a row hands in, and `title` its name. Where a row grants an extension on it, `extended` is the learner.
`event_id` is a digest of the platform's own id for the event, by which a home knows it again.
"""
VOIDED = "voided"
_TYPES = REQUIRED | {name: kind for name, (kind, _) in OPTIONAL.items()}


@dataclass(frozen=True)
class LeftOut:
    """The rows that were not counted for one reason."""

    reason: str
    rows: int
    example: str


@dataclass(frozen=True)
class Tally:
    """How many rows were read, and which of them were left out."""

    rows: int
    left_out: tuple[LeftOut, ...]
    latest: tuple[datetime, ...]
    """The times of the last two rows that were left out, the later first."""

    @property
    def rows_left_out(self) -> int:
        """How many rows were left out, for all reasons."""
        return sum(group.rows for group in self.left_out)

    def reasons(self, most: int) -> str:
        """The commonest reasons, each with its count."""
        return ", ".join(f"{group.reason} ({group.rows:,})" for group in self.left_out[:most])

    @property
    def newest(self) -> datetime | None:
        """The time up to which left-out rows show the export to reach. One stray row cannot move it."""
        return self.latest[1] if len(self.latest) > 1 else None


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
    attach_rows(db.read_parquet([glob.escape(file) for file in files], union_by_name=True, hive_partitioning=False))


def attach_rows(stored: duckdb.DuckDBPyRelation) -> None:
    """Make the view `rows_read` of a relation of `typed` rows, which is read again whenever the view is."""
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
    """Count the rows that the readers gave, and those that they left out."""
    rows = db.execute("select count(*) from rows_read").fetchall()[0][0]
    groups = db.execute(f"""
        select if(voided is null, left_out, '{VOIDED}'), count(*),
            min(coalesce(example, concat_ws(', ', course_id, learner_id, time))), max(time, 2)
        from rows_read where left_out is not null or voided is not null group by all
    """).fetchall()
    latest = tuple(time for *_, times in groups for time in times or ())
    return combined([Tally(rows, tuple(LeftOut(*group[:3]) for group in groups), latest)])


def combined(tallies: Sequence[Tally]) -> Tally:
    """One tally of all, with the commonest reason first."""
    by_reason = defaultdict(list)
    for group in (group for part in tallies for group in part.left_out):
        by_reason[group.reason].append(group)
    left_out = [
        LeftOut(reason, sum(group.rows for group in groups), min(group.example for group in groups))
        for reason, groups in sorted(by_reason.items())
    ]
    latest = tuple(sorted((time for part in tallies for time in part.latest), reverse=True)[:2])
    return Tally(sum(part.rows for part in tallies), tuple(sorted(left_out, key=lambda group: -group.rows)), latest)


def settle(db: duckdb.DuckDBPyConnection, as_of: date | None = None) -> None:
    """From `rows_read` as it stood at the end of `as_of`, make the views `events` and `signs`. Staff are in `events`.

    The views `left_out_later`, `ids_of_names` and `rewritten` say what that took. It may be called again for
    another day.
    """
    end = f"date '{as_of.isoformat()}' + 1" if as_of else "timestamp 'infinity'"
    known = f"where time is null or time < {end}" if as_of else ""
    # A plain false lets DuckDB drop the test, and every filter on `left_out` in a log that leaves nothing out.
    void = f"voided < {end}" if db.execute(f"from rows_read where voided < {end} limit 1").fetchall() else "false"
    db.execute(_ROWS_KNOWN.format(void=void, known=known))
    any_without_id = db.execute("from rows_known where learner_id is null and name is not null limit 1").fetchall()
    db.execute(_IDS_OF_NAMES if any_without_id else f"{_IDS_OF_NAMES} limit 0")
    by_name = db.execute("from ids_of_names limit 1").fetchall()
    db.execute(f"create or replace view identified as {_IDS_FROM_NAMES if by_name else 'from rows_known'}")
    overlap = _files_overlap(db)
    if overlap:
        db.execute(f"create or replace table counted_once as {_OVERLAPS_ONCE}")
    db.execute(f"create or replace view events as {_KEPT_ONCE if overlap else _KEPT}")
    later = [_SHARED_NAMES if by_name else None, _REPEATS if overlap else None, "select '', 0, ''"]
    db.execute(f"create or replace view left_out_later as {' union all '.join(filter(None, later))}")
    db.execute(_SIGNS)
    db.execute(_REWRITTEN.format(end=end))


def _files_overlap(db: duckdb.DuckDBPyConnection) -> bool:
    """Whether two files cover the same time in a course. If so, the table `shared_days` says when."""
    if not db.execute("from rows_read where file > 0 limit 1").fetchall():
        return False
    # Taking all courses as one is quicker, and is enough to show that files follow one another.
    queries = (_SHARED_DAYS.format(course=course) for course in ("null", "course_id"))
    return all(db.execute(query).execute("from shared_days limit 1").fetchall() for query in queries)


def discard(db: duckdb.DuckDBPyConnection) -> None:
    """Free the memory of the stored rows, once they are counted. The views that read them stop working."""
    for (table,) in db.execute("select table_name from duckdb_tables()").fetchall():
        if table.startswith("rows_") or table in ("counted_once", "people"):
            db.execute(f"drop table {table}")


def keep_learners(db: duckdb.DuckDBPyConnection, set_apart: Mapping[str, set[str]]) -> None:
    """Make the view `learner_events`: `events` without those of the ids that are set apart in each course."""
    db.execute(
        "create table set_apart as select unnest(?::varchar[]) as course_id, unnest(?::varchar[]) as learner_id",
        [[course for course, ids in set_apart.items() for _ in ids], [id for ids in set_apart.values() for id in ids]],
    )
    db.execute("create view learner_events as from events anti join set_apart using (course_id, learner_id)")


_ROWS_KNOWN = f"""
    create or replace view rows_known as
    select * replace (if({{void}}, '{VOIDED}', left_out) as left_out, if({{void}}, null, sign) as sign)
    from rows_read {{known}}
"""

_SIGNS = """
    create or replace view signs as
    select course_id, learner_id, name, coalesce(time, timestamp '1970-01-01') as time, sign, object,
        if(identified.time is null, null, work) as work, title, extended
    from identified where sign is not null and course_id is not null and learner_id is not null
"""

_IDS_OF_NAMES = """
    create or replace table ids_of_names as
    with without_id as (
        select course_id, name, min(time) as since from rows_known
        where learner_id is null and name is not null and (left_out is null or sign is not null) group by all
    ), with_id as (
        select course_id, name, since, learner_id, min(time) as first
        from rows_known join without_id using (course_id, name) where learner_id is not null group by all
    )
    select course_id, name, without_id.since, count(learner_id) as ids, min(learner_id) as known_id, max(first) as until
    from without_id left join with_id using (course_id, name) group by all
"""

_SHARED_NAME = "no id, and a name that several people have"

_IDS_FROM_NAMES = f"""
    select rows_known.* replace (
        coalesce(learner_id, case ids when 0 then name when 1 then known_id end) as learner_id,
        coalesce(left_out, case when learner_id is null and ids > 1 then '{_SHARED_NAME}' end) as left_out
    )
    from rows_known left join ids_of_names using (course_id, name)
"""

_SHARED_NAMES = f"""
    select '{_SHARED_NAME}', count(*), min(concat_ws(', ', course_id, name, time))
    from identified where left_out = '{_SHARED_NAME}'
"""

# A row changes what was known before it when it voids an earlier one, or gives a name an id.
_REWRITTEN = """
    create or replace view rewritten as
    select since, until from (
        select time as since, voided as until from rows_read where voided < {end}
        union all select since, until from ids_of_names
    ) where since::date < until::date
"""

# Only on these days can an event be in two files, which is all that the costly comparison below needs to look at.
_SHARED_DAYS = """
    create or replace table shared_days as
    with spans as (
        select {course} as course, file, min(time) as first, max(time) as last
        from rows_known where left_out is null group by all
    ), shared as (
        select first, last, max(last) over earlier_files as covered_until from spans
        window earlier_files as (
            partition by course order by first, last rows between unbounded preceding and 1 preceding
        )
    )
    select distinct unnest(generate_series(first::date, least(last, covered_until)::date, interval 1 day))::date as day
    from shared where first <= covered_until
"""
_ON_A_SHARED_DAY = "time::date in (from shared_days)"

_KEPT = """
    select course_id, learner_id, time, event, count, object, source, name, 1 as rows
    from identified where left_out is null
"""

_KEPT_ONCE = f"{_KEPT} and not {_ON_A_SHARED_DAY} union all select * exclude (all_rows) from counted_once"

# Repeats within a file are real, so an event counts as often as the file that holds it most often has it. A plain
# table has lost the `detail` that tells a platform's events apart, so it is compared by each file's total.
_OVERLAPS_ONCE = f"""
    with in_each_file as (
        select course_id, learner_id, time, event, object, source, detail, file,
            sum(count) as count, count(*) as rows, min(name) as name
        from identified where left_out is null and {_ON_A_SHARED_DAY} group by all
    ), with_totals as (
        select *, sum(count) over in_file as file_count, sum(rows) over in_file as file_rows from in_each_file
        window in_file as (partition by course_id, learner_id, time, event, object, source, file)
    ), of_each_detail as (
        select course_id, learner_id, time, event, object, source, detail, min(name) as name, sum(rows) as all_rows,
            max(count) as count, max(rows) as rows, max(file_count) as file_count, max(file_rows) as file_rows
        from with_totals group by all
    )
    select course_id, learner_id, time, event,
        greatest(sum(count) filter (detail <> 0), max(file_count))::integer as count, object, source, min(name) as name,
        greatest(sum(rows) filter (detail <> 0), max(file_rows))::integer as rows, sum(all_rows)::integer as all_rows
    from of_each_detail group by course_id, learner_id, time, event, object, source
"""

_REPEATS = """
    select 'also in another file', sum(all_rows - rows), min(concat_ws(', ', course_id, learner_id, time, event))
    from counted_once where all_rows > rows
"""
