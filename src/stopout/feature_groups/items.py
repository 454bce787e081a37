"""How far through the course's items a learner is."""

import numpy as np

from stopout.activity.timeline import lagged
from stopout.core.days import WEEK
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import EVER, LearnerDays

PRIOR_VISITS = 8
"""An item's own exit rate counts half once this many visits have ended at it."""


def progress(rows: LearnerDays) -> Features:
    """Items opened, and how often others stopped at the last one. With no items, that is the course's rate."""
    timeline, new_items = rows.snapshot.timeline, rows.visits.new_items
    this_week, ever = rows.sums(new_items, WEEK, EVER)
    class_mean = timeline.so_far(timeline.new_items)
    class_mean /= np.maximum(timeline.so_far(timeline.newcomers), 1)
    yield "new_items", this_week
    yield "items_ever", ever
    yield "items_against_class", ever / np.maximum(class_mean[rows.slot], 1)
    yield "exit_rate_of_last_item", _exit_rate(rows)


def _exit_rate(rows: LearnerDays) -> np.ndarray:
    """How often a week's absence has followed a day that ended at the same item, shrunk towards the course's rate."""
    timeline = rows.snapshot.timeline
    usual = lagged(timeline.so_far(timeline.leavers), WEEK) + 1
    usual = (usual / (lagged(timeline.so_far(timeline.present), WEEK) + 2))[rows.slot]
    stops, exits = timeline.stops_at(rows.visits.last_item[rows.latest], rows.slot - WEEK)
    return (exits + PRIOR_VISITS * usual) / (stops + PRIOR_VISITS)


PROGRESS = FeatureGroup("progress", progress, skips_breaks=True)
