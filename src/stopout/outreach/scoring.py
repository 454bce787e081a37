"""Today's learners in the running courses of one shard, scored and described."""

from dataclasses import dataclass

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import WEEK
from stopout.core.tables import Table, stack
from stopout.engine.shards import in_threads
from stopout.feature_groups.learner_days import LearnerDays, learner_blocks
from stopout.feature_groups.matrix import Matrix, feature_matrix
from stopout.models.model import Model
from stopout.outreach.finished import finishing_days
from stopout.outreach.reasons import explain, typical_learners

RECENT_WEEKS = 8
DESCRIBING = (
    "tenure",
    "active_days",
    "active_days_last_week",
    "active_days_ever",
    "problem_ever",
    "video_ever",
    "access_ever",
)


@dataclass(frozen=True)
class Scored:
    learners: Table
    """In the order of course and learner."""
    weeks: Table
    """For each course and each week of its term, counted back from the as-of day."""


def score_learners(snapshot: Snapshot, model: Model, explained: bool, threads: int) -> Scored | None:
    activity = snapshot.activity
    learner = np.flatnonzero(snapshot.calendar.running[activity.learners.course])
    if not len(learner):
        return None

    def scored(rows: slice) -> tuple[Table, Matrix]:
        learner_days = LearnerDays(snapshot, learner[rows], np.full(len(learner[rows]), snapshot.as_of))
        features = feature_matrix(learner_days)
        table = {"score": model.scores(features), "days_absent": learner_days.days_absent}
        table["days_missed"] = features["days_absent"].astype(np.int64)
        if explained:
            table |= {name: features[name].astype(np.int64) for name in DESCRIBING}
            ago = range((RECENT_WEEKS - 1) * WEEK, -1, -WEEK)
            table["recent_weeks"] = np.column_stack([learner_days.days(WEEK, days) for days in ago]).astype(np.int8)
            table["weeks_shown"] = np.minimum(-(-learner_days.tenure // WEEK), RECENT_WEEKS)
        return table, features

    blocks, course = learner_blocks(learner), activity.learners.course[learner]
    tables, features = zip(*in_threads(scored, blocks, threads), strict=True)
    table = stack(tables)
    table |= {
        "course_id": activity.courses[course],
        "learner_id": activity.learners.id[learner],
        "name": activity.learners.name[learner],
        "rank": ranks(2 * course + (table["days_missed"] >= WEEK), table["score"], table["days_absent"]),
        "risk": model.risk(table["score"], activity.courses, course),
        "finished": finishing_days(snapshot)[learner] <= snapshot.as_of,
    }
    if explained:
        running = np.cumsum(snapshot.calendar.running)[course] - 1
        typical = typical_learners(features, running)

        def reasons(block: int) -> np.ndarray:
            courses, which = np.unique(running[blocks[block]], return_inverse=True)
            return explain(model, features[block], typical.rows(courses), which).text

        table["reason_text"] = np.concatenate(in_threads(reasons, range(len(blocks)), threads))
    return Scored(table, _weeks(snapshot))


def ranks(group: np.ndarray, scores: np.ndarray, days_absent: np.ndarray) -> np.ndarray:
    """From 1 within each group, the highest score first. Ties go to the longer absent, then to the earlier row."""
    order = np.lexsort((-days_absent, -scores, group))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order]) + 1
    return rank


def _weeks(snapshot: Snapshot) -> Table:
    timeline, calendar = snapshot.timeline, snapshot.calendar
    shown = calendar.running[timeline.course] & (timeline.day >= calendar.start[timeline.course])
    slots = np.flatnonzero(shown & ((snapshot.as_of - timeline.day) % WEEK == 0))
    return {
        "course_id": snapshot.activity.courses[timeline.course[slots]],
        "last_day": timeline.day[slots].astype("datetime64[D]"),
        "ordinary": snapshot.ordinary_week_follows[slots - WEEK],
        "started": timeline.so_far(timeline.newcomers)[slots],
        "active": timeline.active[slots],
        "active_week_before": timeline.active[slots - WEEK],
        "stayed": timeline.stayed[slots],
        "actions": timeline.trailing(timeline.actions, WEEK)[slots].astype(np.int64),
    }
