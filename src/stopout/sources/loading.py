"""From the files that a user names to the plain event table: whole, or in parts that each hold whole courses."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stopout import sources
from stopout.core import events
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.settling import settle
from stopout.engine import cluster
from stopout.engine.shards import Local, Shards
from stopout.engine.workspace import Limits, Workspace, open_workspace
from stopout.people.census import Census, merged
from stopout.people.courses import respelled
from stopout.people.register import Register
from stopout.sources.buckets import Bucket, Written, estimate_rows, write_buckets

if TYPE_CHECKING:
    from distributed import Client

BYTES_PER_ROW = 250
"""What an event costs in memory, from reading it to counting it."""
BYTES_PER_ROW_COUNTED = 40
"""What it costs once it is counted into a learner's day."""
MEMORY_PER_TASK = 10**9
"""Enough for a bucket of `ROWS_PER_BUCKET`."""
ROWS_PER_BUCKET = 3_000_000
MOST_BUCKETS = 400
"""Each has a file open while rows are sorted into it."""


@dataclass(frozen=True)
class LoadedLog:
    """A log that is held whole in one database, as the views `events` and `signs`."""

    workspace: Workspace
    log: sources.Log
    tally: events.Tally

    def open(self) -> AbstractContextManager[Workspace]:
        """Its workspace, as a `Bucket` gives its own."""
        return nullcontext(self.workspace)

    def as_parts(self) -> "LogParts":
        """The same log, as its one part."""
        return LogParts(self.workspace, self.log, self.tally, Local([self]), in_one_piece=True)


LogPart = LoadedLog | Bucket


@dataclass(frozen=True)
class LogParts:
    """A log in parts that each hold whole courses."""

    workspace: Workspace
    log: sources.Log
    tally: events.Tally
    parts: Shards[LogPart]
    in_one_piece: bool = False

    def discard_rows(self) -> None:
        """Free the memory of rows that will not be counted again. Those in buckets take none."""
        if self.in_one_piece:
            events.discard(self.workspace.db)
            self.workspace.release_memory()


@contextmanager
def open_events(
    source: Any, options: Options, as_of: date | None = None, progress: Progress = silent, check: bool = True
) -> Iterator[LoadedLog]:
    """Read `source` up to `as_of` into one database. With `check`, refuse a log that is too broken to use."""
    if options.scheduler:
        raise StopoutError("Only predict, backtest, convert, add and run work on a cluster: leave out `scheduler`.")
    with open_workspace(**vars(Limits.of(options))) as workspace:
        progress("Reading the log", None)
        yield _load(workspace, sources.open_log(source, options, workspace), as_of, True, check)


@contextmanager
def open_parts(
    source: Any, options: Options, as_of: date | None = None, progress: Progress = silent, item_text: bool = False
) -> Iterator[LogParts]:
    """Read a log as one part if it fits in memory, else as buckets. Without `item_text`, `object` is a hash."""
    with (
        open_workspace(**vars(Limits.of(options))) as workspace,
        cluster.connect(options.scheduler) if options.scheduler else nullcontext() as client,
    ):
        progress("Reading the log", None)
        log = sources.open_log(source, options, workspace)
        with sources.explaining_failures():
            rows = sum(estimate_rows(batch, workspace.db) for batch in log.batches)
        limits = replace(workspace.limits, scratch=workspace.scratch)
        if client is None and rows * BYTES_PER_ROW <= limits.memory:
            yield _load(workspace, log, as_of, item_text, True).as_parts()
            return

        if client is None:
            tasks = max(1, min(limits.threads, limits.memory // MEMORY_PER_TASK))
            each = replace(limits, memory=limits.memory // tasks, threads=limits.threads // tasks)
            count = _bucket_count(rows, each, tasks)
            written: list[Written] = []
            for batch in log.batches:
                progress("Reading the log", len(written) / len(log.batches) or None)
                written.append(write_buckets(batch, workspace.scratch, count, item_text, limits))
        else:
            tasks, each = cluster.task_slots(client), replace(limits, threads=options.threads or 1)
            count = _bucket_count(rows, each, tasks)
            written = read_on_cluster(client, log, count, item_text, each)

        tally = events.combined([part.tally for part in written])
        sources.check(tally, log)
        files = ([path for part in written for path in part.files.get(bucket, ())] for bucket in range(count))
        buckets = [Bucket(paths, as_of, each) for paths in files if paths]
        spill = workspace.scratch if tally.rows * BYTES_PER_ROW_COUNTED > limits.memory else None
        yield LogParts(
            workspace, log, tally, cluster.OnCluster(client, buckets) if client else Local(buckets, tasks, spill)
        )


def read_on_cluster(client: "Client", log: sources.Log, buckets: int, item_text: bool, each: Limits) -> list[Written]:
    """Have the workers sort a log's rows into buckets, in the scratch folder of `each` task."""
    assert each.scratch
    inputs = [Path(scan.files[0].path) for batch in log.batches for scan in batch.scans]
    cluster.check_workers(client, [each.scratch, *inputs])
    shares = [share for batch in log.batches for share in batch.split(2 * cluster.task_slots(client))]
    return cluster.OnCluster(client, shares).gather(write_buckets, each.scratch, buckets, item_text, each)


def settled_on(part: LogPart, day: date) -> LogPart:
    """The part as it stood at the end of `day`. One that is in memory is changed in place."""
    if isinstance(part, Bucket):
        return replace(part, as_of=day)
    settle(part.workspace.db, day)
    return part


def register_of(censuses: Sequence[Census], log: sources.Log) -> Register:
    """The register of all the parts. Now that the log's courses are known, its schedules take their spelling."""
    census = merged(censuses)
    log.schedules = respelled(log.schedules, log.listed_courses, census.courses.tolist())
    return Register(census, log.roster, log.registrations, log.given_roles)


def rows_per_part(limits: Limits) -> int:
    """How many rows can be counted at once."""
    return min(ROWS_PER_BUCKET, limits.memory // (2 * BYTES_PER_ROW))


def _bucket_count(rows: int, limits: Limits, tasks: int) -> int:
    return min(max(-(-rows // rows_per_part(limits)), tasks), MOST_BUCKETS)


def _load(workspace: Workspace, log: sources.Log, as_of: date | None, item_text: bool, check: bool) -> LoadedLog:
    with sources.explaining_failures():
        events.store(workspace.db, (rows for batch in log.batches for rows in batch.rows(workspace.db)), item_text)
    tally = events.tally(workspace.db)
    if check:
        sources.check(tally, log)
    settle(workspace.db, as_of)
    return LoadedLog(workspace, log, tally)
