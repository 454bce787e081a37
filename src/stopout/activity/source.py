"""From the files that a user names to daily activity."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from stopout.activity.aggregate import aggregate
from stopout.activity.daily import Activity
from stopout.activity.days import NEVER
from stopout.activity.last_day import ending, last_complete_day
from stopout.activity.scene import Scene, scene_at
from stopout.errors import StopoutError
from stopout.events import Tally
from stopout.loading import open_events
from stopout.options import Options
from stopout.progress import Progress, silent
from stopout.readers import Log
from stopout.roster import Roster
from stopout.shards import InMemory, Shards


@dataclass(frozen=True)
class Source:
    log: Log
    tally: Tally
    activity: Shards[Activity]

    def scenes(self, as_of: int) -> Shards[Scene]:
        return self.activity.map(scene_at, as_of, self.log.schedules)

    def last_complete_day(self) -> int:
        endings = self.activity.gather(ending, self.log.schedules)
        if not endings:
            raise StopoutError("The log holds no learner activity: everyone in it is staff. See stopout inspect.")
        return last_complete_day(endings, self.tally.newest)


@contextmanager
def open_activity(
    log: Any, options: Options, as_of: date | None = None, progress: Progress = silent
) -> Iterator[Source]:
    with open_events(log, options, as_of, progress) as loaded:
        progress("Counting each learner's days", None)
        activity = without_staff(aggregate(loaded.workspace.db), loaded.log.roster)
        yield Source(loaded.log, loaded.tally, InMemory([activity]))


def without_staff(activity: Activity, roster: Roster | None) -> Activity:
    """Those whom the roster calls staff have been staff from the start."""
    if roster is None or not roster.staff.any():
        return activity
    learners = activity.learners
    staff = roster.join(activity.courses[learners.course], learners.id, learners.name, date.max).staff
    return replace(activity, learners=replace(learners, staff_since=np.where(staff, -NEVER, learners.staff_since)))
