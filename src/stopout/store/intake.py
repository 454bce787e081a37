"""Taking in an export and its tables: what is new in them, as sources of the home."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from stopout import sources
from stopout.core import events
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.words import counted
from stopout.engine import cluster
from stopout.engine.workspace import Workspace
from stopout.people.work_table import WorkTable
from stopout.sources.loading import read_on_cluster
from stopout.store.encoding import encoded
from stopout.store.forgotten import Erasures
from stopout.store.kept_log import COURSES, LOG, REGISTRATIONS, ROSTER, WORK, Kept, KeptLog
from stopout.store.overlaps import course_by_number, known_course, not_yet_kept, once_in_any_form
from stopout.store.saving import write_rows
from stopout.store.superseding import merged_rosters, some_people, superseded_work


@dataclass(frozen=True)
class Intake:
    """How many pulled rows were new to the home, and the notes on them."""

    new_rows: int = 0
    notes: list[str] = field(default_factory=list)

    def __add__(self, other: "Intake") -> "Intake":
        return Intake(self.new_rows + other.new_rows, self.notes + other.notes)


def take_in_log(
    log: sources.Log,
    kept: KeptLog,
    erasures: Erasures,
    workspace: Workspace,
    options: Options,
    first_file: int,
    all_new: bool = False,
    platform: str | None = None,
    site: str | None = None,
) -> tuple[Kept, events.Tally]:
    """Write the rows that the home lacks to a new file. Gives its source, and the tally of all that were read.

    The log's files are numbered from `first_file`. With `all_new`, its rows are not looked for in the home. A pull
    gives its `platform` and `site`.
    """
    db = workspace.db
    _read(log, workspace, options)
    tally = events.tally(db)
    course = course_by_number(log) if platform == "moodle" else known_course(log, kept, db)
    # A line as it was exported may name anyone, and so may the item of a row that is nobody's activity.
    rows = db.sql(f"""
        select * exclude (example) replace (
            file + {first_file} as file, {course} as course_id,
            if(left_out is null or sign is not null, object::varchar, null) as object
        ) from rows_read
    """)
    rows = erasures.rows_left(db, rows)
    if barred := tally.rows - rows.aggregate("count(*)").fetchall()[0][0]:
        log.notes.append(f"Left out {counted(barred, 'row')} that the home was told to forget.")
    log.courses = [course for (course,) in rows.filter("left_out is null").project("course_id").distinct().fetchall()]
    if log.unnamed_course in kept.courses:
        log.notes.append(
            f'This log names no course, so it joins the earlier ones that name none, as "{log.unnamed_course}". '
            "Another course's log needs a column course_id."
        )
    origin = {"formats": log.formats, "platform": platform, "site": site}
    rows = once_in_any_form(rows, origin, kept, db)
    file, facts = write_rows(kept.home, db, rows if all_new else not_yet_kept(rows, kept, db))
    facts |= origin | {
        "timezone": options.timezone,
        "files": log.files,
        "next_file": first_file + log.files,
        "staff": log.may_have_staff,
        "schedules": {course: each for course, each in log.schedules.items() if course not in log.listed_courses},
        "materials": sorted(log.materials),
        "course_aliases": log.course_aliases,
        "unnamed_course": log.unnamed_course,
        "courses_named_by_file": sorted(log.courses_named_by_file),
        "unnamed_work": [work._replace(file=work.file + first_file) for work in log.unnamed_work],
    }
    return Kept(LOG, facts, file), tally


def _read(log: sources.Log, workspace: Workspace, options: Options) -> None:
    """Make the view `rows_read`."""
    if options.scheduler:
        with cluster.connect(options.scheduler) as client:
            each = replace(workspace.limits, threads=options.threads or 1, scratch=workspace.scratch)
            files = [path for part in read_on_cluster(client, log, 1, True, each) for path in part.files.get(0, ())]
        if files:
            return events.attach(workspace.db, files)
    with sources.explaining_failures():
        return events.store(workspace.db, (rows for batch in log.batches for rows in batch.rows(workspace.db)))


def tables_of(log: sources.Log) -> list[Kept]:
    """The tables that were read with an export, or alone."""
    tables, in_export = [], log.courses
    if log.registrations:
        ours = np.isin(log.registrations.course_ids.astype(str), in_export)
        tables.append(Kept(REGISTRATIONS, {"table": some_people(log.registrations, ours)}))
    if log.listed_courses:
        schedules = {course: log.schedules[course] for course in log.listed_courses if course in log.schedules}
        tables.append(Kept(COURSES, {"listed": log.listed_courses, "schedules": schedules}))
    if log.roster:
        roster = replace(log.roster, label=Path(log.roster.label).name)
        tables.append(Kept(ROSTER, {"table": roster, "general": len(in_export) > 1}))
    for table in log.work:
        table = replace(table, people=replace(table.people, label=Path(table.people.label).name))
        tables.append(Kept(WORK, {"table": in_course(table, in_export[0]) if len(in_export) == 1 else table}))
    return tables


def in_course(table: WorkTable, course: str) -> WorkTable:
    """The work table with its rows that name no course given to one."""
    people = replace(table.people, course_ids=np.array([name or course for name in table.people.course_ids], object))
    return replace(table, courses=[name or course for name in table.courses], people=people)


def place_work(tables: list[Kept], kept: KeptLog, workspace: Workspace) -> None:
    """Give each work table that names no course its course for good, since that gets harder to tell as more come."""
    for source in tables:
        if source.kind == WORK and None in (table := source.content["table"]).courses and kept.courses:
            course = kept.courses[0] if len(kept.courses) == 1 else kept.course_of(table.people, workspace)
            if course:
                source.content, source.pk = {"table": in_course(table, course)}, None
            elif table.asked_for and source.pk is None:
                raise StopoutError(
                    f"{table.people.label} has rows that name no course, and the home has {len(kept.courses):,} "
                    "courses. Give each row a course_id, or add it together with its course's log."
                )


def with_tables(held: list[Kept], tables: list[Kept]) -> list[Kept]:
    """The sources with some newer tables, and without what those restate."""
    held, newer = list(held), [replace(table) for table in tables]
    for new in newer:
        added = [each for each in held if each.kind == new.kind and not each.content.get("pulled")]
        for old in added:
            if new.kind == WORK:
                before = old.content["table"]
                left, table = superseded_work(before, new.content["table"])
                new.content = {"table": table}
                if len(left.rows["item"]) < len(before.rows["item"]):
                    old.content, old.pk = {"table": left} if len(left.rows["item"]) else {}, None
            elif encoded(old.content) == encoded(new.content):
                old.content = {}
        last = next((each for each in reversed(added) if each.content), None)
        # Which course a roster without any is about can change as logs come, so only the others are merged for good.
        if (
            last
            and new.kind in (ROSTER, REGISTRATIONS)
            and all(s.content["table"].course_ids.all() for s in (last, new))
        ):
            new.content = new.content | {"table": merged_rosters(last.content["table"], new.content["table"])}
            last.content = {}
        held = [each for each in held if each.content]
    return held + newer
