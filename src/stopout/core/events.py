"""The plain event table: its columns, and storing and tallying the rows that readers give.

This may run wherever a batch can be read. `settling` then makes events of the rows.
"""

import glob
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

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


def discard(db: duckdb.DuckDBPyConnection) -> None:
    """Free the memory of the stored rows, once they are counted. The views that read them stop working."""
    for (table,) in db.execute("select table_name from duckdb_tables()").fetchall():
        if table.startswith("rows_") or table in ("counted_once", "people"):
            db.execute(f"drop table {table}")
