"""Daily activity, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from stopout.core.days import NEVER

NO_ITEM = 0
VISITS_PER_SHARD = 40_000
Columns = TypeVar("Columns", "Learners", "Visits", "Touches")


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
class Touches:
    """An entry for each item that a learner opened, with the visit in which they first did, sorted by visit."""

    visit: np.ndarray
    item: np.ndarray


@dataclass(frozen=True)
class Activity:
    """The activity of some whole courses."""

    courses: np.ndarray
    learners: Learners
    visits: Visits
    touches: Touches

    def until(self, day: int, kept: np.ndarray | None = None) -> "Activity":
        """What was known at the end of `day`, of every learner or of those marked in `kept`."""
        known = self.visits.day <= day
        if kept is not None:
            known &= kept[self.visits.learner]
        learners = self.learners
        if (later := (learners.named > day) & (learners.named < NEVER)).any():
            unnamed = replace(
                learners, name=np.where(later, "", learners.name), named=np.where(later, NEVER, learners.named)
            )
            return replace(self, learners=unnamed)._with_visits(known)
        return self._with_visits(known)

    def only(self, kept: np.ndarray) -> "Activity":
        """The activity of the learners marked in `kept`."""
        return self.until(NEVER, kept)

    def _with_visits(self, known: np.ndarray) -> "Activity":
        visits, touches = self.visits, self.touches
        if known.all():
            return self
        seen = np.bincount(visits.learner[known], minlength=len(self.learners.id)) > 0
        learners, new_number = rows_of(self.learners, seen), np.cumsum(seen) - 1
        courses, course = np.unique(learners.course, return_inverse=True)
        visits, touches = rows_of(visits, np.flatnonzero(known)), rows_of(touches, known[touches.visit])
        return Activity(
            self.courses[courses],
            replace(learners, course=course),
            replace(visits, learner=new_number[visits.learner]),
            replace(touches, visit=(np.cumsum(known, dtype=np.int32) - 1)[touches.visit]),
        )

    def split(self, most: int) -> list["Activity"]:
        """At most so many shards of whole courses, about equal in size. A small log stays whole."""
        count = min(most, len(self.visits.day) // VISITS_PER_SHARD)
        if count < 2:
            return [self]
        middles = self.visit_course[np.arange(count) * len(self.visits.day) // count]
        course_at = np.unique(np.append(middles, len(self.courses)))
        learner_at = np.searchsorted(self.learners.course, course_at)
        visit_at = np.searchsorted(self.visits.learner, learner_at.astype(self.visits.learner.dtype))
        touch_at = np.searchsorted(self.touches.visit, visit_at.astype(self.touches.visit.dtype))
        shards = []
        for spans in zip(*map(pairwise, (course_at, learner_at, visit_at, touch_at)), strict=True):
            c, l, v, t = (slice(int(low), int(high)) for low, high in spans)  # noqa: E741
            learners, visits, touches = rows_of(self.learners, l), rows_of(self.visits, v), rows_of(self.touches, t)
            shards.append(
                Activity(
                    self.courses[c],
                    replace(learners, course=learners.course - c.start),
                    replace(visits, learner=visits.learner - l.start),
                    replace(touches, visit=touches.visit - v.start),
                )
            )
        return shards

    @cached_property
    def first_visit(self) -> np.ndarray:
        """For each learner."""
        return np.flatnonzero(np.diff(self.visits.learner, prepend=-1))

    @cached_property
    def last_visit(self) -> np.ndarray:
        """For each learner."""
        return np.flatnonzero(np.diff(self.visits.learner, append=-1))

    @cached_property
    def visit_course(self) -> np.ndarray:
        return self.learners.course[self.visits.learner]

    @cached_property
    def next_day(self) -> np.ndarray:
        """For each visit, the day of the learner's next one, or NEVER."""
        following = np.roll(self.visits.day, -1)
        following[self.last_visit] = NEVER
        return following

    def visits_through(self, learner: np.ndarray, day: np.ndarray | int) -> np.ndarray:
        """The position just after each learner's last visit on or before `day`."""
        return np.searchsorted(self._visit_keys, learner * np.int64(4 * NEVER) + day, "right")

    @cached_property
    def _visit_keys(self) -> np.ndarray:
        return self.visits.learner * np.int64(4 * NEVER) + self.visits.day


def concatenated(parts: Sequence[Columns]) -> Columns:
    joined: dict[str, Any] = {name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    return replace(parts[0], **joined)


def rows_of(columns: Columns, which: slice | np.ndarray) -> Columns:
    kept: dict[str, Any] = {name: column[which] for name, column in vars(columns).items()}
    return replace(columns, **kept)
