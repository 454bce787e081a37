"""Reading kept lists. Each query follows an index, so that its time does not grow with the home."""

from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from stopout.core.tables import Table
from stopout.outreach.columns import STATUSES
from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.store.bulk import select
from stopout.store.models import Entry, IssuedList, Learner, Tutor

NUMBERS = ("flagged", "newly_at_risk", "held_back", "rank", "risk", "dropout_rank", "dropout_risk", "days_absent")
MARKS = ("reachable", "recently_lapsed", "came_back")
DETAILS = ("reasons", "band", "finished", "withdrawn", "weeks_shown")
KINDS = tuple(LEARNER_KINDS)
"""Entries keep a position in this, so a new kind goes last."""
RANKS = ("rank", "dropout_rank")
JUDGEMENTS = ("risk", "dropout_risk", "band", "reasons")


def latest_list() -> IssuedList | None:
    """The list of the latest day."""
    return IssuedList.objects.order_by("as_of").last()


def entries(issued: IssuedList, tutor: Tutor | None = None, *, flagged: bool = False) -> QuerySet[Entry]:
    """A list's entries in order, with their learners: all or one tutor's, and with `flagged` only those put forward."""
    rows = issued.entries.select_related("learner", "detail").defer("learner__work")
    if tutor is None:
        return (rows.filter(position__lt=issued.flagged) if flagged else rows).order_by("position")
    # Ordering by a sum keeps SQLite from walking the whole list in order to find one tutor's few learners.
    rows = rows.filter(learner__in=Learner.tutors.through.objects.filter(tutor=tutor).values("learner")).order_by(
        F("position") + 0
    )
    return rows.filter(flagged=True) if flagged else rows


def judged_on(day: date) -> Table | None:
    """What the model made of those in reach on a day's list, as `earlier_lists` takes it. None if there was no list."""
    table = select(
        Entry.objects.filter(issued__as_of=day, reachable=True).order_by("position"),
        course_id=("learner__course_id", object),
        learner_id=("learner__learner_id", object),
        score=("dropout_score", float),
        risk=("dropout_risk", float),
        rank=("dropout_rank", int),
        days_absent=("days_absent", float),
        flagged=("shortlisted", bool),
    )
    count = len(table["rank"])
    return table | dict.fromkeys(("finished", "withdrawn"), np.zeros(count, bool)) if count else None


def entries_of(learner: Learner) -> QuerySet[Entry]:
    """A learner's entries on all lists, the oldest first: their risk over time."""
    return Entry.objects.filter(learner=learner).select_related("issued", "detail").order_by("issued__as_of")


def cells(entry: Entry, *, for_tutor: bool) -> dict[str, Any]:
    """An entry's columns by name. `for_tutor` blanks all from which they could tell who is held back.

    That is any rank, since ranks have gaps, and what the model makes of those who are not put forward.
    """
    row = {name: getattr(entry, name) for name in NUMBERS + MARKS}
    row |= {"status": STATUSES[entry.status], "kind": KINDS[entry.kind]}
    if detail := getattr(entry, "detail", None):
        row |= {name: getattr(detail, name) for name in DETAILS}
        last_seen = None if entry.days_absent is None else entry.issued.as_of - timedelta(entry.days_absent)
        row["last_seen"] = last_seen and last_seen.isoformat()
        row["next_step"] = entry.issued.next_steps[row["kind"]]
        row["recent_weeks"] = list(map(int, detail.recent_weeks))
    if for_tutor:
        del row["held_back"]
        if entry.issued.concealing:
            row |= dict.fromkeys(RANKS if entry.flagged else RANKS + JUDGEMENTS)
    return row
