import csv
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta, timezone

import duckdb
import pytest
from canvas_site import NOT_FOUND, TOKEN, UNAUTHORIZED, ZONE, Canvas, Course, ago, utc
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import serving

import stopout
from stopout.connectors import canvas, canvas_api
from stopout.connectors.connector import Site
from stopout.core import events
from stopout.core.errors import StaleError, StopoutError
from stopout.core.settling import settle

REGULARS = range(1, 9)


def course_of(id, days=range(1, 30), **fields):
    course = Course(id, **fields)
    course.enrol(90, "Teacher")
    for user in REGULARS:
        course.enrol(user, days=days)
    return course


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(serving(answer))


def pulled(url, folder, cursor=None):
    return list(canvas.pull(Site("canvas", url, token=TOKEN), cursor or {}, folder))


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listed(home, **options):
    return stopout.run(home=home, as_of=ago(1).date(), **options).to_pandas().set_index("learner_id")


def courses_asked(site):
    return list(dict.fromkeys(int(path.split("/")[4]) for path in site.paths if "/analytics/" in path))


def kept_counts(home):
    """The home's events, each counted once, by learner and time."""
    with duckdb.connect() as db:
        events.attach(db, [str(path) for path in (home / "events").rglob("*.parquet")])
        settle(db)
        found = db.execute("select learner_id, time, sum(count) from events group by all").fetchall()
    return {(int(learner), time.replace(tzinfo=ZONE)): count for learner, time, count in found}


def test_a_class_goes_from_canvas_to_the_list(serve, tmp_path):
    course = course_of(5)
    course.enrol(1, section=2)
    course.enrol(2, state="deleted", section=2)
    course.enrol(10, days=range(12, 30), section=2)
    course.enrol(11, section=3)
    course.enrol(12, state="invited")
    for user, state in enumerate(("inactive", "deleted", "rejected", "completed"), 20):
        course.enrol(user, state=state, days=range(15, 30), changed=14)
    for user, type in enumerate(("StudentView", "Observer", "Designer"), 30):
        course.enrol(user, type, days=[20])
    course.enrol(91, "Ta", section=2)
    course.enrol(92, "Teacher", state="deleted")
    course.assign(1, "Essay", ago(9, 23, 59))
    for user in REGULARS:
        course.submit(1, user, submitted_at=utc(ago(10)))
    course.submit(1, 10, missing=True)
    course.views[3][ago(3, 23)] = 2

    url = serve(Canvas(course))
    connected = stopout.connect("canvas", url, home=tmp_path, token=TOKEN)
    assert "Found 1 course: 5 (Pottery 5)." in connected.notes
    assert kept_counts(tmp_path)[3, ago(3, 23)] == 2

    table = listed(tmp_path, top=3)
    assert sorted(map(int, table.index[~table["withdrawn"]])) == [*REGULARS, 10, 11, 12]
    assert table.index[table["withdrawn"]].tolist() == ["23"]
    assert table.loc[["11", "12"], "status"].tolist() == ["not_started"] * 2
    assert table.loc["10", "last_seen"].date() == ago(12).date()
    assert table.index[table["reasons"].str.contains("Essay", na=False)].tolist() == ["10"]
    assert table.loc["1", ["name", "email", "group"]].tolist() == ["Student 1", "1@example.org", "Section 1; Section 2"]
    assert table.loc[["1", "2", "10", "11"], ["tutor", "tutor_email"]].to_numpy().tolist() == [
        ["Ta 91; Teacher 90", "91@example.org; 90@example.org"],
        ["Teacher 90", "90@example.org"],
        ["Ta 91", "91@example.org"],
        ["Teacher 90", "90@example.org"],
    ]


def test_counts_that_grow_or_come_late_are_kept_once(serve, tmp_path):
    course = course_of(5, days=[3, 4])
    course.came(1, ago(2, 15, 40))
    course.participations[2] = [(ago(3, 10, 5), "https://example.org/courses/5/quizzes/1")] * 2
    stopout.connect("canvas", serve(Canvas(course)), home=tmp_path, token=TOKEN)
    expected = {(user, ago(day)): 3 for user in REGULARS for day in (3, 4)} | {(2, ago(3, 10, 5)): 2}
    assert kept_counts(tmp_path) == expected | {(1, ago(2, 15)): 1}
    assert stopout.pull(home=tmp_path).new_rows == 0

    course.views[1] |= {ago(2, 15): 6, ago(3): 5, ago(20): 1}
    del course.views[4][ago(4)]
    assert stopout.pull(home=tmp_path).new_rows == 3
    assert kept_counts(tmp_path) == expected | {(1, ago(2, 15)): 6, (1, ago(3)): 5, (1, ago(20)): 1}


