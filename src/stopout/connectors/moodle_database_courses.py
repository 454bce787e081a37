"""The people and work of the courses in Moodle's database. Only those that have changed are fetched."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from stopout.connectors import moodle_tables
from stopout.connectors.connector import Cursor, Piece, Site
from stopout.connectors.moodle_database_session import Database, open_database
from stopout.connectors.moodle_tables import Course, Enrolment, Grade, Item, Override, Person, Submission
from stopout.sources.platforms.moodle_table import COURSE_CONTEXT, FRONT_PAGE_ID

PIECE_ROWS = 200_000
"""Courses are fetched together until they have this many rows, which bounds memory. No course is split."""
SECTIONS = ("course_sections", "id, availability")
"""The one table that a pull can do without. It has the restrictions on whole sections."""
RULES = 1
"""Raise this when the same rows should give other tables, so that every course is fetched again."""


class Query(NamedTuple):
    """Rows that each belong to a course. It is in parts so that the server can also sum them up."""

    course: str
    cells: str
    source: str
    condition: str = "true"


def among_courses(column: str, site: Site) -> str:
    """SQL for whether a column names one of the courses to pull."""
    return _among(column, site.courses) if site.courses else f"{column} > {FRONT_PAGE_ID}"


def course_pieces(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """The tables of the courses whose rows differ from those that `cursor` has a digest of."""
    now = int(time.time())
    with open_database(site) as database:
        queries = _queries(now, database.can_read(*SECTIONS))
        digests, sizes = _survey(database, queries, site)
    known = cursor.get("tables", {})
    for ids in _batches({id: sizes[id] for id, digest in digests.items() if known.get(id) != digest}):
        with open_database(site) as database:
            rows = _fetch(database, queries, ids)
        courses, names = _courses(rows), {str(row[0]): row[3:] for row in rows["courses"]}
        known = {id: known[id] for id in known.keys() & digests.keys()} | {id: digests[id] for id in ids}
        files = moodle_tables.write_tables(folder, [moodle_tables.course_tables(each, now) for each in courses])
        yield Piece(
            cursor | {"tables": known}, notes=moodle_tables.unchecked_work(courses), course_names=names, **files
        )


def _among(column: str, ids: Sequence[str]) -> str:
    return f"{column} in ({', '.join(str(int(id)) for id in ids)})"


def _queries(now: int, has_sections: bool) -> dict[str, Query]:
    """Each query by name. Rows about work begin with their item: the module's name and the instance's id."""
    section = "(select s.availability from {course_sections} s where s.id = cm.section)" if has_sections else "null"

    def items(module: str, due: str, offline: str) -> Query:
        return Query(
            "w.course",
            f"'{module}', w.id, cm.id, w.name, {due}, cm.visible, {offline}, cm.availability, {section}",
            f"""{{{module}}} w join {{modules}} m on m.name = '{module}'
                join {{course_modules}} cm on cm.module = m.id and cm.instance = w.id""",
            "cm.deletioninprogress = 0",
        )

    def about(module: str, table: str, key: str, cells: str, condition: str) -> Query:
        source = f"{{{table}}} t join {{{module}}} w on w.id = t.{key}"
        return Query("w.course", f"'{module}', w.id, {cells}", source, condition)

    whose = "coalesce(t.userid, 0), coalesce(t.groupid, 0)"
    return {
        "courses": Query("c.id", "c.startdate, c.enddate, c.shortname, c.fullname", "{course} c"),
        # The last cell changes the digest on the day that an enrolment runs out.
        "enrolments": Query(
            "e.courseid",
            f"""u.id, u.firstname, u.lastname, u.email, ue.timestart, ue.timecreated, ue.timeend, ue.status,
                ue.timemodified, e.status + u.suspended, ue.timeend <= {now}""",
            "{user_enrolments} ue join {enrol} e on e.id = ue.enrolid join {user} u on u.id = ue.userid",
            "u.deleted = 0",
        ),
        "roles": Query(
            "x.instanceid",
            "a.userid, coalesce(nullif(r.archetype, ''), r.shortname)",
            "{role_assignments} a join {context} x on x.id = a.contextid join {role} r on r.id = a.roleid",
            f"x.contextlevel = {COURSE_CONTEXT}",
        ),
        "groups": Query(
            "g.courseid", "m.userid, g.id, g.name", "{groups_members} m join {groups} g on g.id = m.groupid"
        ),
        "assignments": items("assign", "w.duedate", "w.nosubmissions"),
        "quizzes": items("quiz", "w.timeclose", "0"),
        "assignment overrides": about(
            "assign", "assign_overrides", "assignid", f"t.duedate, {whose}, coalesce(t.sortorder, 0)", "t.duedate >= 0"
        ),
        "quiz overrides": about("quiz", "quiz_overrides", "quiz", f"t.timeclose, {whose}", "t.timeclose >= 0"),
        "extensions": about(
            "assign", "assign_user_flags", "assignment", "t.userid, t.extensionduedate", "t.extensionduedate > 0"
        ),
        # An attempt that has since been reopened was handed in too.
        "submissions": about(
            "assign", "assign_submission", "assignment", f"t.timemodified, {whose}", "t.status = 'submitted'"
        ),
        "attempts": about(
            "quiz",
            "quiz_attempts",
            "quiz",
            "t.timefinish, t.userid",
            "t.preview = 0 and t.state in ('finished', 'submitted')",
        ),
        "grades": Query(
            "i.courseid",
            "i.itemmodule, i.iteminstance, g.userid, g.finalgrade, coalesce(g.timemodified, 0), g.excluded",
            "{grade_grades} g join {grade_items} i on i.id = g.itemid",
            "i.itemmodule in ('assign', 'quiz') and i.itemnumber = 0 and (g.finalgrade is not null or g.excluded > 0)",
        ),
    }


def _survey(database: Database, queries: Mapping[str, Query], site: Site) -> tuple[dict[str, str], dict[str, int]]:
    """Each course's digest and number of rows, worked out by the server."""
    sums: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for name, query in queries.items():
        checksum = database.CHECKSUM.format(f"concat_ws('|', {query.cells})")
        for course, count, total in database.rows(f"""
            select {query.course}, count(1), sum({checksum}) from {query.source}
            where {query.condition} and {among_courses(query.course, site)} group by {query.course}
        """):
            sums[str(course)][name] = count, int(total)
    sums = {id: each for id, each in sums.items() if "courses" in each and "enrolments" in each}
    digests = {id: sha256(repr((RULES, each)).encode()).hexdigest()[:16] for id, each in sums.items()}
    return digests, {id: sum(count for count, _ in each.values()) for id, each in sums.items()}


