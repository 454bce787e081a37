"""Telling which files are logs, and of which platform."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.workspace import Workspace
from stopout.sources.export import FILES_SAMPLED, Platform, Wanted
from stopout.sources.files import encoding, finding, opening
from stopout.sources.files.archives import unpack
from stopout.sources.files.documents import Pages
from stopout.sources.files.finding import File
from stopout.sources.files.layouts import Delimited
from stopout.sources.files.preview import Preview
from stopout.sources.platforms import PLATFORMS, table
from stopout.sources.tables.companions import COMPANIONS

GLANCE_BYTES = 3000
SKIPS_NAMED = 5
DATA_SETS = ("kdd2015", "oulad", "xuetangx")


@dataclass(frozen=True)
class Match:
    preview: Preview
    platform: Platform
    wanted: Wanted

    @property
    def standing(self) -> int:
        """Beside a platform's own export, a plain table is a copy or a list of something else. So is one with no
        course beside one that has it."""
        return 2 if self.platform is not table else int(self.wanted["course"] is not None)


def recognise(
    arguments: Sequence[Any], options: Options, workspace: Workspace, notes: list[str]
) -> tuple[list[Match], list[File]]:
    """The logs among the arguments, and all the files.

    A file that is named must be a log; one in a folder need not.
    """
    platforms = _platforms(options.format)
    encoding.check(options.encoding)
    pages: Pages = {}
    tables = (options.roster, options.courses, options.kinds)
    seen = {Path(path).resolve() for path in tables if isinstance(path, str | os.PathLike)}
    matches: list[Match] = []
    every_file: list[File] = []
    passed_over: list[StopoutError] = []
    for argument in arguments:
        if opening.is_frame(argument):
            matches.append(_match([opening.frame_source(argument, workspace.db)], "The data frame", platforms, options))
            continue
        if not isinstance(argument, str | os.PathLike):
            raise StopoutError(f"A log is a path or a data frame, not {type(argument).__name__}.")
        found = finding.find(argument)
        fresh = {file.path.resolve(): file for file in found}
        members = unpack((file for real, file in fresh.items() if real not in seen), workspace)
        seen |= fresh.keys()
        every_file += members
        named = [file.label for file in members] == [str(Path(argument).expanduser())]
        here: list[Match] = []
        for file in _without_copies(members):
            try:
                alike = _like(here[-1], file, options, workspace, pages) if len(here) >= FILES_SAMPLED else None
                readings = opening.readings(file, workspace, options.encoding, pages)
                here.append(alike or _match(readings, file.label, platforms, options))
            except opening.NotATable as error:
                is_empty_page = isinstance(error, opening.Empty) and file.label in pages
                if not (COMPANIONS.fullmatch(file.name) or is_empty_page):
                    if named and not isinstance(error, opening.Empty):
                        raise
                    passed_over.append(error)
        matches += here if named else _best(here, passed_over)
    if all(_is_companion(match) for match in matches):
        # Alone, a file is whatever it holds, whatever its name.
        matches = matches if len(every_file) <= 1 else []
    else:
        if all(match.platform.NAME not in DATA_SETS for match in matches):
            named_so = "has the name of a data set's side table. Rename it to have it read as a log"
            passed_over += [StopoutError(f"{m.preview.file.label} {named_so}.") for m in filter(_is_companion, matches)]
        matches = [match for match in matches if not _is_companion(match)]
    if not matches:
        raise passed_over[0] if passed_over else StopoutError(f"There is no log in {', '.join(map(str, arguments))}.")
    if pages and not any(pages.values()):
        notes.append(f"{[*pages][-1]} is one page of a longer result: be sure to pass the other pages too.")
    notes += [f"Skipped: {error}" for error in passed_over[:SKIPS_NAMED]]
    if len(passed_over) > SKIPS_NAMED:
        notes.append(f"Skipped {len(passed_over) - SKIPS_NAMED:,} more files.")
    return matches, every_file


def _like(last: Match, file: File, options: Options, workspace: Workspace, pages: Pages) -> Match | None:
    """Among thousands of files, a glance is enough to see that one is like the one before."""
    preview = next(opening.readings(file, workspace, options.encoding, pages, GLANCE_BYTES), None)
    if preview is None or preview.layout != last.preview.layout:
        return None
    # A table's layout includes its header, but JSON must show its fields.
    alike = isinstance(preview.layout, Delimited) or last.platform.match(preview, options) == last.wanted
    return replace(last, preview=preview) if alike else None


def _is_companion(match: Match) -> bool:
    return match.platform is table and bool(COMPANIONS.fullmatch(match.preview.file.name))


def _platforms(name: str | None) -> Sequence[Platform]:
    if name is None:
        return PLATFORMS
    # "moodle" and "canvas" each stand for both of the platform's exports.
    chosen = [each for each in PLATFORMS if name.lower() in (each.NAME, each.NAME.partition("-")[0])]
    if not chosen:
        raise StopoutError(f"`format` {name} is unknown. The formats are {', '.join(each.NAME for each in PLATFORMS)}.")
    return chosen


def _match(readings: Iterable[Preview], label: str, platforms: Sequence[Platform], options: Options) -> Match:
    likeliest = None
    for preview in readings:
        for platform in platforms:
            if (wanted := platform.match(preview, options)) is not None:
                return Match(preview, platform, wanted)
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


def _best(matches: list[Match], passed_over: list[StopoutError]) -> list[Match]:
    top = max((match.standing for match in matches), default=0)
    for match in matches:
        if match.standing < top and not _is_companion(match):
            label = match.preview.file.label
            passed_over.append(StopoutError(f"{label} lies beside a fuller log. Name it to have it read too."))
    return [match for match in matches if match.standing == top]
