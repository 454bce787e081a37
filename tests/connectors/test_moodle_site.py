import csv
import time
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from connectors.moodle_stand_in import DAY, HTML, PASSWORD, Invented, Replayed, error
from connectors.moodle_truth import assert_matches_truth
from loopback import serving

import stopout
from stopout.connectors import moodle_site
from stopout.connectors.connector import Site
from stopout.core.errors import StaleError, StopoutError


@pytest.fixture(autouse=True)
def password_in_environment(monkeypatch):
    monkeypatch.setenv("STOPOUT_PASSWORD", PASSWORD)
    monkeypatch.delenv("STOPOUT_TOKEN", raising=False)


@pytest.fixture
def moodle():
    site = Invented()
    with serving(site) as site.url:
        yield site


@pytest.fixture
def real(data):
    site = Replayed(data / "moodle-site")
    with serving(site) as site.url:
        yield site


def pulled(moodle, folder, cursor=None, **settings):
    """The rows of each table of the one course's piece, and the piece."""
    site = replace(Site("moodle", moodle.url, "teacher", PASSWORD, moodle.token), **settings)
    (result,) = [
        {name: rows_of(getattr(piece, name)) for name in ("roster", "work")}
        | {"log": [row for path in piece.log for row in rows_of(path)], "piece": piece}
        for piece in moodle_site.pull(site, cursor or {}, folder)
    ]
    return result


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def seconds(log):
    return {datetime.fromisoformat(row["Time"]).timestamp() for row in log if row["Event name"] != "Log report viewed"}


def visits(moodle):
    return {at for at, user, *_ in moodle.events if user != 2}


def listed(home):
    rows = stopout.run(home=home, pull=False).to_pandas().to_dict("records")
    return {(row["course_id"], row["learner_id"]): row for row in rows}


def by_hand(moodle, folder):
    path = folder / "download.csv"
    path.write_text(moodle.report({"id": "7"})[2], encoding="utf-8")
    return path


