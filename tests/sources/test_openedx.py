import gzip
import json
from datetime import date, timedelta

import pytest
from reported_signs import signs

import stopout

COURSE = "course-v1:Org+wiki+2024"
PREFIX = "2030-01-01 00:00:00,000 INFO 7 [tracking] [user None] [ip None] logger.py:41 - "


def event(name, source="server", user=5, course=COURSE, **fields):
    context = {"user_id": user, "course_id": course}
    record = {"username": f"u{user}", "time": "2024-03-13T23:30:00.5+00:00", "context": context}
    return record | {"event_type": name.replace("@", course or COURSE), "event_source": source} | fields


@pytest.mark.parametrize("course", [COURSE, "Org/instructor/2024"])
def test_kinds_go_by_the_path_after_the_course(course, read, write):
    expected = {
        "/courses/@/courseware/instructor_bio/": "access",
        "/courses/@/course_wiki": "wiki",
        "/courses/@/discussion/forum": "discussion",
        "/courses/@/progress": "navigate",
        "/courses/@/a_custom_tab/": "other",
        "/xblock/block-v1:Org+wiki+2024+type": "access",
        "edx.video.played": "video",
        "edx.special_exam.timed.attempt.started": "problem",
        "page_close": "page_close",
    }
    lines = [event(name, course=course, time=f"2024-03-13T10:00:0{at}") for at, name in enumerate(expected)]
    assert read(write(lines)).kinds == list(expected.values())


def test_one_answer_counts_once(read, write):
    lines = [
        event("/courses/@/xblock/block/handler/xmodule_handler/problem_check"),
        event("problem_check", "browser", event="input_1=a"),
        event("edx.grades.problem.submitted"),
        event("problem_check", event={"problem_id": "block-1"}),
        event("problem_graded", "browser", event=["a", "b"]),
    ]
    result = read(write(lines))
    assert (result.kinds, result.objects) == (["problem"], {"block-1"})


def test_the_system_and_background_make_nobody_active_and_only_a_loaded_dashboard_shows_staff(read, write):
    lines = [
        event("play_video", "browser"),
        event("/courses/@/instructor"),
        event("problem_rescore", user=6),
        event("problem_check", "task", user=6),
        event("edx.course.enrollment.activated", user=6),
        event("/api/notifications/count/", user=6),
        event("/dashboard", user=6, course=""),
        event("seq_goto", user="", username=""),
        event("/courses/@/instructor/api/list_instructor_tasks", user=2),
    ]
    result = read(write(lines))
    assert (result.learners, len(result.events), result.staff) == (["5"], 1, {"2"})


def test_a_missing_id_or_course_is_found_elsewhere(read, write):
    lines = [
        event("seq_goto"),
        event("seq_next", user=None, username="u5\n"),
        event("seq_prev", course="", page="https://lms.example.org/courses/course-v1%3AOrg%2Bwiki+2024/courseware"),
        event("/courses/@/info", course=""),
    ]
    assert read(write(lines), timezone="Europe/Paris").events == [(COURSE, "5", "2024-03-14 00:30:00", "navigate")] * 4


def test_a_tutor_folder_with_rotated_files_and_cut_lines(read, write, tmp_path):
    old, new = (json.dumps(event("play_video", user=user)) for user in (5, 6))
    write(gzip.compress(f"{PREFIX}{old}\n{PREFIX}{old[:70]}\n".encode()), "tracking.log-20240313.gz")
    write([new, "2024-03-13 10:00:00,000 WARNING 7 [django] slow", PREFIX + new, "# a note"], "tracking.log")
    write([PREFIX + new] * 5, "all.log")
    result = read(tmp_path)
    assert ([event[1] for event in result.events], result.left_out) == (
        ["5", "6", "6"],
        {"broken line": 1, "not an event": 1},
    )


def test_the_old_and_the_new_form_of_a_key_are_one_course(read, write):
    old = "Org/wiki/2024"
    lines = [event("seq_goto"), event("seq_goto", course=old), event(f"/courses/{old}/progress")]
    assert [(each[0], each[3]) for each in read(write(lines)).events] == [(COURSE, "navigate")] * 3


