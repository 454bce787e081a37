"""How far through the course's items a learner is."""

import numpy as np

from stopout.activity.days import WEEK
from stopout.activity.timeline import lagged
from stopout.behaviour.moments import EVER, Moments
from stopout.behaviour.weekly import Features

PRIOR_VISITS = 8


def progress(moments: Moments) -> Features:
    """Where the log names no items the counts are zero, and the exit rate is the course's."""
    timeline, new_items = moments.scene.timeline, moments.visits.new_items
    this_week, ever = moments.sums(new_items, WEEK, EVER)
    class_mean = timeline.so_far(timeline.new_items)
    class_mean /= np.maximum(timeline.so_far(timeline.newcomers), 1)
    yield "new_items", this_week
    yield "items_ever", ever
    yield "items_against_class", ever / np.maximum(class_mean[moments.slot], 1)
    yield "exit_rate_of_last_item", _exit_rate(moments)


def _exit_rate(moments: Moments) -> np.ndarray:
    """How often a week's absence has followed a day that ended at the same item, shrunk towards the course's rate."""
    timeline = moments.scene.timeline
    usual = lagged(timeline.so_far(timeline.leavers), WEEK) + 1
    usual = (usual / (lagged(timeline.so_far(timeline.present), WEEK) + 2))[moments.slot]
    stops, exits = timeline.stops_at(moments.visits.last_item[moments.latest], moments.slot - WEEK)
    return (exits + PRIOR_VISITS * usual) / (stops + PRIOR_VISITS)
