"""Today's learners in the running courses of one shard, scored and described."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.days import WEEK, day_date
from stopout.activity.scene import Scene
from stopout.behaviour.finished import has_finished
from stopout.behaviour.matrix import feature_matrix
from stopout.behaviour.moments import Moments
from stopout.forecast.model import Model
from stopout.forecast.reasons import explain
from stopout.outputs import Table
from stopout.roster import Roster

RECENT_WEEKS = 8
DESCRIBING = ("tenure", "active_days", "active_days_ever", "problem_ever", "video_ever", "access_ever")


@dataclass(frozen=True)
class Scored:
    learners: Table
    """In the order of course and learner."""
    courses: Table
    weeks: Table
    """For each course and each week of its term, counted back from the as-of day."""


def score_learners(scene: Scene, model: Model, explained: bool) -> Scored | None:
    activity = scene.activity
    learner = np.flatnonzero(scene.calendar.running[activity.learners.course])
    if not len(learner):
        return None
    moments = Moments(scene, learner, np.full(len(learner), scene.as_of))
    features = feature_matrix(moments)
    scores = model.scores(features)
    table = {
        "course_id": activity.courses[moments.course],
        "learner_id": activity.learners.id[learner],
        "name": activity.learners.name[learner],
        "rank": ranks(2 * moments.course + (moments.days_absent >= WEEK), scores, moments.days_absent),
        "score": scores,
        "risk": model.risk(scores, activity.courses, moments.course),
        "days_absent": moments.days_absent,
        "finished": has_finished(moments),
    }
    if explained:
        reasons = explain(model, features, np.cumsum(scene.calendar.running)[moments.course] - 1)
        table["reason_text"] = reasons.text
        table |= {name: features[name].astype(np.int64) for name in DESCRIBING}
        ago = range((RECENT_WEEKS - 1) * WEEK, -1, -WEEK)
        table["recent_weeks"] = np.column_stack([moments.days(WEEK, days) for days in ago]).astype(np.int8)
    return Scored(table, _courses(scene), _weeks(scene))


def ranks(group: np.ndarray, scores: np.ndarray, days_absent: np.ndarray) -> np.ndarray:
    """From 1 within each group, the highest score first. Ties go to the longer absent, then to the earlier row."""
    order = np.lexsort((-days_absent, -scores, group))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order]) + 1
    return rank


def _courses(scene: Scene) -> Table:
    calendar = scene.calendar
    return {
        "course_id": scene.activity.courses[calendar.running],
        "start": calendar.start[calendar.running].astype("datetime64[D]"),
        "last_seen": calendar.end[calendar.running].astype("datetime64[D]"),
        "cut_short": calendar.cut_short[calendar.running],
        "after_slump": scene.timeline.trailing(scene.slump, 2 * WEEK)[scene.timeline.last_slot[calendar.running]] > 2,
    }


def _weeks(scene: Scene) -> Table:
    timeline, calendar = scene.timeline, scene.calendar
    shown = calendar.running[timeline.course] & (timeline.day >= calendar.start[timeline.course])
    slots = np.flatnonzero(shown & ((scene.as_of - timeline.day) % WEEK == 0))
    actions = timeline.total(timeline.visit_slot, scene.activity.visits.actions)
    return {
        "course_id": scene.activity.courses[timeline.course[slots]],
        "last_day": timeline.day[slots].astype("datetime64[D]"),
        "started": timeline.so_far(timeline.newcomers)[slots],
        "active": timeline.active[slots],
        "active_week_before": timeline.active[slots - WEEK],
        "stayed": timeline.stayed[slots],
        "actions": timeline.trailing(actions, WEEK)[slots].astype(np.int64),
    }


def score_past(scene: Scene, models: Mapping[int, Model], roster: Roster | None) -> Table | None:
    """Those who were active on each earlier day in `models`, as that day's model scores them, and what they did."""
    activity, timeline, calendar = scene.activity, scene.timeline, scene.calendar
    found = []
    for day in models:
        since = day - activity.visits.day
        visit = np.flatnonzero((since >= 0) & (since < np.minimum(timeline.gap, WEEK)))
        visit = visit[calendar.running[activity.visit_course[visit]]]
        found.append(activity.visits.learner[visit[calendar.outcome_known[timeline.visit_slot[visit] + since[visit]]]])
    if not sum(map(len, found)):
        return None
    moments = Moments(scene, np.concatenate(found), np.repeat(list(models), [len(rows) for rows in found]))
    features = feature_matrix(moments)
    scores, risk = np.empty((2, len(moments.day)))
    courses, ids = activity.courses[moments.course], activity.learners.id[moments.learner]
    withdrawn = np.zeros(len(ids), bool)
    for day, model in models.items():
        rows = np.flatnonzero(moments.day == day)
        if roster is not None:
            names = activity.learners.name[moments.learner[rows]]
            withdrawn[rows] = roster.join(courses[rows], ids[rows], names, day_date(day)).withdrawn
        scores[rows] = model.scores(features.rows(rows))
        risk[rows] = model.risk(scores[rows], activity.courses, moments.course[rows])
    return {
        "course_id": courses,
        "learner_id": ids,
        "withdrawn": withdrawn,
        "as_of": moments.day.astype("datetime64[D]"),
        "rank": ranks(
            (scene.as_of - moments.day) * len(activity.courses) + moments.course, scores, moments.days_absent
        ),
        "risk": risk,
        "days_absent": moments.days_absent,
        "finished": has_finished(moments),
        "absent": moments.absent_next_week,
    }
