"""What really happened after each replayed day, as the whole log shows it."""

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.feature_groups.learner_days import LearnerDays
from stopout.targets.target import Target

UNKNOWN = -1


def days_with_outcomes(snapshot: Snapshot, target: Target) -> list[int]:
    """The days, whole weeks before the snapshot's, on which some course had learners and whose labels are known."""
    timeline = snapshot.timeline
    usable = target.known(snapshot) & (timeline.active > 0) & ((snapshot.as_of - timeline.day) % WEEK == 0)
    return np.unique(timeline.day[usable]).tolist()


def outcomes(snapshot: Snapshot, target: Target, days: list[int]) -> Table:
    """A row for each learner. `absent` is [learner, day]: 1, 0, or UNKNOWN where the label is not known."""
    activity, learners = snapshot.activity, snapshot.activity.learners
    first_day, last_day = activity.visits.day[activity.first_visit], snapshot.timeline.last_day[learners.course]
    absent = np.full((len(learners.id), len(days)), UNKNOWN, np.int8)
    known = target.known(snapshot)
    for place, day in enumerate(days):
        started = np.flatnonzero((first_day <= day) & (day <= last_day))
        then = LearnerDays(snapshot, started, np.full(len(started), day))
        absent[started, place] = np.where(known[then.slot], target.label(then), UNKNOWN)
    course = activity.courses[learners.course]
    return {"course_id": course, "learner_id": learners.id, "name": learners.name, "absent": absent}
