"""The days of all courses laid end to end, so that class-wide counts need no loop over courses."""

from functools import cached_property

import numpy as np

from stopout.activity.daily import NO_ITEM, Activity
from stopout.activity.sorting import order_by, pair_key, run_starts, sort_with_flags, split_key
from stopout.core.days import ACTIVE_WINDOW, NEVER, WEEK

MARGIN = 5 * WEEK
"""Empty slots on both sides of a course's visits, so that looking a few weeks away never reaches its neighbour."""
POPULAR_SHARE, FEWEST_FOR_POPULAR = 0.3, 3
"""An item is popular from the day that this share of those who have started, and this many, have opened it."""


class Timeline:
    """A slot for each course and each day, up to `as_of`, that lies within MARGIN of one of its visits.

    Longer silences get no slots, so the size follows the visits and not the years between them. A stretch is a run of
    days between such silences. `course` and `day` have an entry for each slot, as the daily counts below do;
    `first_slot`, `last_slot` and `last_day` have one for each course, and `visit_slot` for each visit.
    """

    def __init__(self, activity: Activity, as_of: int) -> None:
        self.activity, self.as_of = activity, as_of
        visit_keys = pair_key(activity.visit_course, activity.visits.day)
        course, first_day, last_day = _stretches(visit_keys, as_of)
        lengths = last_day - first_day + 1
        self._stretch_keys, self._stretch_ends = pair_key(course, first_day), np.cumsum(lengths) - 1
        self._day_to_slot = self._stretch_ends - last_day
        self.course = np.repeat(course, lengths)
        self.day = np.arange(lengths.sum()) - np.repeat(self._day_to_slot, lengths)
        self.first_slot = np.flatnonzero(np.diff(self.course, prepend=-1))
        self.last_slot = np.flatnonzero(np.diff(self.course, append=-1))
        self.last_day = self.day[self.last_slot]
        self.visit_slot = self._day_to_slot[self._stretch_of(visit_keys)] + activity.visits.day

    def _stretch_of(self, keys: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._stretch_keys, keys, "right") - 1

    def slot(self, course: np.ndarray, day: np.ndarray | int) -> np.ndarray:
        """The slot of each course and day. A day without one gets the last slot before it, or the course's first."""
        day = np.maximum(day, self.day[self.first_slot][course])
        stretch = self._stretch_of(pair_key(course, day))
        return np.minimum(self._day_to_slot[stretch] + day, self._stretch_ends[stretch])

    def slots_of(self, course: int) -> slice:
        """The slots of one course."""
        return slice(self.first_slot[course], self.last_slot[course] + 1)

    def _total(self, slots: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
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
        return self._total(self.visit_slot)

    @cached_property
    def newcomers(self) -> np.ndarray:
        """Learners first seen on the day."""
        return self._total(self.visit_slot[self.activity.first_visit])

    @cached_property
    def actions(self) -> np.ndarray:
        """Events on the day."""
        return self._total(self.visit_slot, self.activity.visits.actions)

    @cached_property
    def new_items(self) -> np.ndarray:
        """Items that a learner opened for the first time on the day."""
        return self._total(self.visit_slot, self.activity.visits.new_items)

    @cached_property
    def leavers(self) -> np.ndarray:
        """Learners seen on the day and not in the week after it."""
        return self._total(self.visit_slot[self.gap > WEEK])

    def stops_at(self, item: np.ndarray, through: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many of a course's visits up to the slot `through` ended at `item`, and how many were by leavers."""
        keys, leavers = self._stops
        first = np.searchsorted(keys, pair_key(item, self.first_slot[self.course[through]]))
        stop = np.searchsorted(keys, pair_key(item, through), "right")
        return stop - first, leavers[stop] - leavers[first]

    @cached_property
    def _stops(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys of each visit's last item and slot, and a running count of the leavers among them."""
        item = self.activity.visits.last_item
        named = item != NO_ITEM
        keys, left = sort_with_flags(pair_key(item, self.visit_slot)[named], (self.gap > WEEK)[named])
        return keys, np.append(0, np.cumsum(left))

    @cached_property
    def popular_items(self) -> tuple[np.ndarray, np.ndarray]:
        """For each slot, how many items became popular; and for each touch, that slot of its item, or -1."""
        item, slot = self.activity.touches.item, self.visit_slot[self.activity.touches.visit]
        order, since = order_by(item, slot), np.full(len(slot), -1)
        item, slot = item[order], slot[order]
        opens = run_starts(item) | run_starts(self.course[slot])
        number = np.cumsum(opens) - 1
        reach = np.arange(1, len(slot) + 1) - np.flatnonzero(opens)[number]
        needed = np.maximum(POPULAR_SHARE * self.so_far(self.newcomers), FEWEST_FOR_POPULAR)
        enough = np.flatnonzero(reach >= needed[slot])
        first = enough[run_starts(number[enough])]
        of_item = np.full(opens.sum(), -1)
        of_item[number[first]] = slot[first]
        since[order] = of_item[number]
        return self._total(slot[first]), since

    @cached_property
    def active(self) -> np.ndarray:
        """Learners seen in the active window that ends with the day."""
        return self._spanning(0, np.minimum(self.gap, ACTIVE_WINDOW))

    @cached_property
    def peak(self) -> np.ndarray:
        """The most learners that the slot's course has had in a week, up to its day."""
        return running_max(self.active, self.course)

    @cached_property
    def stayed(self) -> np.ndarray:
        """Learners seen both in the week that ends with the day and in the week before it."""
        will_stay = self._spanning(np.maximum(self.gap - WEEK, 0), np.minimum(self.gap, WEEK))
        return np.minimum(lagged(will_stay, WEEK), self.active)


def _stretches(visit_keys: np.ndarray, as_of: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The course, first day and last day of each stretch, margins included."""
    keys = np.sort(visit_keys)
    opens = np.flatnonzero(np.diff(keys, prepend=-NEVER) > 2 * MARGIN)
    course, first_visit = split_key(keys[opens])
    _, last_visit = split_key(keys[np.roll(opens, -1) - 1])
    return course, first_visit - MARGIN, np.minimum(last_visit + MARGIN, as_of)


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
