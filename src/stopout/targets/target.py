"""A target: one question about a learner's future, which a model can learn to answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import ACTIVE_WINDOW, WEEK
from stopout.core.words import counted
from stopout.feature_groups.learner_days import LearnerDays

MOSTLY_ACTIVE = dict.fromkeys(range(ACTIVE_WINDOW), 1.0) | dict.fromkeys((7, 9, 12, 16, 22, 30, 45, 80, 150, 300), 0.15)
"""Every day gives an example while a learner is active. Later ones thin out, since they say nearly the same."""


@dataclass(frozen=True)
class Target:
    """Who is eligible to be learned from, their label, and when it is known."""

    name: str
    label: Callable[[LearnerDays], np.ndarray]
    """For each row, whether the thing happened."""
    known: Callable[[Snapshot], np.ndarray]
    """For each slot of the snapshot's timeline, whether the labels of that course and day are known."""
    meaning: str = ""
    """What a learner is at risk of, as pages say it."""
    days_absent: Mapping[int, float] = field(default_factory=MOSTLY_ACTIVE.copy)
    """The numbers of days absent at which a learner gives an example, each with its relative chance of being drawn."""
    eligible: Callable[[LearnerDays], np.ndarray] | None = None
    """For each row, whether it may be an example. By default all may."""
    days_sharing_a_label: int = WEEK
    """How many of a learner's days in a row tell about as much as one does."""
    known_since: Callable[[Snapshot], np.ndarray] | None = None
    """For each slot, about when its labels became known, if that is not `days_sharing_a_label` after it."""


def staying_away(name: str, weeks: int) -> Target:
    """The target of having no activity at all in the next so many weeks."""

    def known(snapshot: Snapshot) -> np.ndarray:
        each_week = [np.roll(snapshot.ordinary_week_follows, -week * WEEK) for week in range(weeks)]
        timeline = snapshot.timeline
        return np.all(each_week, axis=0) & (timeline.day + weeks * WEEK <= timeline.last_day[timeline.course])

    return Target(
        name,
        lambda rows: rows.days_to_next_visit > weeks * WEEK,
        known,
        f"staying away for {counted(weeks, 'week')}",
        days_sharing_a_label=weeks * WEEK,
    )


ABSENCE = staying_away("absence", weeks=1)
"""The paper's target."""
