"""Whether the lists did better than the days-absent rule. A backtest and a report's record are judged alike."""

import math
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

FEWEST_CASES_TO_JUDGE = 10
"""With fewer, luck decides the result, and the interval itself cannot be trusted."""
CHANCE = 0.5
"""The AUC of picking at random."""


class Standing(Enum):
    """Where a ranking stands, beside chance and the rule."""

    UNKNOWN = "too few to judge"
    WORSE = "worse than the rule"
    LIKE_CHANCE = "not clearly above chance"
    LEVEL = "not clearly better or worse than the rule"
    BETTER = "better than the rule"


class Verdict(NamedTuple):
    """A finding, and the figures behind it. There are none if the data are too few to judge."""

    finding: str
    evidence: str = ""


class Question(NamedTuple):
    """What the lists are judged on, in the words that a verdict needs."""

    finding_who: str
    one_case: str
    cases: str
    lists: str = "The lists were"


WEEKS_ABSENCE = Question("would be absent for the next week", "an absentee", "were absent")
DROPPING_OUT = Question("would drop out", "a learner who dropped out", "dropped out")


def standing(auc: Mapping[str, float], cases: float) -> Standing:
    """The standing of a row of AUC with the columns of metrics.csv. `cases` is how often the thing happened.

    A lead counts if its paired interval excludes 0, and only for a ranking that itself clearly beats chance.
    """
    if cases < FEWEST_CASES_TO_JUDGE or math.isnan(auc["difference_low"]):
        return Standing.UNKNOWN
    if auc["difference_high"] < 0:
        return Standing.WORSE
    if auc["model_low"] <= CHANCE:
        return Standing.LIKE_CHANCE
    return Standing.BETTER if auc["difference_low"] > 0 else Standing.LEVEL


def judge(auc: Mapping[str, float], cases: float, question: Question) -> Verdict:
    """The `standing` in sentences."""
    found = standing(auc, cases)
    if found is Standing.UNKNOWN:
        return Verdict(f"There is too little data to judge: too few learners {question.cases}, or too few stayed.")
    words, like_chance = found.value.replace("the rule", "the days-absent rule"), auc["model_low"] <= CHANCE
    if found is Standing.WORSE and like_chance:
        words = f"{Standing.LIKE_CHANCE.value}, and {words},"
    doubt = f" The true figure could be as low as {auc['model_low']:.0%}, and chance gives 50%." * int(like_chance)
    return Verdict(
        f"{question.lists} {words} at ranking who {question.finding_who}.",
        f"They ranked {question.one_case} above a classmate who stayed {auc['model']:.0%} of the time, "
        f"against {auc['rule']:.0%} for the rule.{doubt}",
    )
