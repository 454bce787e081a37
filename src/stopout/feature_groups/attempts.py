"""Whether a learner is taking the course again."""

import numpy as np

from stopout.core.days import day_number
from stopout.feature_groups.group import FeatureGroup, Features, Reason, Strength
from stopout.feature_groups.learner_days import LearnerDays


def attempts(rows: LearnerDays) -> Features:
    """How many runs of the same series, ended by the row's day, the learner was enrolled in."""
    snapshot, earlier = rows.snapshot, np.zeros(len(rows.day))
    for course in np.unique(rows.course).tolist() if snapshot.results else ():
        plan = snapshot.schedules.get(name := rows.activity.courses[course])
        if plan is None or plan.series is None:
            continue
        theirs = np.flatnonzero(rows.course == course)
        ids = rows.activity.learners.id[rows.learner[theirs]].tolist()
        for run, other in snapshot.schedules.items():
            if run != name and other.series == plan.series and other.end and run in snapshot.results:
                enrolled = set(snapshot.results[run]["learner_id"].tolist())
                earlier[theirs] += np.array([each in enrolled for each in ids]) & (
                    day_number(other.end) < rows.day[theirs]
                )
    yield "earlier_attempts", earlier


_AGAIN = Reason(
    "repeating",
    "attempts",
    ("earlier_attempts",),
    lambda facts: (facts.own("earlier_attempts") > facts.typical("earlier_attempts"), facts.own("earlier_attempts")),
    lambda _: "is taking the course again",
    Strength.SLIGHT,
)
ATTEMPTS = FeatureGroup("attempts", attempts, (_AGAIN,))
