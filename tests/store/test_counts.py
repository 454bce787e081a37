"""What a home works out from its kept counts equals what `predict` works out from scratch."""

import os
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from logs import START, activity_of, day, school

import stopout
from stopout.core.options import Options
from stopout.store import cache, parts
from stopout.store.home import open_home
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import KeptLog
from stopout.store.parts import Part

COLUMNS = ["course_id", "learner_id", "status", "rank", "risk", "dropout_rank", "dropout_risk", "reasons"]
CHANGES = ("next days", "overlap", "late rows", "stray visit", "staff", "roster", "forget", "outcomes")


@pytest.fixture(scope="module")
def whole():
    """A finished course and two running ones, in which every tenth row may come late."""
    log = school((30, 25, 20), weeks=7).sort_values("time", ignore_index=True).assign(role="student")
    return log.assign(time=log.time.mask(log.course_id == "c0", log.time - pd.Timedelta(days=140)))


def before(log, number):
    return log[log.time < START + pd.Timedelta(days=number)]


def listed(run):
    return run.to_pandas()[COLUMNS]


@settings(max_examples=4)
@given(st.lists(st.tuples(st.sampled_from(CHANGES), st.integers(0, 60)), min_size=2, max_size=4))
@example([(change, number * 9) for number, change in enumerate(CHANGES)])
def test_a_list_from_kept_counts_equals_one_from_scratch(templates, tmp_path_factory, whole, changes):
    home = shutil.copytree(templates / "empty", tmp_path_factory.mktemp("counts") / "home")
    on_time, days, forgotten = whole[whole.index % 10 > 0], 24, set()
    people = before(on_time, days)[["course_id", "learner_id"]].drop_duplicates().sort_values("learner_id")
    given, roster = before(on_time, days), people.assign(role="student", outcome="").reset_index(drop=True)
    stopout.add(given, roster=roster, home=home)
    for change, number in changes:
        rows, person = whole[:0], roster.iloc[number]
        theirs = on_time[on_time.learner_id == person.learner_id]
        if change in ("next days", "overlap"):
            days += 1 + number % 5
            rows = before(on_time, days).drop(given.index if change == "next days" else [], errors="ignore")
        elif change == "late rows":
            rows = before(whole, days - number % 20)
        elif change in ("stray visit", "staff"):
            moment = START + pd.Timedelta(days=days - 1, seconds=len(given))
            roles = ["student", "teacher" if change == "staff" else "student"]
            rows = theirs.iloc[[0, 0]].assign(time=moment, role=roles).set_axis([-len(given), -len(given) - 1])
            roster.loc[number, "role"] = "" if change == "staff" else roster.role[number]
        elif change == "roster":
            roster.loc[number, "role"] = "teacher"
        elif change == "outcomes":
            roster["outcome"] = ["failed" if (row + number) % 3 else "passed" for row in roster.index]
        else:
            stopout.forget(learner=person.learner_id, home=home)
            forgotten.add(person.learner_id)
        stopout.add(rows if len(rows) else None, roster=roster, home=home)
        given = pd.concat([given, rows.drop(given.index, errors="ignore")])
        log, table = (each[~each.learner_id.isin(forgotten)] for each in (given, roster))
        as_of = day(days - 2) if number % 2 else None
        expected = listed(stopout.predict(log, roster=table, as_of=as_of))
        pd.testing.assert_frame_equal(listed(stopout.run(home=home, as_of=as_of)), expected)


@pytest.fixture
def filled(empty, whole):
    stopout.add(before(whole, 30), home=empty)
    return empty


def test_a_week_neither_counts_nor_loads_finished_courses(filled, whole, monkeypatch):
    touched = set()
    for name in ("_count", "load"):
        method = getattr(Part, name)
        monkeypatch.setattr(Part, name, lambda part, method=method: touched.update(part.courses) or method(part))
    stopout.add(before(whole, 37).drop(before(whole, 30).index), home=filled)
    stopout.run(home=filled)
    assert touched == {"c1", "c2"}


