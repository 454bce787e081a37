"""Contacts as a table: reading one that people typed, and writing the home's."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.tables import Table
from stopout.core.words import counted
from stopout.engine.formulas import is_formula
from stopout.engine.workspace import Workspace
from stopout.people.checks import quoted
from stopout.people.ids import id_key, name_key
from stopout.people.tutors import tutor_key
from stopout.sources import Log, explaining_failures
from stopout.sources.files.preview import Preview
from stopout.sources.tables import headings
from stopout.sources.tables.companions import open_table, records
from stopout.sources.tables.rosters import IDS
from stopout.sources.times.cells import read_days
from stopout.store.bulk import select
from stopout.store.models import Contact, Learner, School

COLUMNS = {
    "course_id": headings.COURSE,
    "learner_id": (*IDS, *headings.USERNAME),
    "email": headings.EMAIL,
    "name": headings.NAME,
    "date": ("date", "contact date", "date contacted", "contacted on", "contacted", "last contacted", *headings.TIME),
    "by": ("by", "contacted by", "staff", "teacher", *headings.TUTOR),
    "how": ("how", "channel", "method", "via", "contact method", "type"),
    "note": ("note", "notes", "comment", "comments"),
    "result": ("result", "outcome", "response"),
}
WORDS = ("by", "how", "note", "result")
LETTERS_COMPARED = 200
"""A long note is cut short when a file is read, and is still the same note."""


def read_contacts(given: Any, naming: Log, options: Options, workspace: Workspace) -> tuple[list[Contact], list[str]]:
    """The contacts in a table, unsaved, and notes on the rows that were left out."""
    with explaining_failures():
        preview = open_table(given, _is_contacts, "the columns learner_id and date", workspace, options.encoding)
        found = records(preview, [preview.field(*names) for names in COLUMNS.values()], workspace)
    rows, label = [dict(zip(COLUMNS, map(_unguarded, row), strict=True)) for row in found], preview.file.label
    rows = [
        row for row in rows if row["learner_id"] or row["email"] or row["name"] or any(map(str.isdigit, row["date"]))
    ]
    dated, first = [row for row in rows if row["date"]], School.objects.get().forgotten_before or date.min
    day = read_days([row["date"] for row in dated], label, options, workspace.db)
    courses, directory = naming.course_ids([row["course_id"] for row in dated]), _Directory()
    contacts, unknown = [], []
    for row, course in zip(dated, courses, strict=True):
        if not (learners := directory.find(course, (row["learner_id"], row["email"], row["name"]))):
            unknown.append(row["learner_id"] or row["email"] or row["name"])
        words = {name: row[name] for name in WORDS}
        contacts += [Contact(learner_id=pk, date=day[row["date"]], **words) for pk in learners]
    if rows and not contacts:
        cause = f"it has {quoted(unknown[0])}. Add their log first, and use the ids" if unknown else ""
        raise StopoutError(
            f"{label} matches nobody in the home: {cause} of at_risk.csv." if unknown else f"{label} has no dates."
        )
    left_out = {
        "with no date": len(rows) - len(dated),
        f"about learners whom the home lacks or cannot tell apart, such as {quoted(min(unknown, default=''))}": len(
            unknown
        ),
        f"dated before {first}, which is forgotten": sum(each.date < first for each in contacts),
    }
    notes = [f"Left out {counted(count, 'row')} of {label} {why}." for why, count in left_out.items() if count]
    return [each for each in contacts if each.date >= first], notes


def _is_contacts(preview: Preview) -> bool:
    person = (*COLUMNS["learner_id"], *headings.EMAIL, *headings.NAME)
    return bool(preview.field(*person) and preview.field(*COLUMNS["date"]))


def _unguarded(cell: str | None) -> str:
    text = cell or ""
    return text[1:] if text.startswith("'") and is_formula(text) else text


class _Directory:
    """The home's learners by id, as written and in any spelling, and by address and name."""

    def __init__(self) -> None:
        self._index = defaultdict(list)
        for pk, course, id, email, name in Learner.objects.values_list(
            "pk", "course_id", "learner_id", "email", "name"
        ):
            for key in enumerate((id, id_key(id), id_key(email), name_key(name))):
                self._index[key].append((id_key(course), id, pk))

    def find(self, course: str | None, cells: Sequence[str]) -> list[int]:
        """The one person that a row means: in its course, or if it names none, in each of theirs."""
        for cell in filter(None, cells):
            cell = cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell
            for key in enumerate((cell, id_key(cell), id_key(cell), name_key(cell))):
                found = [each for each in self._index.get(key, ()) if not course or each[0] == id_key(course)]
                if len({id for _, id, _ in found}) == 1:
                    return [pk for *_, pk in found]
        return []


@transaction.atomic
def save_contacts(contacts: Sequence[Contact]) -> int:
    """Save those that the home lacks, and give their number. One that it has may bring a result."""

    def key(contact: Any) -> tuple:
        note = name_key(contact.note[:LETTERS_COMPARED])
        return contact.learner_id, contact.date, tutor_key(contact.by), contact.how.casefold(), note

    on_those_days = Contact.objects.filter(date__in={each.date for each in contacts})
    held, new = {key(each): each for each in on_those_days}, []
    for contact in contacts:
        same = held.setdefault(key(contact), contact)
        if same is contact:
            new.append(contact)
        elif contact.result and contact.result != same.result:
            same.result = contact.result
            Contact.objects.filter(pk=same.pk).update(result=same.result)
    return len(Contact.objects.bulk_create(new))


def contacts_table() -> Table:
    """All the home's contacts, the oldest first."""
    ordered = Contact.objects.order_by("date", "learner__course_id", "learner__learner_id", "pk")
    return select(
        ordered.annotate(day=Cast("date", TextField())),  # NumPy reads text sooner than dates
        **{name: (f"learner__{name}", object) for name in ("course_id", "learner_id")},
        date=("day", "datetime64[D]"),
        **{name: (name, object) for name in WORDS},
    )
