"""Ratios with 95% intervals that allow for the same learners coming up week after week.

Every measure here is a ratio of two sums over rows. Its variance comes from adding up, learner by learner, how much
each row pulls the ratio away from its value, which needs one pass and no resampling.
"""

from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table

Z = 1.96
"""Standard errors to either side of a 95% interval."""
FEWEST_FOR_INTERVAL = 5
"""With fewer cases the normal approximation fails."""
NO_VARIANCE = 1e-15
"""Less than this is rounding error, as when every case has the same outcome."""


@dataclass(frozen=True)
class Scopes:
    """A way to divide the rows, such as by course."""

    scope: np.ndarray
    cluster: np.ndarray
    """For each row, a number that it shares with the same learner's other rows in its scope."""
    cluster_scope: np.ndarray

    @classmethod
    def of(cls, scope: np.ndarray, learner: np.ndarray) -> "Scopes":
        """The scopes of rows that have these numbers for their scope and their learner."""
        keys, cluster = np.unique((scope << 32) + learner, return_inverse=True)
        return cls(scope, cluster, keys >> 32)

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of `values` in each scope."""
        return np.bincount(self.scope, values)

    def variance(self, pull: np.ndarray) -> np.ndarray:
        """The cluster-robust variance in each scope, from each row's influence on the ratio."""
        return np.bincount(self.cluster_scope, np.bincount(self.cluster, pull) ** 2)


@dataclass(frozen=True)
class Ratio:
    """The sum of `above` over the sum of `below`, between 0 and 1."""

    above: np.ndarray
    below: np.ndarray
    cases: np.ndarray | None = None
    """The rows that limit what is known of it, where those are not just `below`."""
    sides: int = 1
    """2 for a measure of pairs, which each row pulls from its own side."""


@dataclass(frozen=True)
class Estimate:
    """A value and its interval for each scope. NaN where there is nothing to divide by, or too few cases."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def compare(ours: Ratio, theirs: Ratio, scopes: Scopes) -> tuple[Estimate, Estimate, Estimate]:
    """Both ratios, and the first less the second, whose interval allows for their being taken on the same learners."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (first, first_pull), (second, second_pull) = _estimate(ours, scopes), _estimate(theirs, scopes)
    lead = first.value - second.value
    margin = np.where(np.isnan(first.low + second.low), np.nan, Z * np.sqrt(scopes.variance(first_pull - second_pull)))
    return first, second, Estimate(lead, (lead - margin).clip(-1), (lead + margin).clip(max=1))


def comparison_table(ours: Ratio, theirs: Ratio, scopes: Scopes) -> Table:
    """The same comparison as the columns `model`, `rule` and `difference` of metrics.csv, each with its bounds."""
    table: Table = {}
    for name, estimate in zip(("model", "rule", "difference"), compare(ours, theirs, scopes), strict=True):
        table |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return {name: figures.round(4) + 0 for name, figures in table.items()}  # adding 0 turns -0.0 into 0.0


def _estimate(ratio: Ratio, scopes: Scopes) -> tuple[Estimate, np.ndarray]:
    """Wilson's interval, for as many independent cases as would give the same variance. It stays between 0 and 1."""
    below = scopes.total(ratio.below)
    value = (scopes.total(ratio.above) / below).clip(0, 1)
    pull = ratio.sides * (ratio.above - value[scopes.scope] * ratio.below) / below[scopes.scope]
    variance, spread = scopes.variance(pull), value * (1 - value)
    cases = below if ratio.cases is None else scopes.total(ratio.cases)
    worth = np.where(variance > NO_VARIANCE, spread / variance, cases)
    worth[cases.round(6) < FEWEST_FOR_INTERVAL] = np.nan
    middle, margin = value * worth + Z**2 / 2, Z * np.sqrt(spread * worth + Z**2 / 4)
    return Estimate(value, (middle - margin) / (worth + Z**2), (middle + margin) / (worth + Z**2)), pull