@settings(max_examples=8)
@given(st.dictionaries(st.integers(0, 5000), st.integers(1, 99), min_size=1), st.sampled_from([-420, 0, 330, 345]))
def test_the_log_does_not_depend_on_the_zone_of_the_tokens_owner(tmp_path, counts, offset):
    views = {datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=hour): count for hour, count in counts.items()}
    course = Course(5)
    course.enrol(1)
    course.views[1] = {time.astimezone(timezone(timedelta(minutes=offset))): count for time, count in views.items()}
    course.came(1, max(views) + timedelta(minutes=59))
    with serving(Canvas(course)) as url:
        log = rows(pulled(url, tmp_path)[0].log[0])
    assert {row["time"]: int(row["count"]) for row in log} == {utc(time): count for time, count in views.items()}


def test_an_interrupted_pull_keeps_whole_courses_and_goes_on_at_the_next(serve, tmp_path):
    site = Canvas(course_of(5), course_of(6), course_of(7, role="ta"))
    stopout.connect("canvas", serve(site), home=tmp_path, token=TOKEN, pull=False)
    site.instead = lambda request: request.path.endswith("6/analytics/users/4/activity") and (500, {}, "")
    with pytest.raises(StaleError, match="HTTP 500"):
        listed(tmp_path)
    assert set(kept_counts(tmp_path).values()) == {3}

    site.instead, site.paths = lambda request: None, []
    assert len(listed(tmp_path)) == 3 * len(REGULARS)
    assert courses_asked(site) == [6, 5]
    assert set(kept_counts(tmp_path).values()) == {9}


def test_after_a_long_interruption_no_course_is_left_behind(serve, tmp_path, monkeypatch):
    site = Canvas(course_of(5), course_of(6))
    url = serve(site)
    cursor, site.paths = pulled(url, tmp_path)[0].cursor, []
    monkeypatch.setattr(canvas, "_now", lambda: datetime.now(UTC) + timedelta(days=1))
    pulled(url, tmp_path, cursor)
    assert courses_asked(site) == [5, 6]


def test_a_long_finished_course_is_fetched_again_only_if_it_is_reopened(serve, tmp_path):
    over = {"term": {"start_at": utc(ago(200)), "end_at": utc(ago(100))}}
    concluded = course_of(8, [150], about={"workflow_state": "completed"})
    for enrolment in concluded.enrolments:
        enrolment["enrollment_state"] = "completed"
    site = Canvas(course_of(5), course_of(6, [150], about=over), course_of(7, about=over), concluded)
    url = serve(site)
    pieces = pulled(url, tmp_path)
    assert not any(row["withdrawn"] for row in rows(pieces[0].roster))
    assert {(row["course_id"], row["course_title"]) for row in rows(pieces[0].roster)} == {("8", "Pottery 8")}
    site.paths = []
    pulled(url, tmp_path, pieces[-1].cursor)
    assert courses_asked(site) == [7, 5]
    site.courses[6].about = {"term": over["term"] | {"end_at": utc(ago(-30))}}
    pulled(url, tmp_path, pieces[-1].cursor)
    assert 6 in courses_asked(site)


@pytest.mark.parametrize(("applies", "end"), [(True, 300), (False, -30)])
def test_a_courses_own_dates_hold_only_where_it_uses_them(serve, tmp_path, applies, end):
    about = {"end_at": utc(ago(300)), "term": {"end_at": utc(ago(-30))}}
    course = course_of(5, about=about | {"restrict_enrollments_to_course_dates": applies})
    assert rows(pulled(serve(Canvas(course)), tmp_path)[0].courses)[0]["end"] == utc(ago(end))


DUE, EARLY, LATE = utc(ago(9)), utc(ago(11)), utc(ago(5))
MARKED = {"graded_at": LATE, "grader_id": 90}
PAPER = {"submission_types": ["on_paper"]}


