"""Everyone whom a log names, with the dated evidence about them, counted once from the settled event table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import duckdb
import numpy as np

from stopout.core.days import NEVER
from stopout.core.events import LeftOut
from stopout.core.signs import Sign
from stopout.core.tables import Schema, Table, conform, stack
from stopout.people.index import LearnerIndex

ACTIVE = 0
"""Stands among the signs for activity that a visitor could not have. It is gathered only where a sign hangs on it."""
FROM_THE_START = 0
"""The day of evidence that has no date."""

PEOPLE: Schema = {
    "course": np.int64,  # a position in `Census.courses`
    "learner_id": object,
    "name": object,  # the first that they had, or ""
    "events": np.int64,
    "rows": np.int64,
    "known": np.int32,  # the day of their first event or sign; like the days below, NEVER if there is none
    "named": np.int32,  # the day of their first row with a name
    "seen": np.int32,  # their first active day
    "returned": np.int32,  # their second
}
SIGNS: Schema = {
    "person": np.int32,  # a position in `Census.people`
    "sign": np.uint8,
    "role": np.int32,  # a hash of a site's own role, or 0
    "day": np.int32,
    "rows": np.int32,  # with that sign on that day
    "second": np.int64,  # of the last of them
}
WORK_ITEMS: Schema = {"course_id": object, "id": object, "title": object}
"""What the log shows to have been handed in. A title is "" where the log has none."""
WORK: Schema = {
    "person": np.int64,
    "item": np.int64,  # a position in `Census.work_items`
    "submitted": np.int64,  # the day on which they first handed it in
    "excused": np.int64,  # the day on which they first got an extension
}


@dataclass(frozen=True)
class Census:
    """The people of some whole courses. Someone who is in two courses is two people here."""

    courses: np.ndarray
    people: Table
    """As in `PEOPLE`."""
    signs: Table
    """As in `SIGNS`."""
    work_items: Table
    """As in `WORK_ITEMS`."""
    work: Table
    """As in `WORK`."""
    left_out: tuple[LeftOut, ...]
    """Rows that the readers kept, and that settling left out."""
    rewritten: tuple[tuple[int, int], ...]
    """Spans of days, each without its last, whose events were changed by a later row."""
    names_by_file: tuple[tuple[str, str, list[str]], ...]
    """The course, id and names of those to whom different files give different names."""
    shared_by_files: dict[str, int]
    """For each course, how many ids are named in more than one file."""
    found_by_name: int
    """How many people's rows without an id were given to them by their name."""

    def __len__(self) -> int:
        return len(self.people["learner_id"])

    @cached_property
    def course_ids(self) -> np.ndarray:
        """Each person's course."""
        return self.courses[self.people["course"]]

    @cached_property
    def _index(self) -> LearnerIndex:
        return LearnerIndex(self.course_ids, self.people["learner_id"])

    def find(self, course_ids: np.ndarray, learner_ids: np.ndarray) -> np.ndarray:
        """Each learner's position among the people, or -1."""
        return self._index.find(course_ids, learner_ids)


def sql_day(time: str) -> str:
    """SQL for the number of a time's day, or NEVER where there is no time."""
    return f"coalesce(({time})::date - date '1970-01-01', {NEVER})::integer"


# One pass over the events gives all that the steps below need of them.
_DAYS = """
    create or replace temp table days as
    select course_id, learner_id, name, count(*) as events, sum(rows)::bigint as rows, min(time) as first
    from events group by course_id, learner_id, name, time::date
"""

_UNDER_EACH_NAME = """
    with under_each_name as (
        select course_id, learner_id, name, sum(events) as events, sum(rows) as rows, min(first) as first,
            min(first) as known
        from days group by course_id, learner_id, name
        union all
        select course_id, learner_id, name, 0, 0, null, min(time) from signs group by course_id, learner_id, name
    )
    select course_id, learner_id, sum(events)::bigint as events, sum(rows)::bigint as rows,
        min(first) as first, min(known) as known, min(name) <> max(name) as renamed,
        min((known, name)) filter (name is not null) as first_name
    from under_each_name group by course_id, learner_id
"""

# The same for a log with no names, signs or staff, as the largest are, in one step.
_BY_ID_ALONE = """
    select course_id, learner_id, count(*) as events, sum(rows)::bigint as rows, min(time) as first,
        first as known, false as renamed, (null::timestamp, null::varchar) as first_name
    from events group by course_id, learner_id
"""

_PEOPLE = f"""
    create or replace temp table people as
    select course_id, learner_id, events, rows, renamed, coalesce(first_name[2], '') as name,
        {sql_day("totals.known")} as known, {sql_day("first_name[1]")} as named, {sql_day("first")} as seen,
        (row_number() over (order by course_id, learner_id) - 1)::integer as person
    from ({{totals}}) as totals
"""

_RETURNS = f"""
    select person, {sql_day("min(first)")} as day from days join people using (course_id, learner_id)
    where {sql_day("first")} > seen group by person
"""

