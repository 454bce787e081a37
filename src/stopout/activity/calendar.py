"""When each course ran, and which weeks the log covers, judged only from what was known on the day."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.days import NEVER, WEEK, day_number
from stopout.activity.timeline import Timeline, lagged
from stopout.schedule import Schedule

LONGEST_BREAK = 4 * WEEK
CROWD = 10
"""This many learners in a week are no stray visits, unless the course has had thousands."""


@dataclass(frozen=True)
class Calendar:
    start: np.ndarray
    """For each course, the first day of its latest term."""
    end: np.ndarray
    """For each course, the last day of its latest term that the log shows."""
    declared_start: np.ndarray
    """For each course, the start in its schedule, or -NEVER."""
    running: np.ndarray
    """For each course, whether it is running on the as-of day."""
    cut_short: np.ndarray
    """For each course, whether its log falls silent too suddenly to be believed."""
    age: np.ndarray
    """For each slot of the timeline, the days since its term began."""
    in_term: np.ndarray
    """For each slot, whether it lies between the first and the last day of a term."""
    outcome_known: np.ndarray
    """For each slot, whether the log covers the seven days after it."""


def infer_calendar(timeline: Timeline, schedules: Mapping[str, Schedule]) -> Calendar:
    course, day, as_of, last_slot = timeline.course, timeline.day, timeline.as_of, timeline.last_slot
    declared_start, declared_end = _declared_dates(timeline.activity.courses, schedules)
    begins, ends = _terms(timeline)
    ends = _with_declared_ends(timeline, begins, ends, declared_end)

    # The last day of an export is usually partial. A small class may just have had a quiet day or two.
    today = last_slot[course[ends]]
    expected = timeline.so_far(lagged(timeline.present, WEEK))
    quiet = (as_of - day[ends] < WEEK) & (expected[today] - expected[ends] <= CROWD)
    over = declared_end[course[ends]] - day[ends]
    known_through = np.minimum(np.where(quiet, today, ends - (over > 0)), ends + over)

    slots = np.arange(len(day))
    term = np.searchsorted(begins, slots, "right") - 1
    begun = (term >= 0) & (course[begins[term]] == course)
    # A week in which none of a crowd came is a hole in the export, or a closure: it says nothing of any one learner.
    hole = (timeline.active == 0) & begun & (timeline.peak >= CROWD)
    holes = np.cumsum(hole)
    horizon = np.minimum(slots + 2 * WEEK - 1, known_through[term]).clip(0)
    outcome_known = begun & (slots + WEEK <= known_through[term]) & (holes[horizon] == holes - hole)

    latest = term[last_slot]
    start, end = day[begins[latest]], day[ends[latest]]
    seen_now = np.where(timeline.last_day == as_of, timeline.active[last_slot], 0)
    running = (seen_now >= CROWD) | ((seen_now > 0) & ((as_of - end <= LONGEST_BREAK) | (declared_end < NEVER)))
    running &= (declared_start <= as_of) & (as_of <= declared_end)
    cut_short = running & ~quiet[latest] & (timeline.trailing(timeline.present, 2)[last_slot] == 0)
    age = np.where(begun, day - day[begins[term]], 0)
    return Calendar(start, end, declared_start, running, cut_short, age, begun & (slots <= ends[term]), outcome_known)


def _terms(timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The first and last slot of each stretch in which a course was really in use. Every course has one or more."""
    course, active, present, peak = timeline.course, timeline.active, timeline.present, timeline.peak
    floor = np.maximum(np.minimum(0.15 * peak, CROWD), 0.01 * peak).clip(min=1)
    # A self-paced course is alive for as long as people keep starting it.
    alive = (active >= floor) | ((active >= 2) & (timeline.trailing(timeline.newcomers, LONGEST_BREAK) >= 4))
    slots = np.flatnonzero(alive)
    opens = np.flatnonzero((np.diff(slots, prepend=-NEVER) > LONGEST_BREAK) | (np.diff(course[slots], prepend=-1) > 0))
    begins, ends = slots[opens], slots[np.append(opens[1:], len(slots)) - 1]
    real = np.maximum.reduceat(active[slots], opens) >= np.minimum(2 * floor, peak)[begins]
    begins, ends = begins[real], ends[real]

    # Weekly counts trail the days that make them up, so step back to the days that had visitors.
    seen = np.flatnonzero(present > 0)
    busy = np.flatnonzero(present > 0.02 * active)
    return seen[np.searchsorted(seen, begins - WEEK, "right")], busy[np.searchsorted(busy, ends, "right") - 1]


def _declared_dates(courses: np.ndarray, schedules: Mapping[str, Schedule]) -> tuple[np.ndarray, np.ndarray]:
    plans = [schedules.get(name, Schedule()) for name in courses]
    return (
        np.array([day_number(plan.start) if plan.start else -NEVER for plan in plans]),
        np.array([day_number(plan.end) if plan.end else NEVER for plan in plans]),
    )


def _with_declared_ends(timeline: Timeline, begins: np.ndarray, ends: np.ndarray, declared: np.ndarray) -> np.ndarray:
    """No term outlasts its course's declared end, and the last one goes on for as long as anyone comes before it."""
    course = timeline.course[begins]
    limit = np.minimum(timeline.slot(course, declared[course]), timeline.last_slot[course])
    seen = np.flatnonzero(timeline.present > 0)
    last_seen = seen[(np.searchsorted(seen, limit, "right") - 1).clip(0)]
    extended = (np.diff(course, append=-1) != 0) & (declared[course] < NEVER)
    return np.where(extended, last_seen, np.minimum(ends, limit)).clip(begins)
