"""The paper's features and labels (its Algorithm 1): a row for each learner and week of a course."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, WEEK
from stopout.core.kinds import KINDS
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.learner_days import LearnerDays


def this_week(rows: LearnerDays) -> Features:
    """Counts of each kind of behaviour, active days and effective time, over the last seven days."""
    yield from zip(KINDS, rows.kinds[0].T, strict=True)
    yield "active_days", rows.days(WEEK)
    yield "effective_seconds", rows.seconds(WEEK)[0]


THIS_WEEK = FeatureGroup("this week", this_week, skips_breaks=True)


@dataclass(frozen=True)
class Weeks:
    """The paper's table, with rows in the order of course, learner and week."""

    learner: np.ndarray
    week: np.ndarray
    """From 1, counted from the course's first day."""
    first_day: np.ndarray
    last_day: np.ndarray
    """Earlier than the week's seventh day where the course or the log ends within it."""
    features: dict[str, np.ndarray]
    absent_next_week: np.ndarray
    outcome_known: np.ndarray
    """Whether the log covers all of the next week. Where it does not, `absent_next_week` speaks of less."""


def weekly_table(snapshot: Snapshot, splits: Mapping[str, np.ndarray]) -> Weeks:
    """The paper's table. Weeks before a learner's first activity give no rows, and later silent ones do.

    `splits` holds further counts for each visit, which are summed like the kinds.
    """
    timeline, activity = snapshot.timeline, snapshot.activity
    declared = snapshot.calendar.declared_start
    slots = np.flatnonzero(snapshot.calendar.in_term & (timeline.day >= declared[timeline.course]))
    course, day = timeline.course[slots], timeline.day[slots]
    first_in_term = np.append(day, 0)[np.searchsorted(course, np.arange(len(activity.courses)))]
    opening = np.where(declared > -NEVER, declared, first_in_term)
    week = (day - opening[course]) // WEEK
    closes_week = (np.diff(week, append=-1) != 0) | (np.diff(course, append=-1) != 0)
    slots, course, day, week = (values[closes_week] for values in (slots, course, day, week))

    begin = np.searchsorted(slots, timeline.visit_slot[activity.first_visit])
    rows_each = np.searchsorted(course, activity.learners.course, "right") - begin
    learner = np.repeat(np.arange(len(begin)), rows_each)
    row = np.arange(len(learner)) - (np.cumsum(rows_each) - rows_each - begin)[learner]

    first_day = (opening[course] + week * WEEK)[row]
    rows = LearnerDays(snapshot, learner, first_day + WEEK - 1)
    features = dict(this_week(rows)) | {name: rows.sums(counts, WEEK)[0] for name, counts in splits.items()}
    known = snapshot.calendar.outcome_known[slots[row]]
    return Weeks(learner, week[row] + 1, first_day, day[row], features, rows.days_to_next_visit > WEEK, known)
