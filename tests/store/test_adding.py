import os
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest
from django.core.management import call_command
from formats import FORMATS, moodle_report, simulated_course
from hypothesis import given, settings
from hypothesis import strategies as st
from logs import DAY_0, day, visits

import stopout
from stopout.activity.history import open_history
from stopout.core.options import Options
from stopout.sources.loading import open_events
from stopout.store.home import DATABASE, find_home, open_home
from stopout.store.kept_log import KeptLog
from stopout.store.models import Learner, Role, Source


def events_in(log):
    with open_events(log, Options(threads=1)) as loaded:
        totals = "select course_id, learner_id, time, event::varchar, sum(count) from events group by all order by all"
        return loaded.workspace.db.sql(totals).fetchall()


def kept_events(home):
    with open_home(home) as opened:
        return events_in(KeptLog(opened))


def people(home):
    with open_home(home):
        return {(each.course_id, each.learner_id): each for each in Learner.objects.all()}


@settings(max_examples=3)
@given(st.lists(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2)), min_size=1), min_size=2, max_size=2))
def test_an_event_counts_as_often_as_the_export_that_has_it_most(templates, tmp_path_factory, exports):
    home = shutil.copytree(templates / "empty", tmp_path_factory.mktemp("home") / "home")
    for rows in exports:
        stopout.add(visits({who: [n for each, n in rows if each == who] for who in "ab"}), home=home)
    expected = {(who, day(n)): max(rows.count((who, n)) for rows in exports) for rows in exports for who, n in rows}
    assert {(row[1], str(row[2].date())): row[4] for row in kept_events(home)} == expected


@pytest.mark.parametrize("name", ["moodle-report", "xapi"])
def test_overlapping_exports_count_once(empty, tmp_path, name):
    with duckdb.connect() as db:
        events, files = simulated_course(db, events=600), {}
        for part, rule in {"early": "time < '2024-01-30'", "late": "time > '2024-01-10'", "all": "true"}.items():
            (tmp_path / part).mkdir()
            files[part] = FORMATS[name](db, events.filter(rule), tmp_path / part)
    added = [stopout.add(files[part], home=empty) for part in ("early", "late", "all")]
    assert added[2].new_rows == 0 < added[1].new_rows < added[1].rows
    assert kept_events(empty) == events_in(files["all"])


def test_a_renamed_download_without_a_title_joins_its_course(empty, tmp_path):
    with duckdb.connect() as db:
        (tmp_path / "logs").mkdir()
        moodle_report(db, simulated_course(db, events=400).filter("event <> 'navigate'"), tmp_path / "logs")
    (first,) = (tmp_path / "logs").iterdir()
    stopout.add(first, home=empty)
    again = stopout.add(first.rename(tmp_path / "renamed.csv"), home=empty)
    assert (again.new_rows, len(again.courses)) == (0, 1)


def test_a_newer_roster_changes_only_what_it_restates(home, roster):
    first = roster.iloc[0]
    stopout.add(roster=pd.DataFrame({"Course": ["C0"], "E-mail": [first.email.upper()], "Group": ["B"]}), home=home)
    found = people(home)
    changed = found["c0", first.learner_id]
    assert (changed.group, changed.name) == ("B", first["name"])
    assert sorted(each.name for each in found.values()) == sorted(roster.name)


def test_rosters_that_name_no_course_stay_with_their_own(empty):
    for course, ids in {"x": "abc", "y": "cdef"}.items():
        listed = pd.DataFrame({"learner_id": [*ids, f"never-{course}"], "group": course})
        stopout.add(visits(dict.fromkeys(ids, range(9)), course), roster=listed, home=empty)
    found = people(empty)
    assert all(each.group == course for (course, _), each in found.items())
    assert {("x", "never-x"), ("y", "never-y"), ("x", "c"), ("y", "c")} <= found.keys() and len(found) == 9


