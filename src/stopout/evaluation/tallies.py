"""The lists in plain counts beside their AUC: over all, for each course and for each week."""

import numpy as np

from stopout.core.tables import Table
from stopout.evaluation.auc import mean_auc
from stopout.evaluation.intervals import Scopes, comparison_table
from stopout.evaluation.metrics import CALLED_ABSENT
from stopout.evaluation.rule import days_unseen, put_forward_by_rule

Tallies = dict[str, Table]
"""A table for each of "overall", "course" and "week". There are none if no outcome is known."""


def tally(rows: Table, once_each: bool = False) -> Tallies:
    """The counts of scored `rows`, with the AUC in the columns of metrics.csv.

    Of the `names` on the lists, `positive` met the outcome. `put_forward` were chosen, and `caught` did both. `cases`
    is how much there is to judge by: with `once_each`, as for dropping out, a learner is one case however often listed.
    `with_risk` were given a risk, and `called` one of 50% or more.
    """
    if not len(rows["list"]):
        return {}
    label, flagged, with_risk = rows["label"], rows["flagged"], ~np.isnan(rows["risk"])
    marks = {
        "names": np.ones(len(label)),
        "positive": label,
        "put_forward": flagged,
        "caught": label * flagged,
        "caught_by_rule": label * put_forward_by_rule(rows["list"], rows, flagged),
        "with_risk": with_risk,
        "positive_with_risk": label * with_risk,
        "called": rows["risk"] >= CALLED_ABSENT,
    }
    ours, rule = (mean_auc(rows["list"], scores, label) for scores in (-rows["order"], days_unseen(rows)))

    def by(scope: np.ndarray, names: np.ndarray) -> Table:
        scopes = Scopes.of(scope, rows["learner"])
        table = {name: scopes.total(mark).round().astype(np.int64) for name, mark in marks.items()}
        learners = np.bincount(scopes.cluster_scope, np.bincount(scopes.cluster, label) > 0)
        table |= {"label": names[np.unique(scope, return_index=True)[1]]}
        return table | {"cases": learners if once_each else table["positive"]} | comparison_table(ours, rule, scopes)

    return {
        "overall": by(rows["list"] * 0, np.array([""])),
        "course": by(rows["course"], rows["course_id"]),
        "week": by(rows["week"], rows["as_of"]),
    }
