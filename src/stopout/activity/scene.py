"""Everything that was known at the end of one day."""

from collections.abc import Mapping
from dataclasses import dataclass

from stopout.activity.calendar import Calendar, infer_calendar
from stopout.activity.daily import Activity
from stopout.activity.timeline import Timeline
from stopout.schedule import Schedule


@dataclass(frozen=True)
class Scene:
    as_of: int
    activity: Activity
    timeline: Timeline
    calendar: Calendar
    schedules: Mapping[str, Schedule]


def scene_at(activity: Activity, as_of: int, schedules: Mapping[str, Schedule]) -> Scene | None:
    """None where no learner had come by then. All later steps start from a scene, so none can see past `as_of`."""
    known = activity.until(as_of)
    if not len(known.courses):
        return None
    timeline = Timeline(known, as_of)
    return Scene(as_of, known, timeline, infer_calendar(timeline, schedules), schedules)