def test_many_parts_and_lost_or_damaged_counts_change_nothing(filled, monkeypatch):
    expected = listed(stopout.run(home=filled))
    for number, path in enumerate(sorted((filled / cache.FOLDER).iterdir())):
        path.write_bytes(path.read_bytes()[: number * 40])
    pd.testing.assert_frame_equal(listed(stopout.run(home=filled)), expected)
    shutil.rmtree(filled / cache.FOLDER)
    monkeypatch.setattr(parts, "rows_per_part", lambda limits: 100)
    pd.testing.assert_frame_equal(listed(stopout.run(home=filled)), expected)


def test_kept_counts_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    entries = cache.Entries.about(tmp_path, "subject")
    entries.keep("question", 1)
    (path,) = tmp_path.iterdir()
    assert entries.remembered("question", lambda: 2) == 1
    path.write_bytes(pickle.dumps(Trap()))
    assert entries.remembered("question", lambda: 2) == 2
    assert not (tmp_path / "made").exists()


VIEWED = "The user with id '{}' viewed the course with id '2'."
CLICKS = st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"), st.integers(0, 5), st.sampled_from([0, 300, 86_300]))


@settings(max_examples=8)
@given(st.lists(st.lists(st.tuples(CLICKS, st.sampled_from([None, "i", "j"])), min_size=1), min_size=2, max_size=3))
@example(
    [[(("a", "x", 0, 86_300), "i"), (("a", "y", 0, 0), "i")], [(("a", "x", 1, 300), "i"), (("a", "y", 3, 300), "j")]]
)
def test_daily_activity_that_is_continued_equals_that_counted_at_once(templates, tmp_path_factory, exports):
    home = shutil.copytree(templates / "empty", tmp_path_factory.mktemp("continued") / "home")
    for rows in exports:
        cells = [(course, who, START + pd.Timedelta(days=n, seconds=s), item) for (course, who, n, s), item in rows]
        stopout.add(pd.DataFrame(cells, columns=["course_id", "learner_id", "time", "object"]), home=home)
    with open_home(home) as opened, open_kept_history(KeptLog(opened), Options()) as history:
        continued = history.activity.gather(lambda activity: activity)
        whole = activity_of(KeptLog(opened))
    assert sorted(course for each in continued for course in each.courses) == whole.courses.tolist()
    for each in continued:
        expected = whole.only(np.isin(whole.courses, each.courses)[whole.learners.course])
        np.testing.assert_equal(*([vars(one.learners), vars(one.visits), one.items] for one in (each, expected)))


def test_an_id_that_comes_later_takes_over_the_days_counted_under_a_name(empty):
    def report(*views):
        rows = [
            {"Time": f"{day(n)} 10:00", "User full name": name, "Description": user and VIEWED.format(user)}
            | {"Event context": "Course: Pots", "Component": "System", "Event name": "Course viewed"}
            for n, name, user in views
        ]
        return pd.DataFrame(rows).dropna(axis="columns")

    stopout.add(report((0, "Some One", None), (4, "Other One", None)), home=empty)
    stopout.add(report((5, "Some One", "7")), home=empty)
    with open_home(empty) as opened, open_kept_history(KeptLog(opened), Options()) as history:
        (activity,) = history.activity.gather(lambda activity: activity)
    assert activity.learners.id[activity.visits.learner].tolist() == ["7", "7", "Other One"]


def test_a_stray_row_in_the_future_leaves_finished_courses_at_rest(empty, whole):
    log = whole.assign(time=whole.time + (pd.Timestamp.today() - whole.time.max()).floor("D"))
    stopout.add(pd.concat([log, log[log.course_id == "c1"].head(1).assign(time=pd.Timestamp(2099, 1, 1))]), home=empty)
    with open_home(empty) as opened, open_kept_history(KeptLog(opened), Options()) as history:
        assert [part.courses for part in history.population.kept] == [("c0",)]
