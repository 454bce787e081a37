"""Breaks, whose days count as nobody's absence, and lulls, whose days count until the class has come back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.timeline import Timeline, lagged
from stopout.core.days import WEEK, day_number
from stopout.core.schedule import Schedule

LULL_SHARE = 0.5
"""A week with fewer than this share of the usual learners is a lull. Ordinary weeks swing far less."""
RETURN_SHARE = 0.7
"""The class is back once this share of the usual learners has come within a week. Some never return from a break."""
LONGEST_LULL = 4 * WEEK
"""A class that is not back by then has shrunk for good."""
SMALLEST_CLASS = 6
"""With fewer learners, half of them stay away by chance."""
LOOK_BACK = WEEK + 2
"""Weekly counts fall slowly, so a lull may have begun this many days before they show it."""


@dataclass(frozen=True)
class Lull:
    """A stretch in which most of a class was away. Its days are slots of the timeline."""

    first: int
    last: int
    back: int | None
    """The day that showed the class to be back, which makes the lull a holiday. None while it is still away."""
    usual_learners: int
    """In a week, before the lull."""
    usual_visits: float
    """In a day, before the lull."""


@dataclass(frozen=True)
class Breaks:
    """The breaks that are known on the timeline's last day: those declared, and the holidays that the log shows."""

    excused: np.ndarray
    """For each slot, whether it lies in a break."""
    unsettled: np.ndarray
    """For each slot, whether later days have changed how its own break or lull is counted."""
    lulls: list[Lull]


def find_breaks(timeline: Timeline, schedules: Mapping[str, Schedule]) -> Breaks:
    """Find breaks and lulls. A lull is judged once, on the day that the class is back, and never again."""
    excused = _declared(timeline, schedules)
    unsettled, lulls = excused.copy(), list(_lulls(timeline, excused))
    for lull in lulls:
        if lull.back is not None:
            excused[lull.first : lull.last + 1] = unsettled[lull.first : lull.back] = True
    return Breaks(excused, unsettled, lulls)


def _declared(timeline: Timeline, schedules: Mapping[str, Schedule]) -> np.ndarray:
    declared = np.zeros(len(timeline.day), bool)
    for number, course in enumerate(timeline.activity.courses if schedules else ()):
        slots = timeline.slots_of(number)
        for first, last in schedules.get(course, Schedule()).breaks:
            declared[slots] |= (day_number(first) <= timeline.day[slots]) & (timeline.day[slots] <= day_number(last))
    return declared


def _lulls(timeline: Timeline, declared: np.ndarray) -> Iterator[Lull]:
    """The holidays that were not declared, and the lulls that are still going on."""
    active, present = timeline.active, timeline.present
    taught = np.flatnonzero(~declared)
    week_before, two_weeks_before = np.zeros((2, len(active)), int)
    week_before[taught], two_weeks_before[taught] = lagged(taught, WEEK), lagged(taught, 2 * WEEK)
    usual = np.minimum(active[week_before], active[two_weeks_before])
    low = (active < LULL_SHARE * usual) & (usual >= SMALLEST_CLASS)
    low &= (timeline.course[two_weeks_before] == timeline.course) & (timeline.peak > 0)
    # Weekly counts stay low for some days after a declared break, which explains them.
    low &= timeline.trailing(declared, WEEK) == 0
    returners = active - timeline.trailing(timeline.newcomers, WEEK)
    judged_through = -1
    for onset in np.flatnonzero(low & ~lagged(low, 1)).tolist():
        if onset <= judged_through:
            continue
        today = int(timeline.last_slot[timeline.course[onset]])
        returns = np.flatnonzero(returners[onset : min(onset + LONGEST_LULL, today) + 1] >= RETURN_SHARE * usual[onset])
        back = onset + int(returns[0]) if len(returns) else None
        earliest, judged_through = max(onset - LOOK_BACK, judged_through + 1), back or min(onset + LONGEST_LULL, today)
        if back or (judged_through == today and timeline.day[today] == timeline.as_of):
            visits = present[week_before[onset] - WEEK + 1 : week_before[onset] + 1].mean()
            first, last = _quietest_stretch(LULL_SHARE * visits - present[earliest : back or today + 1])
            yield Lull(earliest + first, earliest + last, back, int(usual[onset]), visits)


def _quietest_stretch(shortfall: np.ndarray) -> tuple[int, int]:
    """The first and last position of the run of days whose shortfalls add up to the most.

    >>> _quietest_stretch(np.array([-3, 4, -1, 4, -5]))
    (1, 3)
    """
    total = np.append(0, np.cumsum(shortfall))
    last = int((total[1:] - np.minimum.accumulate(total[:-1])).argmax())
    return int(total[: last + 1].argmin()), last


def teaching_days(timeline: Timeline, excused: np.ndarray) -> np.ndarray:
    """For each slot, its day on a calendar with the breaks cut out, which agrees with the real one at the end.

    A break's days all become the day after it, so that no earlier day sees what happened in it.
    """
    passed = timeline.so_far(excused) - excused
    return timeline.day + passed[timeline.last_slot][timeline.course] - passed


def on_teaching_days(timeline: Timeline, teaching_day: np.ndarray) -> Activity:
    """The activity with each visit moved to its teaching day."""
    activity = timeline.activity
    return replace(activity, visits=replace(activity.visits, day=teaching_day[timeline.visit_slot].astype(np.int32)))
