"""Signs are written straight into the stored rows, so that these tests hang on no platform's reader."""

import json
import random
from contextlib import contextmanager
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import stopout
from stopout.activity.history import history_of, open_history
from stopout.core import events
from stopout.core.days import day_number
from stopout.core.options import Options
from stopout.core.settling import settle
from stopout.core.signs import Sign
from stopout.engine.workspace import open_workspace
from stopout.sources import Batch, Log, loading
from stopout.sources.batches import Query
from stopout.sources.loading import LoadedLog

START = date(2024, 1, 1)
DAY_0 = day_number(START)


def row(person, day, sign=None, *, counted=None, course="c", name=None, role=None, voided=None):
    """A row with a sign is left out unless it is `counted`."""
    moment = datetime(2024, 1, 1, 10)
    left_out = None if counted or sign is None else "no activity"
    void = voided and moment + timedelta(voided)
    return course, person, moment + timedelta(day), "access", sign and int(sign), left_out, name, role, void


@contextmanager
def opened(rows, through=None):
    as_of = None if through is None else START + timedelta(through)
    columns = ["course_id", "learner_id", "time", "event", "sign", "left_out", "name", "object", "voided"]
    frame = pd.DataFrame(rows, columns=columns).astype({"voided": "datetime64[us]"})
    with open_workspace(threads=1) as workspace:
        events.store(workspace.db, [workspace.db.from_df(frame)])
        settle(workspace.db, as_of)
        log = Log(batches=[Batch([], Query("", staff=True), False)])
        yield history_of(LoadedLog(workspace, log, events.tally(workspace.db)).as_parts(), as_of)


def marked(rows, what, *days):
    """For each day, the ids of the people who are `what`."""
    with opened(rows) as source:
        standings = [source.people_on(DAY_0 + day) for day in days]
        return [sorted(each.census.people["learner_id"][getattr(each, what)]) for each in standings]


def test_a_role_outranks_work_and_work_outranks_signs_of_staff():
    rows = [row(person, 1, Sign.STAFF_ACTION) for person in ("acts", "hands in", "student", "appointed")]
    rows += [row("student", 0, Sign.LEARNER_ROLE), row("hands in", 2, Sign.HANDED_IN)]
    rows += [row("appointed", 2, Sign.HANDED_IN), row("appointed", 3, Sign.STAFF_ROLE)]
    assert marked(rows, "staff", 0, 1, 2, 3) == [[], ["acts", "appointed", "hands in"], ["acts"], ["acts", "appointed"]]


def test_a_teacher_who_tries_out_an_assignment_is_still_staff():
    rows = [row("t", day, Sign.STAFF_ACTION) for day in (1, 1, 2, 2, 3)] + [row("t", 0, Sign.HANDED_IN)]
    assert marked(rows, "staff", 2, 3) == [[], ["t"]]
    assert marked([*rows, row("t", 0, Sign.LEARNER_ROLE)], "staff", 3) == [[]]


def test_a_staff_role_given_by_mistake_can_be_taken_back():
    rows = [row(person, 0, Sign.STAFF_ROLE) for person in "ab"] + [row(each, 2, Sign.STAFF_ROLE_ENDED) for each in "ab"]
    assert marked([*rows, row("a", 1, Sign.LEARNER_ROLE)], "staff", 1, 2) == [["a", "b"], ["b"]]


