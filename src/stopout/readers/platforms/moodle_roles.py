"""Telling staff by the role that a Moodle report shows them being given.

A teacher may only look at a course for weeks, and looking is what learners do too. A report gives roles by number,
and beyond the standard ones each site has its own.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

STAFF_ROLES = ("1", "2", "3", "4")
STUDENT_ROLE = "5"
CLASS_SIZE = 10


class Step(NamedTuple):
    """A person is given a role or, with no role, acts as staff for the first time."""

    course: str
    person: str
    role: str | None
    sentence: str


def staff_appointments(steps: Iterable[Step]) -> set[tuple[str, str]]:
    """The course and sentence of each step that gives a staff role, judged only from the steps before it.

    A site's own role counts once someone who holds it has acted as staff, and only beside a class that holds another.

    >>> class_ = [Step("a", f"learner {n}", "12", "") for n in range(10)]
    >>> tutors = [Step("a", "x", "9", "first"), Step("a", "x", None, ""), Step("a", "y", "9", "second")]
    >>> staff_appointments(class_ + tutors), staff_appointments(tutors)
    ({('a', 'second')}, set())
    """
    holders: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    acted: dict[str, set[str]] = defaultdict(set)
    found = set()
    for course, person, role, sentence in steps:
        if role is None:
            acted[course].add(person)
            continue
        holders[course][role].add(person)
        if role in STAFF_ROLES or (
            role != STUDENT_ROLE
            and _is_rare(role, holders[course])
            and any(acted[other] & roles[role] and _is_rare(role, roles) for other, roles in holders.items())
        ):
            found.add((course, sentence))
    return found


def _is_rare(role: str, holders: dict[str, set[str]]) -> bool:
    return max(map(len, holders.values())) >= max(CLASS_SIZE, 4 * len(holders[role]))
