"""Pulling from Moodle's tables in a real PostgreSQL and a real MariaDB."""

import csv
import json
import sys
import time
from collections import Counter

import pytest
import servers
from connectors.moodle_databases import DAY, GRANTS, PASSWORD, START, Moodle, real_moodle, small_moodle
from connectors.moodle_truth import assert_matches_truth
from logs import activity_of

import stopout
from stopout import StopoutError
from stopout.connectors import moodle_database, moodle_database_courses, moodle_database_log, moodle_database_session
from stopout.connectors.connector import Site, moment
from stopout.connectors.moodle_database_session import open_database
from stopout.store.home import open_home
from stopout.store.kept_log import KeptLog

REPORT = "moodle-site/exports/logs_POT26_20270104-1336.csv"


@pytest.fixture(scope="module", params=[servers.postgresql, servers.mariadb])
def server(request):
    with request.param() as started:
        yield started


@pytest.fixture
def moodle(server):
    return small_moodle(server)


@pytest.fixture(scope="module")
def unchanged(server):
    """For tests that leave the database as it is."""
    return small_moodle(server)


def pulled(site, cursor, folder):
    """The rows of each table that a pull gives, and its last cursor."""
    tables = {"log": [], "roster": [], "work": []}
    for piece in moodle_database.pull(site, cursor, folder):
        for name, paths in (("log", piece.log), ("roster", [piece.roster]), ("work", [piece.work])):
            for path in filter(None, paths):
                tables[name] += csv.DictReader(path.read_text("utf-8").splitlines())
        cursor = json.loads(json.dumps(piece.cursor))
    return tables, cursor


def views(home):
    """How many events the home counts for each course and learner."""
    with open_home(home) as opened:
        stopout.convert(KeptLog(opened), out=home.parent / "events.csv")
    rows = csv.DictReader((home.parent / "events.csv").read_text("utf-8").splitlines())
    return Counter(
        (int(row["course_id"]), int(row["learner_id"])) for row in rows for _ in range(int(row.get("count", 1)))
    )


def test_the_real_site_matches_its_truth(server, data, tmp_path):
    prefix = "mdl_" if server.scheme == "postgresql" else "school7"
    moodle = real_moodle(server, data / "moodle-site/database/moodle_tables.sql", prefix)
    connected = moodle.connect(tmp_path, timezone="Europe/Madrid")
    assert any(f"on {prefix}course_sections" in note for note in connected.notes)
    assert stopout.pull(home=tmp_path).new_rows == 0
    assert_matches_truth(tmp_path, data)


@pytest.mark.parametrize("report_first", [True, False])
def test_a_report_beside_the_database_counts_once(server, data, tmp_path, report_first):
    moodle = real_moodle(server, data / "moodle-site/database/moodle_tables.sql", "mdl_")
    steps = [moodle.connect, lambda home, **zone: stopout.add(data / REPORT, home=home, **zone)]
    moodle.connect(tmp_path / "alone", timezone="Europe/Madrid")
    for step in reversed(steps) if report_first else steps:
        step(tmp_path / "both", timezone="Europe/Madrid")
    totals = []
    for name in ("alone", "both"):
        with open_home(tmp_path / name) as home:
            activity = activity_of(KeptLog(home))
        emails = stopout.run(home=tmp_path / name).to_pandas().email.count()
        totals.append((len(activity.courses), len(activity.visits.day), activity.visits.actions.sum(), emails))
    assert totals[0] == totals[1]


def test_each_row_counts_once_whatever_happens_to_the_log(moodle, tmp_path, monkeypatch):
    monkeypatch.setattr(moodle_database_log, "PIECE_ROWS", 3)
    home = tmp_path / "home"
    # Rows 3 and 4 are alike, and fall in two pieces. Row 5 is committed after the pull.
    moodle.log((1, 10, 2, 0), (2, 10, 3, 0), (3, 11, 2, DAY), (4, 11, 2, DAY), (6, 10, 2, DAY), (7, 10, 0, DAY))
    with moodle.server.connect(moodle.name) as slow:
        slow.cursor().execute("begin")
        moodle.log((5, 11, 2, DAY), connection=slow)
        moodle.connect(home, course=[2])
        assert views(home) == {(2, 10): 2, (2, 11): 2}
        slow.cursor().execute("commit")
    moodle.log((8, 12, 2, -DAY))
    assert [stopout.pull(home=home).new_rows for _ in range(2)] == [2, 0]
    assert views(home) == {(2, 10): 2, (2, 11): 3, (2, 12): 1}

    moodle.connect(home)
    assert views(home) == {(2, 10): 2, (2, 11): 3, (2, 12): 1, (3, 10): 1}

    # A restore loses rows 6 to 8, and their ids go to other events before the next pull.
    moodle.execute("delete from mdl_logstore_standard_log where id > 5")
    moodle.log(*((id, 12, 2, id * DAY) for id in range(6, 10)))
    assert any("restored" in note for note in stopout.pull(home=home).notes)
    assert views(home) == {(2, 10): 2, (2, 11): 3, (2, 12): 5, (3, 10): 1}


