"""Which of a log's courses and learners the rows of a work table are about."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from stopout.core.days import NEVER
from stopout.core.errors import StopoutError
from stopout.people.checks import quoted
from stopout.people.courses import find_courses
from stopout.people.matching import ABSENT, ANY_COURSE, OTHER_COURSE, Matcher
from stopout.people.register import Register, Roll
from stopout.people.work_table import NOBODY, WorkTable

CLEAR_LEAD = 2
"""A table that names no course is that of the course with this many times more of its learners than any other."""


class MatchedWork:
    """A work table, lined up with a register's people. Learners are positions in `Roll.learner_ids`."""

    def __init__(self, table: WorkTable, register: Register) -> None:
        self.table, self._register, self._courses = table, register, register.census.courses
        self.guessed_course: str | None = None
        people = register.census.people
        keys = (people["course"], people["learner_id"], people["name"])
        self._matcher = Matcher(table.people, self._courses, *keys)
        names = list(table.courses)
        if None in names and len(self._courses):
            only = self._only_course()
            names = [name or only for name in names]
            course_ids = np.array([name or only for name in table.people.course_ids], object)
            self._matcher = Matcher(replace(table.people, course_ids=course_ids), self._courses, *keys)
        meant = find_courses(filter(None, names), self._courses.tolist())
        number = {course: place for place, course in enumerate(self._courses.tolist())}
        homes = np.array([number.get(meant.get(name or ""), OTHER_COURSE) for name in names], int)
        self.course = homes[table.rows["course"]]
        """Each row's position among the log's courses, or OTHER_COURSE."""
        self.personal = table.rows["person"] != NOBODY

    def _only_course(self) -> str | None:
        """The course of the rows that name none."""
        if len(self._courses) == 1:
            return self._courses[0]
        census = self._register.census
        match = self._matcher.match(np.ones(len(census), bool), census.people["name"].astype(bool))
        matches = [(census.people["course"], match.entry), *self._on_roster()]
        counts = np.max([np.bincount(home[entry >= 0], minlength=len(self._courses)) for home, entry in matches], 0)
        if any(self.table.courses) or counts.max() < max(1, CLEAR_LEAD * np.sort(counts)[-2]):
            if not self.table.asked_for:
                return None
            raise StopoutError(
                f"{self.table.people.label} has rows that name no course, and the log has {len(self._courses):,} "
                "courses. Give each row a course_id, with the ids that stopout inspect shows."
            )
        self.guessed_course = course = self._courses[counts.argmax()]
        return course

    def _on_roster(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each of the roster's keys: the course of each of its entries, and that person's entry in the table."""
        if listed := self._register.matcher:
            roster, rows = listed.table, listed.first_row
            home = np.where((listed.home == ANY_COURSE) & (len(self._courses) == 1), 0, listed.home)
            names = roster.columns.get("name", np.full(len(roster.staff), None))[rows]
            names = np.where(names.astype(bool), names, "")
            for cells in roster.keys:
                matcher = Matcher(self._matcher.table, self._courses, home.clip(0), cells[rows], names)
                yield home, matcher.match(home >= 0, names.astype(bool)).entry

    @cached_property
    def _roster_entries(self) -> np.ndarray:
        """Each entry's entry on the roster, which may know both the table's key and the log's."""
        found = np.full(len(self._matcher.home), ABSENT)
        for _, entry in self._on_roster():
            new = np.flatnonzero((entry >= 0) & (found[entry] == ABSENT) & ~np.isin(np.arange(len(entry)), found))
            found[entry[new]] = new
        return found

    def learners_on(self, roll: Roll) -> tuple[np.ndarray, np.ndarray]:
        """Each row's learner or ABSENT, and the log's people of whom the table cannot say what they handed in."""
        people = roll.census.people
        match = self._matcher.match(people["known"] <= roll.day, people["named"] <= roll.day)
        learner = np.full(len(self._matcher.home) + 1, ABSENT)
        learner[match.entry[match.entry >= 0]] = np.flatnonzero(match.entry >= 0)
        if roll.match and ((learner[:-1] == ABSENT) & (self._matcher.home >= 0)).any():
            by_roster = np.append(roll.learner_of_entry, ABSENT)[np.append(self._roster_entries, ABSENT)]
            learner = np.where((learner == ABSENT) & ~np.isin(by_roster, learner), by_roster, learner)
        unknown = np.isin(people["course"], self._matcher.home) if self.table.report else match.in_doubt
        rows = learner[np.append(self._matcher.entry, NOBODY)[self.table.rows["person"]]]
        return rows, np.setdiff1d(np.flatnonzero(unknown), learner)

    def check(self, roll: Roll) -> None:
        """Raise if the table cannot be about the log's courses and people."""
        if not self.table.asked_for:
            return
        label, ours = self.table.people.label, self.course >= 0
        if len(ours) and not ours.any():
            raise StopoutError(
                f"{label} has none of the log's courses: it has {quoted(self.table.courses[0])}, and the log has "
                f"{quoted(self._courses.min())}. Use the ids that stopout inspect shows."
            )
        if self.rows_known(roll.day).any() and (self.learners_on(roll)[0] == ABSENT).all():
            person = int(roll.seen.argmax())
            name = f"and names such as {quoted(roll.names[person])}" if roll.names[person] else "and no names"
            raise StopoutError(
                f"{label} matches nobody in the log. The log has ids such as "
                f"{quoted(roll.census.people['learner_id'][person])}, {name}; the table has "
                f"{', '.join(self.table.people.key_headings)}. Give it a column learner_id with the log's ids, or "
                "pass a `roster` that has both."
            )

    def rows_known(self, day: int) -> np.ndarray:
        """Whether each row is a learner's in one of the log's courses, and no submission later than `day`."""
        submitted = self.table.rows["submitted"]
        return self.personal & (self.course >= 0) & ((submitted <= day) | (submitted == NEVER))
