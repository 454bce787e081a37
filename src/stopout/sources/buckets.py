"""Sorting a large log's rows into scratch files by course, so that each part can be worked on alone."""

import zlib
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from uuid import uuid4

from stopout import sources
from stopout.core import events
from stopout.engine.sql import literal
from stopout.engine.workspace import Limits, Workspace, open_workspace
from stopout.sources.batches import Scan
from stopout.sources.files.layouts import Typed
from stopout.sources.files.text import head

# Scratch files are read once. Small buffers stay in cache, which makes writing them nearly twice as fast.
LIGHT_PARQUET = "format parquet, compression uncompressed, write_bloom_filter false, row_group_size 30000"
ROWS_BUFFERED = 100_000
SAMPLE_BYTES = 1 << 16
PARQUET_ROW_BYTES = 6
LONGEST_TYPICAL_ROW = 2000


@dataclass(frozen=True)
class Written:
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
            events.settle(workspace.db, self.as_of)
            yield workspace


def write_buckets(batch: sources.Batch, folder: Path, buckets: int, item_text: bool, limits: Limits) -> Written:
    """Each attempt writes to a folder of its own, so what a dying worker leaves behind is never read."""
    files: dict[int, list[str]] = {}
    with open_workspace(**vars(limits)) as workspace:
        workspace.db.execute(f"set partitioned_write_flush_threshold = {ROWS_BUFFERED}")
        with sources.explaining_failures():
            for rows in batch.rows(workspace.db):
                target = folder / uuid4().hex
                events.typed(rows, item_text).query(
                    "typed",
                    f"""copy (select *, hash(course_id) % {buckets} as bucket from typed)
                        to {literal(target)} (partition_by (bucket), {LIGHT_PARQUET})""",
                )
                for path in target.glob("*/*.parquet"):
                    files.setdefault(int(path.parent.name.removeprefix("bucket=")), []).append(str(path))
        if not files:
            return Written(events.Tally(0, (), None), files)
        events.attach(workspace.db, [path for paths in files.values() for path in paths])
        return Written(events.tally(workspace.db), files)


def frame_of(scan: Scan) -> object:
    return scan.layout.frame if isinstance(scan.layout, Typed) else None


def estimate_rows(batch: sources.Batch) -> int:
    """Roughly, from the lines in the first bytes of each shape of file."""
    rows = 0.0
    for scan in batch.scans:
        if (frame := frame_of(scan)) is not None:
            rows += len(frame) if isinstance(frame, Sized) else 0
            continue
        size = sum(part.size for part in scan.parts)
        path = Path(max(scan.parts, key=lambda part: part.size).path)
        with path.open("rb") as file:
            start = file.read(SAMPLE_BYTES)
        if start.startswith(b"PAR1"):
            rows += size / PARQUET_ROW_BYTES
            continue
        text, _ = head(path, SAMPLE_BYTES)
        packed = len(zlib.compress(text.encode())) if text.encode()[:64] not in start else len(text)
        rows += size * max(text.count("\n"), len(text) / LONGEST_TYPICAL_ROW) / max(packed, 1)
    return int(rows)
