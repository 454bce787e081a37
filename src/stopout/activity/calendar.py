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
    course, day, as_of = timeline.course, timeline.day, timeline.as_of
    begins, ends = _terms(timeline)
    begins, ends, declared = _with_declared_dates(timeline, begins, ends, schedules)

    # The last day of an export is usually partial. A small class may just have had a quiet day or two.
    today = timeline.slot(course[ends], timeline.last_day[course[ends]])
    missed = timeline.so_far(lagged(timeline.present, WEEK))
    quiet = (as_of - day[ends] < WEEK) & (missed[today] - missed[ends] <= CROWD)
    known_through = np.where(quiet, today, ends - 1)
    known_through = np.minimum(known_through, ends + declared[course[ends], 1] - day[ends])

    term = np.searchsorted(begins, np.arange(len(day)), "right") - 1
    begun = (term >= 0) & (course[begins[term]] == course)
    covered = begun & (np.arange(len(day)) + WEEK <= known_through[term])
    # A week in which none of a crowd came is a hole in the export, or a closure: it says nothing of any one learner.
    holes = np.cumsum((timeline.active == 0) & begun & (timeline.peak >= CROWD))
    last_slot = np.append(timeline.first_slot[1:], len(day)) - 1
    covered &= holes[np.minimum(np.arange(len(day)) + 2 * WEEK - 1, last_slot[course])] == holes

    latest = term[last_slot]
    start, end = day[begins[latest]], day[ends[latest]]
    seen_now = np.where(timeline.last_day == as_of, timeline.active[last_slot], 0)
    running = (seen_now >= CROWD) | ((seen_now > 0) & (as_of - end <= LONGEST_BREAK))
    running |= (declared[:, 1] < NEVER) & (seen_now > 0)
    running &= (declared[:, 0] <= as_of) & (as_of <= declared[:, 1])
    cut_short = running & ~quiet[latest] & (timeline.trailing(timeline.present, 2)[last_slot] == 0)
    age = np.where(begun, day - day[begins[term]], 0)
    return Calendar(start, end, running, cut_short, age, begun & (np.arange(len(day)) <= ends[term]), covered)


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


def _with_declared_dates(
    timeline: Timeline, begins: np.ndarray, ends: np.ndarray, schedules: Mapping[str, Schedule]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Terms moved inside their declared dates, and those dates as [course, start or end]."""
    declared = np.tile([-NEVER, NEVER], (len(timeline.first_slot), 1))
    for number, name in enumerate(timeline.activity.courses if schedules else ()):
        schedule = schedules.get(name, Schedule())
        for side, stated in enumerate((schedule.start, schedule.end)):
            if stated:
                declared[number, side] = day_number(stated)
    course = timeline.course[begins]
    start, end = timeline.slot(course, declared[course, 0]), timeline.slot(course, declared[course, 1])
    return np.maximum(begins, np.minimum(start, ends)), np.minimum(ends, np.maximum(end, begins)), declared
