from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import StopoutError
from stopout.options import Options
from stopout.readers import Log
from stopout.readers.rosters import read_roster
from stopout.workspace import open_workspace

DAY = date(2024, 3, 13)


@pytest.fixture(scope="module")
def join(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "roster.csv"

    def join(table, *learners):
        """Each learner is a course, an id and a name."""
        path.write_text(table, encoding="utf-8")
        with open_workspace(threads=1) as workspace:
            roster = read_roster(Log(), Options(roster=path), workspace)
        return roster.join(*np.array(learners, object).reshape(-1, 3).T, DAY)

    return join


def test_learners_are_found_by_id_then_username_email_or_name(join):
    table = (
        "Student ID;Username;E-mail address;First name;Surname;Advisor;Groups;Campus\n"
        "007;a;a@example.org;Ada;One;T;g1;North\n2;b;b@example.org;Bo;Two;T;g1;\n"
        "3;c;c@example.org;Cy;Three;T;g2;\n4;d;d@example.org;Di;Four;U;g2;\n"
    )
    learners = [("c", "007", ""), ("c", "x", "B"), ("c", "C@Example.org", ""), ("c", "y", "Four, Di"), ("c", "7", "")]
    joined = join(table, *learners)
    assert joined.rows.tolist() == [0, 1, 2, 3, -1]
    assert {name: cells[0] for name, cells in joined.columns.items()} == {
        **{"name": "Ada One", "email": "a@example.org", "tutor": "T", "group": "g1"},
        **{"Username": "a", "Campus": "North"},
    }
    assert joined.columns["name"][4] is None


def test_a_name_that_two_share_matches_neither(join):
    table = "id,name\n1,Same\n2,same\n3,Twin\n4,Taken\n"
    learners = [("c", "x", "Same"), ("c", "y", "Twin"), ("c", "z", "Twin"), ("c", "4", "Other"), ("c", "w", "Taken")]
    assert join(table, *learners).rows.tolist() == [-1, -1, -1, 3, -1]


def test_roles_hold_within_their_course(join):
    table = "course,user,role\na,1,Teacher\nb,1,Student\na,2,TaEnrollment\na,3,Auditor\n"
    assert join(table, *[(*key, "") for key in ("a1", "b1", "a2", "a3")]).staff.tolist() == [True, False, True, False]


def test_a_later_withdrawal_is_invisible(join):
    table = "user,status,withdrawn\n1,Withdrawn,13/03/2024\n2,Withdrawn,14/03/2024\n3,Suspended,\n4,Active,yes\n5,,no\n"
    joined = join(table, *[("c", learner, "") for learner in "12345"])
    assert (joined.withdrawn.tolist(), joined.columns) == ([True, False, True, True, False], {})


def test_those_who_never_came_are_the_enrolled_learners_with_no_match(join):
    table = (
        "course,user,role,enrolled,withdrawn\na,came,,,\na,never,,,\na,never,,,\na,teacher,Tutor,,\n"
        "a,gone,,,2024-03-01\na,leaving,,,2024-04-01\na,coming,,2024-04-01,\nb,never,,,\n"
    )
    assert join(table, ("a", "came", "")).never_came(["a"])["learner_id"].tolist() == ["leaving", "never"]


def test_a_row_with_no_course_is_listed_only_where_its_course_is_plain(join):
    joined = join("user\ncame\nnever\n", ("a", "came", ""))
    assert joined.never_came(["a"])["course_id"].tolist() == ["a"]
    assert joined.never_came(["a", "b"])["learner_id"].tolist() == []


def test_a_roster_must_name_its_learners(join):
    with pytest.raises(StopoutError, match=r"needs a column of learners.*colour, size"):
        join("colour,size\nred,1\n")


@given(st.lists(st.sampled_from("abcdefg"), unique=True, min_size=1), st.sets(st.sampled_from("abcdexyz")))
def test_each_person_on_the_roster_either_came_or_never_did(join, enrolled, came):
    joined = join("\n".join(["user", *enrolled]), *[("c", learner.upper(), "") for learner in came])
    assert {enrolled[row] for row in joined.rows if row >= 0} == came & set(enrolled)
    assert joined.never_came(["c"])["learner_id"].tolist() == sorted(set(enrolled) - came)
