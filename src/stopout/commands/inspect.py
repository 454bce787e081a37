"""What was read from a log, what was left out, and why."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from stopout import readers
from stopout.activity.aggregate import aggregate
from stopout.activity.daily import Activity
from stopout.activity.days import NEVER, day_date
from stopout.activity.mismatches import mismatches
from stopout.activity.scene import scene_at
from stopout.activity.source import without_staff
from stopout.errors import StopoutError
from stopout.events import LeftOut
from stopout.kinds import KINDS
from stopout.loading import open_events
from stopout.options import Options
from stopout.progress import Progress, silent
from stopout.shards import Local
from stopout.staff import set_staff_apart


@dataclass(frozen=True)
class Course:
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
    course_id: str
    learner_id: str
    name: str | None
    since: date | None
    """The day of the first sign, or None for someone whom the roster calls staff."""
    sign: str


@dataclass(frozen=True)
class Inspection:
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


def inspect(log: Any, *, progress: Progress = silent, **options: Any) -> Inspection:
    """Read a log as `predict` would and describe it, even if it is too broken to use."""
    with open_events(log, Options(**options), progress=progress, check=False) as loaded:
        db, tally = loaded.workspace.db, loaded.tally
        set_staff_apart(db, loaded.log.roster)
        courses = db.execute("""
            select course_id, min(time)::date, max(time)::date, count(distinct learner_id), sum(count)
            from learner_events group by course_id order by course_id
        """).fetchall()
        kinds = dict(db.execute("select event::varchar, sum(count) from learner_events group by event").fetchall())
        staff = db.execute("""
            with names as (select course_id, learner_id, arg_min(name, (time, name)) as name from identified
                semi join staff using (course_id, learner_id) where name is not null group by all)
            select course_id, learner_id, name, since::date, sign
            from staff left join names using (course_id, learner_id) order by course_id, learner_id
        """).fetchall()
        later = [
            LeftOut(*group) for group in db.execute(_LEFT_OUT_AFTER_READING, [loaded.log.files]).fetchall() if group[1]
        ]
        terms, notes = {}, list(loaded.log.notes)
        if courses:
            activity = without_staff(aggregate(loaded.workspace), loaded.log.roster)
            terms = _terms(activity, loaded.log)
            notes += mismatches(Local([activity]), loaded.log.roster, loaded.log.schedules)
        try:
            readers.check(tally, loaded.log)
            problem = None if courses else "The log holds no learner activity: everyone in it is staff."
        except StopoutError as error:
            problem = str(error)
    return Inspection(
        formats=loaded.log.formats,
        files=loaded.log.files,
        rows=tally.rows,
        courses=tuple(
            Course(name, first, last, learners, events, terms.get(name))
            for name, first, last, learners, events in courses
        ),
        staff=tuple(Staff(*row) for row in staff),
        kinds={kind: kinds[kind] for kind in KINDS if kind in kinds},
        left_out=tuple(sorted([*tally.left_out, *later], key=lambda group: (-group.rows, group.reason))),
        notes=tuple(notes),
        problem=problem,
    )


def _terms(activity: Activity, log: readers.Log) -> dict[str, tuple[date, date]]:
    scene = scene_at(activity, NEVER - 1, log.schedules)
    if scene is None:
        return {}
    spans = zip(scene.activity.courses, scene.calendar.start, scene.calendar.end, strict=True)
    return {course: (day_date(start), day_date(end)) for course, start, end in spans}


_LEFT_OUT_AFTER_READING = """
    with kept as materialized (
        select course_id, learner_id, time, event, object, source, detail, file, count(*) as n
        from identified
        where left_out is null and (? > 1 or (course_id, learner_id) in (select course_id, learner_id from staff))
        group by all
    ), counted as (
        select course_id, learner_id, time, event, max(n) as once, sum(n) - max(n) as again
        from kept group by course_id, learner_id, time, event, object, source, detail
    ), reasons as (
        select 'also in another file' as reason, again as n, * from counted where again > 0
        union all
        select 'other activity of staff', once, * from counted semi join staff using (course_id, learner_id)
    )
    select reason, sum(n), min(concat_ws(', ', course_id, learner_id, time, event)) from reasons group by reason
"""
