"""Whether the lists did better than the days-absent rule. A backtest and a report's record are judged alike."""

import math
from collections.abc import Mapping
from typing import NamedTuple

FEWEST_CASES_TO_JUDGE = 10
"""With fewer, luck decides the result, and the interval itself cannot be trusted."""


class Verdict(NamedTuple):
    """A finding, and the figures behind it. There are none if the data are too few to judge."""

    finding: str
    evidence: str = ""


class Question(NamedTuple):
    """What the lists are judged on, in the words that a verdict needs."""

    finding_who: str
    one_case: str
    cases: str


WEEKS_ABSENCE = Question("would be absent for the next week", "an absentee", "were absent")
DROPPING_OUT = Question("would drop out", "a learner who dropped out", "dropped out")


def judge(auc: Mapping[str, float], cases: float, question: Question) -> Verdict:
    """The verdict on a row of AUC with the columns of metrics.csv: a lead counts if its paired interval excludes 0.

    `cases` is how often the thing happened.
    """
    if cases < FEWEST_CASES_TO_JUDGE or math.isnan(auc["difference_low"]):
        return Verdict(f"There is too little data to judge: too few learners {question.cases}, or too few stayed.")
    better, worse = auc["difference_low"] > 0, auc["difference_high"] < 0
    word = "better" if better else "worse" if worse else "not clearly better or worse"
    return Verdict(
        f"The lists were {word} than the days-absent rule at ranking who {question.finding_who}.",
        f"They ranked {question.one_case} above a classmate who stayed {auc['model']:.0%} of the time, "
        f"against {auc['rule']:.0%} for the rule.",
    )
