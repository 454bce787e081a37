"""Other models beside ours, on the same weeks and learners."""

from collections.abc import Iterable

import numpy as np

from stopout.core.tables import Table, stack
from stopout.evaluation.intervals import Scopes, compare
from stopout.evaluation.metrics import Ranker, metric_ratios, rule_ranker, scored_rows
from stopout.evaluation.replay import Replay
from stopout.outreach.shortlist import open_to_contact, share_in_top


def compare_models(replayed: Replay, rivals: Iterable[str]) -> Table:
    """A row for each `name` and `metric` among active learners: its `value`, and its `difference` from ours.

    Both have a 95% interval, in `_low` and `_high`. Every model puts as many forward as ours did.
    """
    rows = scored_rows(replayed, "active")
    ours = Ranker(rows["order"], rows["risk"], rows["flagged"].astype(float))
    rankers, quota = (
        {"stopout": ours, "days-absent rule": rule_ranker(rows, ours)},
        np.bincount(rows["list"], ours.in_top),
    )
    for name in rivals:
        order = np.unique(-rows[f"score {name}"], return_inverse=True)[1]
        in_top = share_in_top(rows["list"], order, quota, open_to_contact(rows))
        rankers[name] = Ranker(order, rows[f"risk {name}"], in_top)
    overall, our_ratios, tables = Scopes.of(rows["list"] * 0, rows["learner"]), metric_ratios(rows, ours), []
    for name, ranker in rankers.items():
        for metric, ratio in metric_ratios(rows, ranker).items():
            value, _, difference = compare(ratio, our_ratios[metric], overall)
            table = {
                label: np.full(len(value.value), text, object) for label, text in (("name", name), ("metric", metric))
            }
            for column, estimate in (("value", value), ("difference", difference)):
                table |= {column: estimate.value, f"{column}_low": estimate.low, f"{column}_high": estimate.high}
            tables.append(table)
    return stack(tables)
