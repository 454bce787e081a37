import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reported_signs import signs

from stopout import StopoutError

COURSE = {"id": "https://lms.example.org/course/course-v1:A+B+C", "definition": {"type": "http://a.example/course"}}
MOODLE = "http://lrs.learninglocker.net/define/extensions/info"
AS = "https://yetanalytics.com/profiles/prepositions/concepts/context-extensions/as"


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
    assert result.events == [("course-v1:A+B+C", "5", "2024-03-13 10:00:00", kind) for kind in ("access", "video")]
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
    assert (result.times, result.left_out) == (["2024-03-13 10:00:00"], {"voided": 2, "repeated event id": 1})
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
    with pytest.raises(StopoutError, match=r"outside any course.*`column` course_id="):
        read(path)
    assert read(path, column=["course_id="]).events[0][0] == "course"


VIEW = r"\mod_page\event\course_module_viewed"


def agent(name):
    return {"account": {"homePage": "https://lms.example.org", "name": name}}


@pytest.mark.parametrize(
    ("timestamp", "expected"),
    [
        ("2024-03-23T10:00:00Z", "2024-03-13 10:00:00"),
        ("2024-03-13T13:00:00Z", "2024-03-13 10:00:00"),
        ("2024-03-13T10:00:30Z", "2024-03-13 10:00:30"),
        ("2024-03-13T19:00:00", "2024-03-13 19:00:00"),
        ("2024-03-01T10:00:00Z", "2024-03-01 10:00:00"),
    ],
)
def test_nothing_happens_after_it_was_stored(timestamp, expected, read, write):
    assert read(write([statement("a", timestamp=timestamp, stored="2024-03-13T10:00:00Z")])).times == [expected]


def test_ids_match_in_any_case(read, write):
    lines = [statement("ab"), statement("AB"), statement("cd", user="6"), statement("v", "voided", object={"id": "CD"})]
    assert [each[1] for each in read(write(lines)).events] == ["5"]


def test_each_member_of_a_group_is_active_once(read, write):
    team = statement("a", "submit", actor={"objectType": "Group", "member": [agent("6"), agent("7")]})
    result = read(write([team, team, statement("b", actor={"objectType": "Group", "mbox": "mailto:team@example.org"})]))
    assert ([each[1] for each in result.events], result.left_out["names no learner"]) == (["6", "7"], 1)


def test_progress_in_a_block_is_activity_and_progress_in_what_holds_it_is_not(read, write):
    blocks = [{"id": f"https://x.example/block-v1:A+B+C+type@{type}+block@1"} for type in ("html", "video", "chapter")]
    lines = [statement(str(at), "progressed", object=block) for at, block in enumerate(blocks)]
    assert read(write(lines)).kinds == ["access", "video"]


def test_moodles_guest_is_no_learner_but_another_platforms_first_user_is(read, write):
    guests = [statement(user, user=user, moodle=VIEW) for user in ("1", "guest", "5")]
    assert read(write(guests)).learners == ["5"]
    assert read(write([statement("a", user="1")])).learners == ["1"]


def test_what_a_teacher_does_while_logged_in_as_a_learner_is_not_the_learners(read, write):
    def at(clock, user, verb="viewed", moodle=VIEW):
        return statement(clock, verb, user=user, moodle=moodle, timestamp=f"2024-03-13T{clock}:00Z")

    def log_in_as(clock):
        line = at(clock, "2", "login", r"\core\event\user_loggedinas")
        line["context"]["extensions"][AS] = agent("5")
        return line

    own_log_in = at("15:10", "5", "login", r"\core\event\user_loggedin")
    lines = [at("09:00", "5"), log_in_as("10:00"), at("10:05", "5"), at("10:06", "6"), at("13:00", "5")]
    result = read(write([*lines, log_in_as("15:00"), at("15:05", "5"), own_log_in, at("15:15", "5")]))
    assert [time[11:16] for time in result.times] == ["09:00", "10:06", "13:00", "15:15"]
    assert result.left_out["logged in as someone else"] == 2


def test_what_the_rows_show_about_people(write):
    lines = [
        statement("a", "registered", "course", "6"),
        statement("b", "suspended", "course", "7", moodle=r"\core\event\user_enrolment_updated"),
        statement("c", "suspended", "lesson", "8"),
        statement("d", "completed", "attempt", moodle=r"\mod_quiz\event\attempt_submitted"),
        statement("e", "submit", "feedback", "9", moodle=r"\mod_feedback\event\response_submitted"),
    ]
    assert signs(write(lines)) == {("6", "ENROLLED"), ("7", "WITHDRAWN"), ("5", "HANDED_IN", "item")}


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.none() | st.integers(0, 9)), min_size=1, max_size=6), st.integers(1, 18)
)
def test_a_statement_counts_from_its_own_day_until_the_day_it_is_voided(read, tmp_path_factory, lives, today):
    def on(day):
        return {"timestamp": f"2024-03-{day:02}T10:00:00Z"}

    lines, expected = [], []
    for number, (day, lasts) in enumerate(lives):
        lines.append(statement(f"s{number}", user=str(number), **on(day)))
        if lasts is not None:
            lines.append(statement(f"v{number}", "voided", object={"id": f"s{number}"}, **on(day + lasts)))
        if day <= today and (lasts is None or today < day + lasts):
            expected.append(str(number))
    path = tmp_path_factory.mktemp("voiding") / "statements.json"
    path.write_text(json.dumps(lines))
    assert read(path, as_of=date(2024, 3, today), check=False).learners == expected
