from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs import DAY_0, activity_of, day, everyone, school, visits

import stopout
from stopout.activity.snapshot import snapshot_on
from stopout.core.schedule import Schedule

HALF_EXPORTED = school(sizes=[40], weeks=3).query(f"time < '{day(20)} 13:00'")


def known_days(log, as_of, course=0, schedules=None):
    snapshot = snapshot_on(activity_of(log), DAY_0 + as_of, schedules or {})
    return (
        snapshot.timeline.day[snapshot.calendar.outcome_known & (snapshot.timeline.course == course)] - DAY_0
    ).tolist()


def test_an_outcome_is_known_once_the_log_covers_the_whole_next_week():
    assert known_days(everyone(range(30)), 20) == list(range(14))


def test_the_end_of_one_courses_export_is_not_dropout():
    log = pd.concat([everyone(range(20), course="a"), everyone(range(40), course="b")])
    assert known_days(log, 39) == list(range(12))  # day 19 may be partial
    assert set(stopout.predict(log, as_of=day(39)).table["course_id"]) == {"b"}


def test_a_hole_between_two_exports_is_not_dropout():
    assert known_days(everyone([*range(14), *range(28, 42)]), 41) == [*range(7), *range(28, 35)]


def test_nothing_after_a_declared_end_is_an_outcome():
    assert known_days(everyone(range(30)), 29, schedules={"c": Schedule(end=date(2024, 1, 15))}) == list(range(8))


def test_stray_visits_move_neither_the_term_nor_the_default_day():
    term = everyone(range(30))
    strayed = pd.concat([term, visits({"c00": [-200, 400], "c01": [401]})])
    calendar = snapshot_on(activity_of(strayed), DAY_0 + 401, {}).calendar
    assert (calendar.start - DAY_0, calendar.end - DAY_0, calendar.running) == (0, 29, False)
    assert stopout.predict(strayed).as_of == stopout.predict(term).as_of == date(2024, 1, 30)
    with pytest.raises(stopout.StopoutError, match=r"No course is running.*2024-01-30"):
        stopout.predict(strayed, as_of=day(401))


def test_a_half_exported_last_day_is_not_the_default():
    log = school(weeks=3)
    assert stopout.predict(log[log.time < f"{day(20)} 13:00"]).as_of.isoformat() == day(19)
    bare = pd.concat([everyone(range(20)), everyone([20], size=8)])
    assert stopout.predict(bare).as_of.isoformat() == day(19)


def test_a_course_whose_export_stops_just_before_the_day_is_named():
    log = pd.concat([everyone(range(20), course="a"), everyone(range(23), course="b")])
    assert f"stops early for a ({day(19)})" in " ".join(stopout.predict(log, as_of=day(22)).notes)


@given(days_later=st.integers(-400, 400), hour=st.integers(0, 23), course=st.sampled_from(["c0", "sandbox"]))
def test_one_stray_row_moves_no_day_and_nobody_elses_status(days_later, hour, course):
    stray = {"course_id": [course], "learner_id": "stray", "time": pd.Timestamp(f"{day(20 + days_later)} {hour}:00")}
    strayed = stopout.predict(pd.concat([HALF_EXPORTED, pd.DataFrame(stray).assign(event="video")]))
    assert strayed.as_of.isoformat() == day(19)
    last_seen = HALF_EXPORTED[HALF_EXPORTED.time < day(20)].groupby("learner_id").time.max()
    listed = strayed.to_pandas().query("learner_id != 'stray'").set_index("learner_id")
    assert (listed.status == "active").to_dict() == (last_seen >= day(13)).to_dict()


def test_rows_after_the_chosen_day_and_an_old_log_are_pointed_out():
    notes = " ".join(stopout.predict(pd.concat([everyone(range(30)), visits({"x": [400]}, "sandbox")])).notes)
    assert "Not counted: 1 stray visit" in notes and "months old" in notes


def test_a_course_that_is_left_off_is_named_with_the_reason():
    log = pd.concat([everyone(range(size), course=name) for name, size in {"a": 20, "b": 40, "c": 40}.items()])
    prediction = stopout.predict(log, as_of=day(35), courses=pd.DataFrame({"course_id": ["c"], "end": day(30)}))
    assert f"not listed: c (ended on {day(30)}), a (nobody seen since {day(19)})." in " ".join(prediction.notes)


def test_the_timeline_does_not_grow_with_the_years_between_visits():
    near, far = (snapshot_on(activity_of(visits({"x": [0, gap]})), DAY_0 + gap, {}) for gap in (100, 25_000))
    assert len(near.timeline.day) == len(far.timeline.day)
