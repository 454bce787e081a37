"""Features of any rows, beside their definitions worked out one event at a time."""

import numpy as np
import pandas as pd
import pytest
from logs import DAY_0, START, activity_of

from stopout.activity.snapshot import snapshot_on
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import GROUPS, Matrix, PackedMatrix

LAST_DAY = 200


def random_events(random):
    """Two courses that share their items. Some learners come once, and a long silence parts two terms."""
    size = 900
    day = random.integers(0, 50, size) + random.choice([0, LAST_DAY - 49], size)
    learner, item = random.geometric(0.15, size), random.geometric(0.1, size)
    return pd.DataFrame({"course_id": random.choice(["a", "b"], size), "learner": learner, "day": day, "item": item})


def by_definition(events, learner, day):
    events = events[events.day <= day]
    own, started = events[events.learner == learner], events.groupby("learner").day.min()
    popular_since = {}
    for item, first_opened in events.groupby(["item", "learner"]).day.min().groupby("item"):
        enough = [d for d in sorted(first_opened) if (first_opened <= d).sum() >= max(3, 0.3 * (started <= d).sum())]
        popular_since |= {item: enough[0]} if enough else {}
    lately = {item for item, since in popular_since.items() if since > day - 21}
    this_week, last_week = (set(events.learner[events.day.between(day - ago - 6, day - ago)]) for ago in (0, 7))
    return {
        "days_absent": day - own.day.max(),
        "access_ever": len(own),
        "access_days_month": own.day[own.day > day - 28].nunique(),
        "faded_days_21": sum(0.5 ** ((day - each) / 21) for each in set(own.day)),
        "popular_items_opened": (len(popular_since.keys() & set(own.item)) + 0.5) / (len(popular_since) + 1),
        "popular_items_opened_lately": (len(lately & set(own.item)) + 0.5) / (len(lately) + 1),
        "class_stayed": (len(this_week & last_week) + 1) / (len(last_week) + 2),
    }


@pytest.mark.parametrize("seed", range(3))
def test_scattered_rows_in_any_order_get_the_features_that_are_defined(seed):
    random = np.random.default_rng(seed)
    events = random_events(random)
    time = START + pd.to_timedelta(events.day, "D")
    log = events[["course_id"]].assign(learner_id=events.learner, time=time, event="access", object=events.item)
    snapshot = snapshot_on(activity_of(log), DAY_0 + LAST_DAY, {})
    visits = snapshot.activity.visits
    visit = random.integers(0, len(visits.day), 15)
    day = np.minimum(visits.day[visit] + random.integers(0, 20, len(visit)), DAY_0 + LAST_DAY)
    rows = LearnerDays(snapshot, visits.learner[visit], day)
    features = {name: values for group in GROUPS for name, values in group.values(rows)}
    for row, (course, learner) in enumerate(zip(rows.course_ids, rows.learner_ids, strict=True)):
        expected = by_definition(events[events.course_id == course], int(learner), day[row] - DAY_0)
        assert {name: features[name][row] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_packing_a_matrix_loses_nothing():
    values = np.array([[0, 255], [0, 256], [-1, 3], [0.5, 2], [np.nan, np.inf]], np.float32)
    np.testing.assert_array_equal(PackedMatrix(Matrix(tuple("abcde"), values)).unpacked().values, values)
