"""Judging from the signs who is staff, who only visited and who has left, as they stood on one day.

A given role counts first, the roster's before the log's. Then comes work that only learners do, then signs of staff.
"""

from dataclasses import dataclass

import numpy as np

from stopout.core.days import NEVER, SECONDS_A_DAY
from stopout.core.signs import Sign
from stopout.core.tables import take
from stopout.people.census import ACTIVE, FROM_THE_START, Census

STAFF_REASONS = (
    "",
    "role on the roster",
    "staff role",
    "staff action",
    "role that few hold",
    "staff in another course",
)
"""Why someone is taken for staff, the surest first. A learner has the first."""
CLASS_SIZE = 10
"""With fewer holders than this, no role can be told to be the class's."""
CLASS_TO_STAFF = 4
"""A role of a site's own may be the class's. It is staff's only beside one that so many times more people hold."""
TEACHING_DAYS = 3
TEACHING_TO_WORK = 5
"""Teachers hand in work to try it. In real logs they act as staff on so many days, and so many times as often."""
SHARE_ENROLLED = 0.8
"""A log that shows so many of a new course's people being enrolled would show the others too, had they been."""
_NO_SIGN = -1


@dataclass(frozen=True)
class Roles:
    """What the evidence says of each person of a census."""

    staff_reason: np.ndarray
    """A position in `STAFF_REASONS`."""
    since: np.ndarray
    """For staff, the day of the first sign of that sort."""
    visitor: np.ndarray
    withdrawn: np.ndarray


class _Evidence:
    """The signs up to one day."""

    def __init__(self, census: Census, day: int) -> None:
        self.signs, self.size = take(census.signs, census.signs["day"] <= day), len(census)

    def rows(self, *signs: int) -> np.ndarray:
        return np.isin(self.signs["sign"], signs)

    def first_day(self, rows: np.ndarray) -> np.ndarray:
        first = np.full(self.size, NEVER)
        np.minimum.at(first, self.signs["person"][rows], self.signs["day"][rows])
        return first

    def last(self, *signs: int) -> np.ndarray:
        """The second of each person's last such sign."""
        rows, last = self.rows(*signs), np.full(self.size, _NO_SIGN, np.int64)
        np.maximum.at(last, self.signs["person"][rows], self.signs["second"][rows])
        return last

    def count(self, sign: int) -> tuple[np.ndarray, np.ndarray]:
        """Each person's days and rows with a sign. They are complete for those who have acted as staff."""
        rows = self.rows(sign)
        person = self.signs["person"][rows]
        return np.bincount(person, minlength=self.size), np.bincount(person, self.signs["rows"][rows], self.size)

    def has(self, *signs: int) -> np.ndarray:
        return self.last(*signs) != _NO_SIGN


