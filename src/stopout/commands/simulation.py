"""A simulated school, for the demo and the tests. It shows how stopout works, never how accurate it is."""

from datetime import date, timedelta

import numpy as np

from stopout.core.days import SECONDS_A_DAY, WEEK
from stopout.core.kinds import KINDS
from stopout.core.tables import Table, stack

FIRST_DAY = date(2025, 9, 1)
COURSES = {"Biology (simulated)": 90, "History (simulated)": 45, "Statistics (simulated)": 160}
WEEKDAY_PULL = np.array([1.2, 1.1, 1.1, 1.0, 0.8, 0.5, 0.9])
USUAL_MIX = np.array([3, 3, 1, 0.2, 4, 2, 0.5, 0.2])


def simulate(courses: dict[str, int] = COURSES, weeks: int = 9, seed: int = 0) -> Table:
    """The plain event table of courses with so many learners each, which all start on FIRST_DAY."""
    random = np.random.default_rng(seed)
    first_numbers = np.cumsum([1, *courses.values()])
    parts = zip(courses.items(), first_numbers, strict=False)
    return stack([_course(name, np.arange(size) + first, weeks * WEEK, random) for (name, size), first in parts])


def last_day(weeks: int = 9) -> date:
    return FIRST_DAY + timedelta(weeks * WEEK - 1)


def _course(name: str, numbers: np.ndarray, days: int, random: np.random.Generator) -> Table:
    """Each learner's interest wanders from day to day, and some begin to fade for good."""
    size, day = len(numbers), np.arange(days)
    keenness = random.normal(-0.2, 0.9, (size, 1))
    wander = random.normal(0, 0.09, (size, days)).cumsum(1)
    fading = np.maximum(day - random.exponential(days * 1.3, (size, 1)), 0) * random.uniform(0.06, 0.3, (size, 1))
    interest = 1 / (1 + np.exp(-(keenness + wander - fading)))
    came = (random.random((size, days)) < interest * WEEKDAY_PULL[day % WEEK]) & (
        day >= random.geometric(0.4, (size, 1)) - 1
    )

    learner, visit_day = np.nonzero(came)
    visit = np.repeat(np.arange(len(learner)), 1 + random.poisson(2 + 14 * interest[came]))
    elapsed = random.exponential(150, len(visit)).cumsum()
    second = random.uniform(8, 21, len(learner))[visit] * 3600 + elapsed - elapsed[np.searchsorted(visit, visit)]
    mix = random.dirichlet(USUAL_MIX * 1.5, size).cumsum(1)[learner[visit]]
    kind = (random.random((len(visit), 1)) > mix[:, :-1]).sum(1)
    reached = np.minimum(came.cumsum(1)[came] * 2, (visit_day // WEEK + 1) * 8)[visit]
    item = np.maximum(reached - random.geometric(0.5, len(visit)), 0)
    return {
        "course_id": np.full(len(visit), name, object),
        "learner_id": np.array([f"sim-{number:04}" for number in numbers], object)[learner[visit]],
        "time": np.datetime64(FIRST_DAY, "s") + (visit_day[visit] * SECONDS_A_DAY + second.astype(int)).astype("m8[s]"),
        "event": np.array(KINDS, object)[kind],
        "object": np.array([f"item-{number}" for number in range(item.max() + 1)], object)[item],
    }
