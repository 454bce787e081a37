"""Work handed in and missed, and marks, each against the class. All are zero where no work is known."""

import numpy as np

from stopout.core.days import NEVER, WEEK
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.handing_in import HandingIn, by_course
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.work_reasons import REASONS

DEADLINE_IN_VIEW = 3 * WEEK
"""A deadline further off than this does not yet draw anybody in."""
EARLY_OR_LATE = 2 * WEEK
"""Handing in earlier or later than this says no more."""
LARGEST_DEVIATIONS = 4
NAMES = (
    *("work_expected", "work_missed", "work_missed_share", "work_missed_weight", "work_missed_last"),
    *("work_behind", "work_surprise", "work_ahead", "work_late_share", "work_days_late"),
    *("next_work_near", "next_work_in", "next_work_pressing"),
    *("marks", "mark_mean", "mark_weighted", "mark_lowest", "mark_last"),
)


def work(rows: LearnerDays) -> Features:
    """The features in `NAMES`."""
    values = {name: np.zeros(len(rows.day), np.float32) for name in NAMES}
    for which, standing in by_course(rows):
        for name, cells in (_missing(standing) | _timing(standing) | _marks(standing)).items():
            values[name][which] = cells
    return values.items()


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(1) / np.maximum(weights.sum(1), 1e-9)


def _latest(values: np.ndarray, days: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The mean value of the counted items that have the latest day."""
    days = np.where(counted, days, -NEVER)
    return _mean(values, counted & (days == days.max(1, keepdims=True)))


def _weights(standing: HandingIn) -> np.ndarray:
    """Items with no weight count equally, and a little beside those that have one."""
    weight = np.nan_to_num(standing.items["weight"]).clip(0)
    return weight + 0.01 * (weight.max() or 1)


def _missing(standing: HandingIn) -> dict[str, np.ndarray]:
    share, lacks = standing.class_share * standing.answerable, ~standing.handed_in
    return {
        "work_expected": standing.expected.sum(1),
        "work_missed": standing.missed.sum(1),
        "work_missed_share": _mean(lacks, standing.expected),
        "work_missed_weight": _mean(lacks, standing.expected * _weights(standing)),
        "work_missed_last": _latest(lacks, standing.due, standing.expected),
        "work_behind": (share * lacks).sum(1) / np.maximum(share.sum(1), 1),
        "work_surprise": (-np.log1p(-0.99 * share) * lacks).sum(1),
        "work_ahead": ((1 - standing.class_share) * standing.handed_in).sum(1),
    }


def _timing(standing: HandingIn) -> dict[str, np.ndarray]:
    timed, days_late = standing.handed_in & standing.dated, standing.submitted - standing.due
    coming = standing.dated & (standing.due > standing.day)
    near = 1 - np.where(coming, standing.due - standing.day, NEVER).min(1).clip(max=DEADLINE_IN_VIEW) / DEADLINE_IN_VIEW
    handed_in = _latest(standing.handed_in, -standing.due, coming)
    return {
        "work_late_share": _mean(days_late > 0, timed),
        "work_days_late": _mean(days_late.clip(-EARLY_OR_LATE, EARLY_OR_LATE), timed),
        "next_work_near": near,
        "next_work_in": handed_in,
        "next_work_pressing": near * (1 - handed_in),
    }


def _marks(standing: HandingIn) -> dict[str, np.ndarray]:
    compared = standing.marks[1].clip(-LARGEST_DEVIATIONS, LARGEST_DEVIATIONS)
    marked = ~np.isnan(compared)
    deviations = np.where(marked, compared, 0)
    return {
        "marks": marked.sum(1),
        "mark_mean": _mean(deviations, marked),
        "mark_weighted": _mean(deviations, marked * _weights(standing)),
        "mark_lowest": np.nan_to_num(np.fmin.reduce(compared, axis=1)),
        "mark_last": _latest(deviations, np.where(standing.handed_in, standing.submitted, 0), marked),
    }


WORK = FeatureGroup("work", work, REASONS)
