"""Moodle's gradebook and its report of activity completion, which have a row for each learner and columns for items."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from stopout.core.days import NEVER
from stopout.core.options import Options
from stopout.engine.workspace import Workspace
from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable, work_rows
from stopout.sources.files.preview import Preview
from stopout.sources.log import Log
from stopout.sources.tables import headings
from stopout.sources.tables.work_cells import excused_days, read_dates, read_scores, unread_scores

Cells = dict[str, list[str | None]]

DISPLAYS = "real|percentage|letter|porcentaje|letra|punkte|prozent|note|brut|pourcentage|lettre|percentagem|porcentagem"
GRADE = re.compile(rf"(?:([^:]+?)\s*: )?(.+) \((?:{DISPLAYS}|reale|percentuale|lettera)\)", re.IGNORECASE)
"""As in "Assignment: Essay 2 (Real)". Items that a teacher adds by hand have no kind, and nor have totals."""
TOTAL = re.compile(r"total|gesamt|summe", re.IGNORECASE)
FEEDBACK = re.compile(r".+ \(feedback\)", re.IGNORECASE)
UNHEADED = re.compile(r"column \d+")
UNIX_TIME = re.compile(r"1\d{9}(\.0)?")
STATE = re.compile(r"complet|finaliza|abgeschlossen|termin|achev|conclu", re.IGNORECASE)
NOT_DONE = re.compile(r"(not?|nicht|pas|non|n[aã]o)\b|incomplet", re.IGNORECASE)


def report_fields(preview: Preview) -> list[str]:
    """The fields that hold work, if the table is one of the two reports."""
    if _grades(preview):
        graded = [field for field in preview.fields if GRADE.fullmatch(field) or FEEDBACK.fullmatch(field)]
        return graded + _download_field(preview)
    return [field for pair in _completions(preview).items() for field in pair]


def read_report(
    preview: Preview, cells: Cells, people: Roster, log: Log, options: Options, workspace: Workspace
) -> WorkTable:
    """The work in a report, given the `cells` of its `report_fields` and the `people` of its rows."""
    label, size, grades = preview.file.label, len(people.staff), _grades(preview)
    titles = grades or {field: field for field in _completions(preview)}

    def below_each_other(fields: list[str]) -> np.ndarray:
        return np.array([cell for field in fields for cell in cells[field]], object)

    item, person = np.divmod(np.arange(len(titles) * size), size or 1)
    values, downloaded = below_each_other(list(titles)), NEVER
    if grades:
        log.notes += unread_scores(values, label)
        facts = {"score": read_scores(values, item), "excused": excused_days(values)}
        stamps = below_each_other(_download_field(preview))
        downloaded = int(read_dates([stamps], label, options, workspace)[0].min(initial=NEVER))
    else:
        # An activity that was ticked and unticked again has a date too.
        undone = np.array([bool(NOT_DONE.match(state or "")) for state in values], bool)
        times = np.where(undone, np.array(None), below_each_other(list(_completions(preview).values())))
        facts = {"submitted": read_dates([times], label, options, workspace)[0]}
    people = replace(people, course_ids=np.full(size, None))
    rows = work_rows(course=np.zeros(len(item), int), person=person, item=item, **facts)
    return WorkTable([None], people, list(titles.values()), rows, report=True, downloaded=downloaded)


def _grades(preview: Preview) -> dict[str, str]:
    """The gradebook's field for each item, with the item's title. Of an item's several displays, the first is read."""
    fields: dict[tuple[str | None, str], str] = {}
    for found in filter(None, map(GRADE.fullmatch, preview.fields)):
        if found[1] or not TOTAL.search(found[2]):
            fields.setdefault((found[1], found[2]), found[0])
    if not preview.field(*headings.LAST_NAME, *headings.EMAIL) or not any(kind for kind, _ in fields):
        return {}
    uses = Counter(title for _, title in fields)
    return {field: title if uses[title] == 1 else f"{title} ({kind})" for (kind, title), field in fields.items()}


def _download_field(preview: Preview) -> list[str]:
    """The gradebook's last column, whatever its language, if it still holds the time of the download."""
    last = preview.fields[-1]
    return [last] if preview.values(last) and all(map(UNIX_TIME.fullmatch, preview.values(last))) else []


def _completions(preview: Preview) -> dict[str, str]:
    """Each activity's field, with the field beside it that has no heading and holds the time."""
    return {
        field: beside
        for field, beside in zip(preview.fields, preview.fields[1:], strict=False)
        if UNHEADED.fullmatch(beside) and not UNHEADED.fullmatch(field)
        if (states := preview.values(field)) and all(map(STATE.search, states))
    }
