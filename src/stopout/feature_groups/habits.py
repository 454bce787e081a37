"""A learner's own past: how lately, how regularly and how much they have come."""

import numpy as np

from stopout.core.days import WEEK
from stopout.core.kinds import KINDS
from stopout.feature_groups import habit_reasons
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import EVER, LearnerDays

MONTH = 4 * WEEK
NO_EARLIER_VISIT = 60
"""The days since a visit that never was: long ago, but not so long as to stretch the scale."""
HALF_LIVES = (2, 7, 21, 60)
EFFORT_HALF_LIVES = (2, 7, 21)


def recency(rows: LearnerDays) -> Features:
    """How long ago the last two visits were."""
    returned = rows.latest > rows.first
    gap_before = np.where(returned, rows.visits.day[rows.latest] - rows.visits.day[rows.latest - 1], 0)
    yield "days_absent", rows.days_absent
    yield "gap_before_last_visit", gap_before
    yield "days_since_visit_before_last", np.where(returned, rows.days_absent + gap_before, NO_EARLIER_VISIT)


def regularity(rows: LearnerDays) -> Features:
    """Active days and weeks over several spans."""
    yield "tenure", rows.tenure
    yield "active_days_last_week", rows.days(WEEK, ago=WEEK)
    yield "active_days_month", rows.days(MONTH)
    yield "active_days_ever", rows.days(EVER)
    yield "share_of_days", rows.days(EVER) / rows.tenure
    yield "active_weeks_month", np.sum([rows.days(WEEK, ago) > 0 for ago in range(0, MONTH, WEEK)], axis=0)


def fading(rows: LearnerDays) -> Features:
    """Active days and effort, with the recent counting most."""
    faded = rows.faded(_day_and_effort, np.array(HALF_LIVES + EFFORT_HALF_LIVES))
    span = (rows.tenure + 3).astype(np.float32)  # three more days keep a newcomer's one visit from reading as 100%
    for half_life, days in zip(HALF_LIVES, faded, strict=False):
        yield f"faded_days_{half_life}", days
        if half_life > 2:
            yield f"faded_share_{half_life}", days * (1 - 0.5 ** (1 / half_life)) / (1 - np.exp2(-span / half_life))
    for half_life, amount in zip(EFFORT_HALF_LIVES, faded[len(HALF_LIVES) :], strict=True):
        yield f"faded_effort_{half_life}", amount


def _day_and_effort(actions: np.ndarray) -> np.ndarray:
    """[visit, half-life]: what a visit adds to each fading sum."""
    amounts = np.ones((len(actions), len(HALF_LIVES) + len(EFFORT_HALF_LIVES)), np.float32)
    amounts[:, len(HALF_LIVES) :] = np.log1p(actions.astype(np.float32))[:, None]
    return amounts


def volume(rows: LearnerDays) -> Features:
    """Actions in all and of each kind."""
    week, fortnight, ever = rows.sums(rows.visits.actions, WEEK, 2 * WEEK, EVER)
    yield "actions", week
    yield "actions_last_week", fortnight - week
    yield "actions_ever", ever
    yield "actions_last_visit", rows.visits.actions[rows.latest]
    (days,) = rows.sums(rows.visits.counts > 0, MONTH)
    for kind, total, its_days in zip(KINDS, rows.kinds[1].T, days.T, strict=True):
        yield f"{kind}_ever", total
        yield f"{kind}_share", total / (ever + 3)
        yield f"{kind}_days_month", its_days


def standing(rows: LearnerDays) -> Features:
    """The learner's activity against the class's, which makes courses and platforms comparable."""
    timeline, slot, daily = rows.snapshot.timeline, rows.slot, rows.snapshot.timeline.actions
    week, ever = rows.sums(rows.visits.actions, WEEK, EVER)
    active, started = timeline.active + 1, np.maximum(timeline.so_far(timeline.newcomers), 1)
    yield "days_late_starting", np.maximum(rows.snapshot.age[slot] + 1 - rows.tenure, 0)
    yield "actions_against_class", np.log1p(week) - np.log1p(timeline.trailing(daily, WEEK) / active)[slot]
    yield "actions_ever_against_class", np.log1p(ever) - np.log1p(timeline.so_far(daily) / started)[slot]
    yield (
        "active_days_against_class",
        rows.days(WEEK) / ((timeline.trailing(timeline.present, WEEK) + 1) / active)[slot],
    )


def clock(rows: LearnerDays) -> Features:
    """Time on task, and the hour last seen. All zero where the log has bare dates."""
    hour = rows.visits.last_second[rows.latest] / 3600
    yield "effective_seconds_ever", rows.seconds(EVER)[0]
    yield "seconds_last_visit", rows.visits.seconds[rows.latest]
    yield "hour_last_seen", hour
    yield "hour_last_seen_today", hour * (rows.days_absent == 0)


GROUPS = (
    FeatureGroup("recency", recency, habit_reasons.RECENCY, skips_breaks=True),
    FeatureGroup("regularity", regularity, habit_reasons.REGULARITY, skips_breaks=True),
    FeatureGroup("fading", fading, skips_breaks=True),
    FeatureGroup("volume", volume, habit_reasons.VOLUME, skips_breaks=True),
    FeatureGroup("standing", standing, skips_breaks=True),
    FeatureGroup("clock", clock, skips_breaks=True),
)
