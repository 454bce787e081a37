"""A learner's own past: how lately, how regularly and how much they have come."""

import numpy as np

from stopout.activity.days import WEEK
from stopout.behaviour.moments import EVER, Moments
from stopout.behaviour.weekly import Features
from stopout.kinds import KINDS

MONTH = 4 * WEEK
HALF_LIVES = (2, 7, 21, 60)
EFFORT_HALF_LIVES = (2, 7, 21)


def recency(moments: Moments) -> Features:
    returned = moments.latest > moments.first
    gap_before = np.where(returned, moments.gap[moments.latest - 1], 0)
    yield "days_absent", moments.days_absent
    yield "gap_before_last_visit", gap_before
    yield "days_since_visit_before_last", np.where(returned, moments.days_absent + gap_before, 60)


def regularity(moments: Moments) -> Features:
    yield "tenure", moments.tenure
    yield "active_days_last_week", moments.days(WEEK, ago=WEEK)
    yield "active_days_month", moments.days(MONTH)
    yield "active_days_ever", moments.days(EVER)
    yield "share_of_days", moments.days(EVER) / moments.tenure
    yield "active_weeks_month", np.sum([moments.days(WEEK, ago) > 0 for ago in range(0, MONTH, WEEK)], axis=0)


def fading(moments: Moments) -> Features:
    """Active days and effort, with the recent counting most."""
    effort = np.log1p(moments.visits.actions, dtype=np.float32)
    per_visit = np.ones((len(effort), len(HALF_LIVES) + len(EFFORT_HALF_LIVES)), np.float32)
    per_visit[:, len(HALF_LIVES) :] = effort[:, None]
    faded = moments.faded(per_visit, np.array(HALF_LIVES + EFFORT_HALF_LIVES))
    span = (moments.tenure + 3).astype(np.float32)  # three more days keep a newcomer's one visit from reading as 100%
    for half_life, days in zip(HALF_LIVES, faded, strict=False):
        yield f"faded_days_{half_life}", days
        if half_life > 2:
            yield f"faded_share_{half_life}", days * (1 - 0.5 ** (1 / half_life)) / (1 - np.exp2(-span / half_life))
    for half_life, amount in zip(EFFORT_HALF_LIVES, faded[len(HALF_LIVES) :], strict=True):
        yield f"faded_effort_{half_life}", amount


def volume(moments: Moments) -> Features:
    week, fortnight, ever = moments.sums(moments.visits.actions, WEEK, 2 * WEEK, EVER)
    yield "actions", week
    yield "actions_last_week", fortnight - week
    yield "actions_ever", ever
    yield "actions_last_visit", moments.visits.actions[moments.latest]
    (days,) = moments.sums(moments.visits.counts > 0, MONTH)
    for kind, total, its_days in zip(KINDS, moments.kinds[1].T, days.T, strict=True):
        yield f"{kind}_ever", total
        yield f"{kind}_share", total / (ever + 3)
        yield f"{kind}_days_month", its_days


def standing(moments: Moments) -> Features:
    """Against the class, which makes courses and platforms comparable."""
    timeline, slot, daily = moments.scene.timeline, moments.slot, moments.scene.timeline.actions
    week, ever = moments.sums(moments.visits.actions, WEEK, EVER)
    active, started = timeline.active + 1, np.maximum(timeline.so_far(timeline.newcomers), 1)
    yield "days_late_starting", np.maximum(moments.scene.age[slot] + 1 - moments.tenure, 0)
    yield "actions_against_class", np.log1p(week) - np.log1p(timeline.trailing(daily, WEEK) / active)[slot]
    yield "actions_ever_against_class", np.log1p(ever) - np.log1p(timeline.so_far(daily) / started)[slot]
    yield (
        "active_days_against_class",
        moments.days(WEEK) / ((timeline.trailing(timeline.present, WEEK) + 1) / active)[slot],
    )


def clock(moments: Moments) -> Features:
    """All zero where the log has bare dates."""
    hour = moments.visits.last_second[moments.latest] / 3600
    yield "effective_seconds_ever", moments.seconds(EVER)[0]
    yield "seconds_last_visit", moments.visits.seconds[moments.latest]
    yield "hour_last_seen", hour
    yield "hour_last_seen_today", hour * (moments.days_absent == 0)
