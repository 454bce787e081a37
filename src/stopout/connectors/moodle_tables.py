"""Moodle's rules for who is in a course and what they owe, which its database and its web service both feed.

Times are Unix seconds, and 0 means none, as in Moodle.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from stopout.connectors.connector import moment, write_table
from stopout.core.words import counted, some
from stopout.people.tutors import SEPARATOR
from stopout.people.work_table import item_key

COLUMNS = {
    "roster": (
        *("course_id", "learner_id", "name", "email", "role", "status", "enrolled", "withdrawn"),
        *("group", "tutor", "tutor_email", "course_title"),
    ),
    "courses": ("course_id", "start", "end"),
    "work": ("course_id", "learner_id", "item", "due", "submitted", "score", "marked"),
}
TEACHER, ASSISTANT = "editingteacher", "teacher"
COMPLETED = (1, 2)
"""A restriction that asks for an earlier activity to be complete, or passed, only sets the order of everyone's work."""

Row = dict[str, Any]


class Enrolment(NamedTuple):
    """One way in which a person is enrolled."""

    start: int = 0
    end: int = 0
    suspended: bool = False
    """Also if the account is, or the enrolment method is switched off."""
    suspended_at: int = 0


@dataclass
class Person:
    """Someone enrolled in a course, as a learner or as staff."""

    id: int
    name: str
    email: str = ""
    roles: list[str] = field(default_factory=list)
    """Each role's archetype, or its short name if it has none or that is not known."""
    groups: dict[int, str] = field(default_factory=dict)
    """Names, by id."""
    enrolments: list[Enrolment] = field(default_factory=lambda: [Enrolment()])


class Override(NamedTuple):
    """Another due date, or 0 for none at all, for one user or one group."""

    due: int
    user: int | None = None
    group: int | None = None
    rank: int = 0
    """Of an assignment's group overrides, the lowest `sortorder` holds. A quiz's have none, and the latest holds."""


class Submission(NamedTuple):
    """Work that was handed in, by a user or by a group: no draft, preview or unfinished attempt."""

    time: int
    user: int | None = None
    group: int | None = None


class Grade(NamedTuple):
    """A learner's cell in the gradebook."""

    score: float | None
    time: int = 0
    excluded: bool = False


@dataclass
class Item:
    """An assignment or a quiz."""

    id: int
    """Of its course module."""
    name: str
    due: int = 0
    visible: bool = True
    offline: bool = False
    """Whether nothing is handed in through Moodle (`nosubmissions`)."""
    availability: str | None = None
    """Its restrictions, as Moodle's JSON."""
    section_availability: str | None = None
    overrides: list[Override] = field(default_factory=list)
    extensions: dict[int, int] = field(default_factory=dict)
    """Due dates, by user."""
    submissions: list[Submission] = field(default_factory=list)
    grades: dict[int, Grade] = field(default_factory=dict)
    """By user."""


@dataclass
class Course:
    """A course as Moodle has it now."""

    id: str
    """As the log's reader names it."""
    start: int = 0
    end: int = 0
    people: list[Person] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    title: str = ""


def course_tables(course: Course, now: float) -> dict[str, list[Row]]:
    """A course's rows in each of the tables that `COLUMNS` names, in an order that does not depend on Moodle's."""
    end = course.end if course.end >= course.start else 0
    tables = {
        "roster": _roster(course, now),
        "courses": [{"start": moment(course.start), "end": moment(end)}],
        "work": _work(course),
    }
    return {name: [{"course_id": course.id} | row for row in rows] for name, rows in tables.items()}


def write_tables(folder: Path, tables: Sequence[dict[str, list[Row]]]) -> dict[str, Any]:
    """Write some courses' tables. Gives the `roster`, `courses` and `work` of a `Piece`."""
    return {
        name: write_table(folder / f"{name}.csv", (row for each in tables for row in each[name]), columns)
        for name, columns in COLUMNS.items()
    }


def unchecked_work(courses: Sequence[Course]) -> list[str]:
    """A note, if any is needed, on the work that everyone is excused from because of a restriction."""
    items = (item for course in courses for item in course.items if item.visible)
    names = [item.name for item in items if not all(map(_can_check, _conditions(_restrictions(item))))]
    if not names:
        return []
    return [
        f"Moodle restricts {counted(len(names), 'item')} of work ({some(names)}) by a grade, a grouping or the like. "
        "It is not known whom that keeps out, so such work does not count as missed."
    ]


