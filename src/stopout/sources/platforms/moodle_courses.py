"""Which course each download of Moodle's Logs report is of. Its rows do not say, apart from views of the course."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from stopout.core.errors import StopoutError
from stopout.sources.export import Export, Preview
from stopout.sources.log import Log
from stopout.sources.platforms.moodle_table import FRONT_PAGE_ID

DOWNLOAD_NAME = re.compile(r"logs_(?!\d{8}-\d{4})(.+?)(_\d{8}-\d{4})?(?: ?\(\d+\))?(?:\.\w{2,4})+")
OVERLAP = 0.1
"""The share of the smaller download's rows that another must repeat. Two courses' rows coincide far more rarely."""

Views = Counter[tuple[str, str]]
"""The views of each course in a file, by its Moodle id (where rows give it) and its context."""


@dataclass(frozen=True)
class Download:
    """What one file says of its course. Each text may be empty."""

    number: int
    path: Path
    moodle_id: str
    title: str
    short_name: str
    named_by_moodle: bool
    """Whether the file's name has Moodle's time stamp, so that the short name in it is the course's own."""


def course_names(export: Export, views: Mapping[int, Views]) -> dict[int, str]:
    """The course of each file, by the file's number. Renamed and overlapping downloads of a course get one name."""
    files = zip(export.previews, export.scan.files, strict=True)
    downloads = [_download(preview, file.number, views[file.number]) for preview, file in files]
    overlapping = cache(lambda: _overlapping(export))
    aliases = export.log.course_aliases
    names: dict[int, str] = {}
    # Files with a title go first, so that one without can take its name from them.
    for download in sorted(downloads, key=lambda each: not each.title):
        name = _known_course(download, aliases, names, overlapping) or _new_course(download, export)
        names[download.number] = name
        for alias in filter(None, (name, download.moodle_id, download.title)):
            aliases.setdefault(alias, name)
        if download.named_by_moodle:
            aliases.setdefault(download.short_name, name)
    for short_name in {each.short_name for each in downloads} - {""}:
        if len(courses := {names[each.number] for each in downloads if each.short_name == short_name}) == 1:
            aliases.setdefault(short_name, *courses)
    return names


def known_by_number(log: Log) -> dict[str, str]:
    """By Moodle's number, the courses that earlier downloads gave another name."""
    return {alias: name for alias, name in log.course_aliases.items() if alias.isdigit() and alias != name}


def _download(preview: Preview, number: int, views: Views) -> Download:
    seen = [view for view, _ in views.most_common() if ":" in view[1] or not (view[1] or view[0] == FRONT_PAGE_ID)]
    if len({moodle_id if moodle_id.isdigit() else context for moodle_id, context in seen}) > 1:
        raise StopoutError(
            f"{preview.file.label} is a Moodle report on several courses, whose rows do not say which they belong "
            "to. Download each course's own log, or pass a dump of the table logstore_standard_log."
        )
    moodle_id, context = seen[0] if seen else ("", "")
    named = DOWNLOAD_NAME.fullmatch(preview.file.name)
    return Download(
        number,
        Path(preview.file.label).with_name(preview.file.name),
        moodle_id if moodle_id.isdigit() else "",
        context.partition(":")[2].strip(),
        named[1] if named else "",
        bool(named and named[2]),
    )


def _known_course(
    download: Download,
    aliases: Mapping[str, str],
    names: Mapping[int, str],
    overlapping: Callable[[], set[tuple[int, int]]],
) -> str | None:
    """The course of an earlier file, if this is of the same. An id alone is too little, since sites share them."""
    by_id = aliases.get(download.moodle_id, "")
    numbered = {course for alias, course in aliases.items() if alias.isdigit()}
    ruled_out = numbered - {by_id} if download.moodle_id else set()
    alike = (
        download.named_by_moodle and aliases.get(download.short_name),
        download.title and by_id.startswith(f"{download.title} (") and by_id,
        # A connection names its courses by number, and several of them may have one title.
        download.title in aliases and by_id == download.moodle_id and by_id,
        aliases.get(download.title),
    )
    if course := next((course for course in alike if course and course not in ruled_out), None):
        return course
    possible = {number: course for number, course in names.items() if course not in ruled_out}
    return next((course for number, course in possible.items() if (number, download.number) in overlapping()), None)


def _new_course(download: Download, export: Export) -> str:
    """A name that no other course has. Runs of a course often share a title, and downloads a file name."""
    plain = download.title or download.short_name or download.moodle_id or download.path.stem
    marks = (download.short_name, download.moodle_id, download.path.parent.name, f"file {download.number + 1}")
    choices = (plain, *(f"{plain} ({mark})" for mark in marks if mark not in ("", plain)))
    name = next(choice for choice in choices if choice not in export.log.course_aliases)
    if name not in (download.title, download.moodle_id, f"{download.title} ({download.moodle_id})"):
        export.log.courses_named_by_file.add(name)
    return name


def _overlapping(export: Export) -> set[tuple[int, int]]:
    """The pairs of files that repeat each other's rows."""
    pairs = export.workspace.db.execute(f"""
        with lines as (
            select distinct file, hash(moment, person, context, action, description) as line
            from ({export.scan.sql()})
        ), sized as (select *, count(*) over (partition by file) as size from lines)
        select a.file, b.file from sized a join sized b on a.line = b.line and a.file <> b.file
        group by all having count(*) >= {OVERLAP} * min(least(a.size, b.size))
    """).fetchall()
    return set(pairs)
