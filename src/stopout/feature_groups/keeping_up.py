"""A learner against the class's mean, which means the same in any course and on any platform."""

import numpy as np

from stopout.core.days import WEEK
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import EVER, LearnerDays

SPANS = {"week": WEEK, "fortnight": 2 * WEEK, "month": 4 * WEEK, "ever": EVER}
EFFORT_STEPS = 8
"""Effort is the logarithm of a day's actions, in this many whole steps to the unit, so that its sums are exact."""


def keeping_up(rows: LearnerDays) -> Features:
    """Active days, effort and new items over several spans, as the logarithm of their ratio to the class's mean."""
    timeline, everyone = rows.snapshot.timeline, rows.activity.visits
    started = np.maximum(timeline.so_far(timeline.newcomers), 1)[rows.slot]

    def effort(actions: np.ndarray) -> np.ndarray:
        return (EFFORT_STEPS * np.log1p(actions, dtype=np.float32)).astype(np.int32)

    amounts = {
        "days": ([rows.days(span) for span in SPANS.values()], timeline.present, 1),
        "effort": (
            rows.sums(effort(rows.visits.actions), *SPANS.values()),
            np.bincount(timeline.visit_slot, effort(everyone.actions), len(timeline.day)),
            EFFORT_STEPS,
        ),
        "items": (rows.sums(rows.visits.new_items, *SPANS.values()), timeline.new_items, 1),
    }
    for what, (sums, daily, unit) in amounts.items():
        for (name, span), own in zip(SPANS.items(), sums, strict=True):
            mean = timeline.trailing(daily, span)[rows.slot] / started
            yield f"relative_{what}_{name}", np.log((own + unit / 2) / (mean + unit / 2))


KEEPING_UP = FeatureGroup("keeping up", keeping_up, skips_breaks=True)