def _roster(course: Course, now: float) -> Iterator[Row]:
    people = sorted(course.people, key=lambda person: person.id)
    left = {person.id: _leaving(person, course, now) for person in people}
    teaching = [person for person in people if _teaches(person) and not left[person.id]]
    teachers = [person for person in teaching if TEACHER in person.roles] or teaching
    for person in people:
        own = [each for each in teaching if each.groups.keys() & person.groups.keys()]
        tutors = [] if _teaches(person) else own or teachers
        yield {
            "learner_id": person.id,
            "name": person.name,
            "email": person.email,
            "role": SEPARATOR.join(sorted(set(person.roles))),
            "status": "active",
            "enrolled": moment(min(each.start for each in person.enrolments)),
            "group": SEPARATOR.join(sorted(person.groups.values())),
            "tutor": SEPARATOR.join(each.name for each in tutors),
            "tutor_email": SEPARATOR.join(each.email for each in tutors),
            "course_title": course.title,
        } | left[person.id]


def _teaches(person: Person) -> bool:
    return TEACHER in person.roles or ASSISTANT in person.roles


def _leaving(person: Person, course: Course, now: float) -> Row:
    """The cells that say how and when someone's last enrolment stopped, or none while any holds."""
    stops = []
    for each in person.enrolments:
        # An enrolment that lasted as long as the course is no withdrawal.
        if 0 < each.end <= now and not 0 < course.end <= each.end:
            stops.append((min(each.end, each.suspended_at or each.end), "expired"))
        elif each.suspended:
            stops.append((each.suspended_at, "suspended"))
        else:
            return {}
    time, status = max(stops)
    return {"status": status, "withdrawn": moment(time)}


def _work(course: Course) -> Iterator[Row]:
    """Items go by their titles, as in the Logs report. A table with submissions replaces those that a log shows."""
    items = sorted((item for item in course.items if item.visible), key=lambda item: item.id)
    uses = Counter(item_key(item.name) for item in items)
    learners = sorted((person for person in course.people if not _teaches(person)), key=lambda person: person.id)
    for item in items:
        name = item.name if item.name.strip() and uses[item_key(item.name)] == 1 else f"{item.name} ({item.id})"
        yield {"item": name, "due": moment(item.due)}
        yield from ({"item": name} | row for row in _entries(item, learners))


def _entries(item: Item, learners: Sequence[Person]) -> Iterator[Row]:
    """A row for each learner who handed an item in, has a mark or a date of their own, or does not owe it."""
    latest_first = sorted(item.submissions, key=lambda each: -each.time)
    by_user = {each.user: each.time for each in latest_first if each.user}
    by_group = {each.group: each.time for each in latest_first if not each.user}
    restrictions = _restrictions(item)
    has_dates = bool(item.due or item.overrides)
    for person in learners:
        times = (by_user.get(person.id), *map(by_group.get, person.groups))
        submitted = min(filter(None, times), default=0)
        grade, due = item.grades.get(person.id, Grade(None)), _own_due(item, person)
        owed = not item.offline and (due or not has_dates) and _is_set_for(restrictions, person.groups)
        row: Row = {"due": moment(due) if due != item.due else None, "submitted": moment(submitted)}
        if grade.excluded or not (owed or submitted or grade.score is not None):
            row["score"] = "excused"
        elif grade.score is not None:
            row |= {"score": f"{grade.score:.5f}", "marked": moment(grade.time)}
        if any(row.values()):
            yield {"learner_id": person.id} | row


def _own_due(item: Item, person: Person) -> int:
    """An extension outranks the learner's own override, and that outranks their groups'."""
    own = [each for each in item.overrides if each.user == person.id]
    shared = [each for each in item.overrides if each.group in person.groups]
    best = min(own or shared, key=lambda each: (each.rank, each.due != 0, -each.due), default=Override(item.due))
    return best.due and max(best.due, item.extensions.get(person.id, 0))


def _is_set_for(rule: dict[str, Any], groups: Collection[int], negated: bool = False) -> bool:
    """Whether restrictions surely let in a member of these groups. One on a grade, say, may keep anyone out."""
    if "type" not in rule:
        operator = rule.get("op", "&")
        met = [_is_set_for(each, groups, negated != operator.startswith("!")) for each in rule.get("c", ())]
        return not met or (all if (operator in ("&", "!|")) != negated else any)(met)
    if rule["type"] == "group":
        return (rule["id"] in groups if rule.get("id") else bool(groups)) != negated
    return _can_check(rule) and (rule["type"] == "date" or not negated)


def _restrictions(item: Item) -> dict[str, Any]:
    return {"op": "&", "c": [json.loads(each) for each in (item.availability, item.section_availability) if each]}


def _conditions(rule: dict[str, Any]) -> list[dict[str, Any]]:
    return [rule] if "type" in rule else [each for part in rule.get("c", ()) for each in _conditions(part)]


def _can_check(condition: dict[str, Any]) -> bool:
    kind = condition["type"]
    return kind in ("group", "date") or (kind == "completion" and condition.get("e") in COMPLETED)
