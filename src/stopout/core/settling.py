"""From the rows that were read to a day's events, with each learner under one id and each event counted once.

It needs all the rows of a course in one place.
"""

from collections.abc import Mapping
from datetime import date

import duckdb

from stopout.core.events import VOIDED


def settle(db: duckdb.DuckDBPyConnection, as_of: date | None = None) -> None:
    """From `rows_read` as it stood at the end of `as_of`, make the views `events` and `signs`. Staff are in `events`.

    The views `left_out_later`, `ids_of_names` and `rewritten` say what that took. It may be called again for
    another day.
    """
    end = f"date '{as_of.isoformat()}' + 1" if as_of else "timestamp 'infinity'"
    known = f"where time is null or time < {end}" if as_of else ""
    # A plain false lets DuckDB drop the test, and every filter on `left_out` in a log that leaves nothing out.
    void = f"voided < {end}" if db.execute(f"from rows_read where voided < {end} limit 1").fetchall() else "false"
    db.execute(_ROWS_KNOWN.format(void=void, known=known))
    any_without_id = db.execute("from rows_known where learner_id is null and name is not null limit 1").fetchall()
    db.execute(_IDS_OF_NAMES if any_without_id else f"{_IDS_OF_NAMES} limit 0")
    by_name = db.execute("from ids_of_names limit 1").fetchall()
    db.execute(f"create or replace view identified as {_IDS_FROM_NAMES if by_name else 'from rows_known'}")
    overlap = _files_overlap(db)
    if overlap:
        db.execute(f"create or replace table counted_once as {_OVERLAPS_ONCE}")
    db.execute(f"create or replace view events as {_KEPT_ONCE if overlap else _KEPT}")
    later = [_SHARED_NAMES if by_name else None, _REPEATS if overlap else None, "select '', 0, ''"]
    db.execute(f"create or replace view left_out_later as {' union all '.join(filter(None, later))}")
    db.execute(_SIGNS)
    db.execute(_REWRITTEN.format(end=end))


def _files_overlap(db: duckdb.DuckDBPyConnection) -> bool:
    """Whether two files cover the same time in a course. If so, the table `shared_days` says when."""
    if not db.execute("from rows_read where file > 0 limit 1").fetchall():
        return False
    # Taking all courses as one is quicker, and is enough to show that files follow one another.
    queries = (_SHARED_DAYS.format(course=course) for course in ("null", "course_id"))
    return all(db.execute(query).execute("from shared_days limit 1").fetchall() for query in queries)


def view_learner_events(db: duckdb.DuckDBPyConnection, set_apart: Mapping[str, set[str]]) -> None:
    """Make the view `learner_events`: `events` without those of the ids that are set apart in each course."""
    db.execute(
        "create table set_apart as select unnest(?::varchar[]) as course_id, unnest(?::varchar[]) as learner_id",
        [[course for course, ids in set_apart.items() for _ in ids], [id for ids in set_apart.values() for id in ids]],
    )
    db.execute("create view learner_events as from events anti join set_apart using (course_id, learner_id)")


_ROWS_KNOWN = f"""
    create or replace view rows_known as
    select * replace (if({{void}}, '{VOIDED}', left_out) as left_out, if({{void}}, null, sign) as sign)
    from rows_read {{known}}
"""

_SIGNS = """
    create or replace view signs as
    select course_id, learner_id, name, coalesce(time, timestamp '1970-01-01') as time, sign, object,
        if(identified.time is null, null, work) as work, title, extended
    from identified where sign is not null and course_id is not null and learner_id is not null
"""

_IDS_OF_NAMES = """
    create or replace table ids_of_names as
    with without_id as (
        select course_id, name, min(time) as since from rows_known
        where learner_id is null and name is not null and (left_out is null or sign is not null) group by all
    ), with_id as (
        select course_id, name, since, learner_id, min(time) as first
        from rows_known join without_id using (course_id, name) where learner_id is not null group by all
    )
    select course_id, name, without_id.since, count(learner_id) as ids, min(learner_id) as known_id, max(first) as until
    from without_id left join with_id using (course_id, name) group by all
"""

_SHARED_NAME = "no id, and a name that several people have"

_IDS_FROM_NAMES = f"""
    select rows_known.* replace (
        coalesce(learner_id, case ids when 0 then name when 1 then known_id end) as learner_id,
        coalesce(left_out, case when learner_id is null and ids > 1 then '{_SHARED_NAME}' end) as left_out
    )
    from rows_known left join ids_of_names using (course_id, name)
"""

_SHARED_NAMES = f"""
    select '{_SHARED_NAME}', count(*), min(concat_ws(', ', course_id, name, time))
    from identified where left_out = '{_SHARED_NAME}'
"""

# A row changes what was known before it when it voids an earlier one, or gives a name an id.
_REWRITTEN = """
    create or replace view rewritten as
    select since, until from (
        select time as since, voided as until from rows_read where voided < {end}
        union all select since, until from ids_of_names
    ) where since::date < until::date
"""

# Only on these days can an event be in two files, which is all that the costly comparison below needs to look at.
_SHARED_DAYS = """
    create or replace table shared_days as
    with spans as (
        select {course} as course, file, min(time) as first, max(time) as last
        from rows_known where left_out is null group by all
    ), shared as (
        select first, last, max(last) over earlier_files as covered_until from spans
        window earlier_files as (
            partition by course order by first, last rows between unbounded preceding and 1 preceding
        )
    )
    select distinct unnest(generate_series(first::date, least(last, covered_until)::date, interval 1 day))::date as day
    from shared where first <= covered_until
"""
_ON_A_SHARED_DAY = "time::date in (from shared_days)"

_KEPT = """
    select course_id, learner_id, time, event, count, object, source, name, 1 as rows
    from identified where left_out is null
"""

_KEPT_ONCE = f"{_KEPT} and not {_ON_A_SHARED_DAY} union all select * exclude (all_rows) from counted_once"

# Repeats within a file are real, so an event counts as often as the file that holds it most often has it. A plain
# table has lost the `detail` that tells a platform's events apart, so it is compared by each file's total.
_OVERLAPS_ONCE = f"""
    with in_each_file as (
        select course_id, learner_id, time, event, object, source, detail, file,
            sum(count) as count, count(*) as rows, min(name) as name
        from identified where left_out is null and {_ON_A_SHARED_DAY} group by all
    ), with_totals as (
        select *, sum(count) over in_file as file_count, sum(rows) over in_file as file_rows from in_each_file
        window in_file as (partition by course_id, learner_id, time, event, object, source, file)
    ), of_each_detail as (
        select course_id, learner_id, time, event, object, source, detail, min(name) as name, sum(rows) as all_rows,
            max(count) as count, max(rows) as rows, max(file_count) as file_count, max(file_rows) as file_rows
        from with_totals group by all
    )
    select course_id, learner_id, time, event,
        greatest(sum(count) filter (detail <> 0), max(file_count))::integer as count, object, source, min(name) as name,
        greatest(sum(rows) filter (detail <> 0), max(file_rows))::integer as rows, sum(all_rows)::integer as all_rows
    from of_each_detail group by course_id, learner_id, time, event, object, source
"""

_REPEATS = """
    select 'also in another file', sum(all_rows - rows), min(concat_ws(', ', course_id, learner_id, time, event))
    from counted_once where all_rows > rows
"""
