"""Changing what a home holds, all at once or not at all.

A Parquet file is written whole under a new name, and becomes part of the home when the database commits a row that
names it. So a crash leaves at worst a file that no row names, and the next change removes it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import duckdb

from stopout.core.events import OPTIONAL, REQUIRED
from stopout.store.encoding import encoded
from stopout.store.home import Home, unusable
from stopout.store.kept_log import Kept, read_rows
from stopout.store.models import Source


@contextmanager
def changing(home: Home) -> Iterator[None]:
    """Hold the home for a change, and afterwards remove the files that are no part of it."""
    with home.alone():
        try:
            yield
        finally:
            named = set(Source.objects.values_list("file", flat=True))
            for path in home.events.glob("[0-9a-f]" * 32 + ".parquet"):
                if path.name not in named:
                    path.unlink()


def write_rows(home: Home, db: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation) -> tuple[str, dict]:
    """Write event rows to a new file. Gives its name, and its `rows`, its `courses` and the `columns` that it uses."""
    path = home.events / f"{uuid4().hex}.parquet"
    try:
        rows.write_parquet(str(path), compression="zstd")
        path.chmod(0o600)
        _sync(path)
    except (OSError, duckdb.Error) as error:
        if isinstance(error, OSError) or path.name in str(error):  # else it is the scratch folder's disk
            raise unusable(home.path, error) from error
        raise
    optional = [name for name in OPTIONAL if name != "example"]
    uses = ", ".join(f'bool_or("{name}" is distinct from {OPTIONAL[name][1]})' for name in optional)
    totals = f"count(*), list(distinct course_id) filter (left_out is null), {uses}"
    ((count, courses, *used),) = read_rows(db, [str(path)]).aggregate(totals).fetchall()
    columns = [*REQUIRED, *(name for name, is_used in zip(optional, used, strict=True) if is_used)]
    return path.name, {"rows": count, "courses": sorted(courses or ()), "columns": columns}


def _sync(path: Path) -> None:
    """Have a new file, and its name, on the disk before the database speaks of it."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def save_sources(sources: list[Kept]) -> None:
    """Make these the home's sources. Call it in a transaction."""
    Source.objects.exclude(pk__in=[source.pk for source in sources if source.pk]).delete()
    positions = dict(Source.objects.values_list("pk", "position"))
    for position, source in enumerate(sources):
        if not source.pk:
            content = encoded(source.content)
            source.pk = Source.objects.create(kind=source.kind, file=source.file, position=position, content=content).pk
        elif positions[source.pk] != position:
            Source.objects.filter(pk=source.pk).update(position=position)
