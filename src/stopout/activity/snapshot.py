"""Everything that was known at the end of one day."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from stopout.activity.breaks import Breaks, find_breaks, on_teaching_days, teaching_days
from stopout.activity.calendar import LONGEST_BREAK, Calendar, course_age, infer_calendar
from stopout.activity.daily import Activity
from stopout.activity.timeline import Timeline, lagged
from stopout.core.caching import cached_property
from stopout.core.days import WEEK, day_number
from stopout.core.schedule import Schedule
from stopout.core.tables import Table
from stopout.core.work import Coursework

BREAK_DAYS_THAT_SPOIL_A_WEEK = 3
"""With this many days of a break in it, a week away says little of a learner."""
Result = TypeVar("Result")


class EarlierRun(NamedTuple):
    """A finished course of the same series as another."""

    end: int
    learner_ids: np.ndarray
    """All who were enrolled."""


@dataclass(frozen=True)
class Snapshot:
    """The learners' activity up to the day `as_of`, and what follows from it."""

    as_of: int
    activity: Activity
    schedules: Mapping[str, Schedule]
    work: Mapping[str, Coursework] = field(default_factory=dict)
    results: Mapping[str, Table] = field(default_factory=dict)
    """The table `RESULTS` of each course with a withdrawal or an outcome. Only one that has ended has outcomes."""
    earlier_runs: Mapping[str, Sequence[EarlierRun]] = field(default_factory=dict)
    """By course. The runs themselves may lie in other shards."""

    @cached_property
    def timeline(self) -> Timeline:
        """The class-wide daily counts."""
        return Timeline(self.activity, self.as_of)

    @cached_property
    def breaks(self) -> Breaks:
        """The declared breaks, and the holidays and lulls that the log shows."""
        return find_breaks(self.timeline, self.schedules)

    @cached_property
    def calendar(self) -> Calendar:
        """The terms of each course."""
        return infer_calendar(self.timeline, self.schedules, self.teaching_day)

    def once(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """`function(self, *arguments)`, worked out once and kept, since every block of learners asks for it."""
        if (key := (function, *arguments)) not in self._kept:
            self._kept[key] = function(self, *arguments)
        return self._kept[key]

    @cached_property
    def _kept(self) -> dict[tuple, Any]:
        return {}

    def has_ended(self, course: str) -> bool:
        """Whether a course is over: by its declared end, or else by a silence longer than a holiday."""
        end = self.schedules.get(course, Schedule()).end
        if end and day_number(end) != self.as_of:
            return day_number(end) < self.as_of
        calendar, number = self.calendar, self.activity.courses.tolist().index(course)
        begun, silent = calendar.declared_start[number] <= self.as_of, self.as_of - calendar.end[number] > LONGEST_BREAK
        return bool(not calendar.running[number] and (end or (begun and silent)))

    @cached_property
    def age(self) -> np.ndarray:
        """For each slot, the days since its term began."""
        return course_age(self.timeline)

    @cached_property
    def teaching_day(self) -> np.ndarray:
        """For each slot, its day in `without_breaks`."""
        return teaching_days(self.timeline, self.breaks.excused)

    @cached_property
    def without_breaks(self) -> "Snapshot | None":
        """The same snapshot with its breaks cut out, or None where it has none."""
        if (self.teaching_day == self.timeline.day).all():
            return None
        return replace(self, activity=on_teaching_days(self.timeline, self.teaching_day))

    @cached_property
    def ordinary_week_follows(self) -> np.ndarray:
        """For each slot, whether the log covers the seven days after it, and those were no break."""
        break_days = lagged(self.timeline.trailing(self.breaks.excused, WEEK), -WEEK)
        return self.calendar.outcome_known & (break_days < BREAK_DAYS_THAT_SPOIL_A_WEEK)


def earlier_runs(
    schedules: Mapping[str, Schedule], results: Mapping[str, Table], day: int
) -> dict[str, list[EarlierRun]]:
    """For each course of a series, the runs with results that ended before it did, and before `day`."""
    runs, ends = defaultdict(list), {name: day_number(plan.end) for name, plan in schedules.items() if plan.end}
    for name in sorted(ends.keys() & results.keys()):
        runs[schedules[name].series].append(EarlierRun(ends[name], results[name]["learner_id"]))
    return {
        name: [run for run in runs[plan.series] if run.end < min(day, ends.get(name, day))]
        for name, plan in schedules.items()
        if plan.series is not None
    }


def snapshot_on(activity: Activity, as_of: int, schedules: Mapping[str, Schedule]) -> Snapshot | None:
    """The snapshot of `as_of`, or None if no learner had come. All later steps start here, so none sees past it."""
    known = activity.until(as_of)
    return Snapshot(as_of, known, schedules) if len(known.courses) else None