def _batches(sizes: Mapping[str, int]) -> list[list[str]]:
    batches: list[list[str]] = []
    room = 0
    for id in sorted(sizes, key=int):
        if sizes[id] > room:
            batches.append([])
            room = PIECE_ROWS
        batches[-1].append(id)
        room -= sizes[id]
    return batches


def _fetch(database: Database, queries: Mapping[str, Query], ids: Sequence[str]) -> dict[str, Sequence[tuple]]:
    return {
        name: database.rows(f"select {course}, {cells} from {source} where {condition} and {_among(course, ids)}")
        for name, (course, cells, source, condition) in queries.items()
    }


def _courses(rows: Mapping[str, Sequence[tuple]]) -> list[Course]:
    courses = {id: Course(str(id), start, end, title=title) for id, start, end, _, title in sorted(rows["courses"])}
    for (course, _), person in _people(rows).items():
        if course in courses:
            courses[course].people.append(person)
    for (course, *_), item in _items(rows).items():
        if course in courses:
            courses[course].items.append(item)
    return list(courses.values())


def _people(rows: Mapping[str, Sequence[tuple]]) -> dict[tuple, Person]:
    """By course and user. A role or a group may outlast its holder's enrolment."""
    people: dict[tuple, Person] = {}
    for course, user, first, last, email, start, created, end, status, changed, barred, _ in rows["enrolments"]:
        person = people.setdefault((course, user), Person(user, f"{first} {last}".strip(), email, enrolments=[]))
        person.enrolments.append(Enrolment(start or created, end, bool(status or barred), changed if status else 0))
    for course, user, role in rows["roles"]:
        if (course, user) in people:
            people[course, user].roles.append(role)
    for course, user, group, name in rows["groups"]:
        if (course, user) in people:
            people[course, user].groups[group] = name
    return people


def _items(rows: Mapping[str, Sequence[tuple]]) -> dict[tuple, Item]:
    """By course, module and instance."""
    items = {row[:3]: Item(*row[3:]) for row in (*rows["assignments"], *rows["quizzes"])}

    def of_items(*names: str) -> Iterator[tuple[Item, tuple]]:
        return ((items[row[:3]], row[3:]) for name in names for row in rows[name] if row[:3] in items)

    for item, cells in of_items("assignment overrides", "quiz overrides"):
        item.overrides.append(Override(*cells))
    for item, cells in of_items("submissions", "attempts"):
        item.submissions.append(Submission(*cells))
    for item, (user, due) in of_items("extensions"):
        item.extensions[user] = due
    for item, (user, score, marked, excluded) in of_items("grades"):
        item.grades[user] = Grade(score, marked, bool(excluded))
    return items
