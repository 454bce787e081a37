"""The kinds of learner, each with a next step to suggest. A learner's kind follows from their first reason."""

from dataclasses import dataclass

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.feature_groups.habit_reasons import STEADY_DAYS_A_WEEK

DESCRIBING = ("tenure", "active_days", "active_days_last_week")
"""The features that tell the kinds of those who have no reason."""


@dataclass(frozen=True)
class Kind:
    """A kind of learner, as a report names it."""

    label: str
    next_step: str


LEARNER_KINDS = {
    "withdrawn": Kind("Has withdrawn", ""),
    "finished": Kind("Has finished", ""),
    "not_started": Kind("Has not started", "Check that they can sign in, and send a link to the first task."),
    "missed_work": Kind("Has missed work", "Ask what got in the way of the work, and agree a date or a way forward."),
    "low_marks": Kind("Has low marks", "Offer to go through the marked work together."),
    "looked_once": Kind("Looked once", "Welcome them, and point to one short task to start with."),
    "long_gone": Kind("Gone for weeks", "Ask whether they mean to go on."),
    "gone_quiet": Kind("Has gone quiet", "Say that they were missed, and offer a way to catch up."),
    "came_back": Kind("Back after a gap", "Welcome them back, and say what matters most of what they missed."),
    "fading": Kind("Is fading", "Write personally, and ask what has changed."),
    "watching": Kind("Looks but attempts nothing", "Invite them to try one easy exercise, with help on offer."),
    "behind": Kind("Is behind the class", "Say which parts matter most, and help them plan to catch up."),
    "repeating": Kind("Is taking it again", "Ask what got in the way last time, and what would help now."),
    "newcomer": Kind("Just started", "Ask how their start has gone, and what they need."),
    "occasional": Kind("Comes now and then", "Help them to set a regular time to study."),
    "steady": Kind("Comes regularly", "A short word of encouragement may be enough."),
}


def came_back(learners: Table) -> np.ndarray:
    """Seen this week, after being absent for all of the week before."""
    return (learners["active_days"] > 0) & (learners["active_days_last_week"] == 0) & (learners["tenure"] > 2 * WEEK)


def kinds_of(learners: Table) -> np.ndarray:
    """Each learner's kind: by their standing, else by their first reason, else by their last two weeks."""
    fits = [
        (learners["withdrawn"], "withdrawn"),
        (learners["finished"], "finished"),
        (learners["status"] == "not_started", "not_started"),
        (learners["reason_kind"].astype(bool), learners["reason_kind"]),
        (came_back(learners), "came_back"),
        (learners["tenure"] <= WEEK, "newcomer"),
        (learners["active_days"] + learners["active_days_last_week"] < 2 * STEADY_DAYS_A_WEEK, "occasional"),
    ]
    return np.select([marks for marks, _ in fits], [np.array(kind, object) for _, kind in fits], "steady")
