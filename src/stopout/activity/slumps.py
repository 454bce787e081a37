"""Days on which most of a class was away. Missing those says little of a learner, so features skip over them."""

from dataclasses import replace

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.days import WEEK
from stopout.activity.timeline import Timeline, lagged

SLUMP_SHARE = 0.5
LONGEST_SLUMP_WEEKS = 3
SMALLEST_CLASS = 6


def find_slumps(timeline: Timeline) -> np.ndarray:
    """For each slot, whether it is a quiet day of a week with under half the learners of both weeks before the lull."""
    active, present = timeline.active, timeline.present
    slump, busiest = np.zeros(len(active), bool), active
    slots = np.arange(len(active))
    last_slot = timeline.last_slot[timeline.course]
    for weeks in range(1, LONGEST_SLUMP_WEEKS + 1):
        before = np.minimum(lagged(active, weeks * WEEK), lagged(active, (weeks + 1) * WEEK))
        low = (busiest < SLUMP_SHARE * before) & (before >= SMALLEST_CLASS)
        low &= slots - timeline.first_slot[timeline.course] >= (weeks + 1) * WEEK
        lows = np.cumsum(low)
        in_low_week = lows[np.minimum(slots + WEEK - 1, last_slot)] > lows - low
        slump |= in_low_week & (present <= SLUMP_SHARE * lagged(present, weeks * WEEK))
        busiest = np.maximum(busiest, lagged(active, weeks * WEEK))
    # The silence after a log has ended is no slump.
    visits = timeline.so_far(present)
    return slump & ((visits < visits[last_slot]) | (active[last_slot] > 0))


def course_time(timeline: Timeline, slump: np.ndarray) -> np.ndarray:
    """For each slot, its day on a clock that stands still in a slump and agrees with the real one at the end."""
    passed = timeline.so_far(slump)
    return timeline.day + np.maximum.reduceat(passed, timeline.first_slot)[timeline.course] - passed


def on_course_time(timeline: Timeline, clock: np.ndarray) -> Activity:
    """The activity with each visit moved to its day on `clock`. Visits in a slump join the day before it."""
    activity = timeline.activity
    return replace(activity, visits=replace(activity.visits, day=clock[timeline.visit_slot].astype(np.int32)))
