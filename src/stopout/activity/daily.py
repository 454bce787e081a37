"""Daily activity as arrays. A visit is one learner's activity in one course on one day."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from stopout.activity.sorting import run_starts
from stopout.core.caching import cached_property
from stopout.core.days import NEVER

NO_ITEM = 0
VISITS_PER_SHARD = 40_000
"""With fewer, a shard costs more to start than a thread saves."""
VISITS_WORTH_A_SHARD = 100_000
"""This many get a shard even if no thread is free, since a forecast can skip a shard of finished courses."""
Columns = TypeVar("Columns", "Learners", "Visits")


@dataclass(frozen=True)
class Learners:
    """An entry for each learner in each course, sorted by course and id."""

    course: np.ndarray
    id: np.ndarray
    name: np.ndarray
    named: np.ndarray
    """The day on which the log first gave the name, or NEVER."""


@dataclass(frozen=True)
class Visits:
    """An entry for each day on which a learner was active, sorted by learner and day."""

    learner: np.ndarray
    day: np.ndarray
    counts: np.ndarray
    """[visit, kind]"""
    actions: np.ndarray
    """Of all kinds."""
    seconds: np.ndarray
    """Effective time between this day's clicks."""
    lead_in: np.ndarray
    """Effective time between the learner's previous click and this day's first."""
    last_second: np.ndarray
    """The time of day of the last click; 0 where the log has bare dates."""
    new_items: np.ndarray
    last_item: np.ndarray
    """A hash of the item's id, or NO_ITEM."""


@dataclass(frozen=True)
class Activity:
    """The activity of some whole courses."""

    courses: np.ndarray
    learners: Learners
    visits: Visits
    items: np.ndarray
    """The items that were new to the learner, visit after visit: `visits.new_items` says how many each has."""

    def until(self, day: int, kept: np.ndarray | None = None) -> "Activity":
        """What was known at the end of `day`, of every learner or of those marked in `kept`."""
        learners, known = self.learners, self.visits.day <= day
        if kept is not None and not kept.all():
            known &= kept[self.visits.learner]
        if (later := (learners.named > day) & (learners.named < NEVER)).any():
            name, named = np.where(later, "", learners.name), np.where(later, NEVER, learners.named)
            return replace(self, learners=replace(learners, name=name, named=named))._with_visits(known)
        return self._with_visits(known)

    def only(self, kept: np.ndarray) -> "Activity":
        """The activity of the learners marked in `kept`."""
        return self.until(NEVER, kept)

    def _with_visits(self, kept: np.ndarray) -> "Activity":
        """The marked visits, without the learners and courses that are left with none."""
        if kept.all():
            return self
        visits = rows_of(self.visits, np.flatnonzero(kept))
        learners_left, learner = _renumbered(visits.learner)
        learners = rows_of(self.learners, learners_left)
        courses_left, course = _renumbered(learners.course)
        starts = np.flatnonzero(run_starts(kept))
        items = self.items[np.repeat(kept[starts], np.add.reduceat(self.visits.new_items, starts, dtype=np.int32))]
        return Activity(
            self.courses[courses_left], replace(learners, course=course), replace(visits, learner=learner), items
        )

    def split(self, threads: int) -> list["Activity"]:
        """Shards of whole courses, about equal in size. A small log stays whole, as does any for one thread."""
        size = len(self.visits.day)
        count = max(min(threads, size // VISITS_PER_SHARD), size // VISITS_WORTH_A_SHARD)
        if min(count, threads) < 2:
            return [self]
        first_courses = self.learners.course[self.visits.learner[np.arange(count) * size // count]]
        return [self.of_courses(*span) for span in pairwise(sorted({*first_courses.tolist(), len(self.courses)}))]

    def of_courses(self, first: int, stop: int) -> "Activity":
        """A range of courses, which shares its arrays with the whole."""
        people = slice(*np.searchsorted(self.learners.course, [first, stop]).tolist())
        days = slice(self.first_visit[people.start], self.last_visit[people.stop - 1] + 1)
        learners, visits = rows_of(self.learners, people), rows_of(self.visits, days)
        return Activity(
            self.courses[first:stop],
            replace(learners, course=learners.course - first),
            replace(visits, learner=visits.learner - people.start),
            self.items[self.item_bounds[people.start] : self.item_bounds[people.stop]],
        )

    @cached_property
    def item_visit(self) -> np.ndarray:
        """For each of `items`, the position of the visit in which it was first opened."""
        return np.repeat(np.arange(len(self.visits.day), dtype=np.int32), self.visits.new_items)

    @cached_property
    def first_visit(self) -> np.ndarray:
        """For each learner, the position of their first visit."""
        return np.flatnonzero(run_starts(self.visits.learner))

    @cached_property
    def last_visit(self) -> np.ndarray:
        """For each learner, the position of their last visit."""
        return np.append(self.first_visit, len(self.visits.day))[1:] - 1

    @cached_property
    def item_bounds(self) -> np.ndarray:
        """Where each learner's part of `items` begins, and where the last one's ends."""
        return np.append(0, np.cumsum(np.add.reduceat(self.visits.new_items, self.first_visit, dtype=np.int32)))

    def for_each_visit(self, by_learner: np.ndarray) -> np.ndarray:
        """Each learner's value, once for each of their visits."""
        return by_learner.repeat(self.last_visit - self.first_visit + 1)

    @cached_property
    def visit_course(self) -> np.ndarray:
        """For each visit, the number of its course."""
        return self.for_each_visit(self.learners.course.astype(np.int32))

    @property
    def next_day(self) -> np.ndarray:
        """For each visit, the day of the learner's next one, or NEVER."""
        following = np.roll(self.visits.day, -1)
        following[self.last_visit] = NEVER
        return following

    def visits_through(self, learner: np.ndarray, day: np.ndarray | int) -> np.ndarray:
        """The position just after each learner's last visit on or before `day`."""
        end, stop = self.first_visit[learner], self.last_visit[learner] + 1
        # All rows bisect their own learner's visits at once.
        for power in reversed(range(int((stop - end).max(initial=0)).bit_length())):
            further = np.minimum(end + (1 << power), stop)
            end += (further - end) * (self.visits.day.take(further - 1) <= day)
        return end


def rows_of(columns: Columns, rows: slice | np.ndarray) -> Columns:
    """Some rows of every column, chosen by a slice or by their numbers."""
    if isinstance(rows, slice):
        return type(columns)(*(column[rows] for column in vars(columns).values()))
    return type(columns)(*(column.take(rows, axis=0) for column in vars(columns).values()))


def _renumbered(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with `return_inverse`, for numbers that are sorted."""
    starts = np.flatnonzero(run_starts(numbers))
    return numbers[starts], np.arange(len(starts), dtype=numbers.dtype).repeat(np.diff(starts, append=len(numbers)))
