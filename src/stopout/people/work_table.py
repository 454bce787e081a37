"""A table of work as it was read, before its learners are matched to a log's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stopout.core.days import NEVER
from stopout.core.tables import Schema, Table, conform
from stopout.people.roster import Roster

NOBODY = -1
WORK_ROWS: Schema = {
    **dict.fromkeys(("course", "person", "item", "due", "submitted", "excused", "marked"), int),
    **dict.fromkeys(("weight", "score"), float),
}
"""`course`, `person` and `item` are positions in a `WorkTable`'s lists. A row of NOBODY's is about the whole course."""


@dataclass(frozen=True, eq=False)
class WorkTable:
    """One file of work. A day is NEVER, and a number NaN, where the file gives none."""

    courses: Sequence[str | None]
    people: Roster
    items: Sequence[str]
    rows: Table
    """As in `WORK_ROWS`."""
    report: bool = False
    """Whether it is a platform's report, which lists the whole class but only some of what the log knows."""
    downloaded: int = NEVER
    """The day by which all its scores were known."""
    asked_for: bool = True
    """False for the work in a roster, which is passed over, and not refused, where its course cannot be told."""


def work_rows(**columns: np.ndarray) -> Table:
    """The table `WORK_ROWS`, blank in the columns that are not given."""
    size = len(columns["item"])
    blank = {name: np.full(size, NEVER if kind is int else np.nan) for name, kind in WORK_ROWS.items()}
    return conform(blank | columns, WORK_ROWS)


def item_key(name: str) -> str:
    """What all spellings of an item's name have in common.

    >>> item_key("Essay  2") == item_key("essay 2")
    True
    """
    return " ".join(name.casefold().split())
