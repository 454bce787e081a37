"""The last complete day of a log, which is what `--as-of` means when it is not given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.days import NEVER, WEEK, day_number
from stopout.activity.scene import scene_at
from stopout.schedule import Schedule

QUIET_TAIL = 2 * WEEK
"""Visits this soon after a course was last busy may be a holiday's. Later ones are strays."""
FULL_DAY_SHARE = 0.7


@dataclass(frozen=True)
class Ending:
    """How the log of some courses ends."""

    last: int
    days: np.ndarray
    learners: np.ndarray
    last_second: np.ndarray


def ending(activity: Activity, schedules: Mapping[str, Schedule]) -> Ending | None:
    scene = scene_at(activity, NEVER - 1, schedules)
    if scene is None:
        return None
    visits, calendar = scene.activity.visits, scene.calendar
    plans = [schedules.get(course, Schedule()) for course in scene.activity.courses]
    limit = np.array(
        [day_number(plan.end) if plan.end else end + QUIET_TAIL for plan, end in zip(plans, calendar.end, strict=True)]
    )
    kept = visits.day <= limit[scene.activity.visit_course]
    if not kept.any():
        kept[:] = True
    first = visits.day.min()
    day = visits.day[kept] - first
    learners = np.bincount(day)
    last_second = np.zeros(len(learners), visits.last_second.dtype)
    np.maximum.at(last_second, day, visits.last_second[kept])
    return Ending(int(first + day.max()), first + np.arange(len(learners)), learners, last_second)


def last_complete_day(endings: Sequence[Ending], newest_row: datetime | None) -> int:
    """`newest_row` may be anyone's, such as the teacher's who made the export. It shows that earlier days are whole."""
    last = max(part.last for part in endings)
    if newest_row and last < day_number(newest_row.date()) <= last + WEEK:
        return day_number(newest_row.date()) - 1
    learners, last_second = np.zeros((2, WEEK + 1))
    for part in endings:
        recent = part.days >= last - WEEK
        ago = last - part.days[recent]
        learners[ago] += part.learners[recent]
        last_second[ago] = np.maximum(last_second[ago], part.last_second[recent])
    earlier = np.flatnonzero(learners[1:]) + 1
    if not len(earlier):
        return last
    if last_second.any():
        whole = last_second[0] >= np.median(last_second[earlier]) - 1800
    else:
        whole = learners[0] >= FULL_DAY_SHARE * min(np.median(learners[earlier]), learners[earlier[-1]])
    return last if whole else last - 1
