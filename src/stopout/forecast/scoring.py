"""Today's learners in the running courses of one shard, scored and described."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.days import WEEK, day_date
from stopout.activity.scene import Scene
from stopout.behaviour.finished import finishing_days
from stopout.behaviour.matrix import Matrix, feature_matrix
from stopout.behaviour.moments import Moments, learner_blocks
from stopout.forecast.model import Model
from stopout.forecast.reasons import explain, typical_learners
from stopout.outputs import Table
from stopout.roster import Roster
from stopout.shards import in_threads
from stopout.tables import stack

RECENT_WEEKS = 8
DESCRIBING = ("tenure", "active_days", "active_days_ever", "problem_ever", "video_ever", "access_ever")


@dataclass(frozen=True)
class Scored:
    learners: Table
    """In the order of course and learner."""
    courses: Table
    weeks: Table
    """For each course and each week of its term, counted back from the as-of day."""


def score_learners(scene: Scene, model: Model, explained: bool, threads: int) -> Scored | None:
    activity = scene.activity
    learner = np.flatnonzero(scene.calendar.running[activity.learners.course])
    if not len(learner):
        return None

    def scored(rows: slice) -> tuple[Table, Matrix]:
        moments = Moments(scene, learner[rows], np.full(len(learner[rows]), scene.as_of))
        features = feature_matrix(moments)
        table = {"score": model.scores(features), "days_absent": moments.days_absent}
        if explained:
            table |= {name: features[name].astype(np.int64) for name in DESCRIBING}
            ago = range((RECENT_WEEKS - 1) * WEEK, -1, -WEEK)
            table["recent_weeks"] = np.column_stack([moments.days(WEEK, days) for days in ago]).astype(np.int8)
        return table, features

    blocks, course = learner_blocks(learner), activity.learners.course[learner]
    tables, features = zip(*in_threads(scored, blocks, threads), strict=True)
    table = stack(tables)
    table |= {
        "course_id": activity.courses[course],
        "learner_id": activity.learners.id[learner],
        "name": activity.learners.name[learner],
        "rank": ranks(2 * course + (table["days_absent"] >= WEEK), table["score"], table["days_absent"]),
        "risk": model.risk(table["score"], activity.courses, course),
        "finished": finishing_days(scene)[learner] <= scene.as_of,
    }
    if explained:
        running = np.cumsum(scene.calendar.running)[course] - 1
        typical = typical_learners(features, running)

        def reasons(block: int) -> np.ndarray:
            courses, which = np.unique(running[blocks[block]], return_inverse=True)
            return explain(model, features[block], typical.rows(courses), which).text

        table["reason_text"] = np.concatenate(in_threads(reasons, range(len(blocks)), threads))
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
    return {
        "course_id": scene.activity.courses[timeline.course[slots]],
        "last_day": timeline.day[slots].astype("datetime64[D]"),
        "started": timeline.so_far(timeline.newcomers)[slots],
        "active": timeline.active[slots],
        "active_week_before": timeline.active[slots - WEEK],
        "stayed": timeline.stayed[slots],
        "actions": timeline.trailing(timeline.actions, WEEK)[slots].astype(np.int64),
    }


def score_past(scene: Scene, models: Mapping[int, Model], roster: Roster | None, threads: int) -> Table | None:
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
    learner, days = np.concatenate(found), np.repeat(list(models), [len(rows) for rows in found])
    order = np.argsort(learner, kind="stable")
    learner, days = learner[order], days[order]

    def scored(rows: slice) -> Table:
        moments = Moments(scene, learner[rows], days[rows])
        features, scores = feature_matrix(moments), np.empty(len(moments.day))
        for day, model in models.items():
            then = np.flatnonzero(moments.day == day)
            scores[then] = model.scores(features.rows(then))
        return {"score": scores, "days_absent": moments.days_absent, "absent": moments.absent_next_week}

    table = stack(in_threads(scored, learner_blocks(learner), threads))
    course, scores = activity.learners.course[learner], table.pop("score")
    courses, ids = activity.courses[course], activity.learners.id[learner]
    risk, withdrawn = np.empty(len(ids)), np.zeros(len(ids), bool)
    for day, model in models.items():
        rows = np.flatnonzero(days == day)
        if roster is not None:
            names = activity.learners.name[learner[rows]]
            withdrawn[rows] = roster.join(courses[rows], ids[rows], names, day_date(day)).withdrawn
        risk[rows] = model.risk(scores[rows], activity.courses, course[rows])
    return table | {
        "course_id": courses,
        "learner_id": ids,
        "withdrawn": withdrawn,
        "as_of": days.astype("datetime64[D]"),
        "rank": ranks((scene.as_of - days) * len(activity.courses) + course, scores, table["days_absent"]),
        "risk": risk,
        "finished": finishing_days(scene)[learner] <= days,
    }
