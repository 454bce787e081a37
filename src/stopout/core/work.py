"""What a course asks its learners to hand in, what they handed in, and how they ended."""

from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Schema, Table

ITEMS: Schema = {"name": object, "due": int, "weight": float, "unnamed_since": int}
"""A piece of work. `due` is NEVER where no date is known, and `weight` NaN. From the day `unnamed_since` it has been
handed in by rows that name nobody, so nobody can be said to have missed it."""

ENTRIES: Schema = {
    **dict.fromkeys(("learner", "item", "submitted", "due", "excused", "marked"), int),
    "score": float,
}
"""One learner's part in one item, as positions in `learner_ids` and `items`. Each day is NEVER where there is none:
when they first handed it in, their own due date, when they got an extension of unknown length, and from when their
`score` was known. Scores of one item share a scale, which may be any."""

RESULTS: Schema = {"learner_id": object, "withdrawn": int, "outcome": object}
"""How a course's learners ended: the day of withdrawal or NEVER, and one of `OUTCOMES` or "" if it is not known."""

OUTCOMES = ("passed", "failed", "withdrawn")


@dataclass(frozen=True, eq=False)
class Coursework:
    """One course's work. Every fact in it is dated, and whoever uses it must look at no later day than their own."""

    items: Table
    learner_ids: np.ndarray
    """As the list has them."""
    entries: Table
