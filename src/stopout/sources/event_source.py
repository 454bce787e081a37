"""Where a log comes from: files, a data frame, or anything else that yields tables of events."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import duckdb

from stopout.core.errors import StopoutError
from stopout.engine.sql import in_order, literal
from stopout.engine.workspace import Workspace, is_disk_full
from stopout.sources.files.finding import File, find, scratch_file
from stopout.sources.files.preview import unique_names


@runtime_checkable
class EventSource(Protocol):
    """A supplier of a platform's rows, such as a database or an API. Pass one wherever a log is taken.

    It may also have the methods `roster(db)`, `courses(db)` and `work(db)`. Each returns the table that the option of
    its name takes, and is called only if that option is not given.
    """

    def events(self, db: duckdb.DuckDBPyConnection) -> Iterable[Any]:
        """Yield tables as the platform has them: DuckDB relations (which `db` can make), data frames or paths.

        Each is read once, before the next is asked for, and is recognised like a file. Overlaps count once.
        """


@dataclass(frozen=True)
class Given:
    """The source of one path or data frame that a user passed."""

    table: Any

    def events(self, db: duckdb.DuckDBPyConnection) -> Iterable[Any]:
        """Yield it as it is."""
        yield self.table


def is_frame(value: Any) -> bool:
    """Whether a value is a table of pandas, Polars, Arrow or DuckDB."""
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "collect_schema")


def as_sources(log: Any) -> list[EventSource]:
    """The sources that the argument `log` stands for."""
    given = log if isinstance(log, list | tuple) else [log]
    if not given:
        raise StopoutError("No log was given.")
    # A frame's column called events would pass for the method.
    return [each if not is_frame(each) and isinstance(each, EventSource) else Given(each) for each in given]


def offered_table(sources: Sequence[EventSource], option: str, db: duckdb.DuckDBPyConnection) -> Any:
    """The table that one of the sources has for the option `roster`, `courses` or `work`, or None."""
    offers = [getattr(source, option)(db) for source in sources if hasattr(source, option)]
    tables = [table for table in offers if table is not None]
    if len(tables) > 1:
        raise StopoutError(f"Several sources have a table for `{option}`. Join them, and pass that as `{option}`.")
    return tables[0] if tables else None


def files_of(table: Any, workspace: Workspace, source: EventSource | None = None) -> list[File]:
    """The files that a path names, or a Parquet copy of a relation or frame in the scratch folder.

    With a copy a database is asked only once, and the rows can be read in parts, or by a cluster's workers.
    """
    if isinstance(table, str | os.PathLike):
        return find(table)
    if not is_frame(table):
        raise StopoutError(f"Expected a path, a data frame or an EventSource, not {type(table).__name__}.")
    label = "The data frame" if isinstance(source, Given | None) else type(source).__name__
    path = scratch_file(workspace.scratch)
    try:
        with in_order(workspace.db):
            _as_relation(table, workspace.db).write_parquet(str(path))
    except duckdb.Error as error:
        if is_disk_full(error):
            raise
        raise StopoutError(f"{label} cannot be read: {str(error).splitlines()[0]}") from error
    return [File(path, label, fetched=True)]


@dataclass(frozen=True)
class _ArrowStream:
    """Shows DuckDB only a frame's Arrow stream, which it reads without pyarrow."""

    frame: Any

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)


def _as_relation(table: Any, db: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(table, pandas.DataFrame):
        if any(name is not None and name not in table.columns for name in table.index.names):
            table = table.reset_index()
        rows = db.from_df(table.set_axis(unique_names(map(str, table.columns)), axis="columns"))
    elif isinstance(table, duckdb.DuckDBPyRelation):
        rows = table
    else:
        rows = db.from_arrow(_ArrowStream(table.collect() if hasattr(table, "collect") else table))
    # Parquet would round an id of 128 bits.
    wide = [name for name, kind in zip(rows.columns, rows.types, strict=True) if kind.id.endswith("hugeint")]
    among = f"in {literal(wide)}"
    return rows.project(f"columns(lambda c: c not {among}), columns(lambda c: c {among})::varchar") if wide else rows