def judge_roles(census: Census, day: int, listed: np.ndarray, as_staff: np.ndarray, as_learner: np.ndarray) -> Roles:
    """Who was staff, a visitor or withdrawn at the end of `day`.

    `listed` marks those who are on a roster, and `as_staff` and `as_learner` those to whom it gives a role.
    """
    evidence, course = _Evidence(census, day), census.people["course"]
    learner_role = evidence.has(Sign.LEARNER_ROLE)
    staff_role = evidence.first_day(evidence.rows(Sign.STAFF_ROLE))
    staff_role[learner_role & (evidence.last(Sign.STAFF_ROLE_ENDED) >= evidence.last(Sign.STAFF_ROLE))] = NEVER
    studies = learner_role | evidence.has(Sign.HANDED_IN)
    acted = evidence.first_day(evidence.rows(Sign.STAFF_ACTION, Sign.CREATED_COURSE))
    rare_role = np.where(as_learner | learner_role, NEVER, _given_a_rare_role(evidence, course))
    days, actions = evidence.count(Sign.STAFF_ACTION)
    teaches = (days >= TEACHING_DAYS) & (actions >= TEACHING_TO_WORK * evidence.count(Sign.HANDED_IN)[1])
    # A rare role whose holder acts as staff is a staff role, and so outranks work handed in.
    teaches = (teaches & ~(as_learner | learner_role)) | ((rare_role < NEVER) & (acted < NEVER))
    # The first day of each of `STAFF_REASONS`.
    firsts = [
        np.where(as_staff, FROM_THE_START, NEVER),
        np.where(as_learner, NEVER, staff_role),
        np.where((as_learner | studies) & ~teaches, NEVER, acted),
        np.where(studies, NEVER, rare_role),
    ]
    joined = evidence.last(Sign.ENROLLED, Sign.LEARNER_ROLE, Sign.STAFF_ROLE, Sign.OTHER_ROLE)
    left = evidence.last(Sign.WITHDRAWN)
    belongs = listed | studies | (joined != _NO_SIGN) | (left != _NO_SIGN)
    looked_in = ~belongs & (census.people["seen"] <= day) & (census.people["returned"] > day)
    firsts.append(_staff_elsewhere(census, day, np.min(firsts, axis=0), looked_in))
    shown = [first < NEVER for first in firsts]
    staff_reason = np.select(shown, list(range(1, len(STAFF_REASONS))), 0)

    # A visitor saw only public pages, or is not among the enrolments of a course whose log has them all.
    only_outside = evidence.has(Sign.VISITOR) & ~evidence.has(ACTIVE)
    active = (census.people["seen"] <= day) & (staff_reason == 0)
    count = len(census.courses)
    complete = np.bincount(course, evidence.has(Sign.CREATED_COURSE), count) > 0
    enrolled = np.bincount(course, active & (joined != _NO_SIGN), count)
    complete &= enrolled >= SHARE_ENROLLED * np.bincount(course, active, count)
    # A page that was open when its reader unenrolled still sends events, so only a later day undoes a withdrawal.
    came_back = (joined >= left) | (evidence.last(ACTIVE) // SECONDS_A_DAY > left // SECONDS_A_DAY)
    return Roles(
        staff_reason=staff_reason,
        since=np.select(shown, firsts, NEVER),
        visitor=(staff_reason == 0) & ~belongs & (only_outside | (active & complete[course])),
        withdrawn=(left != _NO_SIGN) & ~came_back,
    )


def _given_a_rare_role(evidence: _Evidence, course: np.ndarray) -> np.ndarray:
    """The day on which each person got a numbered role that few hold, unless they also hold one that many do."""
    rows = np.flatnonzero(evidence.rows(Sign.OTHER_ROLE, Sign.LEARNER_ROLE))
    person, role = evidence.signs["person"][rows], evidence.signs["role"][rows]
    roles = np.unique(role, return_inverse=True)[1]
    _, role_in_course = np.unique(course[person] * len(rows) + roles, return_inverse=True)
    _, once_each = np.unique(role_in_course * len(course) + person, return_index=True)
    holders = np.bincount(role_in_course[once_each])[role_in_course]
    most = np.zeros(course.max(initial=0) + 1, np.int64)
    np.maximum.at(most, course[person], holders)
    rare = most[course[person]] >= np.maximum(CLASS_SIZE, CLASS_TO_STAFF * holders)
    return np.where(evidence.first_day(rows[~rare]) < NEVER, NEVER, evidence.first_day(rows[rare]))


def _staff_elsewhere(census: Census, day: int, since: np.ndarray, looked_in: np.ndarray) -> np.ndarray:
    """Staff look in on other courses, and assistants study in them. So only those who `looked_in` are carried over."""
    found, staff = np.full(len(since), NEVER), np.flatnonzero(since < NEVER)
    if not len(staff) or len(census.courses) < 2:
        return found
    # The name must be the same too, since logs of different sites can have an id in common.
    ids, names = census.people["learner_id"], np.where(census.people["named"] <= day, census.people["name"], "")
    earliest = {(ids[person], names[person]): since[person] for person in staff[np.argsort(-since[staff])].tolist()}
    keys = zip(ids[looked_in].tolist(), names[looked_in].tolist(), strict=True)
    found[looked_in] = [earliest.get(key, NEVER) for key in keys]
    return found
