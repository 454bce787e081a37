"""A Canvas course's enrolments as a roster, with one row for each person."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from stopout.connectors.canvas_api import Api, Record
from stopout.people.tutors import SEPARATOR, tutor_key

ROSTER_COLUMNS = (
    *("course_id", "learner_id", "name", "email", "role", "status", "enrolled", "withdrawn"),
    *("group", "tutor", "tutor_email", "course_title"),
)
STATES = ("active", "invited", "creation_pending", "completed", "inactive", "rejected", "deleted")
"""Of someone's several enrolments, those with the first of these states count."""
PENDING, ENDED = STATES[1:3], STATES[4:]
TEACHER, ASSISTANT, STUDENT = "TeacherEnrollment", "TaEnrollment", "StudentEnrollment"
ROLES = {
    TEACHER: "Teacher",
    ASSISTANT: "TA",
    STUDENT: "Student",
    "DesignerEnrollment": "Designer",
    "ObserverEnrollment": "Observer",
    "StudentViewEnrollment": "Test student",
}
"""A school's own roles are each made from one of these types. Of someone's several, the first counts."""
NEEDS_ROSTER = 'The token\'s owner needs the permission "Users - view list".'


@dataclass(frozen=True)
class Person:
    """Someone's enrolments in one course, taken together."""

    id: int
    name: str
    email: str
    type: str
    state: str
    sections: frozenset[int]
    enrolled: str
    changed: str
    """When their enrolment last changed. Canvas gives no other date for its end."""
    last_seen: datetime | None


def fetch_people(api: Api, course_id: str) -> list[Person]:
    """Everyone who is or was in the course, by id."""
    # An enrolment has no address, and the list of users has nobody who was removed.
    users = api.each(f"courses/{course_id}/users", NEEDS_ROSTER, include=("email",))
    emails = {user["id"]: user.get("email") or "" for user in users}
    enrolments = defaultdict(list)
    for enrolment in api.each(f"courses/{course_id}/enrollments", NEEDS_ROSTER, state=STATES):
        enrolments[enrolment["user_id"]].append(enrolment)
    return [_person(enrolments[id], emails.get(id, "")) for id in sorted(enrolments)]


def _person(enrolments: list[Record], email: str) -> Person:
    state = min((each["enrollment_state"] for each in enrolments), key=STATES.index)
    standing = [each for each in enrolments if each["enrollment_state"] == state]
    visits = [datetime.fromisoformat(each["last_activity_at"]) for each in enrolments if each.get("last_activity_at")]
    return Person(
        id=standing[0]["user_id"],
        name=standing[0]["user"]["name"],
        email=email,
        type=min((each["type"] for each in standing), key=list(ROLES).index),
        state=state,
        sections=frozenset(each.get("course_section_id") or 0 for each in standing),
        enrolled=min(each["created_at"] for each in enrolments),
        changed=max(each["updated_at"] for each in standing),
        last_seen=max(visits, default=None),
    )


def roster_rows(course: Record, people: list[Person], sections: list[Record]) -> Iterator[Record]:
    """The roster's rows. A learner's tutors are those who teach their section, or else the course's teachers."""
    states = [person.state for person in people if person.type == STUDENT]
    # Concluding a course completes every enrolment. One that is completed while the class goes on has ended.
    ended = (*ENDED, "completed") if states.count("active") > states.count("completed") else ENDED
    staff = [person for person in people if person.type in (TEACHER, ASSISTANT) and person.state not in ended + PENDING]
    staff.sort(key=lambda person: tutor_key(person.name))  # as a list has them, so that their addresses line up
    teachers = [person for person in staff if person.type == TEACHER]
    for person in people:
        has_left = person.state in ended
        tutors = [each for each in staff if each.sections & person.sections] or teachers
        tutors = tutors if person.type == STUDENT else []
        yield {
            "course_id": course["id"],
            "learner_id": person.id,
            "name": person.name,
            "email": person.email,
            "role": ROLES[person.type],
            "status": "withdrawn" if has_left else "enrolled",
            "enrolled": person.enrolled,
            "withdrawn": person.changed if has_left else None,
            "group": SEPARATOR.join(section["name"] for section in sections if section["id"] in person.sections),
            "tutor": SEPARATOR.join(tutor.name for tutor in tutors),
            "tutor_email": SEPARATOR.join(tutor.email for tutor in tutors).rstrip(SEPARATOR),
            "course_title": course["name"],
        }
