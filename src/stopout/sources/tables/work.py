"""The tables of work that `work` names."""

from dataclasses import replace
from typing import Any

import numpy as np

from stopout.core.days import NEVER
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.tables import coded
from stopout.engine.workspace import Workspace
from stopout.people.work_table import NOBODY, WorkTable, work_rows
from stopout.sources.files.preview import Preview
from stopout.sources.log import Log
from stopout.sources.tables import headings
from stopout.sources.tables.companions import open_table, records
from stopout.sources.tables.moodle_reports import report_fields
from stopout.sources.tables.rosters import IDS, people_and_work, roster_of
from stopout.sources.tables.work_cells import excused_days, read_dates, read_scores, unread_scores

COLUMNS = {
    "course": headings.COURSE,
    "item": headings.WORK_ITEM,
    "due": headings.DUE,
    "submitted": headings.SUBMITTED,
    "marked": headings.MARKED,
    "weight": headings.WEIGHT,
    "score": headings.SCORE,
}
DATES = ("due", "submitted", "marked")
PERSON = (*IDS, *headings.USERNAME, *headings.EMAIL, *headings.NAME, *headings.FIRST_NAME, *headings.LAST_NAME)


def read_work(given: Any, log: Log, options: Options, workspace: Workspace) -> list[WorkTable]:
    """The table in each file or frame that was given."""
    needs = "a column item and one of due, submitted or marked, unless it is Moodle's gradebook or completion report"
    tables: list[WorkTable] = []
    for each in given if isinstance(given, list | tuple) else [given]:
        preview = open_table(each, _is_work_table, needs, workspace, options.encoding)
        report = people_and_work(preview, log, options, workspace)[1] if report_fields(preview) else None
        tables.append(report or _read_table(preview, log, options, workspace))
    return tables


def _fields(preview: Preview) -> dict[str, str | None]:
    return {column: preview.field(*names) for column, names in COLUMNS.items()}


def _is_work_table(preview: Preview) -> bool:
    fields = _fields(preview)
    return bool((fields["item"] and any(fields[column] for column in DATES)) or report_fields(preview))


def _person_fields(preview: Preview) -> list[str]:
    """The fields that say whose a row is. A bare "id" is the row's own, unless nothing else could be the learner's."""
    found = {preview.field(name) for name in PERSON} - set(_fields(preview).values()) - {None}
    fields = [field for field in preview.fields if field in found and field != preview.field("id")]
    return fields or [field for field in preview.fields if field in found and _fields(preview)["submitted"]]


def _read_table(preview: Preview, log: Log, options: Options, workspace: Workspace) -> WorkTable:
    label, fields, person_fields = preview.file.label, _fields(preview), _person_fields(preview)
    found = records(preview, [*fields.values(), *person_fields], workspace)
    table = np.array(found, object).reshape(len(found), len(fields) + len(person_fields))
    cells = dict(zip(fields, table.T, strict=False))
    # A row with neither an item nor a date is a total, a row of units or a note below the table.
    named = cells["item"].astype(bool)
    for row in np.flatnonzero(~named).tolist():
        if any(letter.isdigit() for column in DATES for letter in cells[column][row] or ""):
            shown = ", ".join(filter(None, table[row]))[:100]
            raise StopoutError(f"A row of {label} names no item: {shown}. Fill in its {fields['item']}, or remove it.")
    table, cells = table[named], {column: values[named] for column, values in cells.items()}
    if not len(table):
        log.notes.append(f"{label} lists no work.")

    who = zip(cells["course"], *table.T[len(fields) :], strict=True)
    distinct, person = coded(np.fromiter(who, object, len(table)))
    names = [name for name in (fields["course"], *person_fields) if name]
    columns = {name: [row[at] for row in distinct] for at, name in enumerate(names, not fields["course"])}
    people = roster_of(replace(preview, fields=tuple(names)), columns, len(distinct), log, options, workspace)
    is_someone = np.any([np.zeros(len(distinct), bool), *(key.astype(bool) for key in people.keys)], axis=0)
    courses, course = coded(people.course_ids)
    items, item = coded(cells["item"])
    days = read_dates([cells[column] for column in DATES], label, options, workspace)
    rows = work_rows(
        course=course[person],
        person=np.where(is_someone[person], person, NOBODY),
        item=item,
        weight=read_scores(cells["weight"], np.arange(len(item))),
        score=read_scores(cells["score"], item),
        excused=np.minimum(excused_days(cells["score"]), excused_days(cells["submitted"])),
        **dict(zip(DATES, days, strict=True)),
    )
    if rows["submitted"].min(initial=NEVER) < NEVER and not is_someone.any():
        raise StopoutError(f"{label} has submissions but no learners. Give it a column learner_id, email or name.")
    log.notes += unread_scores(cells["score"], label)
    return WorkTable(courses, people, items, rows)
