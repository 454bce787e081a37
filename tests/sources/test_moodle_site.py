"""Every export of one real Moodle site, alone and with each roster, against what its people really did."""

import csv
from collections import defaultdict

import pytest

import stopout

LAST_DAY = "2027-01-03"
UNENROLLED, SUSPENDED, NEVER_CAME = "12", "11", "13"

REPORTS = [f"exports/logs_POT26_*.{ending}" for ending in ("csv", "xlsx", "ods", "json")]
TABLES = [f"database/{name}.csv" for name in ("log_from_query", "*standard_log", "*standard_log.noheader")]
ROSTERS_OF_NAMES = [
    *(f"exports/courseid_2_participants.{ending}" for ending in ("csv", "xlsx", "ods", "json")),
    *("exports/POT26 Grades-*.csv", "exports/progress.pot26.csv", "exports/excel-compatible/progress.pot26.csv"),
]
ROSTER_OF_IDS = "database/roster_from_query.csv"
COURSE = {"2", "Pottery & Glazes"}


@pytest.fixture
def site(data):
    def find(pattern):
        (path,) = (data / "moodle-site").glob(pattern)
        return path

    return find


@pytest.fixture
def people(site):
    with site("truth.csv").open(encoding="utf-8", newline="") as file:
        return {person["user_id"]: person for person in csv.DictReader(file)}


def zone(log):
    """A report is in local time already."""
    return {"timezone": "Europe/Madrid"} if log in TABLES else {}


@pytest.mark.parametrize("log", REPORTS + TABLES)
def test_each_students_active_days(log, site, people, read):
    days = defaultdict(set)
    for course, learner, time, _ in read(site(log), **zone(log)).events:
        if course in COURSE:
            days[learner].add(time[:10])
    students = {user: person for user, person in people.items() if person["is_student"] == "1"}
    assert {user: days[user] for user in students} == {
        user: set(person["active_days"].split()) for user, person in students.items()
    }


@pytest.mark.parametrize(
    ("log", "roster"),
    [
        *((log, roster) for log in REPORTS + TABLES for roster in (None, ROSTER_OF_IDS)),
        *((log, roster) for log in REPORTS for roster in ROSTERS_OF_NAMES),
    ],
)
def test_the_list(log, roster, site, people):
    table = stopout.predict(site(log), as_of=LAST_DAY, roster=roster and site(roster), **zone(log)).to_pandas()
    rows = table[table["course_id"].isin(COURSE)].to_dict("records")
    came = {row["learner_id"]: row for row in rows if row["status"] != "not_started"}
    assert {user: str(row["last_seen"])[:10] for user, row in came.items()} == {
        user: person["last_active"]
        for user, person in people.items()
        if person["is_student"] == "1" and person["last_active"]
    }
    # The log records that an enrolment changed, but not that it was suspended.
    withdrawn = {UNENROLLED, SUSPENDED} if roster == ROSTER_OF_IDS else {UNENROLLED}
    assert {user for user, row in came.items() if row["withdrawn"]} == withdrawn
    assert not any(came[user]["flagged"] for user in withdrawn)
    if roster:
        assert [row["name"] for row in table.to_dict("records") if row["status"] == "not_started"] == [
            people[NEVER_CAME]["name"]
        ]
        (column,) = (name for name in table.columns if "mail" in name.lower())
        addresses = {user: row[column] for user, row in came.items() if isinstance(row[column], str) and row[column]}
        assert addresses.items() <= {(user, person["email"]) for user, person in people.items()}
        assert came.keys() - addresses.keys() <= {"5", "6", UNENROLLED, SUSPENDED}, "only namesakes and leavers"


@pytest.mark.parametrize("roster", ROSTERS_OF_NAMES)
@pytest.mark.parametrize("log", TABLES)
def test_the_log_table_has_no_names_to_match_a_roster_by(log, roster, site):
    with pytest.raises(stopout.StopoutError, match=r"(?i)match"):
        stopout.predict(site(log), roster=site(roster), **zone(log))


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("exports/logs_POT26_*.html", "web page"),
        ("exports/site/*.csv", "several courses"),
        ("database/*standard_log.sql", "SQL"),
        ("database/*inserts.sql", "SQL"),
        ("database/moodle_tables.sql", "SQL"),
    ],
)
def test_what_cannot_be_read_says_why(log, reason, site):
    with pytest.raises(stopout.StopoutError, match=reason):
        stopout.predict(site(log))
