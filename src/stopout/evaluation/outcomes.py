"""What really happened after each replayed day, as the whole log shows it."""

import numpy as np

from stopout.activity.days import WEEK
from stopout.activity.scene import Scene
from stopout.behaviour.moments import Moments
from stopout.outputs import Table

UNKNOWN = -1


def days_with_outcomes(scene: Scene) -> list[int]:
    """The days, whole weeks before the scene's, on which some course had learners and whose next week is covered."""
    timeline = scene.timeline
    usable = scene.ordinary_week_follows & (timeline.active > 0) & ((scene.as_of - timeline.day) % WEEK == 0)
    return np.unique(timeline.day[usable]).tolist()


def outcomes(scene: Scene, days: list[int]) -> Table:
    """A row for each learner. `absent` is [learner, day]: 1, 0, or UNKNOWN where the log does not cover the week."""
    activity, learners = scene.activity, scene.activity.learners
    first_day, last_day = activity.visits.day[activity.first_visit], scene.timeline.last_day[learners.course]
    absent = np.full((len(learners.id), len(days)), UNKNOWN, np.int8)
    for place, day in enumerate(days):
        started = np.flatnonzero((first_day <= day) & (day <= last_day))
        moments = Moments(scene, started, np.full(len(started), day))
        absent[started, place] = np.where(scene.ordinary_week_follows[moments.slot], moments.absent_next_week, UNKNOWN)
    course = activity.courses[learners.course]
    return {"course_id": course, "learner_id": learners.id, "name": learners.name, "absent": absent}