def test_a_numbered_role_is_staffs_only_beside_a_class():
    rows = [row("tutor", 0, Sign.OTHER_ROLE, role="9")]
    rows += [row(f"s{n}", 1 + n // 9, Sign.OTHER_ROLE, role="12") for n in range(12)]
    assert marked(rows, "staff", 1, 2) == [[], ["tutor"]]


def test_staff_of_one_course_may_look_in_on_another_or_study_there():
    rows = [row("t", 0, Sign.STAFF_ACTION, course="own"), row("t", 1), row("t", 3)]
    assert marked(rows, "staff", 1, 3) == [["t", "t"], ["t"]]


def test_a_withdrawal_holds_until_they_enrol_or_come_again():
    rows = [row(person, 1, Sign.WITHDRAWN) for person in "abc"] + [row("a", 1), row("b", 2), row("c", 3, Sign.ENROLLED)]
    assert marked(rows, "withdrawn", 0, 1, 2, 3) == [[], ["a", "b", "c"], ["a", "c"], ["a"]]


def test_visitors_are_those_who_never_got_further():
    rows = [row(person, 0, Sign.VISITOR, counted=True) for person in "ab"] + [row("b", 1)]
    assert marked(rows, "visitor", 0, 1) == [["a", "b"], ["a"]]


def test_someone_never_enrolled_is_a_visitor_only_where_the_log_holds_every_enrolment():
    rows = [row("v", 1), *(row(f"s{n}", 1) for n in range(5)), *(row(f"s{n}", 0, Sign.ENROLLED) for n in range(5))]
    assert marked(rows, "visitor", 1) == [[]]
    assert marked([*rows, row("t", 0, Sign.CREATED_COURSE)], "visitor", 1) == [["v"]]


def test_a_row_without_an_id_goes_to_its_name_unless_two_have_it():
    rows = [row(None, 0, name="Sam Same"), row("1", 1, name="Sam Same"), row("2", 2, name="Sam Same")]
    with opened(rows) as source:
        found = [snapshot(source, day)[0] for day in range(3)]
    assert [[visit[1:3] for visit in visits] for visits in found] == [
        [("Sam Same", 0)],
        [("1", 0), ("1", 1)],
        [("1", 1), ("2", 2)],
    ]


def snapshot(source, day):
    visits = []
    for activity in source.snapshots(DAY_0 + day).gather(lambda snapshot: snapshot.activity):
        who, learners = activity.visits.learner, activity.learners
        columns = activity.courses[activity.visit_course], learners.id[who], activity.visits.day - DAY_0
        visits += zip(*columns, activity.visits.actions, learners.name[who], strict=True)
    people = source.people_on(DAY_0 + day)
    keys = np.column_stack([people.census.course_ids, people.census.people["learner_id"]])
    return visits, keys[people.staff].tolist(), keys[people.withdrawn].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_no_later_row_changes_an_earlier_day(seed):
    draw, rows = random.Random(seed), []
    for _ in range(70):
        person, day = draw.randrange(10), draw.randrange(8)
        rows.append(
            row(
                str(person) if draw.random() < 0.9 else None,
                day,
                draw.choice([None] * 25 + list(Sign)),
                counted=draw.random() < 0.5,
                course=draw.choice("cd"),
                name=f"Person {person % 8}",
                voided=day + draw.randint(1, 3) if draw.random() < 0.05 * seed else None,
            )
        )
    with opened(rows) as whole:
        for day in (1, 3, 6):
            with opened([each for each in rows if each[2].day - 1 <= day], day) as then:
                assert snapshot(whole, day) == snapshot(then, day)


def test_a_statement_counts_until_it_is_voided():
    with opened([row("a", 0, voided=2), row("b", 0)]) as source:
        assert [[visit[1] for visit in snapshot(source, day)[0]] for day in (1, 2)] == [["a", "b"], ["b"]]


def test_a_log_in_buckets_is_counted_again_like_one_in_memory(tmp_path, monkeypatch):
    def statement(number, verb, target, day):
        course = {"id": "https://example.org/c", "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
        return {
            "id": f"statement-{number}",
            "actor": {"mbox": f"mailto:{number}@example.org"},
            "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
            "object": {"id": target},
            "context": {"contextActivities": {"parent": [course]}},
            "timestamp": f"2024-01-0{day + 1}T10:00:00Z",
        }

    statements = [statement(n, "answered", "quiz", 0) for n in (1, 2)] + [statement(3, "voided", "statement-1", 2)]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, statements)))
    monkeypatch.setattr(loading, "estimate_rows", lambda batch, db: 10**7)
    with open_history(tmp_path, Options(threads=1, memory="1GB")) as source:
        assert [len(snapshot(source, day)[0]) for day in (1, 2)] == [2, 1]


def test_files_that_give_the_same_ids_to_other_people_are_refused(tmp_path):
    def write(file, names):
        (tmp_path / file).write_text("user,name,time\n" + "".join(f"{n},{x},2024-01-01\n" for n, x in enumerate(names)))

    write("a.csv", ["Ada One", "Bo Two", "Cy Three"])
    write("b.csv", ["Ada One", "B. Two", "Cy Married"])
    assert any("different names to 1 person" in note for note in stopout.inspect(tmp_path).notes)
    write("b.csv", ["Di Four", "Ed Five", "Flo Six"])
    with pytest.raises(stopout.StopoutError, match="same ids to different people: 3"):
        stopout.predict(tmp_path)


def test_predict_counts_what_was_left_out_as_inspect_does(tmp_path):
    lines = [f"{user},2024-01-{day:02}," for user in "abt" for day in range(1, 11)]
    (tmp_path / "log.csv").write_text("\n".join(["user,time,role", *lines, "t,2024-01-02,Teacher"]))
    notes = " ".join(stopout.predict(tmp_path / "log.csv").notes)
    assert "Left out 11: other activity of staff (10)" in notes
    assert "Left out 1 person as staff" in notes
    assert sum(group.rows for group in stopout.inspect(tmp_path / "log.csv").left_out) == 11
