"""Finding what the home already has of an export or a pull: its course under another name, or its rows."""

from collections.abc import Mapping

import duckdb

from stopout import sources
from stopout.engine.sql import literal
from stopout.sources.platforms import moodle_report
from stopout.sources.platforms.moodle_courses import OVERLAP, known_by_number
from stopout.store.kept_log import KeptLog, latest_readings, read_rows

IN_SEVERAL_FORMS = ("moodle", "canvas")
"""These platforms give the same clicks in formats whose rows differ."""
_EVENT = "course_id, learner_id, time, event::varchar, object, source"
_ROW = "count, name, sign, voided, left_out, detail, work, title, extended"
_PRINTS = f"file, hash({_EVENT}) as moment, sum(hash({_ROW})::hugeint) as print"
"""One file's rows about one learner, time and item, as a number. Where another file has the same, they add nothing.
Both sides are hashed afresh each time, since DuckDB's hash may change."""


def course_by_number(log: sources.Log) -> str:
    """SQL for the course of a row that was pulled from Moodle, which a download that came first has named."""
    return _renamed(known_by_number(log))


def _renamed(names: Mapping[str, str]) -> str:
    """SQL for a row's course, under its other name if it has one."""
    cases = "".join(f" when {literal(name)} then {literal(other)}" for name, other in names.items())
    return f"case course_id {cases} else course_id end" if cases else "course_id"


def known_course(log: sources.Log, kept: KeptLog, db: duckdb.DuckDBPyConnection) -> str:
    """SQL for a row's course. A Moodle download under a new name is of the course whose rows it repeats."""
    if not kept.files or moodle_report.NAME not in log.formats:
        return "course_id"
    names: dict[str, str] = {}
    named = {course for (course,) in db.sql("select distinct course_id from rows_read").fetchall()}
    for name in sorted(named & set(log.course_aliases.values()) - set(kept.courses)):
        read_rows(db, kept.files).create_view("kept")
        lines = "select distinct course_id, hash(learner_id, name, time, event::varchar, detail) as line"
        same = db.execute(f"""
            with new as ({lines} from rows_read where course_id = {literal(name)} and left_out is null),
                old as (select *, count(*) over (partition by course_id) as size from ({lines} from kept))
            select old.course_id from old join new using (line) group by all
            having count(*) >= {OVERLAP} * least(min(size), (select count(*) from new)) order by count(*) desc limit 1
        """).fetchall()
        for (course,) in same:
            names[name] = course
            log.course_aliases = {alias: course if to == name else to for alias, to in log.course_aliases.items()}
            log.unnamed_work = [w._replace(course=course) if w.course == name else w for w in log.unnamed_work]
            log.notes.append(f'The download of "{name}" repeats rows of "{course}", so it is taken for that course.')
    return _renamed(names)


def not_yet_kept(
    rows: duckdb.DuckDBPyRelation, kept: KeptLog, db: duckdb.DuckDBPyConnection
) -> duckdb.DuckDBPyRelation:
    """Rows that differ from the home's stay, under their own file, and are counted once when the home is read."""
    if not kept.files:
        return rows
    ((first, last, undated),) = rows.aggregate("min(time), max(time), count(*) > count(time)").fetchall()
    spans = [f"time between '{first}' and '{last}'"] * bool(first) + ["time is null"] * undated
    held = read_rows(db, kept.files).filter(" or ".join(spans) or "false")
    if not held.project("1").limit(1).fetchall():
        return rows
    has_ids = "event_id" in held.columns
    rows.filter("event_id is null").create_view("offered")
    (held.filter("event_id is null") if has_ids else held).create_view("kept")
    with_ids = rows.filter("event_id is not null")
    if has_ids:
        reading = f"hash({_EVENT}, sign, left_out) as reading"
        known = latest_readings(held).project(f"event_id as known_id, voided as known_voided, {reading}")
        same = f"event_id = known_id and hash({_EVENT}, sign, left_out) = reading"
        with_ids = with_ids.join(known, f"{same} and (voided is null or known_voided <= voided)", "anti")
    return db.sql(f"""
        with known as (
            from (select {_PRINTS} from offered group by all)
            semi join (select {_PRINTS} from kept group by all) using (moment, print)
        )
        from offered anti join known on known.file = offered.file and moment = hash({_EVENT})
    """).union(with_ids)


def platform_of(facts: dict) -> str:
    """The platform that a kept log was pulled from, or that its format is named after."""
    return facts.get("platform") or facts["formats"][0].partition("-")[0]


def once_in_any_form(
    rows: duckdb.DuckDBPyRelation, facts: dict, kept: KeptLog, db: duckdb.DuckDBPyConnection
) -> duckdb.DuckDBPyRelation:
    """Leave out what the home has in another of the platform's formats, such as a report beside the database.

    Such rows cannot be compared one by one. So those go that lie within a visit that the home has: no visit is lost.
    """
    others = [
        str(kept.home.events / source.file)
        for source in kept.sources
        if source.file and platform_of(source.content) == platform_of(facts)
        if set(source.content["formats"]) != set(facts["formats"])
    ]
    if not others or platform_of(facts) not in IN_SEVERAL_FORMS:
        return rows
    rows.create_view("in_this_form")
    read_rows(db, others).create_view("in_another_form")
    # A report may give times only to the minute.
    return db.sql("""
        with visits as (
            select course_id, learner_id, time::date as day,
                date_trunc('minute', min(time)) as first, date_trunc('minute', max(time)) as last
            from in_another_form where left_out is null and time >= (select min(time)::date from in_this_form)
            group by all
        )
        select new.* replace (
            coalesce(left_out, if(date_trunc('minute', time) between first and last, 'also in another file', null))
            as left_out
        )
        from in_this_form as new left join visits
            on new.course_id = visits.course_id and new.learner_id = visits.learner_id and time::date = day
    """)