def test_a_pull_goes_on_from_any_piece(moodle, tmp_path, monkeypatch):
    monkeypatch.setattr(moodle_database_log, "PIECE_ROWS", 2)
    monkeypatch.setattr(moodle_database_log, "WATCHED_IDS", 4)
    monkeypatch.setattr(moodle_database_courses, "PIECE_ROWS", 1)
    ids = [1, 2, 3, 4, 5, 6, 9, 12, 40]
    moodle.log(*((id, 10, 2 if id > 2 else 0, id) for id in ids))
    cursor, times, continues, rosters = {}, [], [], 0
    while piece := next(moodle_database.pull(moodle.site(), cursor, tmp_path), None):
        cursor, rosters = json.loads(json.dumps(piece.cursor)), rosters + bool(piece.roster)
        for path in piece.log:
            times += [int(row["timecreated"]) - START for row in csv.DictReader(path.read_text().splitlines())]
            continues.append(piece.continues)
    assert (sorted(times), continues, rosters) == (ids[2:], [False, True, True, True], 2)


def test_only_changed_courses_are_fetched_again(moodle, tmp_path, monkeypatch):
    now = int(time.time())
    moodle.execute(f"update mdl_user_enrolments set timeend = {now + DAY} where userid = 12")
    tables, cursor = pulled(moodle.site(), {}, tmp_path)
    assert [(row["course_id"], row["learner_id"], row["role"]) for row in tables["roster"]] == [
        *(("2", "10", "student"), ("2", "11", "student"), ("2", "12", "student")),
        *(("2", "20", "editingteacher"), ("3", "10", "student")),
    ]
    assert tables["roster"][0]["name"] == "Lérner 𝒜 10"  # noqa: RUF001
    assert tables["roster"][0]["course_title"] == "Course 2"
    assert pulled(moodle.site(), cursor, tmp_path) == ({"log": [], "roster": [], "work": []}, cursor)

    moodle.execute(f"update mdl_user_enrolments set status = 1, timemodified = {START} where enrolid = 2")
    tables, cursor = pulled(moodle.site(), cursor, tmp_path)
    assert [(row["course_id"], row["withdrawn"]) for row in tables["roster"]] == [("3", moment(START))]

    monkeypatch.setattr(time, "time", lambda: now + 2 * DAY)
    tables, _ = pulled(moodle.site(), cursor, tmp_path)
    assert [row["status"] for row in tables["roster"]] == ["active", "active", "expired", "active"]


def test_work_comes_with_overrides_restrictions_and_grades(moodle, tmp_path):
    for_group = json.dumps({"op": "&", "c": [{"type": "group", "id": 7}]})
    moodle.insert("groups", "id, courseid, name", (7, 2, "Evening"))
    moodle.insert("groups_members", "groupid, userid", (7, 11), (7, 12))
    moodle.insert("course_sections", "id, availability", (1, None), (2, for_group))
    moodle.insert("assign", "id, course, name, duedate", (1, 2, "Essay", START), (2, 2, "Deleted", START))
    moodle.insert("quiz", "id, course, name, timeclose", (1, 2, "Test", START))
    modules = (51, 1, 1, 1, 1, 0), (52, 1, 2, 1, 1, 1), (53, 2, 1, 2, 1, 0)
    moodle.insert("course_modules", "id, module, instance, section, visible, deletioninprogress", *modules)
    overrides = (1, None, 7, 1, START + DAY), (1, 12, None, None, None)
    moodle.insert("assign_overrides", "assignid, userid, groupid, sortorder, duedate", *overrides)
    moodle.insert("assign_user_flags", "assignment, userid, extensionduedate", (1, 11, START + 2 * DAY), (1, 12, 0))
    moodle.insert("quiz_overrides", "quiz, userid, groupid, timeclose", (1, 12, None, START + 3 * DAY))
    submissions = (1, 10, "submitted", START - 1), (1, 11, "draft", START)
    moodle.insert("assign_submission", "assignment, userid, status, timemodified", *submissions)
    attempts = (1, 11, 0, "finished", START - 2), (1, 12, 1, "finished", START), (1, 12, 0, "abandoned", START)
    moodle.insert("quiz_attempts", "quiz, userid, preview, state, timefinish", *attempts)
    moodle.insert("grade_items", "id, courseid, itemmodule, iteminstance", (1, 2, "assign", 1))
    moodle.insert("grade_grades", "itemid, userid, finalgrade, timemodified", (1, 10, 7.5, START + 9), (1, 11, None, 0))
    rows = pulled(moodle.site(), {}, tmp_path)[0]["work"]
    assert [tuple(row.values())[1:] for row in rows] == [
        ("", "Essay", moment(START), "", "", ""),
        ("10", "Essay", "", moment(START - 1), "7.50000", moment(START + 9)),
        ("11", "Essay", moment(START + 2 * DAY), "", "", ""),
        ("12", "Essay", moment(START + DAY), "", "", ""),
        ("", "Test", moment(START), "", "", ""),
        ("10", "Test", "", "", "excused", ""),
        ("11", "Test", "", moment(START - 2), "", ""),
        ("12", "Test", moment(START + 3 * DAY), "", "", ""),
    ]


