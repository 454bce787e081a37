"""Moodle's tables in a real server, with an account that has the manual's grants and no more."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from servers import Server

import stopout
from stopout.connectors.connector import Site

PASSWORD = "añ€ secret"
MANUAL = Path(__file__).parents[2] / "docs/connect-moodle.md"
GRANTS = re.findall(r"grant select \(([^)]*)\) on mdl_(\w+) to stopout;", " ".join(MANUAL.read_text("utf-8").split()))
TEXTS = """eventname other origin shortname fullname firstname lastname email archetype name availability state
    itemmodule password""".split()  # noqa: SIM905
START, DAY = 1_700_000_000, 86_400
VIEWED = "\\core\\event\\course_viewed"
_numbers = count()


@dataclass
class Moodle:
    """One database. The account has the same name."""

    server: Server
    name: str
    prefix: str

    @classmethod
    def create(cls, server, prefix):
        name = f"moodle{next(_numbers)}"
        server.execute(None, f"create database {name}")
        server.add_user(name, PASSWORD)
        return cls(server, name, prefix)

    @property
    def url(self):
        return self.server.url(self.name, self.name)

    def site(self, **changes):
        return Site(**{"platform": "moodle", "url": self.url, "password": PASSWORD, "prefix": self.prefix} | changes)

    def connect(self, home, **options):
        return stopout.connect("moodle", self.url, home=home, password=PASSWORD, **options)

    def execute(self, *statements):
        return self.server.execute(self.name, *(each.replace("mdl_", self.prefix) for each in statements))

    def insert(self, table, columns, *rows, connection=None):
        sql = f"insert into {self.prefix}{table} ({columns}) values ({', '.join(['%s'] * len(rows[0]))})"
        if connection:
            connection.cursor().executemany(sql, rows)
            return
        with self.server.connect(self.name) as own:
            own.cursor().executemany(sql, rows)

    def log(self, *views, connection=None):
        """Views of a course, each (id, user, course, seconds after START)."""
        columns = "id, userid, courseid, timecreated, eventname, edulevel, contextlevel, contextinstanceid, origin"
        rows = [(id, user, course, START + time, VIEWED, 2, 50, course, "web") for id, user, course, time in views]
        self.insert("logstore_standard_log", columns, *rows, connection=connection)

    def grant(self, tables):
        self.execute(*(f"grant select ({names}) on mdl_{table} to {self.name}" for names, table in tables))


def small_moodle(server, prefix="m2_"):
    """Courses 2 and 3, with learners 10 to 12 and teacher 20 in the first and learner 10 in the second. No log."""
    moodle = Moodle.create(server, prefix)
    moodle.execute(*(_table(table, names) for names, table in GRANTS))
    moodle.grant(GRANTS)
    moodle.insert(
        "course",
        "id, shortname, fullname, startdate",
        *((id, f"C{id}", f"Course {id}", START) for id in (1, 2, 3)),
    )
    moodle.insert("context", "id, contextlevel, instanceid", (102, 50, 2), (103, 50, 3), (104, 70, 2))
    moodle.insert("role", "id, shortname, archetype", (3, "editingteacher", "editingteacher"), (9, "pupil2", "student"))
    moodle.insert("modules", "id, name", (1, "assign"), (2, "quiz"))
    moodle.insert("enrol", "id, courseid", (1, 2), (2, 3))
    users = ((id, "Lérner 𝒜", str(id), f"u{id}@example.org") for id in (10, 11, 12, 20))  # noqa: RUF001
    moodle.insert("user", "id, firstname, lastname, email", *users)
    moodle.insert("user_enrolments", "enrolid, userid", (1, 10), (1, 11), (1, 12), (1, 20), (2, 10))
    roles = (9, 102, 10), (9, 102, 11), (9, 102, 12), (3, 102, 20), (9, 103, 10), (3, 104, 11)
    moodle.insert("role_assignments", "roleid, contextid, userid", *roles)
    return moodle


def _table(table, names):
    def kind(name):
        if name in TEXTS or (name, table) == ("status", "assign_submission"):
            return "text"
        if name == "id":
            return "bigint primary key"
        return "numeric(10, 5)" if name == "finalgrade" else "bigint default 0"

    return (
        f"create table mdl_{table} ({', '.join(f'{n} {kind(n)}' for n in [*re.findall('[a-z]+', names), 'password'])})"
    )


def real_moodle(server, dump, prefix):
    """The tables of a pg_dump in either server. They lack course_sections."""
    moodle, text = Moodle.create(server, prefix), dump.read_text("utf-8")
    escapes = {"n": "\n", "r": "\r", "t": "\t"}
    quote = '"' if server.scheme == "postgresql" else "`"
    for table, body in re.findall(r"^CREATE TABLE public\.mdl_(\w+) \((.*?)^\);", text, re.DOTALL | re.MULTILINE):
        columns = re.sub(r"::\w+( varying)?", "", body).replace('"', quote)
        moodle.execute(f"create table mdl_{table} ({columns})")
    copies = r"^COPY public\.mdl_(\w+) \(([^\n]*)\) FROM stdin;\n(.*?)^\\\.$"
    for table, columns, lines in re.findall(copies, text, re.DOTALL | re.MULTILINE):
        rows = [
            [None if cell == "\\N" else re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), cell) for cell in cells]
            for cells in (line.split("\t") for line in lines.split("\n")[:-1])
        ]
        if rows:
            moodle.insert(table, columns.replace('"', quote), *rows)
    moodle.grant([each for each in GRANTS if each[1] != "course_sections"])
    return moodle
