"""The days of all courses laid end to end, so that class-wide counts need no loop over courses."""

from functools import cached_property

import numpy as np

from stopout.activity.daily import NO_ITEM, Activity
from stopout.core.days import NEVER, WEEK

MARGIN = 5 * WEEK
"""Empty slots on both sides of a course's visits, so that looking a few weeks away never reaches its neighbour."""
DAYS_PER_COURSE = 4 * NEVER
"""Room for all of a course's days, where a course and a day are made one sortable number."""


class Timeline:
    """A slot for each course and each day, up to `as_of`, that lies within MARGIN of one of its visits.

    Longer silences get no slots, so the size follows the visits and not the years between them.
    """

    def __init__(self, activity: Activity, as_of: int) -> None:
        self.activity, self.as_of = activity, as_of
        visited = np.unique(activity.visit_course * DAYS_PER_COURSE + activity.visits.day)
        opens = np.diff(visited, prepend=-NEVER) > 2 * MARGIN
        course, first = np.divmod(visited[opens], DAYS_PER_COURSE)
        last = np.minimum(visited[np.roll(opens, -1)] % DAYS_PER_COURSE + MARGIN, as_of)
        lengths = last - (first - MARGIN) + 1
        self._stretch_keys, self._stretch_ends = visited[opens] - MARGIN, np.cumsum(lengths) - 1
        self._shift = self._stretch_ends - last
        self.course = np.repeat(course, lengths)
        self.day = np.arange(lengths.sum()) - np.repeat(self._shift, lengths)
        self.first_slot = np.flatnonzero(np.diff(self.course, prepend=-1))
        self.last_slot = np.flatnonzero(np.diff(self.course, append=-1))
        self.last_day = self.day[self.last_slot]
        self.visit_slot = self.slot(activity.visit_course, activity.visits.day)

    def slot(self, course: np.ndarray, day: np.ndarray | int) -> np.ndarray:
        """The slot of each course and day. A day without one gets the last slot before it, or the course's first."""
        day = np.maximum(day, self.day[self.first_slot][course])
        stretch = np.searchsorted(self._stretch_keys, course * DAYS_PER_COURSE + day, "right") - 1
        return np.minimum(self._shift[stretch] + day, self._stretch_ends[stretch])

    def slots_of(self, course: int) -> slice:
        return slice(self.first_slot[course], self.last_slot[course] + 1)

    def total(self, slots: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(slots, weights, len(self.day))

    def so_far(self, daily: np.ndarray) -> np.ndarray:
        """Running totals within each course. Whole numbers keep them independent of the other courses."""
        running = np.cumsum(daily)
        return running - running[self.first_slot][self.course]

    def trailing(self, daily: np.ndarray, days: int) -> np.ndarray:
        """Totals over the `days` that end with each slot."""
        running = self.so_far(daily)
        return running - lagged(running, days) * (self.day - days >= self.day[self.first_slot][self.course])

    def _spanning(self, begin: np.ndarray | int, end: np.ndarray) -> np.ndarray:
        """How many visits have each slot between `begin` and `end` (excluded) days after them."""
        room = self.last_day[self.activity.visit_course] - self.activity.visits.day + 1
        end = np.minimum(end, room)
        edges = np.bincount(self.visit_slot + np.minimum(begin, end), minlength=len(self.day) + 1)
        return np.cumsum(edges - np.bincount(self.visit_slot + end, minlength=len(edges)))[:-1]

    @cached_property
    def gap(self) -> np.ndarray:
        """For each visit, the days until the learner's next."""
        return self.activity.next_day - self.activity.visits.day

    @cached_property
    def present(self) -> np.ndarray:
        """Learners seen on the day."""
        return self.total(self.visit_slot)

    @cached_property
    def newcomers(self) -> np.ndarray:
        """Learners first seen on the day."""
        return self.total(self.visit_slot[self.activity.first_visit])

    @cached_property
    def actions(self) -> np.ndarray:
        return self.total(self.visit_slot, self.activity.visits.actions)

    @cached_property
    def new_items(self) -> np.ndarray:
        """Items that a learner opened for the first time on the day."""
        return self.total(self.visit_slot, self.activity.visits.new_items)

    @cached_property
    def leavers(self) -> np.ndarray:
        """Learners seen on the day and not in the week after it."""
        return self.total(self.visit_slot[self.gap > WEEK])

    def stops_at(self, item: np.ndarray, through: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many of a course's visits up to the slot `through` ended at `item`, and how many were by leavers."""
        keys, leavers = self._stops
        start = item.astype(np.int64) << 32
        first = np.searchsorted(keys, start | self.first_slot[self.course[through]])
        stop = np.searchsorted(keys, start | through, "right")
        return stop - first, leavers[stop] - leavers[first]

    @cached_property
    def _stops(self) -> tuple[np.ndarray, np.ndarray]:
        """Visits in the order of last item and slot, with a running count of leavers."""
        item = self.activity.visits.last_item
        packed = (item.astype(np.int64) << 32 | self.visit_slot).view(np.uint64) << 1 | (self.gap > WEEK)
        packed = np.sort(packed[item != NO_ITEM])
        return (packed >> 1).view(np.int64), np.append(0, np.cumsum((packed & 1).view(np.int64)))

    @cached_property
    def active(self) -> np.ndarray:
        """Learners seen in the week that ends with the day."""
        return self._spanning(0, np.minimum(self.gap, WEEK))

    @cached_property
    def peak(self) -> np.ndarray:
        """The most learners that the slot's course has had in a week, up to its day."""
        return running_max(self.active, self.course)

    @cached_property
    def stayed(self) -> np.ndarray:
        """Learners seen both in the week that ends with the day and in the week before it."""
        will_stay = self._spanning(np.maximum(self.gap - WEEK, 0), np.minimum(self.gap, WEEK))
        return np.minimum(lagged(will_stay, WEEK), self.active)


def running_max(counts: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The highest count so far within each group, whose numbers must not fall.

    >>> running_max(np.array([2, 5, 3, 1, 4]), np.array([0, 0, 0, 1, 1]))
    array([2, 5, 5, 1, 4])
    """
    floor = group * (counts.max() + 1)
    return np.maximum.accumulate(floor + counts) - floor


def lagged(daily: np.ndarray, days: int) -> np.ndarray:
    """Each slot's value `days` earlier."""
    return np.roll(daily, days)
