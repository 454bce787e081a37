"""A log's people, and their roll on any day: who is a learner, staff, a visitor, withdrawn or yet to come."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from stopout.core.caching import cached_property
from stopout.core.days import NEVER
from stopout.core.tables import Table, conform, stack, take
from stopout.people.census import FROM_THE_START, PEOPLE, Census
from stopout.people.matching import ABSENT, ANY_COURSE, Matcher
from stopout.people.roles import judge_roles
from stopout.people.roster import Roster

LAST_DAY = NEVER - 1
"""Stands for the end of whatever was read."""
DAYS_KEPT = 6
"""A forecast asks for its day several times, and a few forecasts run side by side."""


class Register:
    """A census, lined up once with the user's roster and with a data set's own table of enrolments."""

    def __init__(
        self,
        census: Census,
        roster: Roster | None = None,
        registrations: Roster | None = None,
        given_roles: Mapping[tuple[str, str], bool] | None = None,
    ) -> None:
        self.given_roles = given_roles or {}
        self.enrolled, self.withdrawn = np.full((2, len(census)), np.datetime64("NaT", "D"))
        self.registered, self.outcome = np.zeros(len(census), bool), np.full(len(census), "", object)
        self.census = census if registrations is None else self._add(census, registrations)
        people = self.census.people
        keys = (people["course"], people["learner_id"], people["name"])
        self.matcher = None if roster is None else Matcher(roster, self.census.courses, *keys)
        self._roll = lru_cache(DAYS_KEPT)(partial(Roll, self))

    def _add(self, census: Census, registrations: Roster) -> Census:
        """The census with everyone who is registered, so that the user's roster can match those who never came."""
        rows = np.flatnonzero(np.isin(registrations.course_ids.astype(str), census.courses.astype(str)))
        course_ids, ids = registrations.course_ids[rows], registrations.keys[0][rows]
        person = census.find(course_ids, ids)
        new = person == ABSENT
        count, number = int(new.sum()), {course: place for place, course in enumerate(census.courses.tolist())}
        person[new] = len(census) + np.arange(count)
        added = {name: np.full(count, NEVER) for name in ("known", "named", "seen", "returned")}
        added |= {"events": np.zeros(count, int), "rows": np.zeros(count, int), "name": np.full(count, "", object)}
        added |= {"course": np.array([number[course] for course in course_ids[new]], int), "learner_id": ids[new]}
        people = stack([census.people, conform(added, PEOPLE)])
        people["known"][person] = FROM_THE_START
        self.enrolled, self.withdrawn = np.full((2, len(census) + count), np.datetime64("NaT", "D"))
        self.enrolled[person], self.withdrawn[person] = registrations.enrolled[rows], registrations.withdrawn[rows]
        self.registered = np.bincount(person, minlength=len(self.enrolled)) > 0
        self.outcome = np.full(len(self.enrolled), "", object)
        if registrations.outcome is not None:
            self.outcome[person] = registrations.outcome[rows]
        return replace(census, people=people)

    def on(self, day: int = LAST_DAY) -> "Roll":
        """The roll at the end of `day`."""
        return self._roll(day)


