"""The table of learners that `roster` names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.core.tables import coded
from stopout.engine.workspace import Workspace
from stopout.people import vocabulary
from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable
from stopout.sources.files.preview import Preview
from stopout.sources.log import Log
from stopout.sources.tables import headings
from stopout.sources.tables.companions import open_table, records
from stopout.sources.tables.moodle_reports import read_report, report_fields
from stopout.sources.times.cells import read_days

IDS = (*headings.LEARNER_ID, "canvas user id", "id", "id number", "sis user id", *headings.LEARNER)
SHOWN = {"name": headings.NAME, "email": headings.EMAIL, "tutor": headings.TUTOR, "group": headings.GROUP}
OWN_IDS = ("learner id", "user id", "id user", "id student", "actor id", "canvas user id")
"""Headings of the platform's own id. A student number or an "ID number" may equal someone else's id by chance."""
NO_VALUE = frozenset(("-", "--", "?", "n/a", "#n/a", "null", "\\n"))


def read_roster(given: object, log: Log, options: Options, workspace: Workspace) -> Roster:
    """The user's roster. Words that are not understood go into the log's notes, and a report's work into its work."""
    needs = "a column of learners, such as learner_id, username, email or name"
    preview = open_table(given, _names_learners, needs, workspace, options.encoding)
    roster, work = people_and_work(preview, log, options, workspace)
    if work:
        log.work.append(replace(work, asked_for=False))
    return roster


def people_and_work(
    preview: Preview, log: Log, options: Options, workspace: Workspace
) -> tuple[Roster, WorkTable | None]:
    """A table's people, and its work if it is one of Moodle's reports."""
    rows = records(preview, preview.fields, workspace)
    table = {name: [row[position] for row in rows] for position, name in enumerate(preview.fields)}
    # Marks and completions may be later than the list's day, so they are not shown as the roster's columns.
    work = {field: table.pop(field) for field in report_fields(preview)}
    people = roster_of(preview, table, len(rows), log, options, workspace)
    return people, read_report(preview, work, people, log, options, workspace) if work else None


def roster_of(
    preview: Preview, table: dict[str, list[str | None]], size: int, log: Log, options: Options, workspace: Workspace
) -> Roster:
    """The people in `table`, which has `size` cells for each of the preview's fields and is used up."""
    label = preview.file.label
    blank: list[str | None] = [None] * size

    def take(names: Sequence[str]) -> list[str | None]:
        return table.pop(preview.field(*names) or "", blank)

    def read(names: Sequence[str]) -> list[str | None]:
        return table.get(preview.field(*names) or "", blank)

    courses = log.course_ids(take(headings.COURSE))
    first_id = preview.field(*IDS)
    key_fields = [first_id, preview.field(*headings.USERNAME), preview.field(*headings.EMAIL), *map(preview.field, IDS)]
    keys = {field: table[field] for field in key_fields if field in table}
    take(IDS)
    shown = {name: take(names) for name, names in SHOWN.items()}
    if shown["name"] is blank and preview.field(*headings.FIRST_NAME, *headings.LAST_NAME):
        pairs = zip(take(headings.FIRST_NAME), take(headings.LAST_NAME), strict=True)
        shown["name"] = [" ".join(filter(None, pair)) or None for pair in pairs]
    elif shown["name"] is blank and preview.fields and _has_unheaded_names(preview):
        shown["name"] = table.pop(preview.fields[0])
    if shown["name"] is not blank:
        keys["name"] = shown["name"]

    # A dated withdrawal may lie in the future, so neither it nor the status that goes with it is shown.
    withdrawals, enrolments = take(headings.WITHDRAWN), read(headings.ENROLLED)
    statuses = read(headings.STATUS) if withdrawals is blank else take(headings.STATUS)
    answers = {cell: _says_withdrawn(cell) for cell in {*withdrawals, *enrolments}}
    day = read_days([cell for cell, answer in answers.items() if answer is None], label, options, workspace.db)
    gone = {cell for cell in set(statuses) if vocabulary.status_sign(cell) == Sign.WITHDRAWN}
    withdrawn = [
        day.get(cell) or (date.min if answers[cell] or status in gone else None)
        for cell, status in zip(withdrawals, statuses, strict=True)
    ]
    # Moodle's archetype says which standard role a site's own role is made from.
    roles = [kind or role for role, kind in zip(read(headings.ROLE), read(("archetype",)), strict=True)]
    signs = {cell: vocabulary.role_sign(cell) for cell in set(roles)}
    flags = read(("staff", "is staff"))
    raised = {cell for cell in set(flags) if vocabulary.word(cell) in vocabulary.YES}
    staff = [signs[role] == Sign.STAFF_ROLE or flag in raised for role, flag in zip(roles, flags, strict=True)]
    log.notes += vocabulary.unknown_roles(roles, label) + vocabulary.unknown_statuses(statuses, label)
    results = take(headings.OUTCOME)
    outcomes = {cell: vocabulary.outcome_of(cell) for cell in set(results)}
    unknown = {cell for cell, outcome in outcomes.items() if cell and outcome is None}
    effect = "They count as unknown: write passed, failed or withdrawn"
    log.notes += vocabulary.not_understood(unknown, f"Outcomes in {label}", effect)

    columns = {name: cells for name, cells in shown.items() if cells is not blank} | {
        name: cells for name, cells in table.items() if any(cells) and not re.fullmatch(r"column \d+", name)
    }
    return Roster(
        course_ids=np.array(courses, object),
        keys=tuple(np.array(list(map(_key, cells)), object) for cells in keys.values()),
        columns={name: np.array(cells, object) for name, cells in columns.items()},
        staff=np.array(staff, bool),
        enrolled=_days([day.get(cell) for cell in enrolments]),
        withdrawn=_days(withdrawn),
        learner=np.array([signs[role] == Sign.LEARNER_ROLE for role in roles], bool),
        key_headings=tuple(keys),
        label=label,
        own_ids=first_id is not None and first_id == preview.field(*OWN_IDS),
        outcome=None if results is blank else np.array([outcomes[cell] or "" for cell in results], object),
        states_withdrawals=withdrawals is not blank or statuses is not blank,
    )


def _names_learners(preview: Preview) -> bool:
    return bool(preview.field(*IDS, *headings.USERNAME, *headings.EMAIL, *headings.NAME, *headings.LAST_NAME))


def _has_unheaded_names(preview: Preview) -> bool:
    """Moodle's completion report has no heading over its first column, and neither has a column of row numbers."""
    cells = preview.values(preview.fields[0])
    return preview.fields[0] == "column 1" and bool(cells) and all(any(map(str.isalpha, cell)) for cell in cells)


def _key(cell: str | None) -> str | None:
    """An id as it was before a spreadsheet gave it a point, and None for what stands in for no value."""
    if not cell or cell.lower() in NO_VALUE:
        return None
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell


def _says_withdrawn(cell: str | None) -> bool | None:
    """The yes or no that a cell holds in place of a date, or None if it should be a date."""
    word, status = vocabulary.word(cell), vocabulary.status_sign(cell)
    if word in vocabulary.NO or not word.strip("0") or status == Sign.ENROLLED:
        return False
    return True if word in vocabulary.YES or status else None


def _days(days: list[date | None]) -> np.ndarray:
    """NumPy is slow to convert dates, so each distinct one is converted once."""
    distinct, places = coded(np.array(days, object))
    return np.array(distinct, "datetime64[D]")[places]
