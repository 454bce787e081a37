"""The days of all courses laid end to end, so that class-wide counts need no loop over courses."""

import numpy as np

from stopout.activity.daily import NO_ITEM, Activity
from stopout.activity.lookup import finder
from stopout.activity.sorting import pair_key, run_starts, split_key
from stopout.core.caching import cached_property
from stopout.core.days import ACTIVE_WINDOW, NEVER, WEEK

MARGIN = 5 * WEEK
"""Empty slots on both sides of a course's visits, so that looking a few weeks away never reaches its neighbour."""
POPULAR_SHARE, FEWEST_FOR_POPULAR = 0.3, 3
"""An item is popular from the day that this share of those who have started, and this many, have opened it."""
NOT_POPULAR = 2**30
"""Stands for a slot after the last, and leaves room to add some weeks to it."""
LEARNERS_AT_ONCE = 1 << 11
"""The items of this many learners are looked up together, which keeps the working arrays in the processor's cache."""


class Timeline:
    """A slot for each course and each day, up to `as_of`, that lies within MARGIN of one of its visits.

    Longer silences get no slots, so the size follows the visits and not the years between them. A stretch is a run of
    days between such silences. `course` and `day` have an entry for each slot, as the daily counts below do;
    `first_slot`, `last_slot` and `last_day` have one for each course, and `visit_slot` and `gap` for each visit.
    """

    def __init__(self, activity: Activity, as_of: int) -> None:
        self.activity, self.as_of = activity, as_of
        day = activity.visits.day
        self.gap = activity.next_day - day
        """The days until the learner's next visit."""
        # A spell is a run of one learner's visits with no long silence, and so lies within one stretch.
        ends_spell = self.gap > 2 * MARGIN
        ends_spell[activity.last_visit] = True
        last = np.flatnonzero(ends_spell)
        visits_each, course = np.diff(last, prepend=-1), activity.learners.course[activity.visits.learner[last]]
        spell_keys = pair_key(course, day[last - visits_each + 1])
        course, first_day, last_day = _stretches(spell_keys, pair_key(course, day[last]), as_of)
        lengths = last_day - first_day + 1
        self._stretch_keys, self._stretch_ends = pair_key(course, first_day), np.cumsum(lengths) - 1
        self._day_to_slot = self._stretch_ends - last_day
        self.course = np.repeat(course, lengths)
        self.day = np.arange(lengths.sum()) - np.repeat(self._day_to_slot, lengths)
        self.first_slot = np.flatnonzero(np.diff(self.course, prepend=-1))
        self.last_slot = np.flatnonzero(np.diff(self.course, append=-1))
        self.last_day = self.day[self.last_slot]
        self.visit_slot = self._day_to_slot[self._stretch_of(spell_keys)].astype(np.int32).repeat(visits_each) + day
        self._days_in = self.day - self.day[self.first_slot][self.course]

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
        return running - lagged(running, days) * (self._days_in >= days)

    def _lasting(self, slots: np.ndarray, days: np.ndarray) -> np.ndarray:
        """For each slot, how many spans cover it, each of so many days from its slot. None outlasts its course."""
        next_course = (self.last_slot + 1).astype(slots.dtype)[self.course]
        ended = self._total(np.minimum(slots + days, next_course.take(slots)))
        return np.cumsum(self._total(slots) - ended[: len(self.day)])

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
        # Searches are quicker in order, and many rows ask the same.
        asked, row = np.unique(pair_key(item, through), return_inverse=True)
        item, through = split_key(asked)
        first = pair_key(item, self.first_slot[self.course[through]])
        stops, exits = (np.searchsorted(keys, asked, "right") - np.searchsorted(keys, first) for keys in self._stops)
        return stops[row], exits[row]

    @cached_property
    def _stops(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys of each visit's last item and slot: of all visits, and of the leavers'."""
        item = self.activity.visits.last_item
        named = item != NO_ITEM
        stops = pair_key(item[named], self.visit_slot[named])
        exits = np.sort(stops[(self.gap > WEEK)[named]])
        stops.sort()
        return stops, exits

    @cached_property
    def popular_items(self) -> tuple[np.ndarray, np.ndarray]:
        """For each slot, how many items became popular; and for each of `activity.items`, the slot on which it did.

        That is NOT_POPULAR for an item that never did.
        """
        activity, (keys, since) = self.activity, self._popular_since()
        course, bounds = activity.learners.course, activity.item_bounds
        popular_from = np.empty(len(activity.items), np.int32)
        place_of = finder(keys)
        for first in range(0, len(course), LEARNERS_AT_ONCE):
            ends = bounds[first : first + LEARNERS_AT_ONCE + 1]
            theirs = slice(ends[0], ends[-1])
            item_course = course[first : first + LEARNERS_AT_ONCE].repeat(np.diff(ends))
            popular_from[theirs] = since.take(place_of(pair_key(activity.items[theirs], item_course)))
        return self._total(since[since != NOT_POPULAR]), popular_from

    def _popular_since(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys of each item and its course, and the slot on which each became popular."""
        touches = pair_key(self.activity.items, self.visit_slot.repeat(self.activity.visits.new_items))
        touches.sort()
        # From here on there is an entry for each item and day on which it was opened.
        starts = np.flatnonzero(run_starts(touches))
        item, slot = split_key(touches[starts])
        keys = pair_key(item, self.course[slot])
        opens = run_starts(keys)
        number = np.cumsum(opens) - 1
        reach = np.append(starts, len(touches))[1:] - starts[opens][number]
        enough = reach >= np.maximum(POPULAR_SHARE * self.so_far(self.newcomers), FEWEST_FOR_POPULAR)[slot]
        since = np.minimum.reduceat(np.where(enough, slot, NOT_POPULAR), np.flatnonzero(opens))
        return keys[opens], since.astype(np.int32)

    @cached_property
    def active(self) -> np.ndarray:
        """Learners seen in the active window that ends with the day."""
        return self._lasting(self.visit_slot, np.minimum(self.gap, ACTIVE_WINDOW))

    @cached_property
    def peak(self) -> np.ndarray:
        """The most learners that the slot's course has had in a week, up to its day."""
        return running_max(self.active, self.course)

    @cached_property
    def stayed(self) -> np.ndarray:
        """Learners seen both in the week that ends with the day and in the week before it."""
        leaving = np.flatnonzero(self.gap > WEEK)
        will_stay = self.active - self._lasting(self.visit_slot[leaving], np.minimum(self.gap[leaving] - WEEK, WEEK))
        return np.minimum(lagged(will_stay, WEEK), self.active)


def _stretches(firsts: np.ndarray, lasts: np.ndarray, as_of: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The course, first day and last day of each stretch, margins included, from the keys of the spells' ends."""
    firsts, lasts = np.sort(firsts), np.sort(lasts)
    opens = np.flatnonzero(firsts - np.append(-NEVER, lasts[:-1]) > 2 * MARGIN)
    course, first_visit = split_key(firsts[opens])
    _, last_visit = split_key(lasts[np.roll(opens, -1) - 1])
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
