"""The reasons that a learner's visits give."""

from collections.abc import Callable

import numpy as np

from stopout.core.days import WEEK, is_active
from stopout.core.words import counted, days_ago
from stopout.feature_groups.group import Facts, Reason, Strength

LONG_GONE_DAYS = 4 * WEEK
FEW_DAYS_AWAY = 4
"""A shorter gap is a long weekend."""
STEADY_DAYS_A_WEEK = 2
FAR_LESS, LESS = 0.5, 0.75
"""A learner does clearly, or slightly, less than a classmate or than before at these shares."""
LEAST_GAP_DAYS, LEAST_GAP_ITEMS, LEAST_GAP_ACTIONS = 3, 5, 20
"""Smaller differences are not worth a teacher's notice, whatever their share."""

_RECENCY = ("days_absent", "gap_before", "days_since", "faded_days_2", "faded_effort_2", "hour_last")
_ATTENDANCE = ("active_", "share_of_days", "faded_days", "faded_share", "relative_days", "tenure", "days_late")
_EFFORT = ("actions", "faded_effort", "effective_seconds", "relative_effort")
_ITEMS = ("items_", "new_items", "relative_items", "popular_")


def _absent(facts: Facts, least: int) -> tuple[np.ndarray, ...]:
    return (facts.own("days_absent") >= least) & (facts.own("active_days_ever") > 1), facts.rows.days_absent


def _away_unlike_the_class(facts: Facts) -> tuple[np.ndarray, ...]:
    holds, days = _absent(facts, FEW_DAYS_AWAY)
    return holds & (facts.typical("days_absent") <= FAR_LESS * facts.own("days_absent")), days


def _came_once(facts: Facts) -> tuple[np.ndarray, ...]:
    return facts.own("active_days_ever") == 1, facts.rows.days_absent


def _fading(facts: Facts) -> tuple[np.ndarray, ...]:
    """The last week against the three before it. A week that is quiet for the whole class counts against nobody."""

    def weeks(values: Callable[[str], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        now = values("active_days")
        return now, (values("active_days_month") - now) / np.clip(values("tenure") / WEEK - 1, 1, 3)

    (now, before), (class_now, class_before) = weeks(facts.own), weeks(facts.typical)
    expected = before * np.minimum((class_now + 1) / (class_before + 1), 1)
    holds = is_active(facts.own("days_absent")) & (before >= STEADY_DAYS_A_WEEK) & (now <= FAR_LESS * expected)
    return holds & (before.round() - now >= STEADY_DAYS_A_WEEK), now, before.round()


def _less(facts: Facts, feature: str, share: float, least_gap: int) -> tuple[np.ndarray, ...]:
    own, typical = facts.own(feature), facts.typical(feature)
    return (own <= share * typical) & (typical - own >= least_gap), own, typical


def _rarely(facts: Facts, share: float, least_gap: int) -> tuple[np.ndarray, ...]:
    """Those who are away altogether get that as their reason, and a newcomer has not had the days."""
    holds, *numbers = _less(facts, "active_days_month", share, least_gap)
    return holds & (numbers[0] > 0) & (
        facts.own("tenure") >= np.minimum(facts.typical("tenure"), 2 * WEEK) * LESS
    ), *numbers


def _started_late(facts: Facts) -> tuple[np.ndarray, ...]:
    late = facts.typical("tenure") - facts.own("tenure")
    return (late >= WEEK) & (facts.own("tenure") < 2 * WEEK), facts.own("tenure") - 1


def _no_exercises(facts: Facts) -> tuple[np.ndarray, ...]:
    holds, _, _ = _less(facts, "problem_ever", 0, LEAST_GAP_DAYS)
    for which, standing in facts.work:  # work that names nobody may be theirs, and so may work from a table
        holds[which] &= ~(standing.handed_in | (standing.items["unnamed_since"] <= standing.day)).any(1)
    return holds, facts.own("problem_ever")


def _not_seen(days: int) -> str:
    return f"not seen for {counted(days, 'day')}"


def _in_a_month(own: int, typical: int) -> str:
    return f"came on {counted(own, 'day')} in the last four weeks (a typical classmate came on {typical})"


def _opened(own: int, typical: int) -> str:
    return f"has opened {own:,} of the course's items (a typical classmate has opened {typical:,})"


RECENCY = (
    Reason(
        "long_gone", "recency", _RECENCY, lambda facts: _absent(facts, LONG_GONE_DAYS), _not_seen, Strength.FOREMOST
    ),
    Reason(
        "looked_once",
        "attendance",
        _RECENCY + _ATTENDANCE,
        _came_once,
        lambda days: f"came only once, {days_ago(days)}",
    ),
    Reason("gone_quiet", "recency", _RECENCY + _ATTENDANCE, lambda facts: _absent(facts, WEEK), _not_seen),
    Reason("fading", "recency", _RECENCY, _away_unlike_the_class, _not_seen, Strength.SLIGHT),
)
REGULARITY = (
    Reason(
        "fading",
        "attendance",
        _ATTENDANCE,
        _fading,
        lambda now, before: f"came on {counted(now, 'day')} in the last week, down from about {before} a week",
    ),
    Reason(
        "occasional", "attendance", _ATTENDANCE, lambda facts: _rarely(facts, FAR_LESS, LEAST_GAP_DAYS), _in_a_month
    ),
    Reason("newcomer", "attendance", _ATTENDANCE, _started_late, lambda days: f"started late, {days_ago(days)}"),
    Reason(
        "occasional",
        "attendance",
        _ATTENDANCE,
        lambda facts: _rarely(facts, LESS, STEADY_DAYS_A_WEEK),
        _in_a_month,
        Strength.SLIGHT,
    ),
)
VOLUME = (
    Reason(
        "watching", "effort", ("problem",), _no_exercises, lambda _: "has tried no exercise (most of the class has)"
    ),
    Reason(
        "behind",
        "effort",
        _ITEMS + _EFFORT,
        lambda facts: _less(facts, "items_ever", FAR_LESS, LEAST_GAP_ITEMS),
        _opened,
    ),
    Reason(
        "behind",
        "effort",
        _EFFORT,
        lambda facts: _less(facts, "actions_ever", FAR_LESS, LEAST_GAP_ACTIONS),
        lambda own, typical: f"has done little so far: {counted(own, 'click')} (a typical classmate has {typical:,})",
        Strength.SLIGHT,
    ),
    Reason(
        "behind",
        "effort",
        _ITEMS,
        lambda facts: _less(facts, "items_ever", LESS, LEAST_GAP_ITEMS),
        _opened,
        Strength.SLIGHT,
    ),
)
