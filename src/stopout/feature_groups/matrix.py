"""The features that `predict` learns from, as one matrix."""

from dataclasses import dataclass

import numpy as np

from stopout.core.errors import StopoutError
from stopout.feature_groups import classwide, habits, items, weekly
from stopout.feature_groups.learner_days import LearnerDays

GROUPS = {
    "this week": weekly.this_week,
    "recency": habits.recency,
    "regularity": habits.regularity,
    "fading": habits.fading,
    "volume": habits.volume,
    "standing": habits.standing,
    "clock": habits.clock,
    "progress": items.progress,
    "class": classwide.class_state,
    "schedule": classwide.schedule,
}


@dataclass(frozen=True)
class Matrix:
    names: tuple[str, ...]
    values: np.ndarray
    """[feature, row]"""

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[self.names.index(name)]

    def select(self, names: tuple[str, ...]) -> np.ndarray:
        """[row, feature], as estimators take it."""
        if unknown := set(names) - set(self.names):
            raise StopoutError(f"The model needs the feature {min(unknown)}, which this stopout does not have.")
        return self.values[[self.names.index(name) for name in names]].T

    def rows(self, which: np.ndarray) -> "Matrix":
        return Matrix(self.names, self.values.take(which, axis=1))


def feature_matrix(learner_days: LearnerDays) -> Matrix:
    """All but the schedule's features are measured with the breaks cut out."""
    snapshot = learner_days.snapshot
    steady = learner_days
    if snapshot.without_breaks:
        steady = LearnerDays(snapshot.without_breaks, learner_days.learner, snapshot.teaching_day[learner_days.slot])
    columns = {
        name: values.astype(np.float32)
        for group in GROUPS.values()
        for name, values in group(learner_days if group is classwide.schedule else steady)
    }
    return Matrix(tuple(columns), np.stack(list(columns.values())))