def test_newer_work_and_courses_supersede_and_keep_the_rest(home):
    work = pd.DataFrame({"course_id": "c0", "item": ["Essay", "Quiz", "Essay"], "learner_id": [None, None, "sim-0001"]})
    work = work.assign(due=[day(10), day(12), None], submitted=[None, None, day(9)])
    stopout.add(work=work, courses=pd.DataFrame({"course_id": ["c0"], "start": day(0), "end": day(60)}), home=home)
    moved = work.iloc[[0, 2]].drop(columns="submitted").assign(due=[day(15), day(20)])
    stopout.add(work=moved, courses=pd.DataFrame({"course_id": ["c0"], "end": day(70)}), home=home)
    with open_home(home) as opened, open_history(KeptLog(opened), Options()) as history:
        known, schedule = history.work_on(DAY_0 + 30)["c0"], history.log.schedules["c0"]
    assert dict(zip(known.items["name"], known.items["due"] - DAY_0, strict=True)) == {"Essay": 15, "Quiz": 12}
    assert [list(known.entries[name] - DAY_0) for name in ("submitted", "due")] == [[9], [20]]
    assert (str(schedule.start), str(schedule.end)) == (day(0), day(70))


def test_a_roster_may_come_before_its_log(empty, log, roster):
    stopout.add(roster=roster, home=empty)
    with pytest.raises(stopout.StopoutError, match="no log yet"):
        stopout.run(home=empty)
    stopout.add(log, home=empty)
    assert {each.email for each in people(empty).values()} == set(roster.email)


def test_bad_input_changes_nothing(home):
    def state():
        with open_home(home):
            return list(Source.objects.values()), Learner.objects.count(), sorted((home / "events").iterdir())

    before = state()
    with pytest.raises(stopout.StopoutError, match="matches nobody"):
        stopout.add(visits({"new": [1, 2]}), roster=pd.DataFrame({"learner_id": ["stranger"]}), home=home)
    assert state() == before


def test_a_persons_word_on_who_is_staff_outranks_the_roster(home):
    with open_home(home) as opened:
        Role.objects.create(course_id="c0", learner_id="sim-0002", staff=True)
        with open_history(KeptLog(opened), Options()) as history:
            assert history.people_on(DAY_0 + 30).set_apart == {"c0": {"sim-0002"}}


def test_a_home_is_found_in_order_and_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("STOPOUT_HOME", str(tmp_path / "set"))
    assert (find_home(), find_home(tmp_path / "given")) == (tmp_path / "set", tmp_path / "given")
    with pytest.raises(stopout.StopoutError, match="no home"):
        stopout.run()
    stopout.add(visits({"a": [1]}))
    if os.name == "posix":
        assert not [path for path in [find_home(), *find_home().rglob("*.[sp]*")] if path.stat().st_mode & 0o077]


def test_migrations_match_the_models_and_bring_an_older_home_up_to_date(empty):
    with open_home(empty):
        call_command("makemigrations", "store", check=True, dry_run=True, verbosity=0)
        call_command("migrate", "store", "zero", verbosity=0)
    assert stopout.add(visits({"a": [1]}), home=empty).new_rows == 1


def test_a_newer_home_is_refused(empty):
    with closing(sqlite3.connect(empty / DATABASE)) as db, db:
        db.execute("insert into django_migrations (app, name, applied) values ('store', '9999_later', '2030-01-01')")
    with pytest.raises(stopout.StopoutError, match="newer stopout"):
        open_home(empty)


def test_no_home_is_made_over_files_that_it_would_clear(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/mine.txt").touch()
    with pytest.raises(stopout.StopoutError, match="in the way"):
        open_home(tmp_path)


@pytest.mark.parametrize(("zone", "first_day"), [("Asia/Tokyo", "2024-01-02"), (None, "2024-01-01")])
def test_the_first_log_sets_the_time_zone(empty, zone, first_day):
    log = pd.DataFrame({"course_id": "c", "learner_id": "a", "time": ["2024-01-01T20:00:00Z", "2024-01-05T20:00:00Z"]})
    stopout.add(log[:1], timezone=zone, home=empty)
    with pytest.raises(stopout.StopoutError, match=f"{zone or 'no time zone'}.*count twice"):
        stopout.add(log, timezone="Europe/Madrid", home=empty)
    assert stopout.add(log, home=empty).new_rows == 1
    assert stopout.add(log, timezone=zone and zone.lower(), home=empty).new_rows == 0
    assert str(kept_events(empty)[0][2].date()) == first_day
