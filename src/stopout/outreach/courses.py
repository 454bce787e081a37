"""How each course stands on the day of a list: whether it is running, on a break, or losing its class."""

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, WEEK, day_date, is_active
from stopout.core.tables import Table, conform
from stopout.outreach.columns import WEEKS
from stopout.outreach.shortlist import DAYS_OF_A_REGULAR

ENDED_SHARE = 0.1
"""A class that makes less than this share of its usual visits looks finished, and not merely smaller."""
OPEN_COURSE_SIZE, OPEN_COURSE_SHARE = 100, 1 / 3
"""In a course that costs nothing to join, a third or more look and leave. Where people pay or must attend, few do."""
RECENT_DAYS = 4 * WEEK
"""A break that ended longer ago than this excuses too little of today's list to be worth a note."""


def course_standings(snapshot: Snapshot) -> Table:
    """A row for each course. `left_off` and `alarm` are phrases for a note, or empty.

    `excused` counts the learners whom a break keeps from being lapsed, and `holiday` is a recent one that was inferred.
    """
    timeline, calendar, courses = snapshot.timeline, snapshot.calendar, snapshot.activity.courses
    left_off, alarm, holiday = (np.full(len(courses), "", object) for _ in range(3))
    for course in np.flatnonzero(~calendar.running).tolist():
        left_off[course] = _why_not_running(snapshot, course)
    for lull in snapshot.breaks.lulls:
        course, first, last = timeline.course[lull.first], *map(day_date, timeline.day[[lull.first, lull.last]])
        today = timeline.last_slot[course]
        if lull.back is None:
            alarm[course] = (
                f": {timeline.active[today]:,} came in the last week, against {lull.usual_learners:,} before {first}."
            )
            ended = timeline.present[today - WEEK + 1 : today + 1].mean() < ENDED_SHARE * lull.usual_visits
            if ended and calendar.declared_end[course] == NEVER:
                alarm[course] = ", which seems to have ended" + alarm[course]
        elif snapshot.as_of - timeline.day[lull.last] <= RECENT_DAYS:
            holiday[course] = f"{first} to {last}"
    last_visit = timeline.visit_slot[snapshot.activity.last_visit]
    excused = is_active(snapshot.as_of - snapshot.teaching_day[last_visit])
    excused &= ~is_active(snapshot.as_of - timeline.day[last_visit])
    return {
        "course_id": courses,
        "left_off": left_off,
        "alarm": alarm,
        "holiday": holiday,
        "excused": np.bincount(snapshot.activity.learners.course[excused], minlength=len(courses)),
        "age": snapshot.as_of - np.where(calendar.declared_start > -NEVER, calendar.declared_start, calendar.start),
        "open": _is_open(snapshot),
        "cut_short": calendar.cut_short,
        "last_seen": calendar.last_visit.astype("datetime64[D]"),
    }


def _is_open(snapshot: Snapshot) -> np.ndarray:
    """For each course, whether it is large, and many of those who started over a week ago have only looked."""
    activity = snapshot.activity
    had_time = activity.visits.day[activity.first_visit] <= snapshot.as_of - WEEK
    only_looked = activity.last_visit - activity.first_visit + 1 < DAYS_OF_A_REGULAR
    started, looked = (np.bincount(activity.learners.course, marks) for marks in (had_time, had_time & only_looked))
    return (started >= OPEN_COURSE_SIZE) & (looked >= OPEN_COURSE_SHARE * started)


def course_weeks(snapshot: Snapshot) -> Table:
    """The table `WEEKS`, for the latest term of each running course."""
    timeline, calendar = snapshot.timeline, snapshot.calendar
    shown = calendar.running[timeline.course] & (timeline.day >= calendar.start[timeline.course])
    slots = np.flatnonzero(shown & ((snapshot.as_of - timeline.day) % WEEK == 0))
    weeks = {
        "course_id": snapshot.activity.courses[timeline.course[slots]],
        "last_day": timeline.day[slots],
        "ordinary": snapshot.ordinary_week_follows[slots - WEEK],
        "active": timeline.active[slots],
        "active_week_before": timeline.active[slots - WEEK],
        "stayed": timeline.stayed[slots],
        "actions": timeline.trailing(timeline.actions, WEEK)[slots],
        "days": timeline.trailing(timeline.present, WEEK)[slots],
    }
    return conform(weeks, WEEKS)


def _why_not_running(snapshot: Snapshot, course: int) -> str:
    calendar = snapshot.calendar
    if calendar.declared_start[course] > snapshot.as_of:
        return f"starts on {day_date(calendar.declared_start[course])}"
    if calendar.declared_end[course] < snapshot.as_of:
        return f"ended on {day_date(calendar.declared_end[course])}"
    if calendar.last_visit[course] - calendar.end[course] > WEEK:
        return f"only stray visits since {day_date(calendar.end[course])}"
    return f"nobody seen since {day_date(calendar.last_visit[course])}"
