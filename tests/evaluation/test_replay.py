from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stopout
from stopout.commands import simulation

LAST = simulation.last_day(6)
SHARED = ["course_id", "learner_id", "status", "rank", "risk", "days_absent", "finished", "withdrawn", "flagged"]
SHARED += ["dropout_rank", "dropout_risk"]


@pytest.fixture(scope="module")
def events():
    """Botany's export stops after four weeks."""
    frame = pd.DataFrame(simulation.simulate({"Algebra": 60, "Botany": 50}, weeks=6))
    return frame[(frame.course_id == "Algebra") | (frame.time.dt.date <= simulation.last_day(4))]


def assert_same_as_predict(log, predictions, day, **options):
    said = stopout.predict(log, as_of=day.date(), **options).to_pandas()
    replayed = predictions[predictions.as_of == day].reset_index(drop=True)
    pd.testing.assert_frame_equal(replayed[SHARED], said[SHARED], check_exact=True)


@pytest.mark.parametrize("target", ["dropout", "absence"])
def test_every_week_equals_predict_on_that_day(events, tmp_path, target):
    roster = tmp_path / "roster.csv"
    roster.write_text(
        "course_id,learner_id,role,withdrawn\nAlgebra,sim-0001,teacher,\n"
        "Algebra,sim-0002,student,2025-09-20\nAlgebra,sim-9999,student,\n"
    )
    options = {"roster": roster, "top": 4, "target": target}
    predictions = pd.DataFrame(stopout.backtest(events, as_of=LAST, **options).predictions)
    assert predictions.as_of.dt.date.unique().tolist() == [simulation.last_day(week) for week in range(1, 6)]
    for day in predictions.as_of.unique():
        assert_same_as_predict(events, predictions, day, **options)
    assert "sim-0001" not in set(predictions.learner_id)
    assert predictions[predictions.learner_id == "sim-0002"].withdrawn.tolist() == [False] * 2 + [True] * 3
    assert predictions[predictions.learner_id == "sim-9999"].absent.isna().tolist() == [True] * 5


def test_outcomes_are_the_next_seven_days_and_unknown_past_the_end_of_an_export(events):
    predictions = pd.DataFrame(stopout.backtest(events, as_of=LAST).predictions)
    for (day, course), rows in predictions.groupby(["as_of", "course_id"]):
        if course == "Botany" and day.date() > simulation.last_day(3):
            assert rows.absent.isna().all()
        elif course == "Algebra" or day.date() < simulation.last_day(3):
            next_week = events[events.time.between(day + timedelta(1), day + timedelta(8), "left")]
            assert (rows.absent == ~rows.learner_id.isin(next_week.learner_id)).all()


def test_the_absence_measures_are_the_same_whichever_list_is_shown(events):
    by_dropout, by_absence = (stopout.backtest(events, as_of=LAST, target=name) for name in ("dropout", "absence"))
    pd.testing.assert_frame_equal(by_dropout.to_pandas(), by_absence.to_pandas())
    assert (by_dropout.predictions["flagged_for_absence"] == by_absence.predictions["flagged"]).all()
    assert (by_dropout.predictions["flagged"] != by_absence.predictions["flagged"]).any()


def test_the_latest_weeks_are_the_same_alone_and_in_one_thread(events):
    whole = pd.DataFrame(stopout.backtest(events, as_of=LAST, threads=2).predictions)
    latest = pd.DataFrame(stopout.backtest(events, as_of=LAST, weeks=2, threads=1).predictions)
    assert latest.as_of.nunique() == 2
    pd.testing.assert_frame_equal(latest, whole.tail(len(latest)).reset_index(drop=True))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": simulation.last_day(1)}, "nothing to score"),
        ({"as_of": "2001-01-01"}, "nothing to score"),
        ({"weeks": 0}, "`weeks` must be at least 1"),
        ({"target": "grades"}, "`target` grades is unknown"),
        ({"top": -1}, "`top` must be"),
        ({"fairness": "gender"}, "`fairness` gender: there is no such column"),
    ],
)
def test_what_cannot_be_done_is_refused_and_writes_nothing(events, tmp_path, options, message):
    with pytest.raises(stopout.StopoutError, match=message):
        stopout.backtest(events, out=tmp_path, **options)
    assert list(tmp_path.iterdir()) == []


def test_oulad_equals_predict_and_is_compared_by_its_demographics(data):
    log = data / "oulad/oulad.zip"
    result = stopout.backtest(log, as_of="2014-12-01", weeks=3, fairness="gender")
    predictions = pd.DataFrame(result.predictions)
    assert_same_as_predict(log, predictions, predictions.as_of.min())
    assert np.isin(["F", "M"], result.fairness[0].table["group"]).all()
    assert any("starter=False" in note for note in result.notes)


@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(1, 6), st.integers(0, 30)), min_size=1, max_size=60))
def test_any_tiny_log_is_scored_within_bounds_or_refused(tmp_path_factory, visits):
    frame = pd.DataFrame(visits, columns=["course_id", "learner_id", "time"]).assign(event="video")
    frame["time"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(frame.time, "D")
    out = tmp_path_factory.mktemp("tiny")
    (out / "roster.csv").write_text("learner_id,group,withdrawn\n1,a,yes\n2,b,\n")
    try:
        result = stopout.backtest(frame, as_of="2025-01-31", out=out, roster=out / "roster.csv", fairness="group")
    except stopout.StopoutError as error:
        assert ("nothing to score" if frame.learner_id.isin([1, 2]).any() else "matches nobody") in str(error)
    else:
        figures = result.to_pandas().filter(regex="^(model|rule)").stack().dropna()
        assert figures.between(0, 1).all() and (out / "backtest.html").exists()
