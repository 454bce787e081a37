"""How far through the course's items a learner is."""

import numpy as np

from stopout.activity.daily import NO_ITEM
from stopout.activity.days import NEVER, WEEK
from stopout.activity.timeline import lagged
from stopout.behaviour.moments import EVER, Moments
from stopout.behaviour.weekly import Features

PRIOR_VISITS = 8


def progress(moments: Moments) -> Features:
    """Where the log names no items the counts are zero, and the exit rate is the course's."""
    timeline, new_items = moments.scene.timeline, moments.visits.new_items
    this_week, ever = moments.sums(new_items, WEEK, EVER)
    class_mean = timeline.so_far(timeline.total(timeline.visit_slot, new_items))
    class_mean /= np.maximum(timeline.so_far(timeline.newcomers), 1)
    yield "new_items", this_week
    yield "items_ever", ever
    yield "items_against_class", ever / np.maximum(class_mean[moments.slot], 1)
    yield "exit_rate_of_last_item", _exit_rate(moments)


def _exit_rate(moments: Moments) -> np.ndarray:
    """How often a week's absence has followed a day that ended at the same item, shrunk towards the course's rate."""
    timeline, visits = moments.scene.timeline, moments.visits
    left = timeline.gap > WEEK
    usual = lagged(timeline.so_far(timeline.total(timeline.visit_slot[left])), WEEK) + 1
    usual = (usual / (lagged(timeline.so_far(timeline.present), WEEK) + 2))[moments.slot]
    _, place = np.unique(moments.activity.visit_course << 32 | visits.last_item, return_inverse=True)
    keys = place * np.int64(4 * NEVER) + visits.day + WEEK
    order = np.argsort(keys)
    exits = np.append(0, np.cumsum(left[order]))
    first = np.append(0, np.cumsum(np.bincount(place)))[place[moments.latest]]
    stop = np.searchsorted(keys[order], place[moments.latest] * np.int64(4 * NEVER) + moments.day, "right")
    stop = np.where(visits.last_item[moments.latest] == NO_ITEM, first, stop)
    return (exits[stop] - exits[first] + PRIOR_VISITS * usual) / (stop - first + PRIOR_VISITS)
