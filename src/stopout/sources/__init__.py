"""From what platforms export to rows of the plain event table.

Files are found (`files`, `archives`), opened as sources (`opening`), recognised (`recognition`) by a module in
`platforms`, and grouped into `batches`, each of which is one DuckDB query.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.workspace import Workspace
from stopout.sources.batches import Batch, NumberedFile, Scan
from stopout.sources.checks import check, explaining_failures
from stopout.sources.export import Export
from stopout.sources.log import Log
from stopout.sources.recognition import Match, recognise
from stopout.sources.tables.companions import Companions
from stopout.sources.tables.courses import read_courses
from stopout.sources.tables.rosters import read_roster
from stopout.sources.times import dates

__all__ = ["Batch", "Log", "check", "explaining_failures", "open_log"]


def open_log(log: Any, options: Options, workspace: Workspace, as_of: date | None = None) -> Log:
    """Recognise a file, folder, archive, glob or data frame, or a list of them, and plan how to read it."""
    arguments = list(log) if isinstance(log, list | tuple) else [log]
    if not arguments:
        raise StopoutError("No log was given.")
    dates.check_options(options, workspace.db)
    opened = Log()
    with explaining_failures():
        matches, files = recognise(arguments, options, workspace, opened.notes)
        opened.formats = tuple(dict.fromkeys(match.platform.NAME for match in matches))
        opened.files = len(matches)
        opened.paths = frozenset(Path(match.preview.file.label).resolve() for match in matches)
        companions = Companions(files, workspace, options.encoding)
        for scan, alike in _by_shape(matches):
            export = Export([match.preview for match in alike], scan, options, workspace.db, companions, opened, as_of)
            _add(opened.batches, Batch([scan], alike[0].platform.plan(export), numbered=len(matches) > 1))
        if options.courses is not None:
            opened.schedules |= read_courses(opened, options, workspace)
        if options.roster is not None:
            opened.roster = read_roster(opened, options, workspace)
    if options.kinds is not None and "table" not in opened.formats:
        opened.notes.append("`kinds` has no effect here: it is for tables that are not a known platform's export.")
    opened.notes = list(dict.fromkeys(opened.notes))
    return opened


def _by_shape(matches: list[Match]) -> list[tuple[Scan, list[Match]]]:
    """Files are numbered so that each scan's numbers run on."""
    shapes = defaultdict(list)
    for match in matches:
        shapes[match.platform.NAME, match.preview.layout, tuple(match.wanted.items())].append(match)
    scans, first = [], 0
    for alike in shapes.values():
        paths = [match.preview.file.path for match in alike]
        parts = tuple(NumberedFile(str(path), path.stat().st_size, number) for number, path in enumerate(paths, first))
        scans.append((Scan(alike[0].preview.layout, alike[0].wanted, parts), alike))
        first += len(parts)
    return scans


def _add(batches: list[Batch], batch: Batch) -> None:
    """Files whose rows bear on each other share a batch even where their containers differ."""
    for position, other in enumerate(batches):
        if batch.query.whole and (batch.query, batch.line) == (other.query, other.line):
            batches[position] = replace(other, scans=[*other.scans, *batch.scans])
            return
    batches.append(batch)
