"""Who has reached the end of a self-paced course, as far as the log itself shows where the end is."""

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, WEEK

YOUNGEST_COURSE = 4 * WEEK
LATE_START = 2 * WEEK
LATE_SHARE = 1 / 3
"""A course is self-paced once this share of its learners started late."""
SETTLED_DAYS = 2 * WEEK
FEWEST_FINISHERS = 3
WELL_TRODDEN_SHARE = 1 / 5
"""An item that fewer open, against the median item, is an extra and not the end."""
MOST_GOING_ON, LEAST_DONE = 1 / 4, 0.7
"""Few learners go on past a true end, and a finisher has opened most of what others had by then."""


def _self_paced(snapshot: Snapshot) -> np.ndarray:
    """For each course, whether it has run for a while and learners have kept starting it."""
    activity, calendar = snapshot.activity, snapshot.calendar
    course = activity.learners.course
    late = activity.visits.day[activity.first_visit] - calendar.start[course] >= LATE_START
    old = snapshot.as_of - calendar.start >= YOUNGEST_COURSE
    return calendar.running & old & (np.bincount(course, late) >= LATE_SHARE * np.bincount(course))


def finishing_days(snapshot: Snapshot) -> np.ndarray:
    """For each learner, the day on which they reached the end, or NEVER."""
    activity, visits = snapshot.activity, snapshot.activity.visits
    days, self_paced = np.full(len(activity.learners.id), NEVER), _self_paced(snapshot)
    if not self_paced.any():
        return days
    running = np.cumsum(visits.new_items)
    opened = running - (running - visits.new_items)[activity.first_visit][visits.learner]
    kept = np.flatnonzero(self_paced[activity.visit_course[activity.touches.visit]])
    visit, item = activity.touches.visit[kept], activity.touches.item[kept]
    for rows in np.split(np.arange(len(kept)), np.flatnonzero(np.diff(activity.visit_course[visit])) + 1):
        at = visit[rows]
        learner, day = visits.learner[at], visits.day[at]
        position = opened[at] - visits.new_items[at] / 2
        done = _at_the_end(item[rows], learner, day, position, snapshot.as_of)
        days[learner[done]] = day[done]
    return days


def _at_the_end(item: np.ndarray, learner: np.ndarray, day: np.ndarray, position: np.ndarray, as_of: int) -> np.ndarray:
    """Which of one course's first touches are of its last item, by a learner who has done most of the rest.

    `position` is how many items the learner had opened by then. Its mean puts the items in order.
    """
    nobody = np.zeros(len(item), bool)
    if not len(item):
        return nobody
    _, item, reach = np.unique(item, return_inverse=True, return_counts=True)
    place = np.bincount(item, position) / reach
    well_trodden = np.flatnonzero(reach >= max(FEWEST_FINISHERS, np.median(reach) * WELL_TRODDEN_SHARE))
    if len(well_trodden) < 3:
        return nobody
    end = well_trodden[place[well_trodden].argmax()]
    arrivals = item == end
    # The front of a course that is still being released is new, and those at the front of a long one go on past it.
    went_on = np.unique(learner[place[item] > place[end]])
    if day[arrivals].min() > as_of - SETTLED_DAYS or len(went_on) > reach[end] * MOST_GOING_ON:
        return nobody
    return arrivals & (position >= LEAST_DONE * place[end])
