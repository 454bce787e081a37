"""Moodle's rules for enrolments and work."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout.connectors.connector import moment
from stopout.connectors.moodle_tables import (
    Course,
    Enrolment,
    Grade,
    Item,
    Override,
    Person,
    Submission,
    course_tables,
    unchecked_work,
)

NOW, END, DUE = 1000, 900, 500
IN_A, IN_B, IN_ANY = {"type": "group", "id": 1}, {"type": "group", "id": 2}, {"type": "group"}
DATE, GRADE = {"type": "date", "d": ">=", "t": 1}, {"type": "grade", "id": 4, "max": 40}


def entry(item, groups=(1,)):
    """The cells of learner 10's row for an item."""
    course = Course("2", people=[Person(10, "Learner", groups=dict.fromkeys(groups, "Group"))], items=[item])
    rows = [row for row in course_tables(course, NOW)["work"] if "learner_id" in row]
    return {name: row[name] for row in rows for name in ("due", "submitted", "score") if row.get(name)}


@pytest.mark.parametrize(
    ("enrolments", "status", "withdrawn"),
    [
        ([Enrolment(end=NOW + 1)], "active", 0),
        ([Enrolment(end=END)], "active", 0),
        ([Enrolment(end=300)], "expired", 300),
        ([Enrolment(suspended=True)], "suspended", 0),
        ([Enrolment(suspended=True, suspended_at=200), Enrolment()], "active", 0),
        ([Enrolment(suspended=True, suspended_at=400), Enrolment(end=300)], "suspended", 400),
    ],
)
def test_someone_has_left_when_their_last_enrolment_stops(enrolments, status, withdrawn):
    (row,) = course_tables(Course("2", 1, END, [Person(10, "Learner", enrolments=enrolments)]), NOW)["roster"]
    assert (row["status"], row.get("withdrawn")) == (status, moment(withdrawn))


def test_tutors_are_the_staff_of_a_learners_groups_or_else_the_teachers():
    people = [
        Person(1, "Learner A", roles=["student"], groups={1: "A", 3: "C"}),
        Person(2, "Learner B", roles=["student"], groups={2: "B"}),
        Person(3, "Teacher", "t@example.org", ["editingteacher"]),
        Person(4, "Tutor A", "a@example.org", ["teacher"], {1: "A"}),
        Person(5, "Tutor C", "c@example.org", ["student", "teacher"], {3: "C"}),
        Person(6, "Former tutor", roles=["teacher"], groups={2: "B"}, enrolments=[Enrolment(suspended=True)]),
        Person(7, "Manager", roles=["manager"], groups={2: "B"}),
    ]
    rows = course_tables(Course("2", people=people), NOW)["roster"]
    assert [(row["group"], row["tutor"], row["tutor_email"]) for row in rows[:2]] == [
        ("A; C", "Tutor A; Tutor C", "a@example.org; c@example.org"),
        ("B", "Teacher", "t@example.org"),
    ]


@pytest.mark.parametrize(
    ("facts", "cells"),
    [
        ({}, {}),
        ({"overrides": [Override(700, group=1, rank=2), Override(600, group=2, rank=1)]}, {"due": moment(600)}),
        ({"overrides": [Override(600, group=1), Override(700, group=2)]}, {"due": moment(700)}),
        ({"overrides": [Override(700, group=1), Override(400, user=10)]}, {"due": moment(400)}),
        ({"overrides": [Override(600, user=10)], "extensions": {10: 800}}, {"due": moment(800)}),
        ({"overrides": [Override(700, group=1), Override(0, group=2)]}, {"score": "excused"}),
        ({"due": 0, "overrides": [Override(700, group=3)]}, {"score": "excused"}),
        ({"submissions": [Submission(450, 10), Submission(400, 10), Submission(1, 11)]}, {"submitted": moment(400)}),
        ({"submissions": [Submission(400, group=2), Submission(1, group=3)]}, {"submitted": moment(400)}),
        ({"grades": {10: Grade(0)}}, {"score": "0.00000"}),
        ({"grades": {10: Grade(0, excluded=True)}}, {"score": "excused"}),
        ({"offline": True}, {"score": "excused"}),
        ({"offline": True, "grades": {10: Grade(6)}}, {"score": "6.00000"}),
    ],
)
def test_what_a_learner_owes(facts, cells):
    assert entry(Item(1, "Essay", **{"due": DUE} | facts), groups=(1, 2)) == cells


@pytest.mark.parametrize(
    ("operator", "conditions", "owed"),
    [
        ("&", [], True),
        ("&", [IN_A, IN_ANY, DATE, {"type": "completion", "cm": 3, "e": 1}], True),
        ("&", [IN_A, IN_B], False),
        ("|", [IN_B, GRADE, IN_A], True),
        ("!&", [IN_A, IN_B], True),
        ("!|", [IN_A, IN_B], False),
        ("!&", [{"op": "!|", "c": [IN_A]}], True),
        ("&", [GRADE], False),
        ("!&", [GRADE], False),
        ("&", [{"type": "completion", "cm": 3, "e": 3}], False),
    ],
)
def test_work_is_owed_only_by_those_whom_its_restrictions_surely_let_in(operator, conditions, owed):
    item = Item(1, "Essay", DUE, availability=json.dumps({"op": operator, "c": conditions}))
    assert entry(item) == ({} if owed else {"score": "excused"})


def test_a_note_counts_the_restrictions_that_cannot_be_checked():
    items = [Item(1, name, availability=json.dumps({"c": [rule]})) for name, rule in (("Resit", GRADE), ("Lab", IN_A))]
    (note,) = unchecked_work([Course("2", items=items)])
    assert "1 item of work (Resit)" in note


def test_hidden_items_are_left_out_and_namesakes_told_apart():
    items = [Item(1, "Essay"), Item(2, "essay"), Item(3, "Quiz"), Item(4, "Quiz", visible=False)]
    rows = course_tables(Course("2", items=items), NOW)["work"]
    assert [row["item"] for row in rows] == ["Essay (1)", "essay (2)", "Quiz"]


@given(st.integers(0, 10**6))
def test_the_order_of_moodles_rows_does_not_matter(seed):
    def course(order):
        draw = random.Random(seed).randrange

        def mixed(rows):
            return order.sample(rows, len(rows))

        roles = ["student", "student", "teacher", "editingteacher"]
        people = [Person(id, f"Person {id}", "", [roles[draw(4)]], {draw(1, 3): "A", 3: "B"}) for id in range(1, 7)]
        overrides = [Override(draw(900), group=group, rank=draw(2)) for group in (1, 2, 3)]
        submissions = [Submission(draw(1, 900), draw(1, 7)) for _ in range(8)]
        items = [Item(id, "Essay", DUE, overrides=mixed(overrides), submissions=mixed(submissions)) for id in (1, 2)]
        return course_tables(Course("2", people=mixed(people), items=mixed(items)), NOW)

    assert course(random.Random(1)) == course(random.Random(2))
