"""Whether the lists found those who dropped out: counts of people, and how well the reachable were ranked."""

from dataclasses import dataclass

import numpy as np

from stopout.core.days import NEVER
from stopout.core.tables import Table, take
from stopout.evaluation.intervals import Scopes, comparison_table
from stopout.evaluation.metrics import METRICS, Ranker, numbered_rows, rule_ranker
from stopout.evaluation.replay import Replay
from stopout.evaluation.rule import put_forward_by_rule
from stopout.evaluation.tallies import Tallies, tally

LISTS = ("stopout", "days-absent rule")


@dataclass(frozen=True)
class Dropouts:
    """How the lists did at finding those who dropped out. The tables are empty if nobody's fate is known yet."""

    means: str
    """What counted as dropping out."""
    counts: Table
    """The columns of dropouts.csv: a row for stopout, and one for the rule."""
    metrics: Table
    """A row for `auc` and one for `hits`, among the reachable, with the figures of metrics.csv."""
    tallies: Tallies
    """The contacts and AUC among the reachable, by course and by week."""


def dropout_rows(replayed: Replay) -> Table:
    """The predictions for reachable learners whose fate is known, with the `risk` and `order` of the lists shown."""
    said = replayed.predictions
    if replayed.by_dropout:
        ours = {"score": -said["dropout_rank"], "risk": said["dropout_risk"]}
    else:
        # Next week's risk says nothing of those who have not started, and is no chance of dropping out.
        ours = {"score": np.nan_to_num(said["score"], nan=-np.inf), "risk": np.full(len(said["risk"]), np.nan)}
    return numbered_rows(said | ours | {"learner": replayed.learner, "label": said["dropped_out"]}, said["reachable"])


def find_dropouts(replayed: Replay) -> Dropouts:
    """Score the lists that were shown against who dropped out."""
    rows = dropout_rows(replayed)
    if not len(rows["list"]):
        return Dropouts(replayed.dropout_means, {}, {}, {})
    said = replayed.predictions
    fates = {"learner": replayed.learner, "as_of": said["as_of"], "dropped_out": said["dropped_out"]}
    everyone = take(fates, ~said["withdrawn"])
    # People are counted whole, so the rule's ties go by lot. A learner keeps their lot from week to week.
    lots = np.random.default_rng(0).permutation(rows["learner"].max() + 1)[_in_order_of_coming(rows["learner"])]
    lists = (rows["flagged"], put_forward_by_rule(rows["list"], rows, rows["flagged"], lots) > 0)
    counts = [count_people(everyone, take(rows, flagged), replayed.learners["left"]) for flagged in lists]
    table = {"list": np.array(LISTS, object), "dropout_means": np.full(len(LISTS), replayed.dropout_means, object)}
    table |= {name: np.array([each[name] for each in counts]) for name in counts[0]}
    return Dropouts(replayed.dropout_means, table, _metrics(rows), tally(rows, once_each=True))


def count_people(everyone: Table, contacts: Table, left: np.ndarray) -> dict[str, float]:
    """The counts of dropouts.csv for one way of listing. A learner counts once in a course, however often listed.

    `everyone` holds the predictions for those still enrolled, and `contacts` those of them that were put forward.
    `left` is, for each learner, the day on which they withdrew or were last seen before dropping out.
    """
    known = take(everyone, ~np.isnan(everyone["dropped_out"]))
    lost = take(known, known["dropped_out"] == 1)
    # Someone who stayed away, came back for good and was only then put forward is a false alarm.
    lost_until = np.full(len(left), -NEVER)
    np.maximum.at(lost_until, lost["learner"], lost["as_of"].astype(np.int64))
    first_listed = np.full(len(left), NEVER)
    np.minimum.at(first_listed, contacts["learner"], contacts["as_of"].astype(np.int64))
    found = first_listed <= lost_until
    days_ahead = (left - first_listed)[found & (first_listed < left)]
    return {
        "learners": len(np.unique(known["learner"])),
        "dropped_out": (lost_until > -NEVER).sum(),
        "contacts": len(contacts["learner"]),
        "put_forward": (first_listed < NEVER).sum(),
        "in_time": len(days_ahead),
        "too_late": found.sum() - len(days_ahead),
        "false_alarms": ((first_listed < NEVER) & ~found).sum(),
        "median_days_ahead": float(np.median(days_ahead)) if len(days_ahead) else np.nan,
    }


def _in_order_of_coming(learner: np.ndarray) -> np.ndarray:
    """The learners numbered by their first row, which does not depend on how the log was divided into shards."""
    _, first, which = np.unique(learner, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[which]


def _metrics(rows: Table) -> Table:
    model = Ranker(rows["order"], rows["risk"], rows["flagged"].astype(float))
    rule, overall = rule_ranker(rows, model), Scopes.of(rows["list"] * 0, rows["learner"])
    metrics = METRICS["auc"], METRICS["precision"]
    auc, hits = (comparison_table(metric(rows, model), metric(rows, rule), overall) for metric in metrics)
    return {"metric": np.array(["auc", "hits"], object)} | {name: np.r_[auc[name], hits[name]] for name in auc}