def test_a_custom_courses_blocks_belong_to_it(read, write):
    paths = ("/xblock/ccx-block-v1:A+B+C+ccx@9+type", "/api/course_home/outline/ccx-v1:A+B+C+ccx@9")
    lines = [event("any", course="") | {"event_type": path} for path in paths]
    assert [(each[0], each[3]) for each in read(write(lines)).events] == [
        ("ccx-v1:A+B+C+ccx@9", "access"),
        ("ccx-v1:A+B+C+ccx@9", "navigate"),
    ]


@pytest.mark.parametrize("path", ["/courses/@/masquerade", "/api/instructor/v2/courses/@/instructor_tasks"])
def test_the_calls_of_the_staff_toolbar_and_dashboard_show_staff(path, read, write):
    assert read(write([event("seq_goto"), event(path, user=2)])).staff == {"2"}


def test_a_forum_event_says_who_is_on_the_course_team(read, write):
    roles = {5: [], 6: ["beta_testers"], 2: ["instructor", "staff"]}
    lines = [event("edx.forum.thread.created", user=user, event={"user_course_roles": roles[user]}) for user in roles]
    assert read(write(lines)).staff == {"2"}


def test_the_calls_that_a_page_makes_by_itself_do_not_count(read, write):
    calls = ("courseware-search/enabled/", "courseware-navigation-sidebar/toggles/", "edxnotes/token")
    result = read(write([event("seq_goto"), *(event(f"/courses/@/{call}") for call in calls)]))
    assert (result.kinds, result.left_out) == (["navigate"], {"background request": 3})


def test_the_mobile_app_is_activity_though_its_requests_name_nobody(read, write):
    def completion(user, path):
        payload = {"user_id": user, "course_id": COURSE, "block_id": "block-v1:Org+wiki+2024+type@video+block@v"}
        context = {"user_id": None, "course_id": "", "path": path}
        return event("edx.completion.block_completion.changed", username="", event=payload, context=context)

    lines = [
        completion(6, "/api/completion/v1/completion-batch"),
        completion(7, "/courses/x/xblock/y/handler/publish_completion"),
        event("/api/mobile/v1/course_info/@/updates", course=""),
    ]
    events = [(course, learner, kind) for course, learner, _, kind in read(write(lines)).events]
    assert events == [(COURSE, "5", "navigate"), (COURSE, "6", "video")]


def test_what_the_rows_show_about_people(write):
    def enrolment(change, user):
        payload = {"user_id": user, "course_id": COURSE}
        return event(f"edx.course.enrollment.{change}", user=2, event=payload)

    essay = event("openassessmentblock.create_submission")
    essay["context"]["module"] = {"usage_key": "essay"}
    lines = [enrolment("activated", 6), enrolment("deactivated", 7), enrolment("mode_changed", 8), essay]
    lines += [event("problem_check", user=2), event("/courses/@/about", user=9)]
    assert signs(write(lines)) == {("6", "ENROLLED"), ("7", "WITHDRAWN"), ("5", "HANDED_IN", "essay"), ("9", "VISITOR")}


DAYS = [f"{date(2024, 3, 1) + timedelta(number)}T10:00:00Z" for number in range(0, 30, 2)]
OTHER_COURSE = "course-v1:Org+other+2024"


@pytest.mark.parametrize(
    "stranger",
    [
        [("/courses/@/about", COURSE)],
        [("play_video", COURSE), ("/courses/@/instructor/api/list_instructor_tasks", OTHER_COURSE)],
    ],
    ids=["saw only the public page", "teaches another course"],
)
def test_open_edx_strangers_are_not_put_forward(stranger, write):
    lines = [event("play_video", user=user, time=time) for user in (4, 5, 6) for time in DAYS]
    lines += [event("/courses/@/about", user=4, time=DAYS[0])]
    lines += [event(name, user=9, course=course, time=DAYS[-4]) for name, course in stranger]
    assert sorted(stopout.predict(write(lines)).table["learner_id"]) == ["4", "5", "6"]
