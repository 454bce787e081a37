"""A first pull from Moodle's tables in a real PostgreSQL, and the next day's: python benchmarks/pull.py

The site has a year of log, with 100 learners, 8 assignments and their marks in each course, and one course for each
50,000 rows. The next day adds a day of log, and a submission in one course in five. The time is that of the whole
`stopout pull` process, and the peak memory does not count the server's. It needs the test extra.
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import row, run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import servers
from connectors.moodle_databases import DAY, START, small_moodle

from stopout.store.home import open_home
from stopout.store.kept_log import LOG, KeptLog

DAYS, ROWS_A_COURSE, CLASS, ITEMS, FIRST = 365, 50_000, 100, 8, 1000
MOST_GIB, MOST_SHARE = 1, 0.1
EVENTS = r"""array['\core\event\course_viewed', '\mod_page\event\course_module_viewed',
    '\mod_quiz\event\attempt_viewed', '\mod_forum\event\discussion_viewed']"""


def add_courses(moodle, courses: int) -> None:
    each = f"from generate_series({FIRST}, {FIRST + courses - 1}) c"
    learners, items = f"{each}, generate_series(0, {CLASS - 1}) u", f"generate_series(0, {ITEMS - 1}) i"
    user, item, due = f"c * {CLASS} + u", f"c * {ITEMS} + i", f"{START} + (i + 1) * {DAYS // ITEMS * DAY}"
    filled = {
        "course (id, shortname, fullname, startdate)": f"c, 'C' || c, 'Course ' || c, {START} {each}",
        "context (id, contextlevel, instanceid)": f"c, 50, c {each}",
        "enrol (id, courseid)": f"c, c {each}",
        "user (id, firstname, lastname, email)": f"{user}, 'Learner', {user}, {user} || '@example.org' {learners}",
        "user_enrolments (enrolid, userid)": f"c, {user} {learners}",
        "role_assignments (roleid, contextid, userid)": f"9, c, {user} {learners}",
        "assign (id, course, name, duedate)": f"{item}, c, 'Essay ' || i, {due} {each}, {items}",
        "course_modules (id, module, instance, visible)": f"{item}, 1, {item}, 1 {each}, {items}",
        "grade_items (id, courseid, itemmodule, iteminstance)": f"{item}, c, 'assign', {item} {each}, {items}",
        "assign_submission (assignment, userid, status, timemodified)": (
            f"{item}, {user}, 'submitted', {due} - u * 999 {learners}, {items} where u > i"
        ),
        "grade_grades (itemid, userid, finalgrade, timemodified)": (
            f"{item}, {user}, u, {due} + {DAY} {learners}, {items} where u > i"
        ),
    }
    moodle.execute(*(f"insert into mdl_{table} select {cells}" for table, cells in filled.items()))


def add_log(moodle, first: int, last: int, rows: int, courses: int) -> None:
    moodle.execute(
        f"""insert into mdl_logstore_standard_log
            (id, eventname, edulevel, contextlevel, contextinstanceid, userid, courseid, timecreated, origin)
        select n, ({EVENTS})[1 + n % 4], 2, 70, u / {CLASS} * 50 + n % 50, u, u / {CLASS},
            {START} + n * {DAYS * DAY} / {rows}, 'web'
        from (
            select n, {FIRST * CLASS} + abs(hashint8(n)::bigint) % {courses * CLASS} as u
            from generate_series({first}::bigint, {last}) n
        ) drawn""",
        "vacuum analyze",
    )


def timed_pull(name: str, home: Path, rows: int) -> tuple[float, float]:
    start = time.perf_counter()
    memory = run([sys.executable, "-m", "stopout", "pull", "--home", home])
    seconds = time.perf_counter() - start
    with open_home(home) as opened:
        kept = sum(log["rows"] for log in KeptLog(opened).of_kind(LOG))
    if kept != rows:
        sys.exit(f"The home has {kept:,} rows, and the database {rows:,}.")
    row(name, f"{kept:,}", seconds, memory)
    return seconds, memory


def main(rows: int, home: Path) -> bool:
    courses, with_next_day = max(1, rows // ROWS_A_COURSE), rows + rows // DAYS
    with servers.postgresql(tls=False) as server:
        moodle = small_moodle(server)
        add_courses(moodle, courses)
        add_log(moodle, 1, rows, rows, courses)
        moodle.connect(home, timezone="Europe/Madrid", pull=False)
        row("Pull", "Rows in the home", "Seconds", "Peak GiB")
        row(*["---"] * 4)
        first, memory = timed_pull("First", home, rows)
        moodle.execute(f"""
            insert into mdl_assign_submission (assignment, userid, status, timemodified)
            select c * {ITEMS}, c * {CLASS}, 'submitted', {START + DAYS * DAY}
            from generate_series({FIRST}, {FIRST + courses - 1}, 5) c""")
        add_log(moodle, rows + 1, with_next_day, rows, courses)
        second, _ = timed_pull("Next day", home, with_next_day)
    print(f"The next day's takes {second / first:.1%} of the first's time. Targets: {MOST_SHARE:.0%}, {MOST_GIB} GiB.")
    return memory < MOST_GIB and second < MOST_SHARE * first


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    with TemporaryDirectory() as folder:
        sys.exit(not main(parser.parse_args().rows, Path(folder) / "home"))
