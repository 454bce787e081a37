"""Whether the lists did better than the days-absent rule. A backtest and a report's record are judged alike."""

import math
from collections.abc import Mapping
from typing import NamedTuple

FEWEST_ABSENCES_TO_JUDGE = 10
"""With fewer, luck decides the result, and the interval itself cannot be trusted."""


class Verdict(NamedTuple):
    """A finding, and the figures behind it. There are none if the data are too few to judge."""

    finding: str
    evidence: str = ""


def judge(auc: Mapping[str, float] | None) -> Verdict:
    """The verdict on a row of AUC with the columns of metrics.csv: a lead counts if its paired interval excludes 0."""
    if auc is None or auc["absences"] < FEWEST_ABSENCES_TO_JUDGE or math.isnan(auc["difference_low"]):
        return Verdict("There is too little data to judge: too few active learners were absent, or too few stayed.")
    better, worse = auc["difference_low"] > 0, auc["difference_high"] < 0
    word = "better" if better else "worse" if worse else "not clearly better or worse"
    return Verdict(
        f"The lists were {word} than the days-absent rule.",
        f"They ranked an absentee above a classmate who stayed {auc['model']:.0%} of the time, "
        f"against {auc['rule']:.0%} for the rule.",
    )
