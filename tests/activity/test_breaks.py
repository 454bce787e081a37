import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs import DAY_0, activity_of, day, everyone, school, visits

import stopout
from stopout.activity.snapshot import snapshot_on
from stopout.activity.snapshots import Snapshots
from stopout.core.schedule import Schedule
from stopout.engine.shards import Local
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import feature_matrix
from stopout.targets.examples import gather_examples

CLASS = school(sizes=[100], weeks=9)


def with_absence(log, first, last, staying):
    """All but the first `staying` learners are away from day `first` to day `last`."""
    away = log.learner_id.str[-3:].astype(int) > staying
    return log[~(away & (log.time >= day(first)) & (log.time < day(last + 1)))]


@pytest.mark.parametrize("as_of", [43, 55])
def test_a_class_that_has_not_come_back_is_absent_and_makes_the_headline(as_of, tmp_path):
    prediction = stopout.predict(with_absence(CLASS, 35, 99, staying=30), as_of=day(as_of), out=tmp_path)
    left = prediction.to_pandas().query("learner_id > 'sim-0030'")
    assert (left.status == "lapsed").all() and left.risk.mean() > 0.5
    assert prediction.notes[0].startswith("Most of the class has stopped coming to c0")
    assert "Most of the class has stopped coming" in (tmp_path / "report.html").read_text()


def test_a_class_that_has_all_but_gone_seems_to_have_ended():
    log = pd.concat([everyone(range(40)), visits({f"c{n:02}": [40 + n] for n in range(8)})])
    assert "c, which seems to have ended: 7 came in the last week, against 20" in stopout.predict(log).notes[0]


def test_a_class_that_does_not_return_from_a_declared_break_makes_the_headline():
    log = pd.concat([everyone(range(28)), everyone(range(42, 55), size=6)])
    courses = pd.DataFrame({"course_id": ["c"], "breaks": f"{day(28)} to {day(41)}"})
    assert "6 came in the last week, against 20" in stopout.predict(log, courses=courses).notes[0]


def test_a_lull_is_a_holiday_once_the_class_has_come_back():
    log = with_absence(CLASS, 35, 41, staying=10)
    prediction = stopout.predict(log, as_of=day(48))
    assert f"came back in c0 ({day(35)} to {day(41)})" in prediction.notes[-1]
    listed = prediction.to_pandas().query("days_absent < 14")
    came = log.learner_id[(log.time >= day(49)) & (log.time < day(56))]
    assert listed.risk.mean() == pytest.approx(np.mean(~listed.learner_id.isin(came)), abs=0.07)


@pytest.mark.parametrize("as_of", [33, 41, 43])
def test_a_declared_break_is_no_absence_in_statuses_or_kinds(as_of):
    log = pd.concat([everyone([*range(28), *range(42, 50)]), visits({"left before": range(10), "slow": range(27)})])
    courses = pd.DataFrame({"course_id": ["c"], "breaks": f"{day(28)} to {day(41)}"})
    prediction = stopout.predict(log, as_of=day(as_of), courses=courses)
    table = prediction.to_pandas().set_index("learner_id")
    assert table.index[table.status == "lapsed"].tolist() == ["left before"]
    assert table.days_absent["slow"] == as_of - 26
    assert not table.came_back.any() and (table.kind.drop("left before") == "steady").all()
    assert "--courses" not in " ".join(prediction.notes)


@given(
    first=st.integers(15, 40),
    length=st.integers(3, 20),
    staying=st.integers(0, 40),
    declared=st.booleans(),
    early_visitors=st.integers(0, 6),
)
def test_later_days_change_no_earlier_examples_features(first, length, staying, declared, early_visitors):
    early = visits({f"early {n}": range(-30 + n, 0, 5) for n in range(early_visitors)}, "c0")
    log = pd.concat([with_absence(CLASS, first, first + length, staying), early.astype({"time": "M8[s]"})])
    dates = tuple(pd.Timestamp(day(n)).date() for n in (first, first + length))
    activity, schedules = activity_of(log), {"c0": Schedule(breaks=(dates,))} if declared else {}
    examples = gather_examples(Snapshots(DAY_0 + 62, schedules, Local([snapshot_on(activity, DAY_0 + 62, schedules)])))
    assert len(examples) > 500
    for then in np.unique(examples["day"])[first % 3 :: 3]:
        snapshot = snapshot_on(activity, then, schedules)
        everybody = np.arange(len(snapshot.activity.learners.id))
        on_the_day = feature_matrix(LearnerDays(snapshot, everybody, np.full(len(everybody), then))).values.T
        learned_from = examples.features.values.T[examples["day"] == then]
        assert set(map(tuple, learned_from)) <= set(map(tuple, on_the_day))
