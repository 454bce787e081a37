"""From the files that a user names to daily activity."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from stopout.activity.aggregate import aggregate
from stopout.activity.daily import Activity
from stopout.activity.days import NEVER
from stopout.activity.last_day import ending, last_complete_day
from stopout.activity.scene import Scene, scene_at
from stopout.errors import StopoutError
from stopout.events import Tally
from stopout.loading import Part, open_parts
from stopout.options import Options
from stopout.progress import Progress, silent
from stopout.readers import Log
from stopout.roster import Roster
from stopout.shards import Local, Shards


@dataclass(frozen=True)
class Source:
    log: Log
    tally: Tally
    activity: Shards[Activity]
    threads: int = 1

    def scenes(self, as_of: int) -> Shards[Scene]:
        return self.activity.map(scene_at, as_of, self.log.schedules)

    def in_lanes(self, most: int) -> tuple[int, "Source"]:
        """How many jobs may run side by side, and this source with one job's share of the threads."""
        if not isinstance(self.activity, Local):
            return min(most, self.threads), self
        lanes = min(most, self.activity.threads)
        threads = self.activity.threads // lanes
        return lanes, replace(self, activity=replace(self.activity, threads=threads), threads=threads)

    def last_complete_day(self) -> int:
        endings = self.activity.gather(ending, self.log.schedules)
        if not endings:
            raise StopoutError("The log holds no learner activity: everyone in it is staff. See stopout inspect.")
        return last_complete_day(endings, self.tally.newest)


@contextmanager
def open_activity(
    log: Any, options: Options, as_of: date | None = None, progress: Progress = silent
) -> Iterator[Source]:
    # Threads go to the shards. BLAS's own would only fight them, and would make sums depend on their number.
    with threadpool_limits(1, "blas"), open_parts(log, options, as_of, progress) as parted:
        progress("Counting each learner's days", None)
        activity, threads = parted.parts.map(_counted, parted.log.roster), parted.workspace.limits.threads
        if parted.in_one_piece:
            (shards,) = activity.gather(Activity.split, threads)
            activity = Local(shards, threads)
        yield Source(parted.log, parted.tally, activity, threads)


def _counted(part: Part, roster: Roster | None) -> Activity:
    with part.open() as workspace:
        return without_staff(aggregate(workspace), roster)


def without_staff(activity: Activity, roster: Roster | None) -> Activity:
    """Those whom the roster calls staff have been staff from the start."""
    if roster is None or not roster.staff.any():
        return activity
    learners = activity.learners
    staff = roster.join(activity.courses[learners.course], learners.id, learners.name, date.max).staff
    return replace(activity, learners=replace(learners, staff_since=np.where(staff, -NEVER, learners.staff_since)))
