from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stopout
from stopout import StopoutError
from stopout.activity.history import open_history
from stopout.core.days import day_number
from stopout.core.options import Options

DAY = day_number(date(2024, 3, 13))
CLASS = {"11": "Ada One", "12": "Bo Two", "13": "Cy Three", "14": "Di Four", "15": "Ed Five"}
NAMED = [("c", *person) for person in CLASS.items()]


class Joined:
    def __init__(self, source, learners):
        keys = np.array(learners, object)[:, :2].T
        self.standing, self.notes = source.people_on(DAY), " ".join(source.reading_notes(DAY))
        self.columns = {name: cells.tolist() for name, cells in self.standing.columns(*keys).items()}
        self.withdrawn = self.standing.withdrawn_among(*keys).tolist()
        self.staff = self.standing.staff[self.standing.census.find(*keys)].tolist()

    def never_came(self, *courses):
        return self.standing.never_came(courses)["learner_id"].tolist()


@pytest.fixture(scope="module")
def join(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "roster.csv"

    def join(table, *learners):
        """Each learner is a course, an id and a name."""
        path.write_text(table, encoding="utf-8")
        log = pd.DataFrame(learners, columns=["course_id", "learner_id", "name"]).assign(time="2024-03-01")
        with open_history(log, Options(roster=path, threads=1)) as source:
            return Joined(source, learners)

    return join


def test_learners_are_found_by_id_username_email_or_name(join):
    table = (
        "Student ID;Username;E-mail address;First name;Surname;Advisor;Groups;Campus\n"
        "007;a;a@example.org;Ada;One;T;g1;North\n2;b;b@example.org;Bo;Two;T;g1;\n"
        "3;c;c@example.org;Cy;Three;T;g2;\n4;d;d@example.org;Di;Four;U;g2;\n"
    )
    learners = [("c", "007", "Ada One"), ("c", "x", "B"), ("c", "c@example.org", ""), ("c", "y", "Four, Di")]
    columns = join(table, *learners, ("c", "7", "")).columns
    assert columns["name"] == ["Ada One", "Bo Two", "Cy Three", "Di Four", None]
    assert {name: cells[0] for name, cells in columns.items()} == {
        **{"name": "Ada One", "email": "a@example.org", "tutor": "T", "group": "g1"},
        **{"Username": "a", "Campus": "North"},
    }


@pytest.mark.parametrize("numbers", [(901, 15, 903, 904, 905), (12, 13, 14, 15, 11), (11, 902, 903, 904, 905)])
def test_an_id_number_that_equals_a_user_id_by_chance_swaps_nobody(join, numbers):
    rows = [f"{number},{name}" for number, name in zip(numbers, CLASS.values(), strict=True)]
    joined = join("\n".join(["ID number,Name", *rows]), *NAMED)
    assert (joined.columns["name"], joined.never_came("c")) == (list(CLASS.values()), [])


def test_a_namesake_with_another_id_is_another_person(join):
    joined = join("user id,name\n11,Ada One\n12,Bo Two\n99,Cy Three\n", *NAMED[:3])
    assert (joined.columns["name"], joined.never_came("c")) == (["Ada One", "Bo Two", None], ["99"])


def test_a_changed_name_is_matched_by_id_and_noted(join):
    joined = join("user id,name\n11,Ada One\n12,B. Two\n13,Cy Married\n", *NAMED[:3])
    assert joined.columns["name"][2] == "Cy Married"
    assert "another name than the log for 1 person" in joined.notes


def test_namesakes_get_nobodys_address_and_are_not_listed_as_absent(join):
    table = ',"Email address"\nSam Same,a@example.org\nSam Same,b@example.org\n'
    table += "Ada One,c@example.org\nNo Show,d@example.org\n"
    joined = join(table, ("c", "1", "Sam Same"), ("c", "2", "Sam Same"), ("c", "3", "Ada One"))
    assert (joined.columns["email"], joined.never_came("c")) == ([None, None, "c@example.org"], ["d@example.org"])
    assert "cannot tell apart 2 people" in joined.notes


@pytest.mark.parametrize(
    ("table", "learners", "message"),
    [
        ("colour,size\nred,1\n", NAMED, "needs a column of learners.*colour, size"),
        ("name,email\nAda One,a@example.org\n", [("c", "11", "")], "matches nobody.*no names"),
        ("course,user id\nother,11\n", NAMED, "none of the log's courses"),
        ("user id,name\n11,Pat Six\n12,Quin Seven\n", NAMED, "same id to different people"),
        ("user id,name\n11,Bo Two\n12,Ada One\n13,Cy Three\n14,Di Four\n15,Ed Five\n", NAMED, "same id to different"),
        ("ID number\n11\n902\n903\n904\n", [("c", each, "") for each in CLASS], "rule out chance"),
    ],
)
def test_a_roster_that_cannot_be_this_logs_is_refused(join, table, learners, message):
    with pytest.raises(StopoutError, match=message):
        join(table, *learners)


def test_ids_and_courses_match_in_each_platforms_spellings(join):
    table = "course,user id,tutor\nKiln/G1/2025,31230000000000044,T\nPOTTERY,Ada@Example.org,U\n"
    joined = join(table, ("course-v1:Kiln+G1+2025", "44", ""), ("pottery", "ada@example.org", ""))
    assert joined.columns["tutor"] == ["T", "U"]


def test_a_name_matches_however_it_was_typed(join):
    joined = join("name,tutor\nONE\u00a0Ada,T\n\uff22o Twó,U\n", *NAMED[:2])
    assert joined.columns["tutor"] == ["T", "U"]


def test_roles_hold_within_their_course_and_match_whole(join):
    table = "course,user,role\na,1,Teacher\nb,1,Student\na,2,TaEnrollment\na,3,Auditor\na,4,Design student\n"
    joined = join(table, *[(*key, "") for key in ("a1", "b1", "a2", "a3", "a4")])
    assert joined.staff == [True, False, True, False, False]
    assert 'not understood: "Design student"' in joined.notes
    assert "Left out 2 people as staff" in joined.notes


def test_a_later_withdrawal_is_invisible(join):
    table = "user,status,withdrawn\n1,Withdrawn,13/03/2024\n2,Withdrawn,14/03/2024\n3,Suspended,\n4,Active,yes\n5,,no\n"
    joined = join(table + "6,Not withdrawn,NULL\n7,,-\n8,,#N/A\n", *[("c", learner, "") for learner in "12345678"])
    assert (joined.withdrawn, joined.columns) == ([True, False, True, True, False, False, False, False], {})


def test_a_withdrawal_may_be_a_time_with_a_zone(join):
    assert join("user,unenrolled_at\n11,2024-03-02 10:00:00 UTC\n12,\n", *NAMED[:2]).withdrawn == [True, False]


def test_those_who_never_came_are_the_enrolled_learners_with_no_match(join):
    table = (
        "course,user,role,enrolled,withdrawn\na,came,,,\na,never,,,\na,never,,,\na,teacher,Tutor,,\n"
        "a,gone,,,2024-03-01\na,leaving,,,2024-04-01\na,coming,,2024-04-01,\nb,never,,,\n"
    )
    assert join(table, ("a", "came", "")).never_came("a") == ["leaving", "never"]


def test_a_row_with_no_course_is_listed_only_where_its_course_is_plain(join):
    joined = join("user\ncame\nnever\n", ("a", "came", ""), ("b", "came", ""))
    assert (joined.never_came("a"), joined.never_came("a", "b")) == (["never"], [])


@settings(max_examples=8)
@given(st.sets(st.sampled_from("bcdefg")), st.sets(st.sampled_from("bcdexyz")))
def test_each_person_on_the_roster_either_came_or_never_did(join, enrolled, came):
    came = ["a", *sorted(came)]
    table = "\n".join(["user,tutor", *(f"{each},of {each}" for each in ["a", *sorted(enrolled)])])
    joined = join(table, *[("c", learner.upper(), "") for learner in came])
    assert joined.columns["tutor"] == [f"of {each}" if each in {"a", *enrolled} else None for each in came]
    assert joined.never_came("c") == sorted(enrolled - set(came))


def test_a_roster_adds_to_a_data_sets_own_enrolments(tmp_path):
    run, data = "code_module,code_presentation,id_student", tmp_path / "data"
    data.mkdir()
    clicks = "".join(f"A,2014J,{student},1,{day},1\n" for student in (1, 2) for day in range(9))
    (data / "studentVle.csv").write_text(f"{run},id_site,date,sum_click\n{clicks}")
    (data / "vle.csv").write_text("id_site,activity_type\n1,page\n")
    (data / "studentRegistration.csv").write_text(
        f"{run},date_registration,date_unregistration\nA,2014J,1,0,\nA,2014J,2,0,5\nA,2014J,3,0,\nA,2014J,4,0,1\n"
    )
    roster = pd.DataFrame({"id_student": [1, 2, 3, 4], "tutor": list("TUVW")})
    table = stopout.predict(data, roster=roster, as_of="2014-10-09").to_pandas().sort_values("learner_id")
    assert table[["learner_id", "status", "withdrawn", "tutor"]].to_numpy().tolist() == [
        ["1", "active", False, "T"],
        ["2", "active", True, "U"],
        ["3", "not_started", False, "V"],
    ]
