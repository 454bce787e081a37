"""The measures of a backtest, for the model and for the days-absent rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table, coded, stack, take
from stopout.evaluation.auc import mean_auc
from stopout.evaluation.intervals import Ratio, Scopes, compare, comparison_table
from stopout.evaluation.replay import Replay
from stopout.evaluation.rule import days_unseen, put_forward_by_rule
from stopout.outreach.shortlist import open_to_contact, quotas, share_in_top

POPULATIONS = ("active", "all")
LONGEST_TOLD_APART = 4 * WEEK
"""The rule gives longer absences one rate, since each further day has too few cases for its own."""
CALLED_ABSENT = 0.5
"""Accuracy and F1 take this risk or more as a call of absence, since absence is then the likelier outcome."""
CALIBRATION_BINS = 10
SCORED = ("as_of", "course_id", "learner", "label", "risk", "flagged", "days_absent", "finished", "withdrawn")
"""The columns that the measures need, beside those of any other models."""


@dataclass(frozen=True)
class Ranker:
    """What one way of ranking said of each row."""

    order: np.ndarray
    """Whole numbers, the lowest for the most at risk."""
    risk: np.ndarray
    in_top: np.ndarray

    @property
    def judged(self) -> np.ndarray:
        """Whether it gave a risk."""
        return ~np.isnan(self.risk)

    @property
    def called(self) -> np.ndarray:
        """Whether it called the row an absence."""
        return self.risk >= CALLED_ABSENT


def scored_rows(replayed: Replay, population: str) -> Table:
    """The predictions of next week's absence whose outcome is known. `flagged` is the list by that risk."""
    said = replayed.predictions
    table = said | {"learner": replayed.learner, "label": said["absent"], "flagged": said["flagged_for_absence"]}
    return numbered_rows(table, (said["status"] == "active") | (population == "all"))


def numbered_rows(table: Table, kept: np.ndarray) -> Table:
    """The `kept` rows with a known `label`, with numbers for their `course`, `week`, `list` and `order` of score."""
    chosen, rivals = np.flatnonzero(kept & ~np.isnan(table["label"])), (name for name in table if " " in name)
    rows = {name: table[name][chosen] for name in (*SCORED, *rivals)}
    course, week = coded(rows["course_id"])[1], np.unique(rows["as_of"], return_inverse=True)[1]
    lists = np.unique((course << 32) + week, return_inverse=True)[1]
    order = np.unique(-table["score"][chosen], return_inverse=True)[1]
    return rows | {"course": course, "week": week, "list": lists, "order": order}


def measure(replayed: Replay, top: int | None) -> Table:
    """The rows of metrics.csv: each measure overall, by course, by week and by both, for each population."""
    return stack([table for each in POPULATIONS for table in _measures(scored_rows(replayed, each), each, top)])


def _measures(rows: Table, population: str, top: int | None) -> list[Table]:
    if not len(rows["list"]):
        return []
    model = _model(rows, population, top)
    rule, each_alone = rule_ranker(rows, model), np.arange(len(rows["list"]))
    divisions = {
        "overall": Scopes.of(rows["list"] * 0, rows["learner"]),
        "course": Scopes.of(rows["course"], rows["learner"]),
        # A learner has one row in a week.
        "week": Scopes(rows["week"], each_alone, rows["week"]),
        "course_week": Scopes(rows["list"], each_alone, rows["list"]),
    }
    figures = {}
    for name, metric in METRICS.items():  # one at a time, since each has several numbers for every row
        ratios = metric(rows, model), metric(rows, rule)
        figures[name] = {division: comparison_table(*ratios, scopes) for division, scopes in divisions.items()}
        del ratios
    labels = {division: _labels(rows, population, division, scopes.scope) for division, scopes in divisions.items()}
    return [
        table | {"metric": np.full(len(table["scope"]), name, object)} | figures[name][division]
        for division, table in labels.items()
        for name in METRICS
    ]


def calibration(rows: Table) -> Table:
    """For each tenth of the scale of risk that was used: the mean risk, and the share who were absent."""
    rows = take({name: rows[name] for name in ("risk", "label", "learner")}, ~np.isnan(rows["risk"]))
    tenth = np.unique((rows["risk"] * CALIBRATION_BINS).astype(np.int64), return_inverse=True)[1]
    ones = np.ones(len(tenth))
    said, happened, _ = compare(
        Ratio(rows["risk"], ones), Ratio(rows["label"], ones), Scopes.of(tenth, rows["learner"])
    )
    figures = {"risk": said.value, "absent": happened.value, "low": happened.low, "high": happened.high}
    return figures | {"predictions": np.bincount(tenth)}


def _model(rows: Table, population: str, top: int | None) -> Ranker:
    in_top = rows["flagged"].astype(float)
    if population == "all":
        eligible = open_to_contact(rows)
        quota = quotas(rows["list"][eligible], rows["risk"][eligible], top)
        in_top = share_in_top(rows["list"], rows["order"], quota, eligible)
    return Ranker(rows["order"], rows["risk"], in_top)


def rule_ranker(rows: Table, model: Ranker) -> Ranker:
    """The days-absent rule. For a risk it is lent the true rate for each number of days absent, which flatters it."""
    days, judged = days_unseen(rows), model.judged
    alike = days.clip(max=LONGEST_TOLD_APART)
    rate = np.bincount(alike, rows["label"] * judged) / np.bincount(alike, judged).clip(1)
    in_top = put_forward_by_rule(rows["list"], rows, model.in_top)
    return Ranker(-days, np.where(judged, rate[alike], np.nan), in_top)


METRICS: dict[str, Callable[[Table, Ranker], Ratio]] = {
    "auc": lambda rows, by: mean_auc(rows["list"], -by.order, rows["label"]),
    "precision": lambda rows, by: Ratio(rows["label"] * by.in_top, by.in_top),
    "recall": lambda rows, by: Ratio(rows["label"] * by.in_top, rows["label"]),
    "accuracy": lambda rows, by: Ratio((by.called == rows["label"]) & by.judged, by.judged),
    "f1": lambda rows, by: Ratio(2 * by.called * rows["label"], by.called + rows["label"] * by.judged),
    "brier": lambda rows, by: Ratio(np.nan_to_num(by.risk - rows["label"]) ** 2, by.judged),
}
"""Each metric of a ranker, as a ratio of sums over the scored rows."""


def _labels(rows: Table, population: str, division: str, scope: np.ndarray) -> Table:
    member = np.zeros(scope.max() + 1, np.int64)
    member[scope] = np.arange(len(scope))
    return {
        "population": np.full(len(member), population, object),
        "scope": np.full(len(member), division, object),
        "course_id": rows["course_id"][member] if "course" in division else np.full(len(member), None),
        "as_of": rows["as_of"][member] if "week" in division else np.full(len(member), "NaT", "datetime64[D]"),
        "predictions": np.bincount(scope),
        "absences": np.bincount(scope, rows["label"]).astype(np.int64),
    }
