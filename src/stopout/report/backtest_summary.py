"""A backtest's figures in words and rows, for its page and for the terminal."""

import math
from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table, take
from stopout.evaluation.fairness import MEASURES, Fairness
from stopout.evaluation.verdict import WEEKS_ABSENCE, judge

SIGNIFICANT = 0.05
"""The usual level, which matches the 95% intervals."""
METRICS = {
    "auc": ("AUC", "How often an absentee was ranked above a classmate who stayed. 0.5 is chance."),
    "precision": ("Precision at the top", "Of those put forward, the share who were absent."),
    "recall": ("Recall at the top", "Of those who were absent, the share who had been put forward."),
    "accuracy": ("Accuracy", "The share called right, taking a risk of 50% or more as a call of absence."),
    "f1": ("F1", "The balance of precision and recall for those same calls."),
    "brier": ("Brier score", "The mean squared error of the risk. Lower is better."),
}
FAIRNESS_WORDS = dict(zip(MEASURES, ("the share missed", "calibration", "ranking (ABROCA)"), strict=True))


@dataclass(frozen=True)
class ShownEstimate:
    """A figure with its 95% interval, for showing."""

    value: float
    low: float
    high: float
    sign: str = ""

    @property
    def number(self) -> str:
        """The figure as text, or a dash."""
        return "\N{EN DASH}" if math.isnan(self.value) else f"{self.value:{self.sign}.3f}"

    @property
    def interval(self) -> str:
        """The interval as text, or nothing."""
        return "" if math.isnan(self.low) else f"{self.low:{self.sign}.3f} to {self.high:{self.sign}.3f}"

    def __str__(self) -> str:
        return f"{self.number} ({self.interval})" if self.interval else self.number


def select(metrics: Table, population: str, scope: str, metric: str | None = None) -> Table:
    """The rows of metrics.csv for one population and scope, and perhaps one metric."""
    rows = take(metrics, np.flatnonzero((metrics["population"] == population) & (metrics["scope"] == scope)))
    return rows if metric is None else take(rows, rows["metric"] == metric)


def records(table: Table) -> list[dict]:
    """A table as a dict for each row."""
    return [dict(zip(table, cells, strict=True)) for cells in zip(*(c.tolist() for c in table.values()), strict=True)]


def with_bounds(row: dict) -> dict:
    """A row of metrics in which each figure carries its interval."""
    signs = {"model": "", "rule": "", "difference": "+"}
    return row | {
        name: ShownEstimate(row[name], row[f"{name}_low"], row[f"{name}_high"], signs[name]) for name in signs
    }


def overall(metrics: Table, population: str) -> list[dict]:
    """A row for each metric over all courses and weeks, with its label and meaning."""
    rows = map(with_bounds, records(select(metrics, population, "overall")))
    return [row | dict(zip(("label", "meaning"), METRICS[row["metric"]], strict=True)) for row in rows]


def breakdown(metrics: Table, population: str, scope: str, most: int) -> list[dict]:
    """A row for each of the `most` largest courses or weeks, with every metric under its name."""
    table, key = select(metrics, population, scope), "course_id" if scope == "course" else "as_of"
    largest = np.argsort(-table["predictions"][table["metric"] == "auc"], kind="stable")[:most]
    by_metric = {name: records(take(take(table, table["metric"] == name), largest)) for name in METRICS}
    rows = [
        row | {"label": row[key]} | {name: with_bounds(each[place]) for name, each in by_metric.items()}
        for place, row in enumerate(by_metric["auc"])
    ]
    return sorted(rows, key=lambda row: row["label"])


def verdict(metrics: Table) -> str:
    """Whether next week's risk ranked active learners better than the rule did, in a sentence or two."""
    auc = next(iter(records(select(metrics, "active", "overall", "auc"))), {"absences": 0})
    return " ".join(judge(auc, auc["absences"], WEEKS_ABSENCE)).strip()


def fairness_verdict(fairness: Fairness) -> str:
    """Which gaps between groups are larger than chance would explain, in a sentence or two."""
    table, hidden = fairness.table, fairness.hidden
    standing_out = [
        f"{words} for {', '.join(groups)}"
        for name, words in FAIRNESS_WORDS.items()
        if len(groups := table["group"][table[f"{name}_p"] < SIGNIFICANT])
    ]
    if not len(table["group"]):
        return "Fewer than two groups are large enough to show safely, so none is compared."
    found = "No gap is larger than chance would explain, though small groups can hide real ones."
    if standing_out:
        found = f"Some gaps are larger than chance would explain: {'; '.join(standing_out)}."
    return found + f" {hidden} {'group is' if hidden == 1 else 'groups are'} too small to show." * bool(hidden)
