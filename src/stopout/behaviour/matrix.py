"""The features that `predict` learns from, as one matrix."""

from dataclasses import dataclass

import numpy as np

from stopout.behaviour import classwide, history, items, weekly
from stopout.behaviour.moments import Moments
from stopout.errors import StopoutError

GROUPS = {
    "this week": weekly.this_week,
    "recency": history.recency,
    "regularity": history.regularity,
    "fading": history.fading,
    "volume": history.volume,
    "standing": history.standing,
    "clock": history.clock,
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


def feature_matrix(moments: Moments) -> Matrix:
    """All but the schedule's features are measured with the breaks cut out."""
    scene = moments.scene
    steady = moments
    if scene.without_breaks:
        steady = Moments(scene.without_breaks, moments.learner, scene.teaching_day[moments.slot])
    columns = {
        name: values.astype(np.float32)
        for group in GROUPS.values()
        for name, values in group(moments if group is classwide.schedule else steady)
    }
    return Matrix(tuple(columns), np.stack(list(columns.values())))