def holds(home, secret):
    return any(secret.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_real_course_matches_the_truth_and_a_second_pull_changes_nothing(real, data, tmp_path):
    stopout.connect("moodle", real.url, home=tmp_path, user="teacher", timezone="Europe/Madrid")
    assert_matches_truth(tmp_path, data)
    before = stopout.run(home=tmp_path, pull=False).to_pandas()
    assert stopout.pull(home=tmp_path).new_rows == 0
    assert stopout.run(home=tmp_path).to_pandas().equals(before)
    assert holds(tmp_path, real.token) and not holds(tmp_path, PASSWORD)


def test_a_real_download_added_by_hand_meets_the_course_of_a_non_editing_teachers_token(real, data, tmp_path):
    real.editing = False
    connected = stopout.connect("moodle", real.url, home=tmp_path, token=real.token, timezone="Europe/Madrid")
    assert any("add it by hand" in note for note in connected.notes) and not real.downloads
    stopout.add(real.download, home=tmp_path)
    assert_matches_truth(tmp_path, data)


@pytest.mark.parametrize(
    ("function", "saved", "said"),
    [
        ("mod_assign_get_submissions", "error_student_token", "No access rights in module context"),
        ("mod_assign_get_user_flags", "error_function_not_in_service", "refused mod_assign_get_user_flags"),
        ("core_enrol_get_enrolled_users", "error_not_enrolled", "not accessible"),
        ("core_webservice_get_site_info", "error_bad_token", "has expired"),
    ],
)
def test_real_refusals_are_named(real, function, saved, said):
    real.answers[function] = real.saved(saved)
    with pytest.raises(StopoutError, match=said):
        moodle_site.check(Site("moodle", real.url, token=real.token, courses=["2"]))


def test_pulls_lose_and_double_nothing_through_a_rename_a_failure_and_a_new_token(moodle, tmp_path, monkeypatch):
    home = tmp_path / "home"
    assert (
        stopout.connect("moodle", moodle.url, home=home, user="teacher").new_rows == len(visits(moodle)) + 1
    )  # and its own download
    assert holds(home, "first-token") and not holds(home, PASSWORD)

    moodle.title, moodle.token = "Joinery", "second-token"
    for _ in range(2):
        moodle.visit(15, moodle.now - 1)
    moodle.answers["mod_assign_get_submissions"] = {
        "assignments": [],
        "warnings": [{"item": "assignment", "warningcode": "1", "message": "No access rights"}],
    }
    with pytest.raises(StaleError, match="No access rights"):
        stopout.run(home=home)
    moodle.answers, moodle.downloads = {}, []
    assert [stopout.pull(home=home).new_rows for _ in range(2)] == [2, 0]
    assert all("date" in query or "edulevel" in query for query in moodle.downloads)

    rows = listed(home)
    assert rows.keys() == {("7", str(user)) for user in range(11, 18)}
    assert rows["7", "17"]["status"] == "not_started" and rows["7", "16"]["withdrawn"]
    assert rows["7", "11"]["group"] == "Lathe & Saw"
    last = datetime.fromtimestamp(moodle.now - 1, ZoneInfo(moodle.zone)).date()
    assert str(rows["7", "15"]["last_seen"])[:10] == str(last)

    monkeypatch.delenv("STOPOUT_PASSWORD")
    with pytest.raises(StaleError, match="STOPOUT_PASSWORD"):
        stopout.pull(home=home)


@pytest.mark.parametrize("connected_first", [True, False])
def test_a_download_added_by_hand_is_of_the_same_course(moodle, tmp_path, connected_first):
    home = tmp_path / "home"
    if connected_first:
        stopout.connect("moodle", moodle.url, home=home, token=moodle.token)
    stopout.add(by_hand(moodle, tmp_path), home=home)
    moodle.visit(11, moodle.now - 5)
    assert stopout.connect("moodle", moodle.url, home=home, user="teacher").new_rows == 2  # with its own download
    rows = listed(home)
    assert len({course for course, _ in rows}) == 1
    assert sorted(row["email"] for row in rows.values()) == [f"p{user}@example.org" for user in range(11, 18)]


@pytest.mark.parametrize(
    ("spelling", "zone"),
    [
        ("{0.day}/{0:%m/%y, %H:%M:%S}", "Pacific/Auckland"),
        ("{0:%m/%d/%y, %I:%M:%S %p}", "America/Los_Angeles"),
        ("{0:%y/%m/%d %H:%M:%S}", "Asia/Kathmandu"),
        ("{0:%d.%m.%Y %H:%M:%S}", "Europe/Berlin"),
    ],
)
def test_a_few_ambiguous_days_get_their_true_times(tmp_path, monkeypatch, spelling, zone):
    now = datetime(2025, 3, 11, 12, tzinfo=UTC).timestamp()
    monkeypatch.setattr(time, "time", lambda: now)
    moodle = Invented(days=8, now=now)
    moodle.spelling, moodle.zone = spelling, zone
    with serving(moodle) as moodle.url:
        assert seconds(pulled(moodle, tmp_path)["log"]) == visits(moodle)
        since = int(now - 3 * DAY)
        # Moodle leaves out both ends of the day that is asked for.
        for second in range(since, int(now), 300):
            moodle.visit(11, second)
        log = pulled(moodle, tmp_path, {"7": {"since": since}})["log"]
    assert len({(row["Time"], row["Description"]) for row in log}) == len(log)
    assert {at for at in visits(moodle) if at >= since} <= seconds(log) < visits(moodle)


def test_a_log_in_another_zone_than_the_homes_is_refused_unless_moodle_states_its_own(moodle, tmp_path):
    moodle.zone = "Asia/Tokyo"
    assert seconds(pulled(moodle, tmp_path, timezone="Asia/Kolkata")["log"]) == visits(moodle)
    moodle.states_zone = False
    with pytest.raises(StopoutError, match=r"3\.5 h ahead of Asia/Kolkata"):
        pulled(moodle, tmp_path, timezone="Asia/Kolkata")
    assert seconds(pulled(moodle, tmp_path, timezone="Asia/Tokyo")["log"]) == visits(moodle)


@pytest.mark.parametrize(
    "cut",
    [
        lambda text: text[: text.index("viewed the course", 2000)],
        lambda text: text + "<div>Fatal error: Maximum execution time exceeded</div>",
        lambda text: "".join(text.splitlines(keepends=True)[:12]),
        lambda text: "".join(text.splitlines(keepends=True)[:120]),
    ],
)
def test_a_download_that_is_cut_short_is_refused(moodle, tmp_path, cut):
    moodle.sent = lambda text, query: text if "date" in query or "edulevel" in query else cut(text)
    with pytest.raises(StopoutError, match="cut short"):
        pulled(moodle, tmp_path)


@pytest.mark.parametrize("days_ago", [None, 8])
def test_an_empty_log_is_refused_if_learners_came(moodle, tmp_path, days_ago):
    moodle.sent = lambda text, query: ""
    with pytest.raises(StopoutError, match="lacks the last visit of 6"):
        pulled(moodle, tmp_path, {"7": {"since": days_ago and moodle.now - days_ago * DAY}})


def test_work_follows_overrides_and_leaves_out_drafts_and_what_is_hidden(moodle, tmp_path):
    moodle.own_dates = {14: int(datetime(2090, 1, 1, tzinfo=UTC).timestamp())}
    words = "The user with id '2' {} the override with id '{}' for the quiz with course module id '32' for the user with id '{}'."  # noqa: E501
    for at, change in enumerate([("created", 1, 14), ("created", 2, 15), ("deleted", 2, 15)]):
        moodle.events.append((moodle.due + at, 2, "Quiz override", words.format(*change)))
    work = pulled(moodle, tmp_path)["work"]
    assert {(row["item"], row["learner_id"]) for row in work if row["submitted"]} == {
        (item, user) for item in ("Joints & glue", "Safety") for user in ("11", "12")
    }
    own = [row for row in work if row["learner_id"] and not row["submitted"]]
    assert [(row["item"], row["learner_id"], row["due"][:4], row["score"]) for row in own] == [
        ("Joints & glue", "14", "2090", ""),
        ("Safety", "14", "", "excused"),
    ]
    assert "Hidden" not in {row["item"] for row in work}


def test_a_non_editing_teacher_of_one_group_gets_that_group_alone_with_its_suspensions(moodle, tmp_path):
    moodle.hidden, moodle.may_ask_suspended = {12, 13}, False
    moodle.events.append((moodle.due, 2, "Enrolled", "The user with id '2' enrolled the user with id '13'."))
    result = pulled(moodle, tmp_path)
    assert [row["learner_id"] for row in result["roster"] if row["status"] == "suspended"] == ["16"]
    assert {row["course_title"] for row in result["roster"]} == {"Wood & Metal"}
    assert {row["User full name"] for row in result["log"] if row["Event name"] != "Log report viewed"} == {
        f"Person {user}" for user in (11, 14, 15, 16)
    }
    assert "6 of the 8 people" in result["piece"].notes[0]
    moodle.hidden = set()
    assert seconds(pulled(moodle, tmp_path, result["piece"].cursor)["log"]) >= visits(moodle)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"password": "wrong", "token": None}, "does not accept that password"),
        ({"password": "wrong"}, "sign-in page .* does not accept that password"),
        ({"password": None}, "STOPOUT_PASSWORD"),
        ({"user": None, "password": None, "token": "old"}, "has expired"),
        ({"courses": ["8"]}, "not among the teachers of course 8"),
        ({"courses": ["9"]}, "not enrolled in course 9"),
    ],
)
def test_what_is_wrong_with_a_connection_is_named(moodle, settings, said):
    with pytest.raises(StopoutError, match=said):
        moodle_site.check(replace(Site("moodle", moodle.url, "teacher", PASSWORD, moodle.token), **settings))


