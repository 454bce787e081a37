"""Sorting a large log's rows into scratch files by course, so that each part can be worked on alone."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb

from stopout import sources
from stopout.core import events
from stopout.core.settling import settle
from stopout.engine.partitions import write_partitions
from stopout.engine.workspace import Limits, Workspace, open_workspace
from stopout.sources.batches import Scan
from stopout.sources.files.layouts import Typed, file_list
from stopout.sources.files.text import head

SAMPLE_BYTES = 1 << 16
LONGEST_TYPICAL_ROW = 2000


@dataclass(frozen=True)
class Written:
    """What one batch put into the buckets."""

    tally: events.Tally
    files: dict[int, list[str]]
    """By bucket."""


@dataclass(frozen=True)
class Bucket:
    """All the rows of some courses."""

    files: list[str]
    as_of: date | None
    limits: Limits

    @contextmanager
    def open(self) -> Iterator[Workspace]:
        """A workspace with the views `events` and `signs`."""
        with open_workspace(**vars(self.limits)) as workspace:
            events.attach(workspace.db, self.files)
            settle(workspace.db, self.as_of)
            yield workspace


def write_buckets(batch: sources.Batch, folder: Path, buckets: int, item_text: bool, limits: Limits) -> Written:
    """Sort a batch's rows into buckets."""
    files: dict[int, list[str]] = {}
    with open_workspace(**vars(limits)) as workspace:
        bucket_of = f"hash(course_id) % {buckets}"
        with sources.explaining_failures():
            for rows in batch.rows(workspace.db):
                written = write_partitions(workspace.db, events.typed(rows, item_text), bucket_of, folder)
                for bucket, paths in written.items():
                    files.setdefault(bucket, []).extend(paths)
        if not files:
            return Written(events.Tally(0, (), ()), files)
        events.attach(workspace.db, [path for paths in files.values() for path in paths])
        return Written(events.tally(workspace.db), files)


def estimate_rows(batch: sources.Batch, db: duckdb.DuckDBPyConnection) -> int:
    """Roughly how many rows a batch has, judged by the largest file of each scan."""
    scanned = sum(_rows_per_byte(scan, db) * sum(file.size for file in scan.files) for scan in batch.scans)
    return batch.counted + int(scanned)


def _rows_per_byte(scan: Scan, db: duckdb.DuckDBPyConnection) -> float:
    largest = max(scan.files, key=lambda file: file.size)
    if isinstance(scan.layout, Typed):
        return (
            db.execute(f"select count(*) from read_parquet({file_list([largest.path])})").fetchall()[0][0]
            / largest.size
        )
    with Path(largest.path).open("rb") as file:
        start = file.read(SAMPLE_BYTES)
    text, _ = head(Path(largest.path), SAMPLE_BYTES)
    is_packed = text.encode()[:64] not in start
    size = len(zlib.compress(text.encode())) if is_packed else len(text)
    return max(text.count("\n"), len(text) / LONGEST_TYPICAL_ROW) / max(size, 1)
