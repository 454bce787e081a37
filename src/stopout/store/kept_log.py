"""A home's data as one log, which any command can read."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce

import duckdb
import numpy as np

from stopout.core import events
from stopout.core.errors import StopoutError
from stopout.core.tables import Table, coded
from stopout.engine.sql import literal
from stopout.engine.workspace import Workspace
from stopout.people.courses import find_courses, overlaid
from stopout.people.matching import Matcher
from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable
from stopout.sources import Batch, Log, RecognisedLog
from stopout.sources.batches import Query
from stopout.sources.log import UnnamedWork
from stopout.store.encoding import decoded
from stopout.store.home import Home
from stopout.store.models import Connection, Role, Source
from stopout.store.superseding import merged_rosters, some_people, stacked_rosters

LOG, ROSTER, REGISTRATIONS, COURSES, WORK = "log", "roster", "registrations", "courses", "work"
"""The kinds of `Source`."""
FILE_OF_IDS = 2**31 - 1
"""Rows with an `event_id` are all distinct events, so they are read as one file, in which rows alike all count."""
CLASS_SHARE = 0.5
"""A table that names no course is that of the only course of whose people it has this share."""


@dataclass
class Kept:
    """A `Source`, decoded. A log's `content` is a dict of what `Log` knows beside its rows."""

    kind: str
    content: dict
    file: str = ""
    pk: int | None = None
    """None until it is saved, and again once it is changed."""


def load_sources() -> list[Kept]:
    """All that the open home holds, the oldest first."""
    return [Kept(each.kind, decoded(each.content), each.file, each.pk) for each in Source.objects.order_by("position")]


def read_rows(db: duckdb.DuckDBPyConnection, files: Iterable[str]) -> duckdb.DuckDBPyRelation:
    """The rows in some of a home's Parquet files."""
    return db.read_parquet([glob.escape(file) for file in files], union_by_name=True, hive_partitioning=False)


