"""When each course ran, and which weeks the log covers, judged only from what was known on the day."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stopout.activity.sorting import pair_key, run_starts
from stopout.activity.timeline import Timeline, lagged, running_max
from stopout.core.days import NEVER, WEEK, day_number, is_active
from stopout.core.schedule import Schedule

LONGEST_BREAK = 4 * WEEK
"""A longer silence ends a term. Holidays within a term are shorter."""
CROWD = 10
"""This many learners in a week are no stray visits, and do not all stay away by chance."""
TERM_SHARE = 0.15
"""A week with this share of the course's peak, or with a crowd, is in term: even MOOCs keep about so many."""
HUGE_TERM_SHARE = 0.01
"""The least share that will do, since a course of thousands draws a crowd of strays long after its end."""
TERM_PEAK_FACTOR = 2
"""A term's best week has this many times the fewest in term. A stretch that only grazes the limit is strays."""
BUSY_DAY_SHARE = 0.02
"""A term ends on a day with more than this share of its week's learners, so that a straggler does not prolong it."""
NEWCOMERS_A_MONTH = 4
"""One new learner a week shows that a self-paced course is open, however small it is beside its peak."""
SILENT_DAYS = 2
"""A crowd that is silent for this long suggests an export that stopped early."""


@dataclass(frozen=True)
class Calendar:
    """The terms of each course, and the days whose outcome the log shows."""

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


class _Terms(NamedTuple):
    """The first and last slot of each stretch in which a course was really in use. Every course has one or more."""

    first: np.ndarray
    last: np.ndarray


def infer_calendar(timeline: Timeline, schedules: Mapping[str, Schedule], teaching_day: np.ndarray) -> Calendar:
    """Find each course's terms from its weekly learners and its declared dates, and judge whether it is running."""
    day, as_of, slots = timeline.day, timeline.as_of, np.arange(len(timeline.day))
    declared_start, declared_end = _declared_dates(timeline.activity.courses, schedules)
    terms = _with_declared_ends(timeline, _find_terms(timeline), declared_end)
    term = np.searchsorted(terms.first, slots, "right") - 1
    begun = (term >= 0) & (timeline.course[terms.first[term]] == timeline.course)
    latest = term[timeline.last_slot]
    start, end = day[terms.first[latest]], day[terms.last[latest]]

    quiet = _merely_quiet(timeline, terms)
    covered_through = _covered_through(timeline, terms, quiet, declared_end)[term]

    last_seen = _last_up_to(timeline.present, timeline.last_slot)
    silent_days = as_of - teaching_day[last_seen]
    has_class = (timeline.active[timeline.last_slot] >= CROWD) | (as_of - end <= LONGEST_BREAK) | (declared_end < NEVER)
    within_dates = (declared_start <= as_of) & (as_of <= declared_end) & (timeline.last_day == as_of)
    running = is_active(silent_days) & has_class & within_dates
    return Calendar(
        start,
        end,
        declared_start,
        declared_end,
        last_visit=day[last_seen],
        running=running,
        cut_short=running & ~quiet[latest] & (silent_days >= SILENT_DAYS),
        in_term=begun & (slots <= terms.last[term]),
        outcome_known=begun & (slots + WEEK <= covered_through) & ~_hole_ahead(timeline, begun, covered_through),
    )


def _find_terms(timeline: Timeline) -> _Terms:
    peak = timeline.peak[timeline.last_slot][timeline.course]
    fewest = _fewest_in_term(peak)
    in_use = np.flatnonzero((timeline.active >= fewest) | _gains_newcomers(timeline))
    opens = np.flatnonzero(_opens_a_term(timeline, in_use))
    first, last = in_use[opens], in_use[np.roll(opens, -1) - 1]
    real = np.maximum.reduceat(timeline.active[in_use], opens) >= np.minimum(TERM_PEAK_FACTOR * fewest, peak)[first]
    # Weekly counts trail the days that make them up, so step back to the days that had visitors.
    busy = timeline.present > BUSY_DAY_SHARE * timeline.active
    return _Terms(_first_after(timeline.present, first[real] - WEEK), _last_up_to(busy, last[real]))


def _with_declared_ends(timeline: Timeline, terms: _Terms, declared_end: np.ndarray) -> _Terms:
    """No term outlasts its course's declared end, and the last one goes on for as long as anyone comes before it."""
    course = timeline.course[terms.first]
    limit = np.minimum(timeline.slot(course, declared_end[course]), timeline.last_slot[course])
    extended = (np.diff(course, append=-1) != 0) & (declared_end[course] < NEVER)
    last = np.where(extended, _last_up_to(timeline.present, limit), np.minimum(terms.last, limit))
    return _Terms(terms.first, last.clip(terms.first))


