"""The days on which a model is learned afresh: each week at first, and later only once enough more is known."""

from collections.abc import Mapping

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.activity.snapshots import Snapshots
from stopout.core.days import WEEK
from stopout.core.tables import Table, coded, stack
from stopout.targets.examples import usable_slots
from stopout.targets.target import Target

AMPLE_EVIDENCE = 30_000
"""With fewer days of active learners than a sample can hold, every week adds something."""
GROWTH_OF_A_SMALL_LOG, GROWTH_OF_A_LARGE_LOG = 1.1, 1.25
"""Until the evidence has grown by this factor, a new sample of it would be much like the last."""
LARGE_LOG = 300_000
"""Of this much evidence, a sample holds a tenth or less."""
GROWTH_OF_A_COURSE = 2
"""A course's own evidence sets the level of its risks, which changes little until there is this much more."""
MOST_WEEKS_UNHEEDED = 26
"""Courses change, so new evidence is learned from after this long, however little it is beside the old."""


class Evidence:
    """How many days of active learners had a known label: by course, on a day and on the same weekday before it."""

    def __init__(self, snapshots: Snapshots, target: Target) -> None:
        self._as_of, known = snapshots.as_of, stack(snapshots.gather(_labels_known, target))
        courses, course = coded(known["course_id"])
        self._weeks, week = np.unique(-((self._as_of - known["since"]) // WEEK), return_inverse=True)
        """The weeks in which any became known, counted back from 0."""
        self._gained = np.zeros((len(self._weeks), len(courses)), np.int64)
        np.add.at(self._gained, (week, course), known["count"])
        self.by_course: dict[str, int] = dict(zip(courses, self._gained.sum(axis=0).tolist(), strict=True))

    def learning_day(self) -> int:
        """The latest day, whole weeks back, on which so much more was known that the model had to be learned again."""
        latest, learned_from = 0, np.zeros(len(self.by_course), np.int64)
        for week, known in zip(self._weeks.tolist(), self._gained.cumsum(axis=0), strict=True):
            if week <= 0 and (week - latest >= MOST_WEEKS_UNHEEDED or _has_grown(learned_from, known)):
                latest, learned_from = week, known
        return self._as_of + latest * WEEK if learned_from.sum() >= AMPLE_EVIDENCE else self._as_of

    def has_outgrown(self, earlier: Mapping[str, int]) -> bool:
        """Whether a model would be out of date that was learned when each course had so much evidence."""
        then = np.array([earlier.get(course, 0) for course in self.by_course])
        return _has_grown(then, self._gained.sum(axis=0))


def _has_grown(then: np.ndarray, now: np.ndarray) -> bool:
    if then.sum() < AMPLE_EVIDENCE:
        return True
    growth = GROWTH_OF_A_LARGE_LOG if then.sum() >= LARGE_LOG else GROWTH_OF_A_SMALL_LOG
    return bool(now.sum() > growth * then.sum() or (now > GROWTH_OF_A_COURSE * then).any())


def _labels_known(snapshot: Snapshot, target: Target) -> Table:
    """For each course and day that gives examples, the `count` of active learners, and `since` when it has done so."""
    timeline = snapshot.timeline
    slots = np.flatnonzero(usable_slots(snapshot, target) & (timeline.active > 0))
    # A log's last day is taken to be partial, so a label is known on the day after the last one that it covers.
    since = target.known_since(snapshot) if target.known_since else timeline.day + target.days_sharing_a_label + 1
    course_ids = snapshot.activity.courses[timeline.course[slots]]
    return {"course_id": course_ids, "since": since[slots], "count": timeline.active[slots]}
