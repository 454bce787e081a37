"""The kinds of learner, each with a next step to suggest. They describe habits, and play no part in the risk."""

from dataclasses import dataclass

import numpy as np

from stopout.core.days import WEEK, is_active
from stopout.core.tables import Table

RECENTLY_LAPSED_DAYS = 4 * WEEK
STEADY_DAYS_A_WEEK = 2
CLASS_ATTEMPTS = 0.25
"""Attempting nothing is worth a remark once this share of the active class has attempted something."""
DESCRIBING = (
    "tenure",
    "active_days",
    "active_days_last_week",
    "active_days_ever",
    "problem_ever",
    "video_ever",
    "access_ever",
)
"""The features that kinds are told from."""


@dataclass(frozen=True)
class Kind:
    """A kind of learner, as a report names it."""

    label: str
    next_step: str


LEARNER_KINDS = {
    "withdrawn": Kind("Has withdrawn", ""),
    "finished": Kind("Has finished", ""),
    "not_started": Kind("Has not started", "Check that they can sign in, and send a link to the first task."),
    "looked_once": Kind("Looked once", "Welcome them, and point to one short task to start with."),
    "long_gone": Kind("Gone for weeks", "Ask whether they mean to go on."),
    "gone_quiet": Kind("Has gone quiet", "Say that they were missed, and offer a way to catch up."),
    "came_back": Kind("Back after a gap", "Welcome them back, and say what matters most of what they missed."),
    "fading": Kind("Was steady, is fading", "Write personally, and ask what has changed."),
    "watching": Kind("Looks but attempts nothing", "Invite them to try one easy exercise, with help on offer."),
    "newcomer": Kind("Just started", "Ask how the first week went."),
    "occasional": Kind("Comes now and then", "Help them to set a regular time to study."),
    "steady": Kind("Comes regularly", "A short word of encouragement may be enough."),
}


def came_back(learners: Table) -> np.ndarray:
    """Seen this week, after being absent for all of the week before."""
    return (learners["active_days"] > 0) & (learners["active_days_last_week"] == 0) & (learners["tenure"] > 2 * WEEK)


def kinds_of(learners: Table, course: np.ndarray, unnamed_work: np.ndarray) -> np.ndarray:
    """Each learner's position in LEARNER_KINDS: the first kind that fits.

    `unnamed_work` says of each course whether work was handed in by rows that name nobody, and so may be anyone's.
    """
    days, days_absent = learners["active_days"], learners["days_missed"]
    earlier_weeks = learners["tenure"] / WEEK - 1
    usual_days = (learners["active_days_ever"] - days) / np.maximum(earlier_weeks, 1)
    active, attempted = days > 0, learners["problem_ever"] > 0
    class_attempts = np.bincount(course, active & attempted) >= CLASS_ATTEMPTS * np.bincount(course, active)
    class_attempts &= ~unnamed_work
    fits = {
        "withdrawn": learners["withdrawn"],
        "finished": learners["finished"],
        "not_started": np.isnan(days_absent),
        "looked_once": learners["active_days_ever"] == 1,
        "long_gone": days_absent >= RECENTLY_LAPSED_DAYS,
        "gone_quiet": ~is_active(days_absent),
        "came_back": came_back(learners),
        "fading": (usual_days >= STEADY_DAYS_A_WEEK) & (days <= usual_days / 2),
        "watching": ~attempted & class_attempts[course] & (learners["video_ever"] + learners["access_ever"] > 0),
        "newcomer": earlier_weeks <= 0,
        "occasional": (usual_days < STEADY_DAYS_A_WEEK) & (days <= STEADY_DAYS_A_WEEK),
        "steady": np.ones(len(days), bool),
    }
    return np.select([fits[name] for name in LEARNER_KINDS], range(len(LEARNER_KINDS)))
