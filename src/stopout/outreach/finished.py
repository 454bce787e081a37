"""Who has reached the end of a self-paced course, as far as the log itself shows where the end is."""

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.lookup import finder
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
    activity = snapshot.activity
    days = np.full(len(activity.learners.id), NEVER)
    for course in np.flatnonzero(_self_paced(snapshot)).tolist():
        its = activity.of_courses(course, course + 1)
        visit = _at_the_end(its, snapshot.as_of)
        days[np.searchsorted(activity.learners.course, course) + its.visits.learner[visit]] = its.visits.day[visit]
    return days


def _at_the_end(course: Activity, as_of: int) -> np.ndarray:
    """The visits in which one course's last item was first opened by a learner who had done most of the rest."""
    visits, nobody = course.visits, np.zeros(0, int)
    items, reach = np.unique(course.items, return_counts=True)
    if not len(items):
        return nobody
    well_trodden = np.flatnonzero(reach >= max(FEWEST_FINISHERS, np.median(reach) * WELL_TRODDEN_SHARE))
    if len(well_trodden) < 3:
        return nobody
    # How many items its learners had opened by then puts the items in order.
    position = np.cumsum(visits.new_items) - course.for_each_visit(course.item_bounds[:-1]) - visits.new_items / 2
    item = finder(items.astype(np.int64))(course.items.astype(np.int64))
    place = np.bincount(item, position.repeat(visits.new_items)) / reach
    end = well_trodden[place[well_trodden].argmax()]
    arrivals = course.item_visit[item == end]
    # The front of a course that is still being released is new, and those at the front of a long one go on past it.
    went_on = np.unique(visits.learner[course.item_visit[(place > place[end])[item]]])
    if visits.day[arrivals].min() > as_of - SETTLED_DAYS or len(went_on) > reach[end] * MOST_GOING_ON:
        return nobody
    return arrivals[position[arrivals] >= LEAST_DONE * place[end]]