class Roll:
    """Everyone's place in their course at the end of one day. Its arrays have an element for each of the census."""

    def __init__(self, register: Register, day: int) -> None:
        self.register, self.census, self.day = register, register.census, day
        people, matcher, today = self.census.people, register.matcher, np.datetime64(day, "D")
        self.seen = people["seen"] <= day
        self.match = matcher.match(people["known"] <= day, people["named"] <= day) if matcher else None
        self.rows = np.full(len(self.census), ABSENT)
        """Each person's row in the roster."""
        self.listed, as_staff, as_learner = np.zeros((3, len(self.census)), bool)
        self._gone, self.not_yet = register.withdrawn <= today, register.enrolled > today
        if matcher and self.match:
            self.entry_rows, roster = matcher.rows_on(day), matcher.table
            self.rows = np.append(self.entry_rows, ABSENT)[self.match.entry]
            self.listed = (self.rows != ABSENT) | self.match.in_doubt
            as_staff, as_learner = self._of_rows(roster.staff), self._of_rows(roster.learner)
            self._gone |= self._of_rows(roster.withdrawn <= today)
            self.not_yet |= self._of_rows(roster.enrolled > today)
        belongs = self.listed | register.registered
        if given := register.given_roles:
            person = self.census.find(*np.array(list(given), object).T)
            person, staff = person[person != ABSENT], np.array(list(given.values()))[person != ABSENT]
            as_staff[person], as_learner[person], belongs[person] = staff, ~staff, True
        self.roles = judge_roles(self.census, day, belongs, as_staff, as_learner)
        self.staff, self.visitor = self.roles.staff_reason > 0, self.roles.visitor
        self.learner = ~(self.staff | self.visitor)
        self.withdrawn = self.learner & (self._gone | self.roles.withdrawn)

    @cached_property
    def names(self) -> np.ndarray:
        """Each person's name, or "" if the log had given none."""
        return np.where(self.census.people["named"] <= self.day, self.census.people["name"], "")

    def _of_rows(self, marks: np.ndarray) -> np.ndarray:
        return np.append(marks, False)[self.rows]

    @cached_property
    def set_apart(self) -> dict[str, set[str]]:
        """By course, the ids of those whose activity is no learner's. Every command leaves out these and no others."""
        found, others, ids = defaultdict(set), self.seen & ~self.learner, self.census.people["learner_id"]
        for course, person in zip(self.census.course_ids[others], ids[others], strict=True):
            found[course].add(person)
        return dict(found)

    @property
    def has_results(self) -> bool:
        """Whether anything could say that a learner withdrew, passed or failed."""
        return bool(self.register.matcher or self.register.registered.any() or self.withdrawn.any())

    @cached_property
    def learner_ids(self) -> np.ndarray:
        """The ids of the census's people, followed by those that the roster's entries have if the log lacks them."""
        ids, matcher = self.census.people["learner_id"], self.register.matcher
        return np.append(ids, matcher.label) if matcher else ids

    @cached_property
    def learner_of_entry(self) -> np.ndarray:
        """For each of the roster's entries, its position in `learner_ids`, or ABSENT where that is in doubt."""
        assert self.register.matcher and self.match
        free, matched = self.register.matcher.unclaimed(self.match), np.flatnonzero(self.match.entry >= 0)
        learner = np.where(free, len(self.census) + np.arange(len(free)), ABSENT)
        learner[self.match.entry[matched]] = matched
        return learner

    def unseen_entries(self, courses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each roster entry's course, and whether it is someone whom the log lacks in one of the marked `courses`."""
        assert self.register.matcher
        home = self.register.matcher.home
        if not len(courses):
            return home, np.zeros(len(home), bool)
        home = np.where((home == ANY_COURSE) & (courses.sum() == 1), courses.argmax(), home)
        return home, (self.learner_of_entry >= len(self.census)) & (home >= 0) & courses[home.clip(0)]

    def withdrawn_among(self, course_ids: np.ndarray, learner_ids: np.ndarray) -> np.ndarray:
        """Whether each of these learners had withdrawn, by the roster, the data set or the log."""
        if not self.withdrawn.any():
            return np.zeros(len(learner_ids), bool)
        return np.append(self.withdrawn, False)[self.census.find(course_ids, learner_ids)]

    def columns(self, course_ids: np.ndarray, learner_ids: np.ndarray) -> Table:
        """The roster's columns for each of these learners, with None for one who is not on it."""
        if self.register.matcher is None:
            return {}
        return take(self._columns, np.append(self.rows, ABSENT)[self.census.find(course_ids, learner_ids)])

    @cached_property
    def _columns(self) -> Table:
        """The roster's columns, each with a last cell for those who are not on it."""
        columns = self.register.matcher.columns_on(self.day) if self.register.matcher else {}
        return {name: np.append(cells, np.array([None])) for name, cells in columns.items()}

    def never_came(self, courses: Iterable[str]) -> Table:
        """`course_id`, `learner_id` and the roster's columns for those enrolled in `courses` who were never active.

        A row of the roster that names no course is listed only if there is just one, since it could belong to any.
        """
        census, matcher, wanted = self.census, self.register.matcher, set(courses)
        running = np.array([course in wanted for course in census.courses.tolist()], bool)
        expected = (self.listed | self.register.registered) & self.learner & ~(self.withdrawn | self.not_yet)
        people = np.flatnonzero(expected & ~self.seen & running[census.people["course"]])
        course, ids, rows = census.people["course"][people], census.people["learner_id"][people], self.rows[people]
        if matcher and self.match:
            roster, today = matcher.table, np.datetime64(self.day, "D")
            home, absent = self.unseen_entries(running)
            excused = roster.staff | (roster.withdrawn <= today) | (roster.enrolled > today)
            absent &= ~excused[self.entry_rows]
            course, ids = np.append(course, home[absent]), np.append(ids, matcher.label[absent])
            rows = np.append(rows, self.entry_rows[absent])
        keys = list(zip(census.courses[course].tolist(), ids.tolist(), strict=True))
        # A person may have a row for the course and another for any course.
        order = [place for _, place in sorted({key: place for place, key in enumerate(keys)}.items())]
        keyed = {"course_id": census.courses[course[order]], "learner_id": ids[order]}
        return take(self._columns, rows[order]) | keyed
