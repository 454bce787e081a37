"""What the teacher's page holds of a forecast."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table, positions, take
from stopout.outreach.columns import BANDS
from stopout.outreach.earlier_lists import PAST_WEEKS
from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.outreach.run import Run
from stopout.outreach.shortlist import put_forward_by_rule

SHOWN = (
    "learner_id",
    "rank",
    "risk",
    "days_absent",
    "days_missed",
    "finished",
    "withdrawn",
    "reasons",
    "recent_weeks",
    "weeks_shown",
)
SHOWN_FROM_ROSTER = ("name", "email", "tutor", "group")
"""A roster's other columns may be sensitive, and a page gets passed around, so they stay in at_risk.csv."""
RECORD = ("course", "as_of", "active", "absent", "flagged", "caught", "caught_by_rule")


@dataclass(frozen=True)
class Summary:
    """In each table, `course` is a position in `courses`."""

    courses: Table
    learners: Table
    weeks: Table
    record: Table
    """How each course's last lists turned out."""

    def only(self, rows: np.ndarray) -> "Summary":
        """Those learners, and the whole-class figures of their courses."""
        learners = take(self.learners, rows)
        kept = np.zeros(len(self.courses["course_id"]), bool)
        kept[learners["course"]] = True
        weeks, record = (take(table, np.flatnonzero(kept[table["course"]])) for table in (self.weeks, self.record))
        number = np.cumsum(kept) - 1
        tables = (table | {"course": number[table["course"]]} for table in (learners, weeks, record))
        return Summary(take(self.courses, kept), *tables)

    def under(self, aliases: np.ndarray, named_by_file: Collection[str]) -> "Summary":
        """With nothing left that names a person."""
        nameless = {name: cells for name, cells in self.learners.items() if name not in SHOWN_FROM_ROSTER}
        courses = self.courses | {"course_id": anonymous_courses(self.courses["course_id"], named_by_file)}
        return replace(self, courses=courses, learners=nameless | {"learner_id": aliases})


def anonymous_courses(ids: np.ndarray, named_by_file: Collection[str]) -> np.ndarray:
    """A file's name may be a person's, so the courses that go by one get a number."""
    return np.array([f"Course {n}" if course in named_by_file else course for n, course in enumerate(ids, 1)], object)


def summarise(run: Run) -> Summary:
    learners, weeks = run.learners, run.weeks
    about = {name: run.about[name] for name in SHOWN_FROM_ROSTER if name in run.about}
    by_week = {name: weeks[name] for name in ("last_day", "active", "active_week_before", "stayed", "actions")}
    by_week["course"] = positions(weeks["course_id"], run.courses["course_id"])
    table = {name: learners[name] for name in (*SHOWN, "course", "flagged", "newly_at_risk", "came_back")} | about
    table |= {"band": positions(learners["band"], BANDS), "kind": positions(learners["kind"], LEARNER_KINDS)}
    return Summary(run.courses, table, by_week, _record(run.earlier, run.as_of))


def _record(past: Table, as_of: date) -> Table:
    if np.isnan(past["absent"]).all():
        return dict.fromkeys(RECORD, np.zeros(0, np.int64))
    past = take(past, ~np.isnan(past["absent"]))
    group, absent, flagged = past["course"] * PAST_WEEKS + past["weeks_ago"] - 1, past["absent"], past["flagged"]
    days = np.datetime64(as_of) - past["weeks_ago"] * WEEK
    size = np.bincount(group)
    lists = np.flatnonzero(size)
    member = np.empty(len(size), np.intp)
    member[group] = np.arange(len(group))
    by_rule = put_forward_by_rule(group, past, flagged)
    counts = (np.bincount(group, each)[lists] for each in (absent, flagged, absent * flagged, absent * by_rule))
    columns = (past["course"][member[lists]], days[member[lists]], size[lists], *counts)
    return dict(zip(RECORD, columns, strict=True))


def headline(learners: Table) -> dict[str, int]:
    marks = {"active": learners["days_missed"] < WEEK, "flagged": learners["flagged"], "new": learners["newly_at_risk"]}
    return {name: int(mark.sum()) for name, mark in marks.items()}
