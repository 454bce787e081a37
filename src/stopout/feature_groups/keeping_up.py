"""A learner against the class's mean, which means the same in any course and on any platform."""

import numpy as np

from stopout.activity.sorting import pair_key
from stopout.core.days import WEEK
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import EVER, LearnerDays

SPANS = {"week": WEEK, "fortnight": 2 * WEEK, "month": 4 * WEEK, "ever": EVER}
LATELY = 3 * WEEK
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
    yield from _coverage(rows)


def _coverage(rows: LearnerDays) -> Features:
    """The share of the class's popular items that the learner has opened: of all, and of the newly popular."""
    timeline, touches, visits = rows.snapshot.timeline, rows.activity.touches, rows.activity.visits
    daily, since = timeline.popular_items
    theirs = np.arange(*np.searchsorted(touches.visit, (rows.visit_span.start, rows.visit_span.stop)))
    theirs = theirs[since[theirs] >= 0]
    visit, since = touches.visit[theirs], since[theirs]
    learner, counts_from = visits.learner[visit], np.maximum(since, timeline.visit_slot[visit])
    today = pair_key(rows.learner, rows.slot)

    def so_far(slots: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.sort(pair_key(learner, slots)), today, "right")

    opened = so_far(counts_from)
    ever = opened - np.searchsorted(learner, rows.learner)
    lately = opened - so_far(np.maximum(counts_from, since + LATELY))
    yield "popular_items_opened", (ever + 0.5) / (timeline.so_far(daily)[rows.slot] + 1)
    yield "popular_items_opened_lately", (lately + 0.5) / (timeline.trailing(daily, LATELY)[rows.slot] + 1)


KEEPING_UP = FeatureGroup("keeping up", keeping_up, skips_breaks=True)
