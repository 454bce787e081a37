"""The reasons that a learner's work and marks give."""

import numpy as np

from stopout.core.days import NEVER
from stopout.core.words import counted, days_ago
from stopout.feature_groups.group import Facts, Reason, Strength

LOW_MARK_DEVIATIONS = -1.0
"""About a sixth of a class is this far below its mean."""


def _missed_work(facts: Facts) -> tuple[np.ndarray, ...]:
    """The missed item that was due last, with the days since its date (NEVER if it has none), and how many more."""
    size = len(facts.rows.day)
    name, (count, overdue, percent) = np.full(size, "", object), np.zeros((3, size), np.int64)
    for which, standing in facts.work:
        item = np.where(standing.missed, standing.due + standing.class_share / 2, -NEVER).argmax(1)
        cell = np.arange(len(which)), item
        name[which], count[which] = standing.items["name"][item], standing.missed.sum(1)
        overdue[which] = np.where(standing.dated, standing.day - standing.due, NEVER)[cell]
        percent[which] = np.minimum(100 * standing.class_share[cell], 99).round()
    return count > 0, name, overdue, percent, count - 1


def _has_not_handed_in(name: str, overdue: int, percent: int, more: int) -> str:
    due = "" if overdue == NEVER else f", due {days_ago(overdue)}"
    others = f", nor {counted(more, 'earlier piece')} of work" if more else ""
    return f"has not handed in {name}{due} ({percent}% of the class has){others}"


def _low_mark(facts: Facts) -> tuple[np.ndarray, ...]:
    """The lowest mark against the class, for those whose marks are low on the whole and not just once."""
    size = len(facts.rows.day)
    name, (deviation, score, mean) = np.full(size, "", object), np.zeros((3, size))
    for which, standing in facts.work:
        means, deviations = standing.marks
        cell = np.arange(len(which)), np.nan_to_num(deviations).argmin(1)
        name[which] = standing.items["name"][cell[1]]
        deviation[which], score[which], mean[which] = deviations[cell], standing.score[cell], means[cell]
    return (deviation <= LOW_MARK_DEVIATIONS) & (facts.own("mark_mean") <= LOW_MARK_DEVIATIONS / 2), name, score, mean


def _scored(name: str, score: float, mean: float) -> str:
    return f"scored {score:.4g} in {name} (the class's mean is {mean:.{2 if abs(mean) < 100 else 4}g})"


REASONS = (
    Reason("missed_work", "work", ("work_",), _missed_work, _has_not_handed_in, Strength.FOREMOST),
    Reason("low_marks", "marks", ("mark",), _low_mark, _scored),
)