@pytest.mark.parametrize(
    ("assignment", "submission", "expected"),
    [
        ({}, {"missing": True}, {"due": DUE}),
        (
            {},
            {"submitted_at": EARLY, "score": 7} | MARKED,
            {"due": DUE, "submitted": EARLY, "score": "7", "marked": LATE},
        ),
        ({}, {"submitted_at": LATE, "submission_history": [{"submitted_at": EARLY}]}, {"due": DUE, "submitted": EARLY}),
        ({}, {"cached_due_date": LATE}, {"due": LATE}),
        ({}, {"cached_due_date": None}, {"score": "excused"}),
        ({}, {"excused": True}, {"score": "excused"}),
        ({}, {"assignment_visible": False}, {"score": "excused"}),
        ({}, None, {"score": "excused"}),
        ({}, {"late_policy_status": "extended"}, {"score": "excused"}),
        ({}, {"missing": True, "score": 5, "graded_at": LATE}, {"due": DUE}),
        ({}, {"missing": True, "score": 0} | MARKED, {"due": DUE, "score": "0", "marked": LATE}),
        ({}, {"missing": True, "score": 6} | MARKED, {"due": DUE, "submitted": DUE, "score": "6", "marked": LATE}),
        (PAPER, {}, {"score": "excused"}),
        (PAPER, {"late_policy_status": "missing", "missing": True}, {"due": DUE}),
        (
            PAPER,
            {"score": 0, "grade": "complete"} | MARKED,
            {"due": DUE, "submitted": DUE, "score": "0", "marked": LATE},
        ),
    ],
)
def test_a_submission_becomes_its_row_of_work(serve, tmp_path, assignment, submission, expected):
    course = Course(5)
    course.enrol(1, days=[1])
    course.assign(1, "Essay", ago(9), **assignment)
    if submission is not None:
        course.submit(1, 1, **submission)
    _, row = rows(pulled(serve(Canvas(course)), tmp_path)[0].work)
    assert {name: row[name] for name in ("due", "submitted", "score", "marked") if row[name]} == expected


def test_only_published_graded_work_is_set_and_namesakes_stay_apart(serve, tmp_path):
    course = course_of(5)
    course.assign(1, "Quiz", ago(9))
    course.assign(2, "quiz", ago(2), omit_from_final_grade=True)
    course.assign(3, "Draft", ago(9), published=False)
    course.assign(4, "Reading", ago(9), submission_types=["not_graded"])
    items = [row for row in rows(pulled(serve(Canvas(course)), tmp_path)[0].work) if not row["learner_id"]]
    assert [(row["item"], row["weight"]) for row in items] == [("Quiz (1)", "10"), ("quiz (2)", "0")]


def test_the_address_of_a_course_means_that_course(serve, tmp_path):
    site = Canvas(course_of(5), course_of(6))
    stopout.connect("canvas", f"{serve(site)}/courses/5/modules", home=tmp_path, token=TOKEN)
    assert courses_asked(site) == [5]


@pytest.mark.parametrize(
    ("fields", "settings", "message"),
    [
        ({}, {"token": "7~expired"}, "does not accept the token"),
        ({}, {"token": "7~cut\N{HORIZONTAL ELLIPSIS}"}, "copied whole"),
        ({"role": "student"}, {}, "teaches no published course"),
        ({"role": "student"}, {"course": ["5"]}, "Grades - view all grades"),
        ({"analytics": NOT_FOUND}, {}, "HTTP 404.*Analytics switched on"),
        ({"analytics": UNAUTHORIZED}, {}, "Analytics - view pages"),
        ({"analytics": (403, *UNAUTHORIZED[1:])}, {}, "Analytics - view pages"),
        ({"analytics": (401, {}, "Insufficient scopes on access token.")}, {}, "scope for GET .*/:id/activity"),
        ({"analytics": (200, {}, {"unexpected": 1})}, {}, "does not answer as canvas should"),
        ({"analytics": (200, {}, "<html>Sign in</html>")}, {}, "other than JSON"),
        ({"about": {"workflow_state": "unpublished"}}, {"course": ["5"]}, "not published"),
        ({}, {"course": ["6"]}, "the course's id"),
        ({}, {"course": ["pottery"]}, "goes by the number"),
    ],
)
def test_connecting_names_what_is_missing(serve, tmp_path, fields, settings, message):
    url, settings = serve(Canvas(course_of(5, **fields))), {"token": TOKEN} | settings
    with pytest.raises(StopoutError, match=message) as raised:
        stopout.connect("canvas", url, home=tmp_path, pull=False, **settings)
    assert settings["token"] not in str(raised.value)