# A role on every row would make this as long as the log, so repeats are kept only where their order or number matters.
_SIGNS = f"""
    with in_doubt as (select course_id, learner_id from signs where sign in ({Sign.VISITOR}, {Sign.WITHDRAWN})),
    evidence as (
        select course_id, learner_id, time, sign, if(sign = {Sign.OTHER_ROLE}, hash(object) >> 33, 0) as role from signs
        union all
        select course_id, learner_id, time, {ACTIVE}, 0 from identified semi join in_doubt using (course_id, learner_id)
        where left_out is null and sign is distinct from {Sign.VISITOR}
    ), daily as (
        select person, sign::utinyint as sign, role::integer as role, {sql_day("time")} as day,
            epoch(max(time))::bigint as second, count(*)::integer as rows
        from evidence join people using (course_id, learner_id) group by all
    )
    from daily qualify day = min(day) over (partition by person, sign, role)
        or bool_or(sign in ({Sign.WITHDRAWN}, {Sign.STAFF_ROLE_ENDED}, {Sign.STAFF_ACTION})) over (partition by person)
"""

# An item that was renamed between two exports keeps its first title, which no later row can change.
_WORK_ITEMS = """
    create or replace temp table work_items as
    select course_id, work as id, coalesce((min((time, title)) filter (title is not null))[2], '') as title,
        row_number() over (order by course_id, work) - 1 as item
    from signs where work is not null group by course_id, work
"""

_WORK = f"""
    with facts as (
        select course_id, coalesce(extended, learner_id) as learner_id, work as id,
            min(time) filter (extended is null) as handed_in, min(time) filter (extended is not null) as granted
        from signs where work is not null group by all
    )
    select person, item, {sql_day("handed_in")} as submitted, {sql_day("granted")} as excused
    from facts join people using (course_id, learner_id) join work_items using (course_id, id)
"""

_NAMES_BY_FILE = """
    with in_each_file as (
        select course_id, learner_id, file, min(name) as name from identified
        where left_out is null and name is not null group by all
    )
    select course_id, learner_id, list(distinct name order by name) from in_each_file
    group by all having count(*) > 1 order by all
"""


def take_census(db: duckdb.DuckDBPyConnection, may_have_staff: bool) -> Census:
    """The census of the views that `settle` made. It also makes the table `people`, in the same order."""
    any_signs = db.execute("from signs limit 1").fetchall()
    is_plain = not (may_have_staff or any_signs or db.execute("from events where name is not null limit 1").fetchall())
    if not is_plain:
        db.execute(_DAYS)
    db.execute(_PEOPLE.format(totals=_BY_ID_ALONE if is_plain else _UNDER_EACH_NAME))
    courses = db.execute("select course_id, count(*) as size from people group by all order by 1").fetchnumpy()
    people = dict(
        db.execute("select learner_id, name, events, rows, known, named, seen from people order by person").fetchnumpy()
    )
    people["course"] = np.repeat(np.arange(len(courses["size"])), courses["size"])
    people["returned"] = np.full(len(people["course"]), NEVER, np.int32)
    if may_have_staff:
        returns = db.execute(_RETURNS).fetchnumpy()
        people["returned"][returns["person"]] = returns["day"]
    db.execute("drop table if exists days")
    left_out = tuple(LeftOut(*group) for group in db.execute("from left_out_later").fetchall() if group[1])
    rewritten = db.execute(f"select distinct {sql_day('since')}, {sql_day('until')} from rewritten").fetchall()
    # Of the rows that two files share only one is kept, which can hide that they gave different names.
    in_doubt = left_out or db.execute("from people where renamed limit 1").fetchall()
    shared = db.execute(_NAMES_BY_FILE).fetchall() if in_doubt else []
    if any_signs:
        db.execute(_WORK_ITEMS)

    def from_signs(query: str, schema: Schema) -> Table:
        """Most large logs have no signs, and are spared these queries."""
        found = db.execute(query).fetchnumpy() if any_signs else dict.fromkeys(schema, np.zeros(0))
        return conform(dict(found), schema)

    return Census(
        courses=courses["course_id"],
        people=conform(people, PEOPLE),
        signs=from_signs(_SIGNS, SIGNS),
        work_items=from_signs("from work_items order by item", WORK_ITEMS),
        work=from_signs(_WORK, WORK),
        left_out=left_out,
        rewritten=tuple(rewritten),
        names_by_file=tuple(person for person in shared if len(person[2]) > 1),
        shared_by_files=Counter(course for course, _, _ in shared),
        found_by_name=db.execute("select count(*) from ids_of_names where ids = 1").fetchall()[0][0],
    )


def merged(parts: Sequence[Census]) -> Census:
    """One census from those of a log's parts, which have no course in common."""
    if len(parts) == 1:
        return parts[0]
    courses_before = np.cumsum([0, *(len(part.courses) for part in parts)])
    items_before = np.cumsum([0, *(len(part.work_items["id"]) for part in parts)])
    people_before = np.cumsum([0, *map(len, parts)])
    return Census(
        courses=np.concatenate([part.courses for part in parts]),
        people=stack([p.people | {"course": p.people["course"] + courses_before[n]} for n, p in enumerate(parts)]),
        signs=stack([p.signs | {"person": p.signs["person"] + people_before[n]} for n, p in enumerate(parts)]),
        work_items=stack([part.work_items for part in parts]),
        work=stack(
            [
                p.work | {"person": p.work["person"] + people_before[n], "item": p.work["item"] + items_before[n]}
                for n, p in enumerate(parts)
            ]
        ),
        left_out=tuple(group for part in parts for group in part.left_out),
        rewritten=tuple({span for part in parts for span in part.rewritten}),
        names_by_file=tuple(sorted(person for part in parts for person in part.names_by_file)),
        shared_by_files={course: size for part in parts for course, size in part.shared_by_files.items()},
        found_by_name=sum(part.found_by_name for part in parts),
    )
