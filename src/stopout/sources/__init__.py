"""From what platforms export to rows of the plain event table.

An `EventSource` yields tables. Each is previewed (`files`) and recognised (`recognition`) by a reader in `platforms`.
Tables of one shape make a `Batch`, which is one DuckDB query, and `loading` runs the batches.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stopout.core.options import Options
from stopout.engine.workspace import Workspace
from stopout.sources.batches import Batch, NumberedFile, Scan
from stopout.sources.checks import check, check_damage, explaining_failures
from stopout.sources.event_source import EventSource, as_sources, offered_table
from stopout.sources.export import Export
from stopout.sources.log import Log
from stopout.sources.recognition import Recognised, recognise
from stopout.sources.tables.companions import Companions
from stopout.sources.tables.courses import read_courses
from stopout.sources.tables.rosters import read_roster
from stopout.sources.tables.work import read_work
from stopout.sources.times import dates

__all__ = [
    "Batch",
    "EventSource",
    "Log",
    "RecognisedLog",
    "check",
    "check_damage",
    "explaining_failures",
    "open_log",
    "read_tables",
]


class RecognisedLog(ABC):
    """A log that was recognised earlier, and so can open itself."""

    @abstractmethod
    def open(self, workspace: Workspace) -> Log:
        """The log, with its own roster, courses and work."""


def open_log(log: Any, options: Options, workspace: Workspace, opened: Log | None = None) -> Log:
    """Recognise a file, folder, archive, glob, data frame or `EventSource`, or a list of them, and plan its reading.

    `opened` is the `Log` to fill in, which may already know the names of courses.
    """
    if isinstance(log, RecognisedLog):
        return log.open(workspace)
    sources, opened = as_sources(log), opened or Log()
    dates.check_options(options, workspace.db)
    with explaining_failures():
        matches, files = recognise(sources, options, workspace, opened.notes)
        opened.formats = tuple(dict.fromkeys(match.platform.NAME for match in matches))
        opened.files = len(matches)
        opened.paths = frozenset(Path(m.preview.file.label).resolve() for m in matches if not m.preview.file.fetched)
        companions = Companions(files, workspace, options.encoding)
        for scan, alike in _by_shape(matches):
            export = Export([match.preview for match in alike], scan, options, workspace, companions, opened)
            _add(opened.batches, Batch([scan], alike[0].platform.plan(export), numbered=len(matches) > 1))
    read_tables(sources, opened, options, workspace)
    if options.kinds is not None and "table" not in opened.formats:
        opened.notes.append("`kinds` has no effect here: it is for tables that are not a known platform's export.")
    opened.notes = list(dict.fromkeys(opened.notes))
    return opened


def read_tables(sources: Sequence[EventSource], opened: Log, options: Options, workspace: Workspace) -> None:
    """Give `opened` the courses, roster and work that the options name, or else that the sources offer."""
    with explaining_failures():
        courses = offered_table(sources, "courses", workspace.db) if options.courses is None else options.courses
        if courses is not None:
            opened.schedules |= read_courses(courses, opened, options, workspace)
        roster = offered_table(sources, "roster", workspace.db) if options.roster is None else options.roster
        if roster is not None:
            opened.roster = read_roster(roster, opened, options, workspace)
        work = offered_table(sources, "work", workspace.db) if options.work is None else options.work
        if work is not None:
            given = read_work(work, opened, options, workspace)
            opened.work = given + [table for table in opened.work if table.report]


def _by_shape(matches: list[Recognised]) -> list[tuple[Scan, list[Recognised]]]:
    """A scan for each group of tables with one platform, layout and fields. Its files' numbers run on."""
    shapes = defaultdict(list)
    for match in matches:
        shapes[match.platform.NAME, match.preview.layout, tuple(match.wanted.items())].append(match)
    scans, first = [], 0
    for alike in shapes.values():
        paths = [match.preview.file.path for match in alike]
        files = tuple(NumberedFile(str(path), path.stat().st_size, number) for number, path in enumerate(paths, first))
        scans.append((Scan(alike[0].preview.layout, alike[0].wanted, files), alike))
        first += len(files)
    return scans


def _add(batches: list[Batch], batch: Batch) -> None:
    """Files whose rows bear on each other share a batch even where their containers differ."""
    for position, other in enumerate(batches):
        if batch.query.whole and (batch.query, batch.line) == (other.query, other.line):
            batches[position] = replace(other, scans=[*other.scans, *batch.scans])
            return
    batches.append(batch)
