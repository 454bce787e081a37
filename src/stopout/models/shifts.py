"""Shifts of a whole course's log-odds, which put its risks at the right level and change no rank."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from stopout.activity.sorting import pair_key, split_key
from stopout.core.days import WEEK, day_number, is_active
from stopout.core.tables import coded
from stopout.estimators.logistic import sigmoid
from stopout.targets.examples import Examples, checksums

COURSE_VARIANCE, WEEK_VARIANCE = 0.2, 0.15
"""In log-odds: how much courses differ in ways that the features miss, and how much one course's weeks do."""
ONE_OFF_VARIANCE = 0.05
"""In log-odds: the part of a week's surprise that does not come back in the next run."""
LARGEST_SHIFT = 3
NEARBY_DAYS = 2
"""Runs start on different weekdays, so the same week of an earlier one may be this far off."""


def by_course(examples: Examples, logits: np.ndarray) -> dict[int, float]:
    """For each course's checksum, how far its active learners' labels ran above `logits`."""
    rows = np.flatnonzero(is_active(examples.features["days_absent"]))
    courses, course = np.unique(examples["course"][rows], return_inverse=True)
    weeks = np.bincount(split_key(np.unique(pair_key(course, examples["day"][rows])))[0]) / WEEK
    chance = WEEK_VARIANCE / np.maximum(weeks, 1)
    found = _shrunk_excess(examples["label"][rows], logits[rows], course, examples.weight, chance)
    return dict(zip(courses.tolist(), found, strict=True))


class EarlierRuns:
    """How far off a model was at each point of the runs of each series."""

    def __init__(self, examples: Examples, logits: np.ndarray, course_shifts: Mapping[int, float]) -> None:
        series: dict[str, dict[int, int]] = defaultdict(dict)
        for course, plan in zip(checksums(examples.schedules).tolist(), examples.schedules.values(), strict=True):
            if plan.series and plan.start:
                series[plan.series][course] = day_number(plan.start)
        self._weight, self._series, active = examples.weight, [], is_active(examples.features["days_absent"])
        for starts in series.values():
            rows = np.flatnonzero(active & np.isin(examples["course"], list(starts)))
            courses = examples["course"][rows].tolist()
            age = examples["day"][rows] - np.array([starts[course] for course in courses], int)
            said = logits[rows] + [course_shifts[course] for course in courses]
            self._series.append((starts, age, examples["label"][rows], said))

    def shifts_on(self, day: int) -> dict[int, float]:
        """For each course's checksum, how far off the model was at the point that the course has reached on `day`."""
        found = {}
        for starts, age, label, said in self._series:
            for course, start in starts.items():
                if len(then := np.flatnonzero(abs(age - (day - start)) <= NEARBY_DAYS)):
                    (found[course],) = _shrunk_excess(label[then], said[then], then * 0, self._weight, ONE_OFF_VARIANCE)
        return found


def by_series(examples: Examples, logits: np.ndarray) -> dict[int, float]:
    """For each course's checksum, how far the labels of the finished runs of its series ran above `logits`."""
    series = {
        course: plan.series
        for course, plan in zip(checksums(examples.schedules).tolist(), examples.schedules.values(), strict=True)
        if plan.series
    }
    courses, course = np.unique(examples["course"], return_inverse=True)
    names, group = coded(np.array([series.get(each) for each in courses.tolist()], object))
    found = _shrunk_excess(
        examples["label"], logits, group[course], examples.weight, ONE_OFF_VARIANCE / np.bincount(group)
    )
    of_series = dict(zip(names, found, strict=True))
    return dict.fromkeys(courses.tolist(), 0.0) | {each: of_series.get(name, 0.0) for each, name in series.items()}


def _shrunk_excess(
    label: np.ndarray, logits: np.ndarray, group: np.ndarray, weight: float, chance: np.ndarray | float
) -> list[float]:
    """How far each group's log-odds ran above `logits`, shrunk by how few rows show it and by the variance `chance`."""
    risk = sigmoid(logits)
    information = np.bincount(group, risk * (1 - risk)) + 1e-9
    excess = np.bincount(group, label - risk) / information
    noise = 1 / (information * weight) + chance
    shrunk = excess * COURSE_VARIANCE / (COURSE_VARIANCE + noise)
    return shrunk.clip(-LARGEST_SHIFT, LARGEST_SHIFT).round(4).tolist()
