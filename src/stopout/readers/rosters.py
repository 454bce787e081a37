"""The table of learners that `--roster` names."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from stopout.options import Options
from stopout.readers import headings
from stopout.readers.beside import open_table, records
from stopout.readers.cells import read_days
from stopout.readers.log import Log
from stopout.readers.sources import Source, plain
from stopout.roster import Roster
from stopout.workspace import Workspace

IDS = (*headings.LEARNER_ID, "id", "id number", "sis user id", *headings.LEARNER)
FIRST_NAME = ("first name", "given name", "forename", "nombre", "vorname", "prenom", "nome")
LAST_NAME = (
    "last name",
    "surname",
    "family name",
    "apellidos",
    "apellido(s)",
    "nachname",
    "nom",
    "cognome",
    "sobrenome",
)
SHOWN = {
    "name": headings.NAME,
    "email": headings.EMAIL,
    "tutor": ("tutor", "tutor name", "personal tutor", "advisor", "adviser", "mentor", "coach"),
    "group": ("group", "groups", "group name", "section", "cohort", "class", "grupo", "grupos", "gruppe", "groupe"),
}
ENROLLED = (
    *("enrolled", "enrolled on", "enrolled at", "enrolment date", "enrollment date", "date enrolled"),
    *("registered", "registration date", "date registration"),
)
WITHDRAWN = (
    *("withdrawn", "withdrawn on", "withdrawn at", "withdrawn date", "withdrawal date", "withdrawal", "withdrawals"),
    *("date withdrawn", "withdrew", "withdrew on", "date unregistration", "unenrolled", "unenrolled on", "left"),
    *("left on", "dropped", "drop date"),
)
STATUS = ("status", "enrolment status", "enrollment status", "enrollment state")
GONE = re.compile(r"withdr|dropped|unenrol|unregist|suspend|inactive|deleted|cancel|left|baja", re.IGNORECASE)
YES = {"yes", "y", "true", "1", "x", "si", "ja", "oui", "sim"}
NO = {"no", "n", "false", "0", "", "na", "none", "nein", "non", "nao", "active", "enrolled", "never"}


def read_roster(log: Log, options: Options, workspace: Workspace) -> Roster:
    needs = "a column of learners, such as learner_id, username, email or name"
    source = open_table(options.roster, _names_learners, needs, workspace)
    rows = records(source, source.fields, workspace)
    table = {name: [row[position] for row in rows] for position, name in enumerate(source.fields)}
    blank: list[str | None] = [None] * len(rows)

    def take(names: Sequence[str]) -> list[str | None]:
        return table.pop(source.field(*names) or "", blank)

    def read(names: Sequence[str]) -> list[str | None]:
        return table.get(source.field(*names) or "", blank)

    courses = log.course_ids(take(headings.COURSE))
    ids = take(IDS)
    if ids is not blank:
        ids = [cell and re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in ids]
    other_ids = [table[field] for field in dict.fromkeys(map(source.field, IDS)) if field in table]
    usernames, roles = read(headings.USERNAME), read(headings.ROLE)
    shown = {name: take(names) for name, names in SHOWN.items()}
    if shown["name"] is blank and source.field(*FIRST_NAME, *LAST_NAME):
        pairs = zip(take(FIRST_NAME), take(LAST_NAME), strict=True)
        shown["name"] = [" ".join(filter(None, pair)) or None for pair in pairs]
    # A dated withdrawal may lie in the future, so neither it nor the status that goes with it is shown.
    withdrawals = take(WITHDRAWN)
    statuses = read(STATUS) if withdrawals is blank else take(STATUS)
    enrolments = read(ENROLLED)
    dated = [
        cell for cell in (*withdrawals, *enrolments) if cell and plain(cell) not in YES | NO and not GONE.match(cell)
    ]
    day = read_days(dated, source.file.label, options, workspace.db)
    withdrawn = [
        day.get(cell) or (date.min if plain(cell or "") not in NO or GONE.search(status or "") else None)
        for cell, status in zip(withdrawals, statuses, strict=True)
    ]
    columns = {name: cells for name, cells in shown.items() if cells is not blank} | {
        name: cells for name, cells in table.items() if any(cells) and not re.fullmatch(r"column \d+", name)
    }
    flags = read(("staff", "is staff"))
    staff = [_is_staff(role) or plain(flag or "") in YES for role, flag in zip(roles, flags, strict=True)]
    keys = (ids, usernames, shown["email"], *other_ids, shown["name"])
    return Roster(
        course_ids=np.array(courses, object),
        keys=tuple(np.array(cells, object) for cells in keys if cells is not blank),
        columns={name: np.array(cells, object) for name, cells in columns.items()},
        staff=np.array(staff, bool),
        enrolled=np.array([day.get(cell) for cell in enrolments], "datetime64[D]"),
        withdrawn=np.array(withdrawn, "datetime64[D]"),
    )


def _names_learners(source: Source) -> bool:
    return bool(source.field(*IDS, *headings.USERNAME, *headings.EMAIL, *headings.NAME, *LAST_NAME))


def _is_staff(role: str | None) -> bool:
    return bool(role and re.search(headings.STAFF_ROLES, role.lower()))
