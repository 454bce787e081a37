"""From the files that a user names to the plain event table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

from stopout import events, readers
from stopout.options import Options
from stopout.progress import Progress, silent
from stopout.workspace import Workspace, open_workspace


@dataclass(frozen=True)
class Loaded:
    """A log whose views `events` and `staff_signs` stand in the workspace's database."""

    workspace: Workspace
    log: readers.Log
    tally: events.Tally


@contextmanager
def open_events(
    source: Any, options: Options, as_of: date | None = None, progress: Progress = silent, check: bool = True
) -> Iterator[Loaded]:
    """Read `source` up to `as_of`. With `check`, refuse a log that is too broken to use."""
    with open_workspace(options.memory, options.threads) as workspace:
        progress("Reading the log", None)
        log = readers.open_log(source, options, workspace, as_of)
        with readers.explaining_failures():
            events.store(workspace.db, (rows for batch in log.batches for rows in batch.rows(workspace.db)))
        tally = events.tally(workspace.db)
        if check:
            readers.check(tally, log)
        events.settle(workspace.db, tally.files > 1, as_of)
        yield Loaded(workspace, log, tally)
