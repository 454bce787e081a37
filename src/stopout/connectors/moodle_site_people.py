"""A teacher's courses and the people in them, from Moodle's web service."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from stopout.connectors.moodle_site_service import RefusedError, Service
from stopout.connectors.moodle_tables import Course, Enrolment, Person
from stopout.core.errors import StopoutError
from stopout.core.signs import Sign
from stopout.people.vocabulary import role_sign

PAGE = 200
"""People in one answer. Moodle looks up each one's profile, so a whole class at once can outlast its time limit."""
FIELDS = "id,fullname,email,roles,groups,lastcourseaccess,enrolledcourses"


@dataclass
class TaughtCourse:
    """A course as one of its teachers sees it."""

    course: Course
    short_name: str
    learners: set[int]
    suspended: set[int]
    last_access: dict[int, int]
    """When each learner who ever came last opened it."""
    own_groups: list[int]
    """The teacher's groups if they may see no others, or else none."""
    partly_seen: bool
    """Whether more people are enrolled than the teacher may see."""
    notes: list[str] = field(default_factory=list)


def taught_courses(service: Service, pulled_before: Collection[str] = ()) -> Iterator[TaughtCourse]:
    """The chosen courses, or else all that the person teaches. Their work is not yet filled in."""
    site, found = service.site, False
    own = {str(each["id"]): each for each in service.call("core_enrol_get_users_courses", userid=service.user_id)}
    if unknown := [each for each in site.courses if each not in own]:
        raise StopoutError(
            f"You are not enrolled in course {unknown[0]} of {site.url}. `course` takes the number that follows "
            "course/view.php?id= in a course's address."
        )
    for course_id in site.courses or sorted(own, key=int):
        try:
            users = _enrolled(service, course_id, userfields=FIELDS)
        except RefusedError:
            # A course that hides its participants is one in which the person only studies.
            if site.courses or course_id in pulled_before:
                raise
            continue
        own_role = _role(users[service.user_id]) if service.user_id in users else Sign.LEARNER_ROLE
        # A role of the site's own shows nothing, so it takes the person's word.
        if own_role == Sign.STAFF_ROLE or (site.courses and own_role is None):
            found = True
            yield _taught_course(service, own[course_id], users)
        elif site.courses:
            raise StopoutError(f"You are not among the teachers of course {course_id} of {site.url}.")
    if not found:
        raise StopoutError(f"This account teaches no course on {site.url}. Connect as one of a course's teachers.")


def _taught_course(service: Service, listed: dict[str, Any], users: dict[int, dict[str, Any]]) -> TaughtCourse:
    title, notes = unescape(listed["fullname"]), []
    learners = [user for user in users.values() if _role(user) != Sign.STAFF_ROLE]
    suspended = _suspended(service, listed["id"], learners)
    if suspended is None:
        notes.append(
            f"Moodle does not tell you who is suspended in {title}, so they count as enrolled. That takes the right "
            "moodle/course:enrolreview."
        )
    people = {
        user["id"]: Person(
            user["id"],
            unescape(user["fullname"]),
            user.get("email", ""),
            _roles(user),
            {group["id"]: unescape(group["name"]) for group in user.get("groups", ())},
            [Enrolment(suspended=user["id"] in (suspended or ()))],
        )
        for user in users.values()
    }
    if partly_seen := len(users) < listed.get("enrolledusercount", 0):
        notes.append(
            f"Moodle shows you {len(users):,} of the {listed['enrolledusercount']:,} people in {title}, as it does a "
            "teacher of separate groups. The others are left out."
        )
    return TaughtCourse(
        Course(
            str(listed["id"]), listed.get("startdate", 0), listed.get("enddate", 0), list(people.values()), title=title
        ),
        unescape(listed["shortname"]),
        {user["id"] for user in learners},
        suspended or set(),
        {user["id"]: user["lastcourseaccess"] for user in learners if user.get("lastcourseaccess")},
        list(people[service.user_id].groups) if partly_seen else [],
        partly_seen,
        notes,
    )


def _enrolled(service: Service, course_id: int | str, **options: Any) -> dict[int, dict[str, Any]]:
    """People by id. Moodle gives no total, and a page is short if it has left someone out, so only none new ends it."""
    users: dict[int, dict[str, Any]] = {}
    offset = 0
    while True:
        paged = options | {"limitfrom": offset, "limitnumber": PAGE, "sortby": "id"}
        pairs = [{"name": name, "value": value} for name, value in paged.items()]
        page = service.call("core_enrol_get_enrolled_users", courseid=course_id, options=pairs)
        if all(user["id"] in users for user in page):
            return users
        users |= {user["id"]: user for user in page}
        offset += len(page)


def _suspended(service: Service, course_id: int, learners: list[dict[str, Any]]) -> set[int] | None:
    """Who is suspended, or None if that cannot be told."""
    try:
        return set(_enrolled(service, course_id, onlysuspended=1, userfields="id"))
    except RefusedError as refusal:
        if refusal.code != "nopermissions":
            raise
    # A non-editing teacher may not ask. But a profile lists only active enrolments, where the site shows any.
    active = {user["id"] for user in learners for each in user.get("enrolledcourses", ()) if each["id"] == course_id}
    return {user["id"] for user in learners} - active if active or not learners else None


def _roles(user: dict[str, Any]) -> list[str]:
    return [role["shortname"] for role in user.get("roles", ())]


def _role(user: dict[str, Any]) -> Sign | None:
    return role_sign(",".join(_roles(user)))
