"""What the same week of a course's earlier runs says of the coming one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from stopout.core.days import WEEK, day_number
from stopout.core.schedule import Schedule
from stopout.estimators.logistic import sigmoid
from stopout.models.model import Model, shrunk_excess
from stopout.targets.examples import Examples, checksums

NEARBY_DAYS = 2
ONE_OFF_VARIANCE = 0.05
"""In log-odds: the part of a week's surprise that does not come back in the next run."""


def with_earlier_runs(model: Model, examples: Examples, schedules: Mapping[str, Schedule]) -> Model:
    """Shift each course's risk by how far the model was off at this point of the earlier runs in its series."""
    series: dict[str, dict[int, int]] = defaultdict(dict)
    for course, plan in zip(checksums(schedules).tolist(), schedules.values(), strict=True):
        if plan.series and plan.start:
            series[plan.series][course] = day_number(plan.start)
    shifts, active = {}, examples.features["days_absent"] < WEEK
    for starts in series.values() if model.gives_risk else ():
        rows = np.flatnonzero(active & np.isin(examples.course, list(starts)))
        courses = examples.course[rows].tolist()
        age = examples.day[rows] - np.array([starts[course] for course in courses], int)
        for course, start in starts.items():
            same_week = np.flatnonzero(abs(age - (model.learned_through - start)) <= NEARBY_DAYS)
            if len(same_week):
                then = examples.rows(rows[same_week])
                risk = sigmoid(model.scores(then.features) + [model.course_shifts[courses[row]] for row in same_week])
                one_group = np.zeros(len(risk), int)
                (shifts[course],) = shrunk_excess(then.absent, risk, one_group, examples.weight, ONE_OFF_VARIANCE)
    return replace(model, week_shifts=shifts)
