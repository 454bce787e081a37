"""Pulling from Moodle's own database, with an account that can only read."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stopout.connectors.connector import Checked, Cursor, Piece, Site
from stopout.connectors.moodle_database_courses import SECTIONS, among_courses, course_pieces
from stopout.connectors.moodle_database_log import log_pieces
from stopout.connectors.moodle_database_session import PLAIN_NAME, Database, open_database
from stopout.core.errors import StopoutError
from stopout.core.words import some
from stopout.sources.platforms.moodle_table import USED

GRANTS = {
    "logstore_standard_log": ", ".join(("id", *USED)),
    "course": "id, shortname, fullname, startdate, enddate",
    "user": "id, firstname, lastname, email, suspended, deleted",
    "enrol": "id, courseid, status",
    "user_enrolments": "enrolid, userid, status, timestart, timeend, timecreated, timemodified",
    "context": "id, contextlevel, instanceid",
    "role": "id, shortname, archetype",
    "role_assignments": "roleid, contextid, userid",
    "groups": "id, courseid, name",
    "groups_members": "groupid, userid",
    "modules": "id, name",
    "course_modules": "id, module, instance, section, visible, availability, deletioninprogress",
    "assign": "id, course, name, duedate, nosubmissions",
    "assign_overrides": "assignid, userid, groupid, sortorder, duedate",
    "assign_user_flags": "assignment, userid, extensionduedate",
    "assign_submission": "assignment, userid, groupid, status, timemodified",
    "quiz": "id, course, name, timeclose",
    "quiz_overrides": "quiz, userid, groupid, timeclose",
    "quiz_attempts": "quiz, userid, preview, state, timefinish",
    "grade_items": "id, courseid, itemmodule, iteminstance, itemnumber",
    "grade_grades": "itemid, userid, finalgrade, excluded, timemodified",
}
"""The columns that a pull needs, by table. None holds a password, a key or an IP address."""
TELLING_TABLES = ("logstore_standard_log", "user_enrolments")
"""No other table's name ends as these do, so what stands before is a site's prefix."""


def secret_needed(site: Site) -> str | None:
    """`password`, unless the site has one."""
    return "password" if site.password is None else None


def check(site: Site) -> Checked:
    """Find the prefix, and try every column that a pull reads. The password stays: it is no person's own."""
    if wrong := [id for id in site.courses if not (id.isascii() and id.isdigit())]:
        raise StopoutError(f"Give a `course` by its number, as in course/view.php?id=2, and not as {some(wrong)}.")
    with open_database(site) as database:
        database.prefix = prefix = _prefix(database, site)
        site = replace(site, prefix=prefix, courses=tuple(dict.fromkeys(str(int(id)) for id in site.courses)))
        if missing := [_grant(prefix, *each) for each in GRANTS.items() if not database.can_read(*each)]:
            raise StopoutError(f"The account cannot read all that is needed. Grant it {'; '.join(missing)}.")
        found = {str(id) for (id,) in database.rows(f"select id from {{course}} where {among_courses('id', site)}")}
        if unknown := [id for id in site.courses if id not in found]:
            raise StopoutError(f"{site.url} has no course {some(unknown)}. Its number is in course/view.php?id=2.")
        notes = []
        if not database.can_read(*SECTIONS):
            notes.append(
                f"Grant the account {_grant(prefix, *SECTIONS)}. Until then, work in a section that is restricted "
                "to some learners counts as set for all."
            )
    return Checked(site, notes)


def pull(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """The log's new rows, and then the tables of the courses that have changed."""
    for pieces in (log_pieces, course_pieces):
        for piece in pieces(site, cursor, folder):
            cursor = piece.cursor
            yield piece


def _prefix(database: Database, site: Site) -> str:
    names = [name for (name,) in database.rows(database.TABLE_NAMES) if PLAIN_NAME.fullmatch(name)]
    found = sorted({name.removesuffix(end) for name in names for end in TELLING_TABLES if name.endswith(end)})
    if not found:
        raise StopoutError(
            f"The account sees none of Moodle's tables in {site.url}. Check the database's name, and the grants."
        )
    if site.prefix is None and len(found) == 1:
        return found[0]
    if site.prefix is None or site.prefix not in found:
        shown = " or ".join(f'"{each}"' for each in found)
        raise StopoutError(f"Pass the `prefix` of the site's tables, which in {site.url} is {shown}.")
    return site.prefix


def _grant(prefix: str, table: str, columns: str) -> str:
    return f"select ({columns}) on {prefix}{table}"