def latest_readings(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """The rows that have an `event_id`, each as it was last read. One that was ever voided stays so."""
    windows = "min(voided) over (partition by event_id) as voided"
    newest = "row_number() over (partition by event_id order by file desc) = 1 as newest"
    ranked = rows.filter("event_id is not null").project(f"* replace ({windows}), {newest}")
    return ranked.filter("newest").project("* exclude (newest)")


@dataclass(frozen=True)
class KeptRows(Batch):
    """The rows in some of a home's files: all, or those of some `courses`."""

    files: Sequence[str] = ()
    columns: Sequence[str] = ()
    courses: Sequence[str] = ()
    since: date | None = None
    """A day before which those courses have no rows, so that older parts of the files can be skipped."""

    def rows(self, db: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyRelation]:
        rows = read_rows(db, self.files)
        columns = [name for name in self.columns if name in rows.columns]
        if self.courses:
            rows = rows.filter(f"course_id in ({', '.join(map(literal, self.courses))})")
        if self.since:
            rows = rows.filter(f"time >= timestamp '{self.since}'")
        with_ids = latest_readings(rows) if "event_id" in columns else None
        if "voided" in self.columns:  # a later export may show an event of an earlier one to be void
            event = "course_id, learner_id, time, event, object, detail"
            rows = rows.project(f"* replace (min(voided) over (partition by {event}) as voided)")
        if with_ids is not None:
            rows = rows.filter("event_id is null").union(with_ids.project(f"* replace ({FILE_OF_IDS} as file)"))
        yield rows.project(", ".join(f'"{name}"' for name in columns))

    def attach(self, db: duckdb.DuckDBPyConnection) -> None:
        """Make them the view `rows_read`. Parquet is as quick to read again as a copy, but voiding is not."""
        if {"voided", "event_id"}.isdisjoint(self.columns):
            events.attach_rows(events.typed(next(self.rows(db)), item_text=False))
        else:
            events.store(db, self.rows(db), item_text=False)


class KeptLog(RecognisedLog):
    """A home's exports with its roster, courses and work. Pass it as a `log`, while holding `Home.alone`."""

    def __init__(self, home: Home, sources: list[Kept] | None = None) -> None:
        self.home, self.sources = home, load_sources() if sources is None else sources
        self.given_roles = {(role.course_id, role.learner_id): role.staff for role in Role.objects.all()}

    def of_kind(self, kind: str) -> list[dict]:
        """The content of each source of one kind, the oldest first."""
        return [source.content for source in self.sources if source.kind == kind]

    @property
    def files(self) -> list[str]:
        """The Parquet files."""
        return [str(self.home.events / source.file) for source in self.sources if source.file]

    @property
    def courses(self) -> list[str]:
        """The courses that have rows."""
        return sorted({course for log in self.of_kind(LOG) for course in log["courses"]})

    @property
    def next_file(self) -> int:
        """A number for the next file of a log, which no other has."""
        pulled = Connection.objects.exclude(last_file=None).values_list("last_file", flat=True)
        return max([0, *(facts["next_file"] for facts in self.of_kind(LOG)), *((each or 0) + 1 for each in pulled)])

    def timezone_for(self, given: str | None) -> str | None:
        """The time zone in which to read what is added: the home's first log's, else `given`, else a connection's."""
        if not (logs := self.of_kind(LOG)):
            return given or next(filter(None, (each.settings["timezone"] for each in Connection.objects.all())), None)
        zone = logs[0]["timezone"]
        if given is not None and str(given).casefold() != (zone or "").casefold():
            raise StopoutError(
                f"The home's logs were read {f'in the time zone {zone}' if zone else 'with no time zone'}. In {given}, "
                "rows that it has already would get other times, and count twice. Leave out `timezone`, or start "
                "again in a new `home`."
            )
        return zone

    def pulled_to(self) -> dict[str, date]:
        """The last day of each course that was running when the home stopped pulling it, and has had no rows since."""
        days = {course: log.get("pulled_to", {}).get(course) for log in self.of_kind(LOG) for course in log["courses"]}
        return {course: day for course, day in days.items() if day}

    def courses_in_tables(self) -> set[str]:
        """The courses that any table names, whether or not they have rows."""
        names = [each["table"].course_ids for each in self.of_kind(ROSTER)]
        names += [each["table"].courses for each in self.of_kind(WORK)] + [
            each["listed"] for each in self.of_kind(COURSES)
        ]
        return {name for some in names for name in some if name}

    def naming(self) -> Log:
        """A log with no rows, which knows the names that the home's courses go by."""
        log = Log(joins_others=True)
        for facts in self.of_kind(LOG):
            log.course_aliases = facts["course_aliases"] | log.course_aliases
            log.courses_named_by_file.update(facts["courses_named_by_file"])
            if self.courses == [facts["unnamed_course"]]:
                log.unnamed_course = facts["unnamed_course"]
        pulled = {alias: to for each in self.of_kind(ROSTER) for alias, to in each.get("names", {}).items()}
        log.course_aliases = pulled | log.course_aliases
        return log

    def starting_point(self, has_log: bool) -> Log:
        """The `naming` in which to read an addition. A file's name is left out, since next week's may be the same."""
        log = self.naming()
        if not has_log:
            return log
        aliases = {alias: to for alias, to in log.course_aliases.items() if alias not in log.courses_named_by_file}
        return replace(log, course_aliases=aliases, unnamed_course=None)

    def rows(self) -> KeptRows:
        """All the rows, with the columns that any of them uses."""
        logs = self.of_kind(LOG)
        columns = tuple(dict.fromkeys(name for facts in logs for name in facts["columns"]))
        query = Query("", staff=any(facts["staff"] for facts in logs), whole=True)
        return KeptRows((), query, True, sum(facts["rows"] for facts in logs), self.files, columns)

    def open(self, workspace: Workspace) -> Log:
        """The log, without the tables of courses that have no rows yet."""
        if not self.files:
            raise StopoutError(f"The home in {self.home.path} holds no log yet. Use stopout add or connect.")
        for file in self.files:
            if not (self.home.events / file).is_file():
                raise StopoutError(f"The home has lost its file {file}. Restore a backup.")
        log, logs = self.naming(), self.of_kind(LOG)
        log.formats = tuple(dict.fromkeys(name for facts in logs for name in facts["formats"]))
        log.files, log.given_roles = sum(facts["files"] for facts in logs), self.given_roles
        log.batches = [self.rows()]
        for facts in logs:
            log.materials.update(facts["materials"])
            log.unnamed_work += [UnnamedWork(*work) for work in facts["unnamed_work"]]
            log.schedules |= facts["schedules"]
        self._add_schedules(log)
        log.registrations = _merged([each["table"] for each in self.of_kind(REGISTRATIONS)])
        log.roster = _merged([each for each in self._rosters(log, workspace) if self.concerns(each.course_ids)])
        # Each was checked when it was added. What is left of it since may match nobody, which is no fault.
        work = (replace(_renamed_work(each["table"], log), asked_for=False) for each in self.of_kind(WORK))
        log.work = [table for table in work if self.concerns(table.courses)]
        return log

    def concerns(self, names: Iterable[str | None]) -> bool:
        """Whether a table with these names of courses, or None for any, bears on a course that has rows."""
        distinct = set(names)
        return None in distinct or bool(find_courses(filter(None, distinct), self.courses))

    def _add_schedules(self, log: Log) -> None:
        listed: list[str] = []
        for table in self.of_kind(COURSES):
            names = [name or "" for name in log.course_ids(table["listed"])]
            meant = find_courses(names, self.courses)
            for given, name in zip(table["listed"], names, strict=True):
                listed.append(course := meant.get(name, name))
                if given in table["schedules"]:
                    log.schedules[course] = overlaid(log.schedules.get(course), table["schedules"][given])
        log.listed_courses = tuple(dict.fromkeys(listed)) if self.concerns(listed) else ()

    def _rosters(self, log: Log, workspace: Workspace) -> list[Roster]:
        """In the order in which they restate each other. The user's outrank the platform's, but not on who has left."""
        held = self.of_kind(ROSTER)
        added = [self._placed(each["table"], each["general"], log, workspace) for each in held if "pulled" not in each]
        if len(added) == len(held):
            return added
        pulled = self._placed(stacked_rosters([e["table"] for e in held if "pulled" in e]), True, log, workspace)
        left = replace(some_people(pulled, ~np.isnat(pulled.withdrawn)), columns={})
        return [pulled, *added, left] if added else [pulled]

    def _placed(self, roster: Roster, general: bool, log: Log, workspace: Workspace) -> Roster:
        """The roster with the log's names of courses. One that names none is given the course that it is about."""
        names = log.course_ids(roster.course_ids.tolist())
        if not general and not any(names) and len(self.courses) > 1:
            names = [self.course_of(roster, workspace)] * len(names)
        return replace(roster, course_ids=np.array(names, object))

    def course_of(self, table: Roster, workspace: Workspace) -> str | None:
        """The course whose class a table lists, if there is just one."""
        people = self._people(workspace)
        courses, course = coded(people["course_id"])
        matcher = Matcher(table, np.array(courses, object), course, people["learner_id"], people["name"])
        listed = np.bincount(course, matcher.match(course >= 0, people["name"].astype(bool)).entry >= 0)
        covered = np.flatnonzero(listed >= CLASS_SHARE * np.bincount(course))
        found = covered if len(covered) else np.flatnonzero(listed)
        return courses[found[0]] if len(found) == 1 else None

    def _people(self, workspace: Workspace) -> Table:
        rows = read_rows(workspace.db, self.files).filter("left_out is null")
        people = rows.aggregate("course_id, coalesce(learner_id, name) as learner_id, coalesce(min(name), '') as name")
        return {name: np.asarray(cells, object) for name, cells in people.fetchnumpy().items()}


def _merged(rosters: list[Roster]) -> Roster | None:
    return reduce(merged_rosters, rosters) if rosters else None


def _renamed_work(table: WorkTable, log: Log) -> WorkTable:
    people = replace(table.people, course_ids=np.array(log.course_ids(table.people.course_ids.tolist()), object))
    return replace(table, courses=log.course_ids(table.courses), people=people)
