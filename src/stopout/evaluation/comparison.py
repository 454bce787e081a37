"""Other models beside ours, on the same weeks and learners."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from stopout.core.tables import Table, stack
from stopout.evaluation.dropouts import LISTS, dropout_rows
from stopout.evaluation.intervals import Scopes, compare
from stopout.evaluation.metrics import METRICS, Ranker, rule_ranker, scored_rows
from stopout.evaluation.replay import Replay
from stopout.outreach.shortlist import open_to_contact, share_in_top

FIGURES = tuple(column + bound for column in ("value", "difference") for bound in ("", "_low", "_high"))


def compare_models(replayed: Replay, rivals: Iterable[str]) -> Table:
    """A row for each `name` and `metric`: its `value`, and its `difference` from ours, with 95% intervals.

    Models are scored on the target that they learned: dropping out among the reachable, or any other among active
    learners. Every model puts as many forward as ours did. There are no rows until some label is known.
    """
    rows = dropout_rows(replayed) if replayed.by_dropout else scored_rows(replayed, "active")
    if not len(rows["list"]):
        return dict.fromkeys(("name", "metric"), np.zeros(0, object)) | dict.fromkeys(FIGURES, np.zeros(0))
    ours = Ranker(rows["order"], rows["risk"], rows["flagged"].astype(float))
    rankers, quota = (
        dict(zip(LISTS, (ours, rule_ranker(rows, ours)), strict=True)),
        np.bincount(rows["list"], ours.in_top),
    )
    for name in rivals:
        # A rival has no features for those who have not started. As in the rule, they come first.
        order = np.unique(-np.nan_to_num(rows[f"score {name}"], nan=np.inf), return_inverse=True)[1]
        in_top = share_in_top(rows["list"], order, quota, open_to_contact(rows))
        rankers[name] = Ranker(order, rows[f"risk {name}"], in_top)
    overall, tables = Scopes.of(rows["list"] * 0, rows["learner"]), defaultdict(list)
    for metric, ratio_of in METRICS.items():
        our_ratio = ratio_of(rows, ours)
        for name, ranker in rankers.items():
            value, _, difference = compare(our_ratio if ranker is ours else ratio_of(rows, ranker), our_ratio, overall)
            figures = (value.value, value.low, value.high, difference.value, difference.low, difference.high)
            labels = {"name": np.array([name], object), "metric": np.array([metric], object)}
            tables[name].append(labels | dict(zip(FIGURES, figures, strict=True)))
    return stack([table for name in rankers for table in tables[name]])
