"""A learner against the class's mean, which means the same in any course and on any platform."""

from collections.abc import Iterator

import numpy as np

from stopout.activity.lookup import ranges, tabulated
from stopout.activity.snapshot import Snapshot
from stopout.activity.sorting import pair_key
from stopout.activity.timeline import NOT_POPULAR
from stopout.core.days import WEEK
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import EVER, LearnerDays

SPANS = {"week": WEEK, "fortnight": 2 * WEEK, "month": 4 * WEEK, "ever": EVER}
LATELY = 3 * WEEK
EFFORT_STEPS = 8
"""Effort is the logarithm of a day's actions, in this many whole steps to the unit, so that its sums are exact."""


def keeping_up(rows: LearnerDays) -> Features:
    """Active days, effort and new items over several spans, as the logarithm of their ratio to the class's mean."""
    timeline = rows.snapshot.timeline
    started = np.maximum(timeline.so_far(timeline.newcomers), 1)[rows.slot]
    amounts = {
        "days": ([rows.days(span) for span in SPANS.values()], timeline.present, 1),
        "effort": (
            rows.sums(tabulated(_effort, rows.visits.actions), *SPANS.values()),
            rows.snapshot.once(_daily_effort),
            EFFORT_STEPS,
        ),
        "items": (rows.sums(rows.visits.new_items, *SPANS.values()), timeline.new_items, 1),
    }
    for what, (sums, daily, unit) in amounts.items():
        for (name, span), own in zip(SPANS.items(), sums, strict=True):
            mean = timeline.trailing(daily, span)[rows.slot] / started
            yield f"relative_{what}_{name}", np.log((own + unit / 2) / (mean + unit / 2))
    yield from _coverage(rows)


def _effort(actions: np.ndarray) -> np.ndarray:
    return (EFFORT_STEPS * np.log1p(actions.astype(np.float32))).astype(np.int32)


def _daily_effort(snapshot: Snapshot) -> np.ndarray:
    timeline = snapshot.timeline
    return np.bincount(timeline.visit_slot, tabulated(_effort, snapshot.activity.visits.actions), len(timeline.day))


def _coverage(rows: LearnerDays) -> Features:
    """The share of the class's popular items that the learner has opened: of all, and of the newly popular."""
    timeline, bounds = rows.snapshot.timeline, rows.activity.item_bounds
    daily, since = timeline.popular_items
    starts, stops = bounds[rows.people], bounds[rows.people + 1]
    since = since[ranges(starts, stops)]
    counts_from = np.maximum(since, timeline.visit_slot[rows.own_visits].repeat(rows.visits.new_items))
    ever, long_ago = _counts_so_far(rows, stops - starts, counts_from, np.maximum(counts_from, since + LATELY))
    lately = ever - long_ago
    yield "popular_items_opened", (ever + 0.5) / (timeline.so_far(daily)[rows.slot] + 1)
    yield "popular_items_opened_lately", (lately + 0.5) / (timeline.trailing(daily, LATELY)[rows.slot] + 1)


def _counts_so_far(rows: LearnerDays, sizes: np.ndarray, *lists: np.ndarray) -> Iterator[np.ndarray]:
    """For each list of slots: how many of those of each row's learner are on or before the row's own slot.

    A list has the slots of `rows.people`, one learner after another, and `sizes` says how many each has.
    """
    # Only the slots between a learner's first row and their last need sorting: none, where they have one row.
    first, last = np.full(len(sizes), NOT_POPULAR, np.int32), np.zeros(len(sizes), np.int32)
    np.minimum.at(first, rows.person, rows.slot.astype(np.int32))
    np.maximum.at(last, rows.person, rows.slot.astype(np.int32))
    first, last, person = first.repeat(sizes), last.repeat(sizes), np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    stops, running = np.cumsum(sizes), np.zeros(len(person) + 1, np.int32)
    for slots in lists:
        running[1:] = early = slots <= first
        np.cumsum(running, out=running)
        counts = (running[stops] - running[stops - sizes])[rows.person]
        between = np.flatnonzero(~early & (slots <= last))
        keys = np.sort(pair_key(person[between], slots[between]))
        counts += np.searchsorted(keys, pair_key(rows.person, rows.slot), "right")
        yield counts - np.searchsorted(keys, pair_key(rows.person, 0))


KEEPING_UP = FeatureGroup("keeping up", keeping_up, skips_breaks=True)