def _merely_quiet(timeline: Timeline, terms: _Terms) -> np.ndarray:
    """For each term, whether the silence since its end is short and small enough to be a class's quiet day or two."""
    today = timeline.last_slot[timeline.course[terms.last]]
    expected = timeline.so_far(lagged(timeline.present, WEEK))
    return (timeline.as_of - timeline.day[terms.last] < WEEK) & (expected[today] - expected[terms.last] <= CROWD)


def _covered_through(timeline: Timeline, terms: _Terms, quiet: np.ndarray, declared_end: np.ndarray) -> np.ndarray:
    """For each term, the last slot that the log covers in full."""
    course = timeline.course[terms.last]
    days_left = declared_end[course] - timeline.day[terms.last]
    # Where a log stops before the course does, its last day is usually partial.
    last_whole_day = np.where(quiet, timeline.last_slot[course], terms.last - (days_left > 0))
    return np.minimum(last_whole_day, terms.last + days_left)


def _hole_ahead(timeline: Timeline, begun: np.ndarray, covered_through: np.ndarray) -> np.ndarray:
    """For each slot, whether its own week or the next touches a week in which none of a crowd came.

    That is a hole in the export, or a closure: it says nothing of any one learner.
    """
    hole = (timeline.active == 0) & begun & (timeline.peak[timeline.last_slot] >= CROWD)[timeline.course]
    holes_so_far = np.cumsum(hole)
    reach = np.minimum(np.arange(len(hole)) + 2 * WEEK - 1, covered_through).clip(0)
    return holes_so_far[reach] != holes_so_far - hole


def course_age(timeline: Timeline) -> np.ndarray:
    """For each slot, the days since its term began, as that could be judged on the slot's own day."""
    slots = np.arange(len(timeline.day))
    fewest, self_paced = _fewest_in_term(timeline.peak), _gains_newcomers(timeline)
    in_use = np.flatnonzero((timeline.active >= fewest) | self_paced)
    term = np.cumsum(np.isin(slots, [*in_use[_opens_a_term(timeline, in_use)], *timeline.first_slot]))
    # What looked like a class at first may prove to be a few early visitors, once the real class has come.
    # So each slot looks for the first week of its term that reached the size that the slot itself asks of a class.
    largest_so_far = running_max(np.where(self_paced, timeline.active.max() + 1, timeline.active), term)
    first = np.searchsorted(pair_key(term, largest_so_far), pair_key(term, np.ceil(fewest).astype(int)))
    first_visit = _first_after(timeline.present, np.minimum(first, slots) - WEEK)
    return np.where(timeline.peak > 0, timeline.day - timeline.day[first_visit], 0)


def _fewest_in_term(peak: np.ndarray) -> np.ndarray:
    """How many learners in a week show that a course with this peak is in use."""
    return np.maximum(np.minimum(TERM_SHARE * peak, CROWD), HUGE_TERM_SHARE * peak).clip(min=1)


def _gains_newcomers(timeline: Timeline) -> np.ndarray:
    """For each slot, whether people keep starting the course, which is how a self-paced one shows that it is in use."""
    return (timeline.active > 1) & (timeline.trailing(timeline.newcomers, LONGEST_BREAK) >= NEWCOMERS_A_MONTH)


def _opens_a_term(timeline: Timeline, in_use: np.ndarray) -> np.ndarray:
    """For each slot in use, whether it is its course's first or follows a long silence."""
    return (np.diff(in_use, prepend=-NEVER) > LONGEST_BREAK) | run_starts(timeline.course[in_use])


def _first_after(marked: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """The first marked slot after each of `slots`, or else the last of all."""
    marks = np.flatnonzero(marked)
    return marks.take(np.searchsorted(marks, slots, "right"), mode="clip")


def _last_up_to(marked: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """The last marked slot at or before each of `slots`, or else the first of all."""
    marks = np.flatnonzero(marked)
    return marks.take(np.searchsorted(marks, slots, "right") - 1, mode="clip")


def _declared_dates(courses: np.ndarray, schedules: Mapping[str, Schedule]) -> tuple[np.ndarray, np.ndarray]:
    plans = [schedules.get(name, Schedule()) for name in courses]
    return (
        np.array([day_number(plan.start) if plan.start else -NEVER for plan in plans]),
        np.array([day_number(plan.end) if plan.end else NEVER for plan in plans]),
    )
