from datetime import date

import numpy as np
import pandas as pd
import pytest
from logs import DAY_0, activity_of, day, everyone, school, visits

import stopout
from stopout.activity.scene import scene_at
from stopout.schedule import Schedule


def known_days(log, as_of, course=0, schedules=None):
    scene = scene_at(activity_of(log), DAY_0 + as_of, schedules or {})
    return (scene.timeline.day[scene.calendar.outcome_known & (scene.timeline.course == course)] - DAY_0).tolist()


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
    calendar = scene_at(activity_of(strayed), DAY_0 + 401, {}).calendar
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


def test_a_holiday_week_does_not_pass_for_dropout():
    log = school(sizes=[300], weeks=8)
    away = log.learner_id.str[-2:].astype(int) >= 12
    holiday = log[~(away & (log.time >= day(35)) & (log.time < day(42)))]
    for as_of in (41, 48):
        prediction = stopout.predict(holiday, as_of=day(as_of))
        assert "taken for a holiday" in prediction.notes[-1]
        listed = prediction.to_pandas().query("days_absent < 14")
        came = holiday.learner_id[(holiday.time >= day(as_of + 1)) & (holiday.time < day(as_of + 8))]
        assert listed.risk.mean() == pytest.approx(np.mean(~listed.learner_id.isin(came)), abs=0.07)
