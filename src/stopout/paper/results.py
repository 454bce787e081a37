"""The trials of a run, and the figures that can be read from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from stopout.paper.intervals import Estimate, contrast, estimate

Names = Sequence[str]
"""Algorithms. The score of several is the mean of theirs."""


@dataclass(frozen=True)
class Results:
    """The scores of all trials, with their means and differences."""

    table: pd.DataFrame
    """As results.csv: a row for each algorithm, course, week and seed."""
    importances: pd.Series
    """Each feature's mean share of the information that DT-ELM's trees gain, largest first."""

    @cached_property
    def algorithms(self) -> list[str]:
        """The algorithms that were run."""
        return self.table["algorithm"].unique().tolist()

    @cached_property
    def weeks(self) -> list[int]:
        """The weeks that were scored."""
        return sorted(self.table["week"].unique().tolist())

    @cached_property
    def _by_algorithm(self) -> pd.DataFrame:
        return self.table.set_index(["course_id", "week", "seed", "algorithm"]).select_dtypes("number").unstack()

    def has(self, names: Names) -> bool:
        """Whether all of `names` were run."""
        return set(names) <= set(self.algorithms)

    def where(self, **values: object) -> "Results":
        """The results whose columns have these values."""
        return replace(self, table=self.table[self.table[list(values)].eq(pd.Series(values)).all(axis=1)])

    def values(self, names: Names, column: str) -> pd.Series:
        """The score of each course, week and seed. Missing throughout unless all of `names` were run."""
        if not self.has(names):
            return pd.Series(np.nan, self._by_algorithm.index)
        return self._by_algorithm[column][list(names)].mean(axis=1)

    def mean(self, names: Names, column: str) -> Estimate:
        """The mean of a column for these algorithms."""
        return estimate(self.values(names, column))

    def weekly(self, names: Names, column: str) -> list[Estimate]:
        """The mean for each of `weeks`."""
        by_week = dict(iter(self.values(names, column).groupby("week")))
        return [estimate(by_week[week]) for week in self.weeks]

    def weekly_of_each(self, column: str) -> dict[str, list[Estimate]]:
        """Each algorithm's mean for each of `weeks`."""
        return {name: self.weekly([name], column) for name in self.algorithms}

    def lead(self, names: Names, over: Names, column: str) -> Estimate:
        """The paired difference between two sets of algorithms, trained and tested on the same learners."""
        return estimate(self.values(names, column) - self.values(over, column))

    def large_over_small(self, names: Names, column: str) -> Estimate:
        """The difference between large courses and small ones."""
        return contrast(*(self.where(group=group).values(names, column) for group in ("large", "small")))

    def late_over_early(self, names: Names, column: str) -> Estimate:
        """The last two weeks of the run against those before, within each course."""
        values = self.values(names, column)
        late = values.index.get_level_values("week").isin(self.weeks[-2:])
        after, before = (values[part].groupby(["course_id", "seed"]).mean() for part in (late, ~late))
        return estimate(after - before)
