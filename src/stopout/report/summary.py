"""What the teacher's page holds of a run."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table, positions, take
from stopout.feature_groups.habit_reasons import LONG_GONE_DAYS
from stopout.outreach.columns import AT_RISK
from stopout.outreach.course_titles import course_titles
from stopout.outreach.run import Run
from stopout.outreach.shortlist import open_to_contact
from stopout.sources.files.preview import plain

SHOWN_FROM_ROSTER = ("name", "email", "phone", "tutor", "group")
"""A roster's other columns may be sensitive, and a page gets passed around, so they stay in at_risk.csv."""
PHONE_HEADINGS = [
    "phone",
    "phonenumber",
    "mobile",
    "mobilephone",
    "mobilenumber",
    "cellphone",
    "telephone",
    "telephonenumber",
    "tel",
    "phone1",
    "phone2",
    "telefono",
    "telefon",
    "telefone",
]


def phone_heading(headings: Iterable[str]) -> str | None:
    """Which of a roster's columns has the learner's own phone number.

    >>> phone_heading(["Parent's phone", "Mobile phone"])
    'Mobile phone'
    """
    return next((heading for heading in headings if plain(heading) in PHONE_HEADINGS), None)


@dataclass(frozen=True)
class Summary:
    """The tables behind one report. In each, `course` is a position in `courses`."""

    courses: Table
    learners: Table
    weeks: Table
    earlier: Table
    work: Table
    risks: Table
    """The learners' places on earlier lists. This and `work` are sorted by `row`, a position in `learners`."""
    anonymous: bool

    @property
    def titled_courses(self) -> Table:
        """The courses with their titles in place of their ids, for the notes that name them."""
        return self.courses | {"course_id": self.courses["title"]}

    def only(self, rows: np.ndarray) -> "Summary":
        """Those learners, and the whole-class figures of their courses."""
        learners = take(self.learners, rows)
        kept = np.bincount(learners["course"], minlength=len(self.courses["course_id"])) > 0
        weeks, earlier = (take(table, np.flatnonzero(kept[table["course"]])) for table in (self.weeks, self.earlier))
        number = np.cumsum(kept) - 1
        learners, weeks, earlier = (table | {"course": number[table["course"]]} for table in (learners, weeks, earlier))
        work, risks = _of_rows(self.work, rows), _of_rows(self.risks, rows)
        return Summary(take(self.courses, kept), learners, weeks, earlier, work, risks, self.anonymous)


def _of_rows(table: Table, rows: np.ndarray) -> Table:
    """The part of a table that belongs to the learners in `rows`, who are numbered afresh."""
    first = np.searchsorted(table["row"], rows)
    counts = np.searchsorted(table["row"], rows, "right") - first
    theirs = np.arange(counts.sum()) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    return take(table, theirs) | {"row": np.repeat(np.arange(len(rows)), counts)}


def summarise(run: Run, course_ids: np.ndarray, aliases: np.ndarray | None) -> Summary:
    """The whole run, with its courses called `course_ids`. With `aliases`, nothing is left that names a person."""
    learners = {name: run.learners[name] for name in (*AT_RISK, "course", "reachable", "recent_weeks", "weeks_shown")}
    learners["course_id"] = course_ids[learners["course"]]
    lapsed = (learners["status"] == "lapsed") & open_to_contact(learners)
    learners["recently_lapsed"] = lapsed & (run.learners["days_missed"] < LONG_GONE_DAYS)
    if aliases is None:
        learners |= {name: run.about[name] for name in SHOWN_FROM_ROSTER if name in run.about}
        if phone := phone_heading(run.about):
            learners["phone"] = run.about[phone]
    else:
        learners["learner_id"] = aliases
    weeks = dict(run.weeks)
    weeks["course"] = positions(weeks.pop("course_id"), run.courses["course_id"])
    earlier = take(run.earlier, np.lexsort((-run.earlier["weeks_ago"], run.earlier["row"])))
    risks = {name: earlier[name] for name in ("row", "rank", "flagged")}
    risks |= {"risk": earlier["risk"].round(4), "as_of": np.datetime64(run.as_of) - earlier["weeks_ago"] * WEEK}
    # Anyone with the gradebook could tell a learner by their marks and the days on which they handed work in.
    work = run.work if aliases is None else take(run.work, np.zeros(0, int))
    # A title may name the course's teacher.
    titles = course_titles(course_ids, learners["course"], run.about if aliases is None else {})
    courses = run.courses | {"course_id": course_ids, "title": titles}
    return Summary(courses, learners, weeks, run.earlier, work, risks, anonymous=aliases is not None)
