"""A log cut into the paper's problems: one for each course and week."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stopout.core.days import is_active
from stopout.feature_groups import classwide, habits, items, weekly
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import feature_matrix
from stopout.paper.labelled import Labelled

Inputs = Literal["paper", "sequence", "product", "days absent"]
Label = Literal["next week", "short", "official"]
"""Absence in the whole of the next week, in what little of it the log holds, or by the data set's own label."""

HISTORY_GROUPS = (weekly.THIS_WEEK, *habits.GROUPS, items.PROGRESS, classwide.CLASS, classwide.SCHEDULE)
"""What dt-elm-plus and lightgbm read. Listed here, so that a group added to `predict` moves no published figure."""


@dataclass(frozen=True)
class Cell:
    """One course and week: the inputs and label of each learner who had started by its end."""

    course: str
    group: str
    week: int
    label: Label
    absent: np.ndarray
    active: np.ndarray
    """Whether the learner was seen in the last seven days."""
    inputs: Mapping[Inputs, np.ndarray]
    feature_names: tuple[str, ...]
    """Of the paper's features, those that the log has."""


def labels(labelled: Labelled) -> np.ndarray:
    """Each learner-week's label: that of `stopout features`, or one that the paper must have used besides.

    KDD Cup 2015 logs 30 days, so the week after week 4 has two. The paper scores that week all the same, and so do we,
    in just those courses that end with an official label.
    """
    learner = labelled.weeks.learner
    course = labelled.snapshot.activity.learners.course[learner]
    has_next = np.diff(learner, append=-1) == 0
    short = np.isnan(labelled.label) & has_next & np.isin(course, course[labelled.official])
    return np.where(short, labelled.weeks.absent_next_week, labelled.label)


def cut_cells(labelled: Labelled, groups: Mapping[str, str], last_week: int) -> Iterator[Cell]:
    """A cell for each labelled week, up to `last_week`, of the courses in `groups`."""
    weeks, activity, absent = labelled.weeks, labelled.snapshot.activity, labels(labelled)
    course = activity.learners.course[weeks.learner]
    wanted = np.isin(activity.courses, list(groups))[course] & (weeks.week <= last_week) & ~np.isnan(absent)
    chosen = np.flatnonzero(wanted)
    if not len(chosen):
        return
    names = tuple(name for name, values in weeks.features.items() if values.any())
    paper = np.column_stack([weeks.features[name] for name in names]).astype(float)
    days = LearnerDays(labelled.snapshot, weeks.learner[chosen], weeks.last_day[chosen])
    product = feature_matrix(days, HISTORY_GROUPS)
    weeks_back = np.arange(weeks.week[chosen].max())[::-1]
    for number, week in np.unique(np.column_stack([course[chosen], weeks.week[chosen]]), axis=0).tolist():
        mine = np.flatnonzero((course[chosen] == number) & (weeks.week[chosen] == week))
        rows, features = chosen[mine], product.rows(mine)
        earlier = rows[:, None] - weeks_back
        begun = (earlier >= 0) & (weeks.learner[earlier.clip(0)] == weeks.learner[rows, None])
        # Class-wide features are the same for a whole cell, and would only crowd out those that tell learners apart.
        varies = np.ptp(features.values, axis=1) > 0
        inputs: dict[Inputs, np.ndarray] = {
            "paper": paper[rows],
            "sequence": np.where(begun[:, :, None], paper[earlier.clip(0)], np.nan),
            "product": features.values[varies if varies.any() else slice(1)].T,
            "days absent": features.select(("days_absent",)),
        }
        name, active = activity.courses[number], is_active(features["days_absent"])
        yield Cell(name, groups[name], week, _label(labelled, rows), absent[rows].astype(int), active, inputs, names)


def _label(labelled: Labelled, rows: np.ndarray) -> Label:
    if labelled.official[rows].any():
        return "official"
    return "short" if np.isnan(labelled.label[rows]).any() else "next week"
