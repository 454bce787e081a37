"""Real kills, real refusals to write and real threads."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import pytest
from logs import day, visits

import stopout
from stopout.store.casework import record_contact
from stopout.store.home import DATABASE, open_home
from stopout.store.models import Contact, IssuedList, Learner
from stopout.store.saving import write_rows

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, SIGKILL and limits on file size")
NEW_COURSE = visits({f"n{learner}": range(14) for learner in range(10)}, "new")

# Forks a child for each copy of the home, which does `add` and `run` and says what was confirmed.
VICTIMS = """
import os, resource, signal, sys
import stopout, stopout.commands.add, stopout.commands.run
from django.db.backends.signals import connection_created

failure, log, as_of, *homes = sys.argv[1:]
for home in homes:
    if os.fork():
        os.wait()
        continue
    table, _, nth = os.path.basename(home).partition("-")
    def kill(execute, sql, *rest):
        result = execute(sql, *rest)
        if table in sql and not sql.lstrip().upper().startswith("SELECT"):
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    if failure == "kill":
        connection_created.connect(lambda connection, **_: connection.execute_wrappers.append(kill), weak=False)
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(nth), int(nth)))
    try:
        stopout.add(log, home=home)
        print(home, "added", flush=True)
        stopout.run(home=home, as_of=as_of, top=9, hold_back=0.5)
        print(home, "ran", flush=True)
    except stopout.StopoutError:
        print(home, "refused", flush=True)
    os._exit(0)
"""


def content(home):
    with closing(sqlite3.connect(home / DATABASE)) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        tables = ("issuedlist", "entry", "assignment", "contact", "listpart")
        return {name: db.execute(f"select * from store_{name}").fetchall() for name in tables}


@posix
@pytest.mark.parametrize(
    ("failure", "points"),
    [
        ("kill", ["store_source", "store_entry", "store_listpart"]),
        ("full", ["f-1000", "f-70000"]),
    ],
)
def test_a_kill_or_a_full_disk_loses_nothing_confirmed(home, tmp_path, failure, points):
    stopout.run(home=home, as_of=day(6), top=3)
    with open_home(home):
        record_contact(Learner.objects.first())
    before, copies = content(home), [shutil.copytree(home, tmp_path / point) for point in points]
    NEW_COURSE.to_csv(tmp_path / "new.csv", index=False)
    command = [sys.executable, "-c", VICTIMS, failure, tmp_path / "new.csv", day(6), *copies]
    said = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Traceback" not in said.stderr and " ran" not in said.stdout and " added" in said.stdout
    for copy in copies:
        assert (f"{copy} refused" in said.stdout) == (failure == "full")
        assert content(copy) == before
        assert stopout.add(NEW_COURSE, home=copy).new_rows == (0 if f"{copy} added" in said.stdout else len(NEW_COURSE))
        assert len(list((copy / "events").iterdir())) == 2
    assert len(stopout.run(home=copies[-1], as_of=day(6)).table["rank"]) == len(before["entry"]) + 10


def test_twenty_people_record_contacts_during_a_run(home):
    done, started = threading.Event(), threading.Barrier(21)

    def record(person):
        with open_home(home):
            learner = Learner.objects.order_by("pk")[person]
            started.wait()
            count = 0
            while count < 2 or not done.wait(0.1):
                record_contact(learner, by=f"person {person}", note=str(count))
                count += 1
            return count

    with ThreadPoolExecutor(20) as pool:
        counts = [pool.submit(record, person) for person in range(20)]
        started.wait(60)
        try:
            stopout.run(home=home, as_of=day(6))
        finally:
            done.set()
    with open_home(home):
        assert Contact.objects.count() == sum(count.result() for count in counts) > 20
        assert IssuedList.objects.count() == 1


@posix
def test_rows_that_do_not_fit_are_blamed_on_the_homes_disk(home):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_home(home) as opened, duckdb.connect() as db:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            with pytest.raises(stopout.StopoutError, match=r"The disk that holds the home in .* is full"):
                write_rows(opened, db, db.sql("from range(10000)"))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
