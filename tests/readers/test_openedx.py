import gzip
import json

import pytest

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
