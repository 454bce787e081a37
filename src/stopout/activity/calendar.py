"""When each course ran, and which weeks the log covers, judged only from what was known on the day."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.timeline import Timeline, lagged, running_max
from stopout.core.days import NEVER, WEEK, day_number
from stopout.core.schedule import Schedule

LONGEST_BREAK = 4 * WEEK
CROWD = 10
"""This many learners in a week are no stray visits, unless the course has had thousands."""
TERM_SHARE, HUGE_TERM_SHARE = 0.15, 0.01
"""A week belongs to a term if it has the first share of the course's peak, or a crowd and the second."""
NEWCOMERS_A_MONTH = 4
SILENT_DAYS = 2
"""A crowd that is silent for this long suggests an export that stopped early."""


@dataclass(frozen=True)
class Calendar:
    start: np.ndarray
    """For each course, the first day of its latest term."""
    end: np.ndarray
    """For each course, the last day of its latest term that the log shows."""
    declared_start: np.ndarray
    """For each course, the start in its schedule, or -NEVER."""
    declared_end: np.ndarray
    """For each course, the end in its schedule, or NEVER."""
    last_visit: np.ndarray
    """For each course, the last day on which a learner came."""
    running: np.ndarray
    """For each course, whether it is running on the as-of day."""
    cut_short: np.ndarray
    """For each course, whether its log falls silent too suddenly to be believed."""
    in_term: np.ndarray
    """For each slot, whether it lies between the first and the last day of a term."""
    outcome_known: np.ndarray
    """For each slot, whether the log covers the seven days after it."""


def infer_calendar(timeline: Timeline, schedules: Mapping[str, Schedule], teaching_day: np.ndarray) -> Calendar:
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
    hole = (timeline.active == 0) & begun & (timeline.peak[last_slot] >= CROWD)[course]
    holes = np.cumsum(hole)
    horizon = np.minimum(slots + 2 * WEEK - 1, known_through[term]).clip(0)
    outcome_known = begun & (slots + WEEK <= known_through[term]) & (holes[horizon] == holes - hole)

    latest = term[last_slot]
    start, end = day[begins[latest]], day[ends[latest]]
    seen = np.flatnonzero(timeline.present)
    last_seen = seen[np.searchsorted(seen, last_slot, "right") - 1]
    crowded = (timeline.active[last_slot] >= CROWD) | (as_of - end <= LONGEST_BREAK) | (declared_end < NEVER)
    running = (as_of - teaching_day[last_seen] < WEEK) & crowded & (timeline.last_day == as_of)
    running &= (declared_start <= as_of) & (as_of <= declared_end)
    cut_short = running & ~quiet[latest] & (as_of - teaching_day[last_seen] >= SILENT_DAYS)
    in_term = begun & (slots <= ends[term])
    return Calendar(
        start, end, declared_start, declared_end, day[last_seen], running, cut_short, in_term, outcome_known
    )


def course_age(timeline: Timeline) -> np.ndarray:
    """For each slot, the days since its term began, as that could be judged on the slot's own day."""
    slots, seen = np.arange(len(timeline.day)), np.flatnonzero(timeline.present)
    least, self_paced = _fewest_in_term(timeline.peak), _gains_newcomers(timeline)
    alive = np.flatnonzero((timeline.active >= least) | self_paced)
    opens = np.isin(slots, [*alive[_opens_a_term(timeline, alive)], *timeline.first_slot])
    term, most = np.cumsum(opens), timeline.active.max() + 1
    # What looked like a class at first may prove to be a few early visitors, once the real class has come.
    size = term * (most + 1) + running_max(np.where(self_paced, most, timeline.active), term)
    begins = np.minimum(np.searchsorted(size, term * (most + 1) + least), slots)
    first_visit = seen[np.searchsorted(seen, begins - WEEK, "right").clip(max=len(seen) - 1)]
    return np.where(timeline.peak > 0, timeline.day - timeline.day[first_visit], 0)


def _fewest_in_term(peak: np.ndarray) -> np.ndarray:
    """How many learners a week shows that a course with this peak is in use."""
    return np.maximum(np.minimum(TERM_SHARE * peak, CROWD), HUGE_TERM_SHARE * peak).clip(min=1)


def _gains_newcomers(timeline: Timeline) -> np.ndarray:
    """For each slot. A self-paced course is in use for as long as people keep starting it."""
    return (timeline.active > 1) & (timeline.trailing(timeline.newcomers, LONGEST_BREAK) >= NEWCOMERS_A_MONTH)


def _opens_a_term(timeline: Timeline, alive: np.ndarray) -> np.ndarray:
    """For each slot in use, whether it is its course's first or follows a long silence."""
    return (np.diff(alive, prepend=-NEVER) > LONGEST_BREAK) | (np.diff(timeline.course[alive], prepend=-1) > 0)


def _terms(timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The first and last slot of each stretch in which a course was really in use. Every course has one or more."""
    active, present, peak = timeline.active, timeline.present, timeline.peak[timeline.last_slot][timeline.course]
    floor = _fewest_in_term(peak)
    slots = np.flatnonzero((active >= floor) | _gains_newcomers(timeline))
    opens = np.flatnonzero(_opens_a_term(timeline, slots))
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
