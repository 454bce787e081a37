"""How long the app takes to open a list and a learner, in a home with a year of lists and in a tenth of it.

    python benchmarks/app.py [LEARNERS]

One simulated course goes through `add` and `run`. SQL then copies it across courses and weeks, each course with its
own tutors and contacts. The times are those of the server's answers over loopback, without a browser's drawing.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pandas as pd
from django.db import connection, transaction

import stopout
from stopout.commands import simulation
from stopout.store.home import open_home
from stopout.store.models import Entry, IssuedList, Learner, Tutor
from stopout.store.totals import keep_totals
from stopout.web.accounts import make_account

LEARNERS = 100_000
CLASS_SIZE, TERM_WEEKS, CASELOAD, LISTS = 200, 16, 100, 52
REPEATS = 15
TARGET_MS, TARGET_RATIO = 300, 2
PASSWORD = "a benchmark's password"
PATTERN = "pattern"
"""The id of the one real course."""


def copy_rows(table, source, **changes):
    """Insert rows like those that `source` calls `old`, with some columns given as SQL."""
    with connection.cursor() as cursor:
        names = [column.name for column in connection.introspection.get_table_description(cursor, table)]
        cells = {f'"{name}"': changes.get(name, f'old."{name}"') for name in names if name != "id" or name in changes}
        cursor.execute(f"insert into {table} ({', '.join(cells)}) select {', '.join(cells.values())} from {source}")


def fill(home, learners):
    log = pd.DataFrame(simulation.simulate({PATTERN: CLASS_SIZE}, TERM_WEEKS, 0))
    stopout.add(log, home=home)
    stopout.run(home=home, top=CLASS_SIZE // 10)
    with open_home(home), transaction.atomic():
        run, latest, size = connection.cursor().execute, IssuedList.objects.get(), Learner.objects.count()
        courses = max(2, round(learners / size))
        run("create temp table copies (n integer)")
        connection.cursor().executemany("insert into copies values (%s)", [(n,) for n in range(1, courses)])
        top_id, course = Learner.objects.latest("pk").pk, "'course ' || n"
        copy_rows("store_learner", "copies, store_learner old", id=f"old.id + n * {top_id}", course_id=course)
        run("update store_entry set position = position * %s", [courses])
        changes = {"learner_id": f"old.learner_id + n * {top_id}", "position": "old.position + n"}
        later = f"n * {Entry.objects.latest('pk').pk}"
        copy_rows("store_entry", "copies, store_entry old", id=f"old.id + {later}", **changes)
        copy_rows("store_detail", "copies, store_detail old", entry_id=f"entry_id + {later}")
        parts = "copies, store_listpart old where old.name = 'course'"
        copy_rows("store_listpart", parts, course_id=course, content=f"replace(content, '{PATTERN}', {course})")
        tutoring = f"(select id, 1 + id / {CASELOAD} as tutor from store_learner)"
        run(f"insert into store_tutor (id, key, name) select distinct tutor, tutor, 'Tutor ' || tutor from {tutoring}")
        run(f"insert into store_learner_tutors (learner_id, tutor_id) select * from {tutoring}")
        latest.listed, latest.flagged = latest.listed * courses, latest.flagged * courses
        latest.save()
        keep_totals(latest)
        for weeks_ago in range(1, LISTS):
            earlier = IssuedList.objects.get(pk=latest.pk)
            earlier.pk, earlier.as_of = None, latest.as_of - timedelta(weeks=weeks_ago)
            earlier.save()
            later = Entry.objects.latest("pk").pk
            same, new = f"old where old.issued_id = {latest.pk}", str(earlier.pk)
            copy_rows("store_entry", f"store_entry {same}", id=f"old.id + {later}", issued_id=new)
            flagged = f"store_detail old join store_entry on id = entry_id where issued_id = {latest.pk} and flagged"
            copy_rows("store_detail", flagged, entry_id=f"entry_id + {later}")
            copy_rows("store_listpart", f"store_listpart {same}", issued_id=new)
            run(f"""insert into store_contact (learner_id, date, "by", how, note, result)
                select learner_id, '{earlier.as_of}', 'Tutor', 'email', '', '' from store_entry {same} and flagged""")
        tutor = Tutor.objects.get(pk=2)
        for name, own in (("coordinator", None), ("tutor", tutor)):
            user = make_account(name, name, tutor=own)
            user.set_password(PASSWORD)
            user.save()
        learner = Learner.objects.filter(tutors=tutor, entries__issued=latest).order_by("entries__position")[0]
        return latest.pk, earlier.pk, urlencode({"course": learner.course_id, "id": learner.learner_id})


@contextmanager
def serving(home):
    command = [sys.executable, "-m", "stopout", "serve", "--port", "0", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.stdout.readline()
            yield server.stdout.readline().partition("/enter/")[0]
        finally:
            server.terminate()


def signed_in(origin, name):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.open(f"{origin}/sign-in").read().decode())[1]
    fields = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": token}
    browser.open(f"{origin}/sign-in?next=/account", urlencode(fields).encode()).read()
    return browser


def measure(learners):
    """The median and the slowest time of each step, in milliseconds. The first opening counts too."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        latest, earliest, learner = fill(home, learners)
        opening = ("", "overview", "learners?view=flagged&count=25")
        steps = {
            "open this week's list": [f"{latest}/{path}" for path in opening],
            "open a list from a year ago": [f"{earliest}/{path}" for path in opening],
            "open a learner": [f"{latest}/learner?{learner}"],
            "search everyone (no target)": [f"{latest}/learners?view=everyone&count=25&q=0042"],
        }
        figures = {}
        with serving(home) as origin:
            for name in ("coordinator", "tutor"):
                browser = signed_in(origin, name)
                for step, paths in steps.items():
                    times = []
                    for _ in range(REPEATS):
                        start = time.perf_counter()
                        for path in paths:
                            answer = browser.open(f"{origin}/lists/{path}")
                            assert answer.read() and "sign-in" not in answer.url
                        times.append(1000 * (time.perf_counter() - start))
                    figures[f"{name}: {step}"] = statistics.median(times), max(times)
        return figures


def main():
    learners = int(sys.argv[1]) if sys.argv[1:] else LEARNERS
    tenth, whole = measure(learners // 10), measure(learners)
    print(f"Targets: under {TARGET_MS} ms, and at most {TARGET_RATIO} times the tenth's.\n")
    print(
        f"| Median ms | {learners // 10:,} learners | {learners:,} learners | Ratio | Slowest |\n|---|---|---|---|---|"
    )
    for step, (median, slowest) in whole.items():
        print(f"| {step} | {tenth[step][0]:.0f} | {median:.0f} | {median / tenth[step][0]:.1f} | {slowest:.0f} |")


if __name__ == "__main__":
    main()