def test_check_names_each_missing_grant(moodle):
    assert {table: names for names, table in GRANTS[:-1]} == moodle_database.GRANTS
    checked = moodle_database.check(moodle.site(prefix=None))
    assert (checked.site, checked.notes) == (moodle.site(), [])
    moodle.execute(
        f"revoke select (email) on mdl_user from {moodle.name}",
        f"revoke select (id, name) on mdl_modules from {moodle.name}",
    )
    with pytest.raises(StopoutError, match=r"Grant it select \([^)]*email[^)]*\) on m2_user; [^;]* on m2_modules\.$"):
        moodle_database.check(moodle.site())


def test_a_failed_pull_makes_no_list(moodle, tmp_path):
    moodle.log((1, 10, 2, 0))
    moodle.connect(tmp_path)
    moodle.execute(f"revoke select (origin) on mdl_logstore_standard_log from {moodle.name}")
    with pytest.raises(StopoutError, match=r"did not finish a query: .*denied"):
        stopout.run(home=tmp_path)


def test_several_sites_in_one_database_need_a_prefix(server):
    moodle = Moodle.create(server, "")
    for table in ("a_user_enrolments", "b_user_enrolments"):
        moodle.execute(f"create table {table} (id int)", f"grant select on {table} to {moodle.name}")
    with pytest.raises(StopoutError, match='"a_" or "b_"'):
        moodle_database.check(moodle.site(prefix=None))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prefix": "mdl_"}, 'is "m2_"'),
        ({"prefix": "m2_user; --"}, "only letters"),
        ({"courses": ["2", "99"]}, "no course 99"),
        ({"courses": ["POT26"]}, "by its number"),
        ({"password": "not this one"}, "Check the user and the password"),
    ],
)
def test_a_wrong_setting_is_named(unchanged, changes, message):
    with pytest.raises(StopoutError, match=message) as raised:
        moodle_database.check(unchanged.site(**changes))
    assert PASSWORD not in str(raised.value) and "not this one" not in str(raised.value)


def test_the_session_cannot_write_even_if_the_account_can(unchanged):
    site = unchanged.site(user="root", password=None)
    with pytest.raises(StopoutError, match=r"(?i)read.only"), open_database(site) as database:
        database.rows("delete from {user}")


def test_a_server_must_prove_who_it_is(unchanged, monkeypatch):
    monkeypatch.setattr(Site, "needs_tls", True)
    ca_file, under_another_name = unchanged.server.ca_file, unchanged.url.replace(servers.HOST, "localhost")
    moodle_database.check(unchanged.site(ca_file=ca_file))
    for site in (unchanged.site(), unchanged.site(ca_file=ca_file, url=under_another_name)):
        with pytest.raises(StopoutError, match="`ca_file`"):
            moodle_database.check(site)


@pytest.mark.parametrize("start", [servers.postgresql, servers.mariadb])
def test_a_server_without_tls_is_refused_where_that_is_needed(start, monkeypatch):
    monkeypatch.setattr(Site, "needs_tls", True)
    with start(tls=False) as server, pytest.raises(StopoutError, match="`unencrypted`"):
        moodle_database.check(Site("moodle", server.url("root", "moodle")))


@pytest.mark.parametrize(("scheme", "driver"), [("postgresql", "psycopg"), ("mysql", "pymysql")])
def test_a_missing_driver_says_what_to_install(scheme, driver, monkeypatch):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(StopoutError, match=rf"pip install .\.\[{scheme}\]"):
        moodle_database.check(Site("moodle", f"{scheme}://reader@127.0.0.1/moodle"))


@pytest.mark.parametrize("address", ["reader@127.0.0.1", "127.0.0.1/moodle", "reader@127.0.0.1:port/moodle"])
def test_an_address_needs_its_parts(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StopoutError, match="USER@HOST:PORT/DATABASE"):
        moodle_database.check(Site("moodle", f"postgresql://{address}"))


def test_a_log_that_stalls_halfway_times_out(unchanged, tmp_path, monkeypatch):
    monkeypatch.setattr(moodle_database_session, "ANSWER_SECONDS", 1)
    stalling = {
        "postgresql": "select n, pg_sleep(n / 50000 * 3) from generate_series(1, 50000) n",
        "mysql": "select seq, sleep(seq div 50000 * 3) from seq_1_to_50000",
    }
    site = unchanged.site(user="root", password=None)
    with pytest.raises(StopoutError, match=r"did not finish a query: .*time"), open_database(site) as database:
        database.write_csv(stalling[unchanged.server.scheme], tmp_path / "log.csv")


def test_a_password_that_was_not_given_is_not_taken_from_the_machine(unchanged, tmp_path, monkeypatch):
    (tmp_path / "pgpass").write_text(f"*:*:*:*:{PASSWORD}\n", "utf-8")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    with pytest.raises(StopoutError, match="Check the user and the password"):
        moodle_database.check(unchanged.site(password=None))
