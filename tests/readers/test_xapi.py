import json
from datetime import date

import pytest

from stopout import StopoutError

COURSE = {"id": "https://lms.example.org/course/course-v1:A+B+C", "definition": {"type": "http://a.example/course"}}
MOODLE = "http://lrs.learninglocker.net/define/extensions/info"


def statement(id, verb="viewed", type="page", user="5", home="https://lms.example.org", moodle=None, **fields):
    site = {"id": "site", "definition": {"type": "http://a.example/course-category"}}
    context = {"contextActivities": {"parent": [site], "grouping": COURSE}}
    return {
        "id": id,
        "timestamp": "2024-03-13T10:00:00+01:00",
        "actor": {"account": {"homePage": home, "name": user}},
        "verb": {"id": f"http://a.example/verbs/{verb}"},
        "object": {"id": "item", "definition": {"type": f"http://a.example/{type}"}},
        "context": context | ({"extensions": {MOODLE: {"event_name": moodle}}} if moodle else {}),
    } | fields


CONTAINERS = {
    "lines": lambda both: both,
    "an indented array": lambda both: json.dumps(both, indent=2),
    "one after another": lambda both: "\n".join(json.dumps(each, indent=2) for each in both),
    "a result": lambda both: json.dumps({"statements": both, "more": ""}),
    "an indented result": lambda both: json.dumps({"more": "", "statements": both}, indent=2),
    "pages": lambda both: [{"statements": both[:1], "more": "/next"}, {"statements": both[1:]}],
    "Learning Locker": lambda both: [{"_id": 1, "statement": each} for each in both],
    "Elasticsearch": lambda both: [{"_source": each} for each in both],
    "Aspects as lines": lambda both: [{"event_id": 1, "event": json.dumps(each)} for each in both],
    "Aspects as CSV": lambda both: [
        "event_id,event",
        *('1,"' + json.dumps(each).replace('"', '""') + '"' for each in both),
    ],
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container(container, read, write):
    result = read(write(CONTAINERS[container]([statement("a"), statement("b", "played", "video")])))
    assert result.events == [("course-v1:A+B+C", "5", "2024-03-13 09:00:00", kind) for kind in ("access", "video")]
    assert result.log.notes == []


def test_a_single_page_of_a_result_is_pointed_out(read, write):
    assert "one page" in read(write(json.dumps({"statements": [statement("a")], "more": "/next"}))).log.notes[0]


def test_voiding_and_repeats_reach_across_files_but_not_back_from_the_future(read, write):
    later = {"timestamp": "2024-03-20T10:00:00Z"}
    files = [
        write([statement("a"), statement("b", user="6")]),
        write(json.dumps([statement("v", "voided", object={"id": "b"}, **later), statement("a", **later)])),
    ]
    result = read(files)
    assert (result.times, result.left_out) == (["2024-03-13 09:00:00"], {"voided": 2, "repeated event id": 1})
    assert read(files, as_of=date(2024, 3, 15)).learners == ["5", "6"]


def test_marking_is_neither_the_learners_activity_nor_a_sign_that_they_are_staff(read, write):
    lines = [
        statement("a", "scored", "submission", "6", moodle=r"\mod_assign\event\submission_graded"),
        statement("b", "create", "book", "2", moodle=r"\core\event\course_module_created"),
        statement("c", "registered", user="6"),
        statement("d", "passed", "course", "6"),
        statement("e"),
    ]
    result = read(write(lines))
    assert (result.learners, result.staff) == (["5"], {"2"})


def test_an_account_is_its_name_and_home_together(read, write):
    lines = [
        statement("a"),
        statement("b", home="http://lms.example.org/"),
        statement("c", home="https://other.example.org"),
        statement("d", actor={"mbox": "mailto:Learner@example.org"}),
    ]
    assert read(write(lines)).learners == ["5", "5@other.example.org", "learner@example.org"]


def test_statements_with_no_course_can_be_read_as_one(read, write):
    path = write([statement("a", context={})])
    with pytest.raises(StopoutError, match=r"outside any course.*--column course_id="):
        read(path)
    assert read(path, column=["course_id="]).events[0][0] == "course"
