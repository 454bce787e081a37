"""What was read from a log, what was left out, and why."""

from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np

from stopout import sources
from stopout.activity.history import history_of
from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, day_date
from stopout.core.errors import StopoutError
from stopout.core.events import LeftOut
from stopout.core.keywords import options_from
from stopout.core.kinds import KINDS
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.settling import view_learner_events
from stopout.core.tables import Table, take
from stopout.core.words import counted
from stopout.core.work import OUTCOMES, Coursework
from stopout.people.census import FROM_THE_START
from stopout.people.notes import full_tally
from stopout.people.register import LAST_DAY, Roll
from stopout.people.results import results_of
from stopout.people.roles import STAFF_REASONS
from stopout.sources.loading import open_events

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Course:
    """What the log holds of one course's learners."""

    course_id: str
    first_day: date
    """Of any learner's activity, stray visits included. So is `last_day`."""
    last_day: date
    learners: int
    events: int
    term: tuple[date, date] | None
    """The first and last day of its latest term, as far as the log shows it."""


@dataclass(frozen=True)
class Staff:
    """Someone who is taken for staff in a course, and why."""

    course_id: str
    learner_id: str
    name: str | None
    since: date | None
    """The day of the first sign, or None where it has no date, as on a roster."""
    sign: str


@dataclass(frozen=True)
class Work:
    """One item of a course's work."""

    course_id: str
    item: str
    due: date | None
    handed_in: int
    """How many learners handed it in. `marked` and `extensions` count learners too."""
    marked: int
    extensions: int
    unnamed: bool
    """Whether some of its submissions name nobody, so that nobody is said to have missed it."""


@dataclass(frozen=True, repr=False)
class Inspection(Result):
    """What was read from a log, and what was left out."""

    formats: tuple[str, ...]
    files: int
    rows: int
    courses: tuple[Course, ...]
    staff: tuple[Staff, ...]
    kinds: dict[str, int]
    """Learners' events of each kind."""
    left_out: tuple[LeftOut, ...]
    """Every row that is not counted, by reason."""
    notes: tuple[str, ...]
    problem: str | None
    """Why the other commands would refuse this log, if they would."""
    work: tuple[Work, ...] = ()
    outcomes: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each course with outcomes, how many learners had each. They are used only once the course has ended."""
    learners: Table = field(default_factory=dict)
    """The `course_id`, `learner_id` and `name` of everyone who is not taken for staff."""

    def headline(self) -> str:
        """The rows, courses and learners that the log has."""
        learners = counted(sum(course.learners for course in self.courses), "learner")
        rows = f"{counted(self.rows, 'row')} ({', '.join(self.formats)})"
        return f"{rows}, {counted(len(self.courses), 'course')}, {learners}"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each course."""
        import pandas as pd

        return pd.DataFrame(self.courses)


def inspect(log: Any, *, progress: Progress = silent, **options: Any) -> Inspection:
    """Read a log as `predict` would and describe it, even if it is too broken to use."""
    with open_events(log, options_from(options, inspect), progress=progress, check=False) as loaded:
        history, db, opened = history_of(loaded.as_parts()), loaded.workspace.db, loaded.log
        roll = history.people_on(LAST_DAY)
        view_learner_events(db, roll.set_apart)
        courses = db.execute("""
            select course_id, min(time)::date, max(time)::date, count(distinct learner_id), sum(count)
            from learner_events group by course_id order by course_id
        """).fetchall()
        kinds = dict(db.execute("select event::varchar, sum(count) from learner_events group by event").fetchall())
        terms = {course: term for part in history.snapshots(LAST_DAY).gather(_terms) for course, term in part.items()}
        try:
            sources.check(loaded.tally, opened)
            history.check()
            problem = None if courses else "The log holds no learner activity: everyone in it is staff."
        except StopoutError as error:
            problem = str(error)
    return Inspection(
        formats=opened.formats,
        files=opened.files,
        rows=loaded.tally.rows,
        courses=tuple(
            Course(id, first, last, size, events, terms.get(id)) for id, first, last, size, events in courses
        ),
        staff=tuple(_staff(roll, person) for person in np.flatnonzero(roll.staff).tolist()),
        kinds={kind: kinds[kind] for kind in KINDS if kind in kinds},
        left_out=full_tally(loaded.tally, roll).left_out,
        notes=tuple(history.reading_notes(LAST_DAY)[1:]),
        problem=problem,
        work=tuple(item for course, work in sorted(history.work_on(LAST_DAY).items()) for item in _items(course, work)),
        outcomes={
            course: {outcome: int((results["outcome"] == outcome).sum()) for outcome in OUTCOMES}
            for course, results in results_of(roll).items()
            if results["outcome"].any()
        },
        learners=take(
            {"course_id": roll.census.course_ids, "learner_id": roll.census.people["learner_id"], "name": roll.names},
            ~roll.staff,
        ),
    )


def _items(course: str, work: Coursework) -> list[Work]:
    items, entries = work.items, work.entries
    days = (entries["submitted"], entries["marked"], np.minimum(entries["due"], entries["excused"]))
    counts = (np.bincount(entries["item"][each < NEVER], minlength=len(items["name"])).tolist() for each in days)
    return [
        Work(
            course, name, None if due == NEVER else day_date(due), handed_in, marked, extensions, bool(unnamed < NEVER)
        )
        for name, due, unnamed, handed_in, marked, extensions in zip(
            items["name"], items["due"], items["unnamed_since"], *counts, strict=True
        )
    ]


def _staff(roll: Roll, person: int) -> Staff:
    census, since = roll.census, roll.roles.since[person]
    return Staff(
        course_id=census.course_ids[person],
        learner_id=census.people["learner_id"][person],
        name=roll.names[person] or None,
        since=None if since == FROM_THE_START else day_date(since),
        sign=STAFF_REASONS[roll.roles.staff_reason[person]],
    )


def _terms(snapshot: Snapshot) -> dict[str, tuple[date, date]]:
    spans = zip(snapshot.activity.courses, snapshot.calendar.start, snapshot.calendar.end, strict=True)
    return {course: (day_date(start), day_date(end)) for course, start, end in spans}
