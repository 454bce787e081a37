"""What Moodle's logs show of who is a learner, staff or withdrawn."""

import pytest
from moodle_rows import dumped, report, row, visit

import stopout
from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.sources.loading import open_events


def signs(path, column="object"):
    with open_events(path, Options(threads=1), check=False) as loaded:
        query = f"select coalesce(learner_id, name), sign, {column} from rows_read where sign is not null"
        return {(person, Sign(sign), other) for person, sign, other in loaded.workspace.db.execute(query).fetchall()}


def gives(role, user, **cells):
    did = f"assigned the role with id '{role}' to the user with id '{user}'"
    return row(2, did, "Role assigned", affected=f"User {user}", **cells)


def takes(role, user, **cells):
    did = f"unassigned the role with id '{role}' from the user with id '{user}'"
    return row(2, did, "Role unassigned", affected=f"User {user}", **cells)


def enrols(user, method="manual", verb="enrolled", **cells):
    did = f"{verb} the user with id '{user}' using the enrolment method '{method}' in the course with id '9'"
    return row(2, did, f"User {verb}", affected=f"User {user}", **cells)


def hands_in(user, **cells):
    did = "has submitted the submission with id '1' for the assignment with course module id '32'"
    return row(user, did, "A submission has been submitted.", "Assignment", context="Assignment: Bowl", **cells)


SHOWN = {
    *(("2", Sign.CREATED_COURSE), ("3", Sign.STAFF_ROLE), ("4", Sign.STAFF_ROLE_ENDED), ("5", Sign.LEARNER_ROLE)),
    *(("6", Sign.OTHER_ROLE), ("7", Sign.WITHDRAWN), ("8", Sign.WITHDRAWN), ("9", Sign.ENROLLED)),
    *(("10", Sign.HANDED_IN), ("11", Sign.HANDED_IN), ("2", Sign.STAFF_ACTION)),
}


def test_the_signs_in_a_report_are_about_the_affected_user(write):
    finishes = "has submitted the attempt with id '4' for the quiz with course module id '33'"
    rows = [
        row(2, "created the course with id '9'", "Course created"),
        *(gives(3, 3), takes(4, 4), gives(5, 5), gives(12, 6), takes(5, 7), enrols(8, verb="unenrolled")),
        enrols(9, "cohort", origin="cli"),
        hands_in(10),
        row(11, finishes, "Quiz attempt submitted", "Quiz", context="Quiz: Glazes", affected="User 11"),
        *(gives(3, 20, context="Forum: Kilns"), enrols(21), hands_in(2, affected="User 22")),
        *(hands_in(23, name="User 2 as User 23"), visit(2)),
    ]
    path = write(report(rows))
    assert signs(path, "name") == {(user, sign, f"User {user}") for user, sign in SHOWN}
    assert {(user, item) for user, _, item in signs(path) if item} == {("6", "12"), ("10", "32"), ("11", "33")}


def test_the_signs_in_the_log_table_are_about_the_related_user(write):
    def change(event, user, role=1, **cells):
        return dumped(rf"\core\event\{event}", 2, related=user, objectid=role, **{"context": 50} | cells)

    rows = [
        change("course_created", "NULL"),
        *(change("role_assigned", user, role) for user, role in ((3, 3), (5, 5), (6, 12))),
        *(change("role_unassigned", user, role) for user, role in ((4, 4), (7, 5))),
        change("user_enrolment_deleted", 8),
        change("user_enrolment_created", 9, origin="cli", other="cohort"),
        dumped(r"\mod_assign\event\assessable_submitted", 10),
        dumped(r"\mod_quiz\event\attempt_submitted", 11, related=11),
        change("role_assigned", 20, 3, context=70),
        change("user_enrolment_created", 21, other="manual"),
        dumped(r"\mod_quiz\event\attempt_submitted", 2, related=22),
        dumped(r"\mod_assign\event\assessable_submitted", 23, real=2),
        change("user_enrolment_deleted", 24, other='"{""lastenrol"":false}"'),
    ]
    items = {"6": "12", "10": "31", "11": "31"}
    assert signs(write(rows)) == {(user, sign, items.get(user)) for user, sign in SHOWN}


def test_a_report_without_descriptions_shows_who_left_and_who_handed_in(write):
    rows = [visit(5), hands_in(6), enrols(7, verb="unenrolled")]
    assert signs(write(report(rows, keep=range(6)))) == {
        *(("User 6", Sign.HANDED_IN, "Assignment: Bowl"), ("User 7", Sign.WITHDRAWN, "Course: Pottery"))
    }


def class_log(*more, role=5, created=True):
    """Twelve students who were given a role on 1 March and visit daily, after any further rows."""
    setting_up = [row(2, "created the course with id '9'", "Course created", time="29/02/24, 09:00")] * created
    given = [gives(role, user, time="1/03/24, 09:00") for user in range(100, 112)]
    visits = [visit(user, time=f"{day}/03/24, 10:00") for day in range(20, 3, -1) for user in range(100, 112)]
    return report([*more, *visits, *given, *setting_up])


def listed(path, **options):
    return {int(learner) for learner in stopout.predict(path, **options).table["learner_id"]}


@pytest.mark.parametrize("class_role", [5, 13])
def test_a_sites_own_role_shows_staff_only_where_few_hold_it(class_role, write):
    rows = [visit(50, time="19/03/24, 10:00"), gives(10, 50, time="2/03/24, 09:00")]
    assert listed(write(class_log(*rows, role=class_role))) == set(range(100, 112))
    working = hands_in(50, time="19/03/24, 11:00")
    assert listed(write(class_log(working, *rows, role=class_role))) == {50, *range(100, 112)}


def test_someone_never_enrolled_is_a_visitor_only_if_the_log_is_whole(write):
    looks_in = visit(50, time="19/03/24, 10:00")
    assert 50 not in listed(write(class_log(looks_in)))
    assert 50 in listed(write(class_log(looks_in, created=False)))


def test_an_unenrolled_learner_is_withdrawn_from_then_on(write):
    path = write(class_log(enrols(100, verb="unenrolled", time="20/03/24, 11:00"), visit(101, time="22/03/24, 10:00")))
    for day, withdrawn in (("2024-03-19", []), ("2024-03-21", ["100"])):
        table = stopout.predict(path, as_of=day).table
        assert list(table["learner_id"][table["withdrawn"]]) == withdrawn


def test_recording_ones_own_attendance_is_a_learners_activity(read, write):
    def attendance(who, user, event):
        did = f"{who} with id {user} took attendance with instanceid 12"
        return ["13/03/24, 08:05", "-", "-", "Attendance: Studio", "Attendance", event, did, "web", ""]

    rows = [attendance("Student", 5, "Attendance taken by student"), attendance("User", 2, "Attendance taken")]
    by_class = [
        dumped(r"\mod_attendance\event\attendance_taken_by_student", 5, level=1),
        dumped(r"\mod_attendance\event\attendance_taken", 2, level=1),
    ]
    for result in (read(write(report(rows))), read(write(by_class))):
        assert (result.learners, result.staff) == (["5"], {"2"})
