"""Everything that was known at the end of one day."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stopout.activity.calendar import Calendar, infer_calendar
from stopout.activity.daily import Activity
from stopout.activity.slumps import course_time, find_slumps, on_course_time
from stopout.activity.timeline import Timeline
from stopout.schedule import Schedule


@dataclass(frozen=True)
class Scene:
    as_of: int
    activity: Activity
    timeline: Timeline
    calendar: Calendar
    schedules: Mapping[str, Schedule]

    @cached_property
    def slump(self) -> np.ndarray:
        """For each slot, whether most of the class was away."""
        return find_slumps(self.timeline)

    @cached_property
    def clock(self) -> np.ndarray:
        """For each slot, its day in `steady`."""
        return course_time(self.timeline, self.slump)

    @cached_property
    def steady(self) -> "Scene | None":
        """The same scene with its slumps cut out, or None where it has none."""
        if (self.clock == self.timeline.day).all():
            return None
        return _scene(on_course_time(self.timeline, self.clock), self.as_of, self.schedules)


def scene_at(activity: Activity, as_of: int, schedules: Mapping[str, Schedule]) -> Scene | None:
    """None where no learner had come by then. All later steps start from a scene, so none can see past `as_of`."""
    known = activity.until(as_of)
    return _scene(known, as_of, schedules) if len(known.courses) else None


def _scene(known: Activity, as_of: int, schedules: Mapping[str, Schedule]) -> Scene:
    timeline = Timeline(known, as_of)
    return Scene(as_of, known, timeline, infer_calendar(timeline, schedules), schedules)