def test_a_course_that_was_never_readable_is_left_out_with_a_note(serve, tmp_path):
    site = Canvas(course_of(5), course_of(6, role="ta", analytics=UNAUTHORIZED))
    notes = stopout.connect("canvas", serve(site), home=tmp_path, token=TOKEN).notes
    assert any(note.startswith("Course 6 (Pottery 6) cannot be pulled") for note in notes)
    assert set(kept_counts(tmp_path).values()) == {3}


def test_courses_that_have_not_begun_and_learners_who_leave_do_not_stop_the_list(serve, tmp_path):
    waiting = course_of(6, [], about={"term": {"start_at": utc(ago(-7))}})
    waiting.assign(1, "Essay", ago(-20))
    site = Canvas(course_of(5), waiting, Course(7))
    stopout.connect("canvas", serve(site), home=tmp_path, token=TOKEN)
    site.courses[5].enrolments[1] |= {"enrollment_state": "inactive", "updated_at": utc(ago(1, 23))}
    table = listed(tmp_path)
    assert table["course_id"].tolist() == ["5"] * len(REGULARS)
    assert table.index[table["withdrawn"]].tolist() == ["1"]


def stall(course):
    for user in REGULARS:
        course.came(user, ago(1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (stall, "no page views after .* 8 learners came"),
        (lambda course: setattr(course, "analytics", NOT_FOUND), "Analytics switched on"),
        (lambda course: setattr(course, "role", "student"), "no longer teaches"),
    ],
)
def test_a_running_course_that_can_no_longer_be_read_fails_the_pull(serve, tmp_path, change, message):
    site = Canvas(course_of(5), course_of(6, range(8, 30)))
    url = serve(site)
    cursor = pulled(url, tmp_path)[-1].cursor
    change(site.courses[6])
    with pytest.raises(StopoutError, match=message):
        pulled(url, tmp_path, cursor)


@pytest.mark.parametrize("status", [403, 429])
def test_a_throttled_request_is_made_again(serve, tmp_path, monkeypatch, status):
    site, waits = Canvas(course_of(5, [1])), []
    refusals = [(status, {}, "403 Forbidden (Rate Limit Exceeded)")] * 3
    site.instead = lambda request: "users/4/" in request.path and refusals and refusals.pop()
    monkeypatch.setattr(canvas_api.time, "sleep", waits.append)
    assert len(rows(pulled(serve(site), tmp_path)[0].log[0])) == len(REGULARS)
    assert waits[-2] < waits[-1]


def test_throttling_without_end_is_not_taken_for_a_missing_right(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(canvas_api, "THROTTLE_WAITS", (0, 0))
    with pytest.raises(StopoutError, match="rate limit"):
        pulled(serve(Canvas(course_of(5, analytics=(403, {}, "403 Forbidden (Rate Limit Exceeded)")))), tmp_path)


def test_pages_that_go_round_in_a_circle_stop_the_pull(serve, tmp_path):
    url = serve(lambda request: (200, {"Link": f'<{request.origin}{request.path}?page=2>; rel="next"'}, []))
    with pytest.raises(StopoutError, match="same page"):
        pulled(url, tmp_path)


@pytest.mark.parametrize(("status", "header", "form"), [(200, "Link", '<{}>; rel="next"'), (302, "Location", "{}")])
def test_a_link_or_a_redirect_to_another_server_is_not_followed(serve, tmp_path, status, header, form):
    site, other = Canvas(course_of(5)), Canvas()
    stopout.connect("canvas", serve(site), home=tmp_path, token=TOKEN, pull=False)
    answer = status, {header: form.format(f"{serve(other)}/api/v1/courses/5/enrollments")}, []
    site.instead = lambda request: request.path.endswith("/enrollments") and answer
    with pytest.raises(StaleError, match="Nothing was sent there"):
        stopout.pull(home=tmp_path)
    assert other.paths == []
