"""The list of those likely to drop out."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import day, everyone, school, visits

import stopout


def two_runs():
    """In the finished run, those who did not hand in the essay failed. Everyone comes every day."""
    log = pd.concat([everyone(range(-100, -40), 60, "old"), everyone(range(30), 60, "new")])
    courses = pd.DataFrame({"course_id": ["old", "new"], "start": [day(-100), day(0)], "end": [day(-41), day(59)]})
    roster = log[["course_id", "learner_id"]].drop_duplicates()
    idle = roster.learner_id.str[-2:].astype(int) < 20
    due = roster.course_id.map({"old": day(-90), "new": day(10)})
    items = courses[["course_id"]].assign(due=[day(-90), day(10)])
    work = pd.concat([items, roster.assign(submitted=due)[~idle]]).assign(item="Essay")
    return log, {"courses": courses, "roster": roster.assign(outcome=np.where(idle, "failed", "passed")), "work": work}


def test_finished_runs_outcomes_are_learned_from_and_calibrate_the_risk():
    log, tables = two_runs()
    run = stopout.predict(log, as_of=day(29), **tables)
    table = run.to_pandas().set_index("learner_id").sort_index()
    assert "Dropping out here means failing or withdrawing." in run.notes
    assert table.dropout_risk[:20].min() > 0.7 and table.dropout_risk[20:].max() < 0.15
    assert table.flagged[:20].sum() == table.flagged.sum() == 12


def test_the_outcomes_of_a_running_course_are_never_used():
    log, tables = two_runs()
    roster = tables["roster"]
    blank = tables | {"roster": roster.assign(outcome=roster.outcome.where(roster.course_id == "old"))}
    pd.testing.assert_frame_equal(
        *(stopout.predict(log, as_of=day(29), **each).to_pandas() for each in (tables, blank))
    )


def test_a_saved_file_holds_both_models(tmp_path):
    log, tables = two_runs()
    first = stopout.predict(log, as_of=day(29), out=tmp_path, **tables)
    assert json.loads((tmp_path / "model.json").read_text())["dropout"]["meaning"] == "failing or withdrawing"
    again = stopout.predict(log, as_of=day(29), model=tmp_path / "model.json", **tables)
    pd.testing.assert_frame_equal(
        again.to_pandas().drop(columns="newly_at_risk"), first.to_pandas().drop(columns="newly_at_risk")
    )


@pytest.mark.parametrize(
    ("as_of", "expected"), [(20, {"lapsed", "gone", "never came"}), (40, {"lapsed"})], ids=["young", "older"]
)
def test_only_the_reachable_are_put_forward_and_everyone_is_ranked(as_of, expected):
    log = pd.concat([everyone(range(41)), visits({"lapsed": range(as_of - 10), "gone": [0, 1], "left": [0, 1, 2]})])
    people = [*log.learner_id.unique(), "never came"]
    roster = pd.DataFrame({"learner_id": people, "withdrawn": [day(3) if each == "left" else None for each in people]})
    table = stopout.predict(log, as_of=day(as_of), roster=roster, top=len(expected)).to_pandas().set_index("learner_id")
    assert set(table.index[table.flagged]) == expected
    assert sorted(table.dropout_rank) == list(range(1, 25)) and table.dropout_rank["left"] == 24
    assert table.dropout_risk.isna().all()


def test_in_an_open_course_regulars_go_before_those_who_only_looked():
    lookers = visits({f"looked {n}": [n % 5] for n in range(100)})
    log = pd.concat([everyone(range(14), 50), lookers, visits({"fading": range(6)})])
    run = stopout.predict(log, as_of=day(13), top=1)
    assert run.to_pandas().query("flagged").learner_id.tolist() == ["fading"]
    assert any("three days or more" in note for note in run.notes)


def test_target_absence_changes_only_who_is_put_forward_and_why():
    dropout, absence = (stopout.predict(school(), target=each, top=5).to_pandas() for each in ("dropout", "absence"))
    same = ["learner_id", "status", "rank", "risk", "dropout_rank", "dropout_risk"]
    pd.testing.assert_frame_equal(dropout[same], absence[same])
    assert absence.flagged.tolist() == ((absence.status == "active") & (absence["rank"] <= 5)).tolist()


def test_staying_away_is_four_weeks_or_to_the_declared_end():
    log = pd.concat([everyone(range(60)), visits({"back": [0, 29], "left late": range(40)})])
    courses = pd.DataFrame({"course_id": ["c"], "end": day(59)})
    _, y = stopout.training_data(log, target="dropout", as_of=day(59), courses=courses)
    assert y["c", "back"][[day(0), day(1)]].tolist() == [1, 0]
    assert y["c", "left late"][[day(38), day(40)]].tolist() == [0, 1]
    _, y = stopout.training_data(log, target="dropout", as_of=day(59))
    assert y.index.get_level_values("day").max() == pd.Timestamp(day(31))


@settings(max_examples=8)
@given(seed=st.integers(0, 999), cut=st.integers(15, 34))
def test_no_later_work_or_mark_changes_an_earlier_examples_features(seed, cut):
    log, random = school(sizes=[30]), np.random.default_rng(seed)
    work = pd.MultiIndex.from_product([log.learner_id.unique(), list("abc")], names=["learner_id", "item"]).to_frame(
        False
    )
    handed = random.integers(0, 45, len(work))
    work = work.assign(
        submitted=list(map(day, handed)), marked=list(map(day, handed + 5)), score=random.integers(9, size=len(work))
    )
    work = pd.concat([pd.DataFrame({"item": ["a", "b"], "due": [day(10), day(25)]}), work])
    early, late = (stopout.training_data(log, as_of=day(n), work=work)[0] for n in (cut, 41))
    assert early.work_behind.any()
    pd.testing.assert_frame_equal(early, late.loc[early.index])
