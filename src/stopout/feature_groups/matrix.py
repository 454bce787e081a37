"""The feature groups that stopout learns from, and their values as one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stopout.core.errors import StopoutError
from stopout.feature_groups import attempts, classwide, habits, items, keeping_up, weekly, work
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.learner_days import LearnerDays

GROUPS = (
    weekly.THIS_WEEK,
    *habits.GROUPS,
    items.PROGRESS,
    classwide.CLASS,
    classwide.SCHEDULE,
    keeping_up.KEEPING_UP,
    work.WORK,
    attempts.ATTEMPTS,
)


@dataclass(frozen=True)
class Matrix:
    """Named features of some rows."""

    names: tuple[str, ...]
    values: np.ndarray
    """[feature, row]"""
    groups: tuple[str, ...] = ()
    """The name of each feature's group."""

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[self.names.index(name)]

    def select(self, names: Sequence[str]) -> np.ndarray:
        """Those features as [row, feature], which is how estimators take them."""
        if unknown := set(names) - set(self.names):
            raise StopoutError(f"The model needs the feature {min(unknown)}, which this stopout does not have.")
        return self.values[[self.names.index(name) for name in names]].T

    def rows(self, which: np.ndarray) -> "Matrix":
        """The rows at those positions."""
        return replace(self, values=self.values.take(which, axis=1))


class PackedMatrix:
    """A `Matrix` kept in little more than half the memory: most features are small counts, which fit a byte."""

    def __init__(self, matrix: Matrix) -> None:
        self.names = matrix.names
        with np.errstate(invalid="ignore"):
            as_bytes = matrix.values.astype(np.uint8)
        fits = (as_bytes == matrix.values).all(axis=1)
        self._features = [(as_bytes if small else matrix.values)[number].copy() for number, small in enumerate(fits)]

    def unpacked(self, features: slice = slice(None)) -> Matrix:
        """Some of its features, or all."""
        return Matrix(self.names[features], np.array(self._features[features], np.float32))


def feature_matrix(rows: LearnerDays, groups: Sequence[FeatureGroup] = GROUPS) -> Matrix:
    """The values of all the groups' features."""
    columns, owners = dict[str, np.ndarray](), []
    in_term = rows.without_breaks
    for group in groups:
        for name, values in group.values(in_term if group.skips_breaks else rows):
            if name in columns or np.shape(values) != rows.day.shape:
                raise StopoutError(
                    f"In the group {group.name}, {name} needs a name of its own and a value for each row."
                )
            columns[name] = np.asarray(values, np.float32)
            owners.append(group.name)
    return Matrix(tuple(columns), np.stack(list(columns.values())), tuple(owners))
