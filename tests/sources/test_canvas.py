from reported_signs import signs


def request(number, url, **value):
    base = {"timestamp": f"2024-03-13T10:00:{number:02}Z", "user_id": 210700000000005651, "course_id": 7, "url": url}
    value = base | {"web_application_controller": "any", "http_status": "200"} | value
    return {"meta": {"action": "U"}, "key": {"id": f"id{number}"}, "value": value}


def test_web_logs_count_pages_and_not_polling(read, write):
    pages = {
        "/courses/7?from=dashboard": "navigate",
        "/courses/7/assignments/syllabus": "navigate",
        "/courses/7/assignments/3/submissions": "problem",
        "/courses/7/modules/items/4": "access",
        "/api/v1/courses/7/discussion_topics/2": "discussion",
    }
    lines = [request(number, url) for number, url in enumerate(pages)]
    lines += [
        lines[0],
        {"meta": {"action": "D"}, "key": {"id": "gone"}},
        request(10, "/api/v1/courses/7/ping"),
        request(11, "/courses/7/pages/a", real_user_id=2),
        request(12, "/courses/7/gradebook", http_status="401"),
        request(13, "/courses/7/gradebook", user_id=2),
        request(14, "/profile", course_id=None),
    ]
    result = read(write(lines))
    assert (result.kinds, result.learners, result.staff) == (list(pages.values()), ["5651"], {"2"})
    assert len(result.left_out) == 7


def test_activity_reports_overlap_and_repeat_a_student_for_each_section(read, write):
    header = "globalStudentId,studentName,globalCourseId,Section Id,contentType,contentName,pageviewCount,startDate"
    row = "5,A B,7,{},course.pages.page,Welcome,{},2024-03-13"
    monday, tuesday = write([header, row.format(1, 2)]), write([header, row.format(1, 3), row.format(2, 3)])
    assert read([monday, tuesday]).events == [("7", "5", "2024-03-13 00:00:00", "access")] * 3


def test_a_page_may_have_the_name_of_a_polling_call(read, write):
    titles = ("events", "time", "todo", "ping", "page_views")
    lines = [request(number, f"/courses/7/pages/{title}") for number, title in enumerate(titles)]
    result = read(write([*lines, request(9, "/api/v1/courses/7/quizzes/1/submissions/2/events")]))
    assert (result.kinds, result.left_out) == (["access"] * 5, {"background request": 1})


def test_the_two_downloads_of_the_activity_report_name_the_same_people_and_course(read, write):
    direct = [
        "globalStudentId,globalCourseId,contentType,pageviewCount,startDate",
        "98700000000000042,98700000000000003,course.users,1,2024-03-13",
        "98700000000000042,98700000000000003,course.files.file,1,2024-03-14",
    ]
    ordinary = ["User Id,Course Id,Content Type,Times Viewed,Start Date", "42,3,course.files.file,1,2024-03-14"]
    assert read([write(direct), write(ordinary)]).events == [
        ("3", "42", "2024-03-13 00:00:00", "navigate"),
        ("3", "42", "2024-03-14 00:00:00", "access"),
    ]


def test_what_the_rows_show_about_people(write):
    url = "/courses/7/assignments/3/submissions"
    lines = [request(1, url, user_id=5, http_method="POST"), request(2, url, http_method="GET")]
    assert signs(write(lines)) == {("5", "HANDED_IN", "assignments/3")}
    report = ["User Id,Course Id,Content Type,Content Name,Times Viewed,Times Participated,Start Date"]
    report += [f"{user},7,assignment,Essay,1,{times},2024-03-13" for user, times in ((5, 1), (6, 0))]
    assert signs(write(report)) == {("5", "HANDED_IN", "assignment/Essay")}
