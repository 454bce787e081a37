"""What a backtest's page and the terminal say alike of dropping out and of absence: figures, and the weakest parts."""

import math
from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table
from stopout.core.words import counted, some
from stopout.evaluation.tallies import Tallies
from stopout.evaluation.verdict import Question, Standing, judge, standing

NO_FIGURE = "\N{EN DASH}"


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
        return NO_FIGURE if math.isnan(self.value) else f"{self.value:{self.sign}.3f}"

    @property
    def interval(self) -> str:
        """The interval as text, or nothing."""
        return "" if math.isnan(self.low) else f"{self.low:{self.sign}.3f} to {self.high:{self.sign}.3f}"

    def __str__(self) -> str:
        return f"{self.number} ({self.interval})" if self.interval else self.number


def records(table: Table) -> list[dict]:
    """A table as a dict for each row."""
    return [dict(zip(table, cells, strict=True)) for cells in zip(*(c.tolist() for c in table.values()), strict=True)]


def with_bounds(row: dict) -> dict:
    """A row of metrics in which each figure carries its interval."""
    signs = {"model": "", "rule": "", "difference": "+"}
    return row | {
        name: ShownEstimate(row[name], row[f"{name}_low"], row[f"{name}_high"], signs[name]) for name in signs
    }


def withheld(row: dict, why: str) -> dict:
    """A row of a table with the reason for having no figure in place of its figures."""
    return row | dict.fromkeys(("model", "rule", "difference"), NO_FIGURE) | {"meaning": f"No figure: {why}."}


def replayed_what(predictions: Table) -> str:
    """The courses and weeks of a backtest, in a sentence."""
    courses, days = sorted(set(predictions["course_id"].tolist())), np.unique(predictions["as_of"]).tolist()
    which = courses[0] if len(courses) == 1 else f"{counted(len(courses), 'course')} ({some(courses)})"
    when = f"from {days[0]} to {days[-1]}" if len(days) > 1 else f"on {days[0]}"
    return f"Replayed {counted(len(days), 'week')} of {which}, {when}, knowing only what was known on each day."


def can_judge(tallies: Tallies) -> bool:
    """Whether there is enough data for any share or score to be quoted."""
    return bool(tallies) and ranked(tallies["overall"])[0]["standing"] is not Standing.UNKNOWN


def verdict(tallies: Tallies, question: Question) -> str:
    """How well learners were ranked, beside chance and the rule, in a few sentences."""
    overall = records(tallies["overall"])[0] if tallies else {"cases": 0}
    return " ".join(judge(overall, overall["cases"], question)).strip()


def ranked(table: Table) -> list[dict]:
    """The rows of a tally with their `standing`, the lowest AUC first, and last those with too few cases to judge."""
    rows: list[dict] = [row | {"standing": standing(row, row["cases"])} for row in records(table)]
    judged = sorted((row for row in rows if row["standing"] is not Standing.UNKNOWN), key=lambda row: row["model"])
    return [*map(with_bounds, judged), *(withheld(row, "") for row in rows if row["standing"] is Standing.UNKNOWN)]


def weakest(tallies: Tallies) -> str:
    """The course and the week in which learners were ranked worst, where there are several to choose from."""
    sentences = []
    for scope in ("course", "week") if tallies else ():
        judged = [row for row in ranked(tallies[scope]) if row["standing"] is not Standing.UNKNOWN]
        if len(judged) > 1:
            row = judged[0]
            sentences.append(
                f"The weakest {scope} was {row['label']}: {row['standing'].value}, "
                f"with an AUC of {row['model'].number} against the rule's {row['rule'].number}."
            )
    return " ".join(sentences)
