import numpy as np
import pandas as pd
import pytest
from logs import DAY_0, activity_of, everyone, school, visits

from stopout.activity.snapshot import snapshot_on
from stopout.core.schedule import Schedule
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import feature_matrix


def features_on(activity, day, as_of, learners, schedules=None):
    snapshot = snapshot_on(activity, DAY_0 + as_of, schedules or {})
    rows = np.flatnonzero(np.isin(snapshot.activity.learners.id, learners))
    return feature_matrix(LearnerDays(snapshot, rows, np.full(len(rows), DAY_0 + day)))


def test_history_matches_a_case_worked_by_hand():
    activity = activity_of(pd.concat([everyone(range(30)), visits({"x": [2, 9, 16, 18]})]))
    features = features_on(activity, 20, 29, ["x"])
    expected = {
        "days_absent": 2,
        "gap_before_last_visit": 2,
        "tenure": 19,
        "days_late_starting": 2,
        "active_days": 2,
        "active_days_last_week": 1,
        "active_weeks_month": 3,
        "faded_days_2": 2**-1 + 2**-2 + 2**-5.5 + 2**-9,
        "course_age": 20,
    }
    assert {name: features[name][0] for name in expected} == pytest.approx(expected)


def test_an_example_knows_nothing_of_the_week_that_labels_it():
    log = school()
    activity, started = activity_of(log), log.learner_id[log.time < "2024-01-20"].unique()
    then, later = features_on(activity, 20, 20, started), features_on(activity, 20, 41, started)
    np.testing.assert_array_equal(then.values, later.values)


def test_deadlines_and_breaks_are_seen_coming():
    days = pd.date_range("2024-01-01", periods=40).date
    plan = {"c": Schedule(end=days[30], deadlines=(days[12],), breaks=((days[15], days[25]),))}
    activity = activity_of(everyone(range(15)))
    names = ("deadline_ahead", "deadline_passed", "break_days_ahead", "end_is_near")
    assert [features_on(activity, 10, 14, ["c00"], plan)[name][0] for name in names] == [1, 0, 3, 8]
    assert [features_on(activity, 14, 14, ["c00"], plan)[name][0] for name in names] == [0, 1, 7, 12]


def test_an_items_exit_rate_counts_only_its_own_courses_known_outcomes():
    log = pd.concat(
        [
            everyone(range(30), size=10).assign(object="home"),
            visits({"left": [3], "left too": [13], "stayed": [3, 5, 11, 17], "too recent": [14], "x": [20]}),
            visits({"elsewhere": [3, 20]}, course="d"),
        ]
    ).fillna({"object": "quiz"})
    # Up to day 13, five visits ended at the quiz and two led to a week away, of 145 visits in all.
    usual = (2 + 1) / (145 + 2)
    features = features_on(activity_of(log), 20, 29, ["x"])
    assert features["exit_rate_of_last_item"][0] == pytest.approx((2 + 8 * usual) / (5 + 8))
