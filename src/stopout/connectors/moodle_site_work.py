"""A course's assignments and quizzes, and what each learner did about them, from Moodle's web service."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import unescape
from typing import Any

from stopout.connectors.moodle_site_people import TaughtCourse
from stopout.connectors.moodle_site_service import RefusedError, Service
from stopout.connectors.moodle_tables import Grade, Item, Override, Submission

HANDED_IN = {"submitted": "timemodified", "reopened": "timecreated"}
"""The field that dates each status. Only the latest attempt comes, and one is reopened after the last was handed in."""
PASSING_FAULTS = ("dmlreadexception", "dmlwriteexception", "dbconnectionfailed", "sitemaintenance", "invalidtoken")
"""Errors that are no lack of a right. Going on would replace last week's marks with none."""
UNREAD_RESTRICTION = json.dumps({"type": "unread"})
"""Of a section, and to a non-editing teacher of an activity too, Moodle only says that it is restricted."""


def check_work(service: Service, taught: TaughtCourse) -> None:
    """Try the calls for a course's assignments. As nothing was due at time 0, no learner is asked about."""
    _assignments(service, taught, now=0)


def work_items(
    service: Service, taught: TaughtCourse, quiz_overrides: Mapping[int, Sequence[Override]], now: float
) -> list[Item]:
    """The course's work. A refusal to show submissions is an error, since it looks like nobody handing in."""
    marked = _Gradebook(service, taught)
    items = [*_assignments(service, taught, now), *_quizzes(service, taught, marked, now)]
    by_module = {item.id: item for item in items}
    for item in items:
        item.grades = marked.grades.get(item.id, {})
        item.overrides += quiz_overrides.get(item.id, ())
    with _if_allowed(taught, "which work is hidden or restricted"):
        options = [{"name": "excludecontents", "value": 1}]
        for section in service.call("core_course_get_contents", courseid=taught.course.id, options=options):
            for module in (each for each in section["modules"] if each["id"] in by_module):
                item = by_module[module["id"]]
                item.visible = item.visible and bool(module.get("visible", 1))
                item.availability, item.section_availability = _restrictions(module), _restrictions(section)
    return items


def _restrictions(part: Mapping[str, Any]) -> str | None:
    return part.get("availability") or (UNREAD_RESTRICTION if part.get("availabilityinfo") else None)


class _Gradebook:
    """The marks of the whole class, and when a quiz's were earned, by course module and user."""

    def __init__(self, service: Service, taught: TaughtCourse) -> None:
        self.grades: dict[int, dict[int, Grade]] = {}
        self.submitted: dict[tuple[int, int], int] = {}
        with _if_allowed(taught, "the marks"):
            for group in [{"groupid": each} for each in taught.own_groups] or [{}]:
                function = "gradereport_user_get_grade_items"
                for user in service.listed(function, "usergrades", courseid=taught.course.id, **group):
                    for cell in user["gradeitems"]:
                        if cell.get("cmid") and not cell.get("itemnumber"):
                            excluded = cell.get("status") == "excluded"
                            grade = Grade(cell.get("graderaw"), cell.get("gradedategraded") or 0, excluded)
                            self.grades.setdefault(cell["cmid"], {})[user["userid"]] = grade
                            self.submitted[cell["cmid"], user["userid"]] = cell.get("gradedatesubmitted") or 0


def _assignments(service: Service, taught: TaughtCourse, now: float) -> list[Item]:
    courses = service.listed("mod_assign_get_assignments", "courses", courseids=[taught.course.id])
    items = {
        each["id"]: Item(each["cmid"], unescape(each["name"]), each["duedate"], offline=bool(each["nosubmissions"]))
        for course in courses
        for each in course["assignments"]
    }
    if not items:
        return []
    for each in service.listed("mod_assign_get_submissions", "assignments", assignmentids=list(items)):
        items[each["assignmentid"]].submissions = [
            Submission(row[HANDED_IN[row["status"]]], row["userid"] or None, row["groupid"])
            for row in each["submissions"]
            if row["status"] in HANDED_IN
        ]
    for each in service.listed("mod_assign_get_user_flags", "assignments", assignmentids=list(items)):
        items[each["assignmentid"]].extensions = {row["userid"]: row["extensionduedate"] for row in each["userflags"]}
    with _if_allowed(taught, "the overrides of assignments"):
        for assignment, item in items.items():
            if 0 < item.due <= now and not item.offline:
                item.overrides += _own_dates(service, taught, assignment, item)
    return list(items.values())


def _own_dates(service: Service, taught: TaughtCourse, assignment: int, item: Item) -> Iterator[Override]:
    """Overrides come one learner at a time, so only those who seem late are asked about."""
    in_time = {each.user for each in item.submissions if each.time <= item.due}
    for user in sorted(taught.learners - in_time - taught.suspended):
        try:
            due = service.call("mod_assign_get_participant", assignid=assignment, userid=user).get("duedate", item.due)
        except RefusedError as refusal:
            if refusal.code != "usernotincourse":
                raise
            due = 0  # a restriction keeps them out
        if due != item.due:
            yield Override(due, user)


def _quizzes(service: Service, taught: TaughtCourse, marked: _Gradebook, now: float) -> Iterator[Item]:
    for quiz in service.listed("mod_quiz_get_quizzes_by_courses", "quizzes", courseids=[taught.course.id]):
        item = Item(quiz["coursemodule"], unescape(quiz["name"]), quiz.get("timeclose", 0), quiz.get("visible", True))
        for user in sorted(taught.learners) if item.visible else ():
            # Attempts come one learner at a time, so the gradebook's date stands for them where it is in time.
            time = marked.submitted.get((item.id, user), 0)
            if (not time or 0 < item.due < time) and quiz.get("timeopen", 0) <= now:
                time = _first_attempt(service, quiz["id"], user)
            if time:
                item.submissions.append(Submission(time, user))
        yield item


def _first_attempt(service: Service, quiz: int, user: int) -> int:
    function = "mod_quiz_get_user_quiz_attempts"  # its name from Moodle 5.0 on
    function = function if function in service.functions else "mod_quiz_get_user_attempts"
    attempts = service.listed(function, "attempts", quizid=quiz, userid=user, status="all")
    done = (each for each in attempts if each["state"] in ("finished", "submitted") and each["userid"] == user)
    return min((each["timefinish"] for each in done if not each.get("preview")), default=0)


@contextmanager
def _if_allowed(taught: TaughtCourse, what: str) -> Iterator[None]:
    """Go on without something that a site may keep from its teachers, and say so."""
    try:
        yield
    except RefusedError as refusal:
        if refusal.code in PASSING_FAULTS:
            raise
        taught.notes.append(f"Moodle does not show you {what} in {taught.course.title}.")