@pytest.mark.parametrize(("status", "said"), [(200, "a web page in place of the log"), (404, "report/log:view")])
def test_a_page_in_place_of_the_log_is_named(moodle, status, said):
    moodle.report = lambda query: (status, HTML, "<html></html>")
    with pytest.raises(StopoutError, match=said):
        moodle_site.check(Site("moodle", moodle.url, "teacher", PASSWORD))


def test_marks_that_are_withheld_are_noted_but_a_fault_in_fetching_them_fails_the_pull(moodle, tmp_path):
    moodle.answers["gradereport_user_get_grade_items"] = error("nopermissions")
    assert pulled(moodle, tmp_path)["piece"].notes == ["Moodle does not show you the marks in Wood & Metal."]
    moodle.answers["gradereport_user_get_grade_items"] = error("dmlreadexception", "Error reading from database")
    with pytest.raises(StopoutError, match="Error reading from database"):
        pulled(moodle, tmp_path)


def test_a_course_that_is_no_longer_taught_does_not_go_quiet_unnoticed(moodle, tmp_path):
    with pytest.raises(StopoutError, match="no longer teach course 5"):
        pulled(moodle, tmp_path, {"5": {"end": moodle.now + DAY}})
    assert pulled(moodle, tmp_path, {"5": {"end": moodle.now - DAY}})["log"]


@pytest.mark.parametrize(
    "section",
    [
        {"availabilityinfo": "Not available unless...", "modules": [{"id": 31}]},
        {"modules": [{"id": 31, "availabilityinfo": "Not available unless..."}]},
        {"modules": [{"id": 31, "availability": '{"op": "&", "c": [{"type": "group", "id": 9}]}'}]},
    ],
)
def test_nobody_misses_work_that_a_restriction_may_keep_from_them(moodle, tmp_path, section):
    moodle.answers["core_course_get_contents"] = [section]
    work = [row for row in pulled(moodle, tmp_path)["work"] if row["item"] == "Joints & glue"]
    assert [row["learner_id"] for row in work if row["score"] == "excused"] == ["13", "14", "15", "16", "17"]
