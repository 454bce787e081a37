"""Whether a learner is taking the course again."""

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.tables import groups, look_up, numbered
from stopout.feature_groups.group import FeatureGroup, Features, Reason, Strength
from stopout.feature_groups.learner_days import LearnerDays


def attempts(rows: LearnerDays) -> Features:
    """How many runs of the same series, ended by the row's day, the learner was enrolled in."""
    snapshot, earlier = rows.snapshot, np.zeros(len(rows.day))
    for course, theirs in groups(rows.course) if snapshot.earlier_runs else ():
        first = np.searchsorted(rows.activity.learners.course, course)
        for end, enrolled in snapshot.once(_enrolled_before, course):
            earlier[theirs] += enrolled[rows.learner[theirs] - first] & (end < rows.day[theirs])
    yield "earlier_attempts", earlier


def _enrolled_before(snapshot: Snapshot, course: int) -> list[tuple[int, np.ndarray]]:
    """For each earlier run: its last day, and whether each of the course's learners was enrolled in it."""
    learners = snapshot.activity.learners
    ids = learners.id[slice(*np.searchsorted(learners.course, [course, course + 1]))]
    runs = snapshot.earlier_runs.get(snapshot.activity.courses[course], ())
    return [(run.end, look_up(ids, numbered(run.learner_ids)) >= 0) for run in runs]


_AGAIN = Reason(
    "repeating",
    "attempts",
    ("earlier_attempts",),
    lambda facts: (facts.own("earlier_attempts") > facts.typical("earlier_attempts"), facts.own("earlier_attempts")),
    lambda _: "is taking the course again",
    Strength.SLIGHT,
)
ATTEMPTS = FeatureGroup("attempts", attempts, (_AGAIN,))
