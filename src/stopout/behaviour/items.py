"""How far through the course's items a learner is."""

import numpy as np

from stopout.activity.days import NEVER, WEEK
from stopout.activity.timeline import lagged
from stopout.behaviour.moments import EVER, Moments
from stopout.behaviour.weekly import Features

PRIOR_VISITS = 8


def progress(moments: Moments) -> Features:
    """All zero where the log names no items."""
    activity, timeline, touches = moments.activity, moments.scene.timeline, moments.activity.touches
    new_items = np.bincount(activity.visits_through(touches.learner, touches.day) - 1, minlength=len(timeline.gap))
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
    keys = visits.last_item * np.int64(4 * NEVER)
    item = keys[moments.latest]
    ended, exited = (
        np.searchsorted(known, item + moments.day, "right") - np.searchsorted(known, item - NEVER)
        for known in (np.sort(keys + visits.day + WEEK), np.sort((keys + visits.day + WEEK)[left]))
    )
    return np.where(item < 0, 0, (exited + PRIOR_VISITS * usual) / (ended + PRIOR_VISITS))
