"""Telling which files are logs, and of which platform."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.workspace import Workspace
from stopout.sources.event_source import EventSource, Given, files_of
from stopout.sources.export import FILES_SAMPLED, Platform, Wanted
from stopout.sources.files import encoding, opening
from stopout.sources.files.archives import unpack
from stopout.sources.files.documents import Pages
from stopout.sources.files.finding import File
from stopout.sources.files.layouts import Delimited
from stopout.sources.files.preview import Preview
from stopout.sources.platforms import PLATFORMS, table
from stopout.sources.tables.companions import COMPANIONS

GLANCE_BYTES = 3000
"""Enough for a header and a few rows."""
SKIPS_NAMED = 5
DATA_SETS = ("kdd2015", "oulad", "xuetangx")


@dataclass(frozen=True)
class Recognised:
    """A table, the platform whose log it is, and the fields to read."""

    preview: Preview
    platform: Platform
    wanted: Wanted

    @property
    def fullness(self) -> int:
        """2 for a platform's own export, 1 for a plain table with a course, and 0 for one without.

        Beside a fuller log, a table is a copy of it or a list of something else.
        """
        return 2 if self.platform is not table else int(self.wanted["course"] is not None)


def recognise(
    sources: Sequence[EventSource], options: Options, workspace: Workspace, notes: list[str]
) -> tuple[list[Recognised], list[File]]:
    """The logs that the sources give, and all their files. A table that is named must be a log; one in a folder not."""
    platforms = _platforms(options.format)
    encoding.check(options.encoding)
    pages: Pages = {}
    seen = {Path(path).resolve() for path in options.tables if isinstance(path, str | os.PathLike)}
    matches: list[Recognised] = []
    every_file: list[File] = []
    passed_over: list[StopoutError] = []
    for source, given in ((each, rows) for each in sources for rows in each.events(workspace.db)):
        found = files_of(given, workspace, source)
        fresh = {file.path.resolve(): file for file in found}
        members = unpack((file for real, file in fresh.items() if real not in seen), workspace)
        seen |= fresh.keys()
        every_file += members
        named = found[0].fetched or [file.label for file in members] == [str(Path(given).expanduser())]
        here: list[Recognised] = []
        for file in _without_copies(members):
            try:
                alike = _like(here[-1], file, options, workspace, pages) if len(here) >= FILES_SAMPLED else None
                previews = opening.previews(file, workspace, options.encoding, pages)
                here.append(alike or _match(previews, file.label, platforms, options))
            except opening.NotATable as error:
                is_empty_page = isinstance(error, opening.Empty) and file.label in pages
                if not (COMPANIONS.fullmatch(file.name) or is_empty_page):
                    if named and not isinstance(error, opening.Empty):
                        raise
                    passed_over.append(error)
        matches += here if named else _fullest(here, passed_over)
    # Alone, a file is whatever it holds, whatever its name.
    if len(every_file) > 1:
        matches = _without_companions(matches, passed_over)
    if not matches:
        where = ", ".join(str(each.table) if isinstance(each, Given) else type(each).__name__ for each in sources)
        raise passed_over[0] if passed_over else StopoutError(f"There is no log in {where}.")
    if pages and not any(pages.values()):
        notes.append(f"{[*pages][-1]} is one page of a longer result: be sure to pass the other pages too.")
    notes += [f"Skipped: {error}" for error in passed_over[:SKIPS_NAMED]]
    if len(passed_over) > SKIPS_NAMED:
        notes.append(f"Skipped {len(passed_over) - SKIPS_NAMED:,} more files.")
    return matches, every_file


def _without_companions(matches: list[Recognised], passed_over: list[StopoutError]) -> list[Recognised]:
    logs = [match for match in matches if not _is_companion(match)]
    if logs and all(match.platform.NAME not in DATA_SETS for match in logs):
        named_so = "has the name of a data set's side table. Rename it to have it read as a log"
        passed_over += [StopoutError(f"{m.preview.file.label} {named_so}.") for m in filter(_is_companion, matches)]
    return logs


def _like(last: Recognised, file: File, options: Options, workspace: Workspace, pages: Pages) -> Recognised | None:
    """Among thousands of files, a glance is enough to see that one is like the one before."""
    preview = next(opening.previews(file, workspace, options.encoding, pages, GLANCE_BYTES), None)
    if preview is None or preview.layout != last.preview.layout:
        return None
    # A table's layout includes its header, but JSON must show its fields.
    alike = isinstance(preview.layout, Delimited) or last.platform.match(preview, options) == last.wanted
    return replace(last, preview=preview) if alike else None


def _is_companion(match: Recognised) -> bool:
    return match.platform is table and bool(COMPANIONS.fullmatch(match.preview.file.name))


def _platforms(name: str | None) -> Sequence[Platform]:
    if name is None:
        return PLATFORMS
    # "moodle" and "canvas" each stand for both of the platform's exports.
    chosen = [each for each in PLATFORMS if name.lower() in (each.NAME, each.NAME.partition("-")[0])]
    if not chosen:
        raise StopoutError(f"`format` {name} is unknown. The formats are {', '.join(each.NAME for each in PLATFORMS)}.")
    return chosen


def _match(previews: Iterable[Preview], label: str, platforms: Sequence[Platform], options: Options) -> Recognised:
    likeliest = None
    for preview in previews:
        for platform in platforms:
            if (wanted := platform.match(preview, options)) is not None:
                return Recognised(preview, platform, wanted)
        if likeliest is None or table.known_columns(preview) > table.known_columns(likeliest) + 1:
            likeliest = preview
    if likeliest is None:
        raise opening.Empty(f"{label} holds no records.")
    if table not in platforms:
        raise opening.NotATable(f"{label} lacks the fields of `format` {options.format}. Try without that option.")
    raise opening.NotATable(table.why_not(likeliest, options))


def _without_copies(members: list[File]) -> list[File]:
    """Tutor writes each event to all.log as well as to tracking.log."""
    tracked = {Path(file.label).parent for file in members if file.name.startswith("tracking.log")}
    return [file for file in members if not (file.name.startswith("all.log") and Path(file.label).parent in tracked)]


def _fullest(matches: list[Recognised], passed_over: list[StopoutError]) -> list[Recognised]:
    top = max((match.fullness for match in matches), default=0)
    for match in matches:
        if match.fullness < top and not _is_companion(match):
            label = match.preview.file.label
            passed_over.append(StopoutError(f"{label} lies beside a fuller log. Name it to have it read too."))
    return [match for match in matches if match.fullness == top]
