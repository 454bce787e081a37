"""What a home keeps must mean the same in every later release. A failure here calls for a migration."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest
from canvas_site import TOKEN
from formats import FORMATS

import stopout
from stopout.core.signs import Sign
from stopout.outreach.columns import STATUSES
from stopout.store import reading
from stopout.store.connections import site_of
from stopout.store.home import DATABASE, open_home
from stopout.store.models import Assignment, Connection, Contact, Digest, Entry, MailSettings

ONE_VIEW = """select 'AAA-2024A' as course_id, '101' as learner_id, timestamp '2024-01-20 09:00' as time,
    'access' as event, '500' as object"""


def kept(home, columns):
    with duckdb.connect() as db:
        return db.read_parquet(str(home / "events/*.parquet")).project(columns).fetchall()


def test_a_kept_row_has_these_very_values(empty, tmp_path):
    (tmp_path / "log.csv").write_text("course_id,learner_id,time,event,object\nc,ana,2024-01-20 09:00,abc,Cells\n")
    stopout.add(tmp_path / "log.csv", home=empty)
    # RFC 1321 gives the MD5 digest of "abc" as 900150983cd24fb0d6963f7d28e17f72.
    assert kept(empty, "event::varchar, object, detail") == [("other", "Cells", 0x900150983CD24FB0)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("moodle-report", " 101 500 "),
        ("moodle-table", r"\mod_page\event\course_module_viewed"),
        ("openedx", "/courses/AAA-2024A/courseware/500"),
        ("xuetangx", "click_courseware"),
        ("canvas-logs", hashlib.md5(b"1").hexdigest()),
        ("xapi", "viewed"),
        ("caliper", "ViewEvent Viewed"),
    ],
)
def test_a_platforms_events_are_told_apart_by_a_digest_of_this_text(empty, tmp_path, name, text):
    (tmp_path / "logs").mkdir()
    with duckdb.connect() as db:
        stopout.add(FORMATS[name](db, db.sql(ONE_VIEW), tmp_path / "logs"), home=empty)
    assert kept(empty, "detail") == [(int.from_bytes(hashlib.md5(text.encode()).digest()[:8]),)]


def test_what_is_kept_as_a_number_keeps_its_number():
    signs = """STAFF_ROLE LEARNER_ROLE HANDED_IN STAFF_ACTION ENROLLED WITHDRAWN VISITOR OTHER_ROLE STAFF_ROLE_ENDED
        CREATED_COURSE"""
    kinds = """withdrawn finished not_started missed_work low_marks looked_once long_gone gone_quiet came_back fading
        watching behind repeating newcomer occasional steady"""
    assert [Sign(number).name for number in range(1, 11)] == signs.split()
    assert list(reading.KINDS[:16]) == kinds.split()
    assert STATUSES[:3] == ("active", "lapsed", "not_started")


def unpacked(name, folder):
    """A home as make_kept_home.py made it. Its inputs lie beside it."""
    with ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder)
    with closing(sqlite3.connect(folder / "home" / DATABASE)) as db:
        db.executescript((folder / "home.sql").read_text())
    return folder / "home"


@pytest.fixture
def first_home(tmp_path):
    return unpacked("home-0001.zip", tmp_path)


def test_the_first_home_opens_whole(first_home):
    with open_home(first_home, create=False):
        issued = reading.latest_list()
        cells = {each.learner.learner_id: reading.cells(each, for_tutor=False) for each in reading.entries(issued)}
        assert (issued.as_of, len(cells)) == (date(2024, 1, 14), 5)
        assert [who for who, row in cells.items() if row["flagged"]] == ["15", "14"]
        assert [cells["15"][name] for name in ("status", "kind", "days_absent")] == ["active", "fading", 5]
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript((first_home.parent / "home.sql").read_text())
            details = db.execute("select id, detail from store_entry where detail is not null").fetchall()
        assert details
        for pk, detail in details:
            assert json.loads(detail).items() <= reading.cells(Entry.objects.get(pk=pk), for_tutor=False).items()
        assert Assignment.objects.get(held_back=True).learner.learner_id == "12"
        assert list(Contact.objects.values_list("learner__email", "note")) == [("15@example.org", "Was ill.")]
    run = stopout.run(home=first_home, as_of="2024-01-21")
    table = run.to_pandas().set_index("learner_id")
    assert table.days_absent.to_dict() == {"11": 0, "12": 0, "13": 1, "14": 9, "15": 12}
    assert table.index[table.held_back].tolist() == ["12"] and not table.flagged["15"]
    assert set(table.tutor) == {"Tutor One"} and set(run.work["item"]) == {"Essay"}


def test_a_connected_home_opens_whole(tmp_path):
    with open_home(unpacked("home-0003.zip", tmp_path), create=False) as home:
        connection, cells = Connection.objects.get(), [reading.cells(e, for_tutor=False) for e in Entry.objects.all()]
        assert (site_of(home, connection).token, bool(connection.cursor)) == (TOKEN, True)
        assert (len(cells), sum(row["flagged"] for row in cells), all(row["reasons"] for row in cells)) == (5, 2, True)
        assert (Digest.objects.get().tutor.name, Contact.objects.get().note) == ("Tutor One", "Was ill.")
        assert MailSettings.objects.get().sender == "lists@example.org"
        MailSettings.objects.all().delete()
    assert len(stopout.run(home=home.path, as_of="2024-01-21", pull=False).to_pandas()) == 5
    run = stopout.run(home=home.path, as_of="2027-01-03", pull=False)
    assert run.to_pandas().set_index("learner_id").days_absent.to_dict() == {"1": 0, "2": 1, "3": 2}
    assert run.to_pandas().tutor.notna().all() and set(run.work["item"]) == {"Report"}


@pytest.mark.parametrize("archive", ["home-0001.zip", "home-0003.zip"])
def test_a_kept_home_gains_nothing_from_its_own_inputs(archive, tmp_path):
    home = unpacked(archive, tmp_path)
    tables = {name: tmp_path / f"{name}.csv" for name in ("roster", "courses", "work")}
    added = stopout.add(tmp_path / "BIO.csv", home=home, **tables)
    assert (added.rows, added.new_rows, added.courses[-1]) == (34, 0, "BIO")
    assert "Left out 6 rows that the home was told to forget." in added.notes
    assert stopout.contacts(home=home, add=tmp_path / "contacts.csv").added == 0
