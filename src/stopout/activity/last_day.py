"""The last complete day of a log, which is what `as_of` means when it is not given. No one person decides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.snapshot import snapshot_on
from stopout.core.days import NEVER, WEEK, day_number
from stopout.core.schedule import Schedule

QUIET_TAIL = 2 * WEEK
"""Visits this soon after a course was last busy may be a holiday's. Later ones are strays."""
FEWEST_IN_A_CLASS = 3
"""A course that never had this many in a week is a sandbox or a typing error, and sets the day only if it is alone."""
VISITS_THAT_SHOW_A_STRAY = 4
"""A lone last visit is a stray if the class would usually have made this many since the day before it."""
FULL_DAY_SHARE = 0.7
"""Where the log has bare dates, a last day with a smaller share of the usual learners is only partly exported."""
CLOCK_SLACK = 1800
"""Where it has times, so is a last day whose clicks stop this many seconds earlier than usual."""


@dataclass(frozen=True)
class LastVisits:
    """The latest visits of some courses, less those that came long after their term."""

    has_a_class: bool
    day: np.ndarray
    last_second: np.ndarray


def last_visits(activity: Activity, schedules: Mapping[str, Schedule]) -> LastVisits | None:
    """The visits of one shard by which the log's last day is judged."""
    snapshot = snapshot_on(activity, NEVER - 1, schedules)
    if snapshot is None:
        return None
    visits, course = snapshot.activity.visits, snapshot.activity.visit_course
    plans = [schedules.get(name, Schedule()) for name in snapshot.activity.courses]
    ends = zip(plans, snapshot.calendar.end, strict=True)
    limit = np.array([day_number(plan.end) if plan.end else end + QUIET_TAIL for plan, end in ends])
    in_term = visits.day <= limit[course]
    in_class = in_term & (snapshot.timeline.peak[snapshot.timeline.last_slot] >= FEWEST_IN_A_CLASS)[course]
    kept = in_class if in_class.any() else in_term if in_term.any() else ~in_term
    # The last days with visits are enough to judge by, and keep small what a shard sends back.
    kept &= visits.day >= np.unique(visits.day[kept])[-4 * WEEK :][0]
    return LastVisits(bool(in_class.any()), visits.day[kept], visits.last_second[kept])


def last_complete_day(parts: Sequence[LastVisits], exported: datetime | None) -> int:
    """The last day that the log holds in full.

    `exported` is when staff or the system were last at work, which shows that the days before are whole.
    """
    parts = [part for part in parts if part.has_a_class] or parts
    day = np.concatenate([part.day for part in parts])
    last_second = np.concatenate([part.last_second for part in parts])
    last = _last_day_without_strays(day)
    if exported and last < day_number(exported.date()) <= last + WEEK:
        return day_number(exported.date()) - 1
    *earlier, final = (np.sort(last_second[day == each]) for each in range(last - WEEK, last + 1))
    earlier = [seconds for seconds in earlier if len(seconds)]
    if not earlier:
        whole = True
    elif any(seconds.any() for seconds in earlier):
        whole = _closing_time(final) >= np.median([_closing_time(seconds) for seconds in earlier]) - CLOCK_SLACK
    else:
        whole = len(final) >= FULL_DAY_SHARE * min(np.median([len(seconds) for seconds in earlier]), len(earlier[0]))
    return last if whole else last - 1


def visits_after(activity: Activity, day: int) -> int:
    """How many visits came after `day`."""
    return int((activity.until(NEVER - 1).visits.day > day).sum())


def _last_day_without_strays(day: np.ndarray) -> int:
    """The last day with visits, passing over lone ones that came long after the class.

    >>> _last_day_without_strays(np.array([*range(7)] * 5 + [12])), _last_day_without_strays(np.array([0, 7, 14]))
    (6, 14)
    """
    days, learners = np.unique(day, return_counts=True)
    while len(days) > 1 and learners[-1] == 1:
        usual = learners[:-1][days[:-1] > days[-2] - WEEK].sum() / WEEK
        if usual * (days[-1] - days[-2]) < VISITS_THAT_SHOW_A_STRAY:
            break
        days, learners = days[:-1], learners[:-1]
    return int(days[-1])


def _closing_time(seconds: np.ndarray) -> int:
    """When the last learner but one stopped, from the sorted times at which each did."""
    return seconds[-2:][0]
