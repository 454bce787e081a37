"""A batch: files of one shape, and the query that turns them into rows of the plain event table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

import duckdb

from stopout.core.events import KIND, OPTIONAL
from stopout.core.kinds import KINDS
from stopout.core.signs import Sign
from stopout.engine.sql import literal
from stopout.sources.files import limits
from stopout.sources.files.layouts import Layout, Typed
from stopout.sources.row_types import STAFF_SIGNS, RowType
from stopout.sources.times.clock import POSSIBLE

EXAMPLE_LETTERS = 300


@dataclass(frozen=True)
class Query:
    """A reader's SQL, which turns a platform's fields into events."""

    sql: str
    """Selects from `fields` all that it has, with `course_id`, `learner_id`, `time`, `row_type` and any optional
    columns of the event table. `fields` has the wanted fields, and `file`, the file's number in the log."""
    staff: bool = False
    """Whether any row can be a sign of staff."""
    whole: bool = False
    """Whether a row in one file can change what a row in another means."""


@dataclass(frozen=True)
class NumberedFile:
    """A file of a log. Rows name it by its `number`."""

    path: str
    size: int
    number: int


@dataclass(frozen=True)
class Scan:
    """Files that DuckDB can read in one go."""

    layout: Layout
    wanted: Mapping[str, str | None]
    files: tuple[NumberedFile, ...]

    def sql(self, rejects: str | None = None) -> str:
        """SQL for the wanted fields and `file`. Lines that cannot be split go to the table `rejects`."""
        numbers = [file.number for file in self.files]
        file = numbers[0] if len(numbers) == 1 else f"{literal(numbers)}[file_index::int + 1]"
        scan = self.layout.scan([file.path for file in self.files], self.wanted, rejects)
        return f"select *, {file} as file from ({scan})"


@dataclass(frozen=True)
class Batch:
    """Files that are read together, and their reader's query."""

    scans: Sequence[Scan]
    query: Query = field(repr=False)
    numbered: bool
    """Whether the log has several files, so that rows must say which they came from."""
    counted: int = 0
    """The number of rows that come from no scan."""

    @property
    def line(self) -> str:
        """SQL that shows a record as its file has it."""
        return self.scans[0].layout.line

    def split(self, n: int) -> list["Batch"]:
        """At most `n` batches of about the same size, which together give the same rows."""
        if self.query.whole or len(self.scans) > 1 or n < 2:
            return [self]
        (scan,) = self.scans
        shares: list[list[NumberedFile]] = [[] for _ in range(n)]
        sizes = [0] * n
        for file in sorted(scan.files, key=lambda file: -file.size):
            lightest = sizes.index(min(sizes))
            shares[lightest].append(file)
            sizes[lightest] += file.size + 1
        return [replace(self, scans=[replace(scan, files=tuple(share))]) for share in shares if share]

    def rows(self, db: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyRelation]:
        """Rows of the event table. Consume each relation before the next, which has the lines that it rejected."""
        tables = [f"rejects_{uuid4().hex}" for _ in self.scans]
        fields = " union all ".join(f"({scan.sql(table)})" for scan, table in zip(self.scans, tables, strict=True))
        yield self._finish(db.sql(f"with fields as ({fields}) from ({self.query.sql})"), self.line)
        for table in () if isinstance(self.scans[0].layout, Typed) else tables:
            if db.execute(f"from {table} limit 1").fetchall():
                yield db.sql(_REJECTED.format(table=table))
            db.execute(f"drop table {table}; drop table {table}_scans")

    def _finish(self, mapped: duckdb.DuckDBPyRelation, line: str) -> duckdb.DuckDBPyRelation:
        """Apply the checks that all formats share, and turn each row's type into its `event` or `left_out`."""
        given = [name for name in OPTIONAL if name in mapped.columns and (name != "file" or self.numbered)]
        nameless = "learner_id is null and name is null" if "name" in given else "learner_id is null"
        bad_count = f"when count is null or count < 0 then {RowType.BAD_COUNT} when count = 0 then {RowType.ZERO_COUNT}"
        texts = [name for name in ("course_id", "learner_id", "name") if name in mapped.columns]
        too_long = " or ".join(f"strlen({name}::varchar) > {limits.ID_BYTES}" for name in texts)
        checked = mapped.project(f"""
            * replace (case when time {POSSIBLE} then time end as time),
            case when broken and row_type <> {RowType.NOT_AN_EVENT} then {RowType.BROKEN_LINE}
                when {too_long} then {RowType.BROKEN_LINE}
                when row_type > {RowType.OTHER} then row_type
                when time is null or time not {POSSIBLE} then {RowType.BAD_TIME}
                when {nameless} then {RowType.BLANK_LEARNER}
                when course_id is null then {RowType.BLANK_COURSE}
                {bad_count if "count" in given else ""}
                else row_type end as final
        """)
        if {"sign", "object"} <= {*given} and "work" not in given:
            given.append(
                f"case when sign = {Sign.HANDED_IN} and final <= {RowType.OTHER} then object::varchar end as work"
            )
        if self.query.staff:
            signs = " ".join(f"when {row_type} then {sign}" for row_type, sign in STAFF_SIGNS.items())
            own = "sign" if "sign" in given else "null"
            given = [*(name for name in given if name != "sign"), f"coalesce({own}, case final {signs} end) as sign"]
        blank = rf"time is null and learner_id is null and regexp_full_match({line}, '[\s,;|`]*')"
        reasons = [row_type.words for row_type in RowType]
        columns = [
            "course_id, learner_id, time",
            f"({literal(KINDS)}::{KIND}[])[least(final, {RowType.OTHER})] as event",
            *given,
            f"case when final > {RowType.OTHER} then {literal(reasons)}[final] end as left_out",
            f"case when final > {RowType.OTHER} then left({line}, {EXAMPLE_LETTERS}) end as example",
        ]
        return checked.filter(f"case when final > {RowType.OTHER} then not ({blank}) else true end").project(
            ", ".join(columns)
        )


# DuckDB rejects a row once for each fault that it has.
_REJECTED = rf"""
    with rejected as (
        select bool_or(error_type = 'INVALID ENCODING') as foreign_bytes,
            trim(any_value(csv_line), chr(10) || chr(13)) as line
        from {{table}} as faults group by file_id, faults.line
    )
    select null as course_id, null as learner_id, null as time, 'other' as event,
        if(foreign_bytes, '{RowType.BAD_ENCODING.words}', '{RowType.BROKEN_LINE.words}') as left_out,
        left(line, {EXAMPLE_LETTERS}) as example
    from rejected where not regexp_full_match(line, '[\s,;|`\x1a]*')
"""
