"""Sources other than files go through the same readers as files do."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import duckdb
import pandas as pd
import pytest

import stopout
from stopout import StopoutError

MARCH_4 = int(datetime(2024, 3, 4, 10, tzinfo=UTC).timestamp())
DAY = 86_400


class MoodleDatabase:
    def __init__(self, path):
        self.path = path

    def events(self, db):
        with closing(sqlite3.connect(self.path)) as site:
            yield from pd.read_sql("select * from mdl_logstore_standard_log", site, chunksize=4)

    def roster(self, db):
        return db.sql("from (values (5, 'Ada Byrne'), (6, 'Bo Chen'), (9, 'Cy Dahl')) people(user_id, name)")

    def courses(self, db):
        return pd.DataFrame({"course_id": [7], "start": ["2024-03-04"], "end": ["2024-06-30"]})


class Yields:
    def __init__(self, *tables):
        self.tables = tables

    def events(self, db):
        yield from self.tables


@pytest.fixture
def site(tmp_path):
    viewed = r"\mod_page\event\course_module_viewed"
    rows = [(viewed, user, 7, MARCH_4 + day * DAY) for day in range(3) for user in (5, 6, 2)]
    rows += [(r"\core\event\course_module_created", 2, 7, MARCH_4), (viewed, 1, 7, MARCH_4)]
    with closing(sqlite3.connect(tmp_path / "site.db")) as db, db:
        db.execute("create table mdl_logstore_standard_log (eventname, userid, courseid, timecreated)")
        db.executemany("insert into mdl_logstore_standard_log values (?, ?, ?, ?)", rows)
    return MoodleDatabase(tmp_path / "site.db")


def test_rows_from_a_database_get_their_platforms_rules(read, site):
    result = read(site)
    assert (result.log.formats, result.staff, result.kinds) == (("moodle-table",), {"2"}, ["access"] * 9)
    assert result.left_out == {"staff action": 1, "guest or not logged in": 1}
    assert result.log.schedules["7"].end == date(2024, 6, 30)


def test_a_sources_roster_is_used_unless_the_user_gives_one(site):
    def names(**options):
        listed = stopout.predict(site, as_of="2024-03-06", **options).to_pandas()
        return dict(zip(listed["learner_id"], listed["name"], strict=True))

    assert names() == {"5": "Ada Byrne", "6": "Bo Chen", "9": "Cy Dahl"}
    assert names(roster=pd.DataFrame({"user_id": [5, 6], "name": ["E F", "G H"]})) == {"5": "E F", "6": "G H"}
    with pytest.raises(StopoutError, match="Several sources"):
        stopout.inspect([site, site])


def test_paths_frames_and_relations_are_peers_and_overlaps_count_once(read, write):
    path = write("learner_id,time\na,2024-01-01\nb,2024-01-01\n")
    frame = pd.DataFrame({"learner_id": ["b", "c"], "time": "2024-01-01", "events": 1})
    with duckdb.connect() as own:
        relation = own.sql(f"select {10**30 + 1}::hugeint as learner_id, date '2024-01-01' as time")
        learners = [event[1] for event in read([Yields(path, relation), frame]).events]
    assert learners == [str(10**30 + 1), "a", "b", "c"]


def test_files_in_the_working_folder_are_no_companions_of_a_frame(read, write, monkeypatch):
    monkeypatch.chdir(write("course_id,from,to\nc,2024-01-01,2024-02-01\n", "date.csv").parent)
    assert read(pd.DataFrame({"course_id": ["c"], "learner_id": "a", "time": "2024-01-01"})).log.schedules == {}


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (Yields(), "no log in Yields"),
        (Yields([("a", "2024-01-01")]), "not list"),
        (Yields(pd.DataFrame({"colour": ["red"]})), "Yields is not a log .* colour"),
        (7, "not int"),
    ],
)
def test_a_source_without_a_log_is_named(log, message):
    with pytest.raises(StopoutError, match=message):
        stopout.inspect(log)
