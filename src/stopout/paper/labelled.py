"""The paper's table for a whole log, with a data set's own labels for the last week."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stopout.activity.aggregate import IDLE_SECONDS
from stopout.activity.history import history_of
from stopout.activity.snapshot import Snapshot, snapshot_on
from stopout.core.days import WEEK
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.feature_groups.weekly import Weeks, weekly_table
from stopout.paper.splits import split_counts
from stopout.people.checks import check_people
from stopout.sources import Log
from stopout.sources.loading import open_events


@dataclass(frozen=True)
class Labelled:
    """Each learner's weeks, with their labels."""

    snapshot: Snapshot
    weeks: Weeks
    label: np.ndarray
    """1 for no activity in the next week, and NaN where the log does not cover it."""
    official: np.ndarray
    """Whether the label is the data set's own, from truth_train.csv, which stands for the week after the log."""
    log: Log


def labelled_weeks(
    log: Any, options: Options, idle_seconds: int = IDLE_SECONDS, progress: Progress = silent
) -> Labelled:
    """Read a whole log, and count and label each learner's weeks."""
    with open_events(log, options, progress=progress) as loaded:
        progress("Counting each learner's weeks", None)
        history = history_of(loaded.as_parts(), idle_seconds=idle_seconds)
        check_people(history.people_on(history.last_day), loaded.log.listed_courses)
        complete, db, schedules = history.last_complete_day(), loaded.workspace.db, loaded.log.schedules
        (activity,) = history.activity.gather(lambda whole: whole)
        snapshot = snapshot_on(activity, int(activity.visits.day.max()), schedules)
        assert snapshot is not None
        weeks = weekly_table(snapshot, split_counts(db, activity, loaded.log.categories()))
        truth = loaded.log.labels()
    # The log's last day counts towards features even if it is partial, but no label may rest on it.
    label = np.where(weeks.outcome_known & (weeks.last_day + WEEK <= complete), weeks.absent_next_week, np.nan)
    official = np.zeros(len(label), bool)
    for row in np.flatnonzero(np.diff(weeks.learner, append=-1)) if truth else ():
        learner = weeks.learner[row]
        course, name = activity.courses[activity.learners.course[learner]], activity.learners.id[learner]
        if (value := truth.get((course, name), truth.get((None, name)))) is not None:
            label[row], official[row] = value, True
    return Labelled(snapshot, weeks, label, official, loaded.log)
