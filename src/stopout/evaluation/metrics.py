"""The measures of a backtest, for the model and for the days-absent rule."""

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


@dataclass(frozen=True)
class Ranker:
    """What one way of ranking said of each row."""

    order: np.ndarray
    """Whole numbers, the lowest for the most at risk."""
    risk: np.ndarray
    in_top: np.ndarray


def scored_rows(replayed: Replay, population: str) -> Table:
    """The predictions of next week's absence whose outcome is known. `flagged` is the list by that risk."""
    said = replayed.predictions
    table = said | {"learner": replayed.learner, "label": said["absent"], "flagged": said["flagged_for_absence"]}
    return numbered_rows(table, (said["status"] == "active") | (population == "all"))


def numbered_rows(table: Table, kept: np.ndarray) -> Table:
    """The `kept` rows with a known `label`, with numbers for their `course`, `week`, `list` and `order` of score."""
    rows = take(table, np.flatnonzero(kept & ~np.isnan(table["label"])))
    course, week = coded(rows["course_id"])[1], np.unique(rows["as_of"], return_inverse=True)[1]
    lists = np.unique((course << 32) + week, return_inverse=True)[1]
    order = np.unique(-rows["score"], return_inverse=True)[1]
    return rows | {"course": course, "week": week, "list": lists, "order": order}


def measure(replayed: Replay, top: int | None) -> Table:
    """The rows of metrics.csv: each measure overall, by course, by week and by both, for each population."""
    tables = []
    for population in POPULATIONS:
        rows = scored_rows(replayed, population)
        if not len(rows["list"]):
            continue
        model = _model(rows, population, top)
        ours, theirs = metric_ratios(rows, model), metric_ratios(rows, rule_ranker(rows, model))
        divisions = {"overall": rows["list"] * 0, "course": rows["course"], "week": rows["week"]}
        for division, scope in (divisions | {"course_week": rows["list"]}).items():
            scopes, labels = Scopes.of(scope, rows["learner"]), _labels(rows, population, division, scope)
            for name in ours:
                table = labels | {"metric": np.full(len(labels["scope"]), name, object)}
                tables.append(table | comparison_table(ours[name], theirs[name], scopes))
    return stack(tables)


def calibration(rows: Table) -> Table:
    """For each tenth of the scale of risk that was used: the mean risk, and the share who were absent."""
    rows = take(rows, np.flatnonzero(~np.isnan(rows["risk"])))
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
    days, judged = days_unseen(rows), ~np.isnan(model.risk)
    alike = days.clip(max=LONGEST_TOLD_APART)
    rate = np.bincount(alike, rows["label"] * judged) / np.bincount(alike, judged).clip(1)
    in_top = put_forward_by_rule(rows["list"], rows, model.in_top)
    return Ranker(-days, np.where(judged, rate[alike], np.nan), in_top)


def metric_ratios(rows: Table, ranker: Ranker) -> dict[str, Ratio]:
    """Each metric of a ranker, as a ratio of sums over the scored rows."""
    label, judged = rows["label"], ~np.isnan(ranker.risk)
    said = ranker.risk >= CALLED_ABSENT
    return {
        "auc": mean_auc(rows["list"], -ranker.order, label),
        "precision": Ratio(label * ranker.in_top, ranker.in_top),
        "recall": Ratio(label * ranker.in_top, label),
        "accuracy": Ratio((said == label) & judged, judged),
        "f1": Ratio(2 * said * label, said + label * judged),
        "brier": Ratio(np.nan_to_num(ranker.risk - label) ** 2, judged),
    }


def _labels(rows: Table, population: str, division: str, scope: np.ndarray) -> Table:
    member = np.unique(scope, return_index=True)[1]
    return {
        "population": np.full(len(member), population, object),
        "scope": np.full(len(member), division, object),
        "course_id": rows["course_id"][member] if "course" in division else np.full(len(member), None),
        "as_of": rows["as_of"][member] if "week" in division else np.full(len(member), "NaT", "datetime64[D]"),
        "predictions": np.bincount(scope),
        "absences": np.bincount(scope, rows["label"]).astype(np.int64),
    }
