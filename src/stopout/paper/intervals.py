"""Means with 95% intervals.

The weeks and seeds of a course share its learners, so they are not independent. Courses are, and intervals are
Student's over the courses' means. With too few courses they are over the seeds, and speak of those courses alone.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from stopout.paper.protocol import TEST_SHARE

FEWEST_MEANS = 3
"""The spread of two says next to nothing."""


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval."""

    mean: float = np.nan
    margin: float = np.nan
    """Half the interval's width. Missing where there is nothing to judge it by."""

    @property
    def low(self) -> float:
        """The interval's lower end."""
        return self.mean - self.margin

    @property
    def high(self) -> float:
        """The interval's upper end."""
        return self.mean + self.margin

    def points(self, signed: bool = False) -> str:
        """The estimate as text, in hundredths, as the paper gives its figures.

        >>> Estimate(0.8512, 0.01).points(), Estimate(0.002).points(signed=True)
        ('85.12 ± 1.00', '+0.20')
        """
        if np.isnan(self.mean):
            return "\N{EN DASH}"
        mean = format(100 * self.mean, "+z.2f" if signed else ".2f")
        return mean if np.isnan(self.margin) else f"{mean} ± {100 * self.margin:.2f}"


def estimate(values: pd.Series) -> Estimate:
    """The mean and interval of scores, or of paired differences, that are indexed by `course_id` and `seed`."""
    values = values.dropna()
    courses = values.groupby("course_id").mean()
    if len(courses) >= FEWEST_MEANS:
        return Estimate(courses.mean(), _margin(courses.var() / len(courses), len(courses) - 1))
    seeds = values.groupby(["seed", "course_id"]).mean().groupby("seed").mean()
    if len(seeds) < FEWEST_MEANS:
        return Estimate(courses.mean())
    # The splits overlap, so more of them do not shrink the error to nothing (Nadeau and Bengio's correction).
    variance = seeds.var() * (1 / len(seeds) + TEST_SHARE / (1 - TEST_SHARE))
    return Estimate(courses.mean(), _margin(variance, len(seeds) - 1))


def contrast(first: pd.Series, second: pd.Series) -> Estimate:
    """The difference between two sets of courses, with Welch's interval."""
    sides = [values.dropna().groupby("course_id").mean() for values in (first, second)]
    difference = sides[0].mean() - sides[1].mean()
    variances, sizes = np.array([(side.var() / max(len(side), 1), len(side)) for side in sides]).T
    if not variances.sum() > 0:
        return Estimate(difference)
    return Estimate(difference, _margin(variances.sum(), variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()))


def _margin(variance: float, freedom: float) -> float:
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(variance))
