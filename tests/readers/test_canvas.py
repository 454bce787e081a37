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
    assert (result.kinds, result.learners, result.staff) == (list(pages.values()), ["210700000000005651"], {"2"})
    assert len(result.left_out) == 7


def test_activity_reports_overlap_and_repeat_a_student_for_each_section(read, write):
    header = "globalStudentId,studentName,globalCourseId,Section Id,contentType,contentName,pageviewCount,startDate"
    row = "5,A B,7,{},course.pages.page,Welcome,{},2024-03-13"
    monday, tuesday = write([header, row.format(1, 2)]), write([header, row.format(1, 3), row.format(2, 3)])
    assert read([monday, tuesday]).events == [("7", "5", "2024-03-13 00:00:00", "access")] * 3
