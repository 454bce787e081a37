"""The table of courses that `courses` names."""

import re

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.engine.workspace import Workspace
from stopout.people.courses import overlaid
from stopout.sources.files.preview import Preview
from stopout.sources.log import Log
from stopout.sources.tables import headings
from stopout.sources.tables.companions import open_table, records
from stopout.sources.times.cells import read_days

COLUMNS = {
    "course": (*headings.COURSE, "shortname", "id", "name"),
    "start": ("start", "start date", "starts", "from", "begin", "first day", "course start", "start at"),
    "end": ("end", "end date", "ends", "to", "finish", "last day", "course end", "end at"),
    "deadlines": ("deadlines", "deadline", "due dates", "due date", "due"),
    "breaks": ("breaks", "break", "holidays", "holiday"),
    "series": ("series",),
}
# A comma parts two dates, but not the day and year of "Jan 31, 2024".
BETWEEN_DATES = re.compile(r"\s*(?:[;|\n]|,(?!\s*\d{4}(?![\d/.-])))\s*|(?<=\d)\s+(?=\d{1,4}[-/.]\d{1,2}[-/.]\d)")
BETWEEN_ENDS = re.compile(r"\s*(?:\.\.+|\u2013|\u2014)\s*|\s+(?:to|-)\s+|(?<=-\d\d)/(?=\d{4}-)")


def read_courses(given: object, log: Log, options: Options, workspace: Workspace) -> dict[str, Schedule]:
    """Each course's schedule. A blank cell keeps what the log's own files say, and a course may have several rows."""
    needs = "a column course_id and one of start, end, deadlines, breaks or series"
    preview = open_table(given, _is_table_of_courses, needs, workspace, options.encoding)
    label = preview.file.label
    rows = records(preview, [preview.field(*names) for names in COLUMNS.values()], workspace)
    undated = [row[0] for row in rows if not any(row[1:])]
    rows = [(*row[:3], _listed(row[3]), _spans(row[4]), row[5]) for row in rows if any(row[1:])]
    cells = [cell for row in rows for cell in (*row[1:3], *row[3], *(end for span in row[4] for end in span))]
    day = read_days(cells, label, options, workspace.db)
    schedules: dict[str, Schedule] = {}
    courses = log.course_ids([row[0] for row in rows])
    log.listed_courses = tuple(dict.fromkeys(filter(None, courses + log.course_ids(undated))))
    for course, (name, start, end, deadlines, breaks, series) in zip(courses, rows, strict=True):
        if course is None:
            raise StopoutError(f"A row of {label} has dates but no course.")
        so_far = schedules.get(course, Schedule())
        for new, old in ((day.get(start), so_far.start), (day.get(end), so_far.end)):
            if new and old and new != old:
                raise StopoutError(f"{label} gives {name} both {old} and {new}. Keep one row for each course.")
        schedules[course] = schedule = Schedule(
            start=day.get(start) or so_far.start,
            end=day.get(end) or so_far.end,
            deadlines=tuple(sorted({*so_far.deadlines, *(day[text] for text in deadlines)})),
            breaks=tuple(sorted({*so_far.breaks, *((day[first], day[last]) for first, last in breaks)})),
            series=series or so_far.series,
        )
        for first, last in ((schedule.start, schedule.end), *schedule.breaks):
            if first and last and last < first:
                raise StopoutError(f"In {label}, {name} has a period that ends on {last}, before it starts on {first}.")
    if not schedules:
        log.notes.append(f"{label} gives no dates for any course.")
    return {course: overlaid(log.schedules.get(course), new) for course, new in schedules.items()}


def _is_table_of_courses(preview: Preview) -> bool:
    course, *others = (preview.field(*names) for names in COLUMNS.values())
    return bool(course and any(others))


def _listed(cell: str | None) -> list[str]:
    return [text for text in BETWEEN_DATES.split(cell or "") if text]


def _spans(cell: str | None) -> list[tuple[str, str]]:
    """
    >>> _spans("2024-02-12 to 2024-02-18; 2024-05-01")
    [('2024-02-12', '2024-02-18'), ('2024-05-01', '2024-05-01')]
    """
    ends = [BETWEEN_ENDS.split(text, maxsplit=1) for text in _listed(cell)]
    return [(span[0], span[-1]) for span in ends]
