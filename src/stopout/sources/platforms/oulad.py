"""The Open University Learning Analytics Dataset: daily clicks, dated from the start of each presentation."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import cache, partial

import numpy as np

from stopout.core.errors import StopoutError
from stopout.core.schedule import Schedule
from stopout.engine.sql import lookup, tidy, whole_number, without_point
from stopout.people.roster import Roster
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.preview import plain
from stopout.sources.row_types import RowType, declare
from stopout.sources.tables.companions import records

NAME = "oulad"
RUN = ("code_module", "code_presentation")
FIELDS = {
    "module": "code_module",
    "presentation": "code_presentation",
    "student": "id_student",
    "site": "id_site",
    "day": "date",
    "clicks": "sum_click",
}
ACTIVITY_TYPES = declare(
    PROBLEM="quiz externalquiz",
    DISCUSSION="forumng",
    WIKI="ouwiki",
    NAVIGATE="homepage subpage sharedsubpage",
    ACCESS="oucontent resource url page folder glossary dataplus dualpane htmlactivity repeatactivity",
)
NOT_DEMOGRAPHICS = {"codemodule", "codepresentation", "idstudent", "finalresult"}


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is studentVle."""
    return preview.all_fields(FIELDS)


def plan(export: Export) -> Query:
    """The query that turns daily clicks into counted events."""
    sites = export.companions.tables(export.previews[0], "vle", "id_site", "activity_type")
    if not sites:
        raise StopoutError(f"{export.label} is OULAD's table of clicks, which needs vle.csv beside it.")
    export.log.schedules |= _schedules(export)
    export.log.registrations = _registrations(export)
    export.log.demographics = cache(partial(_demographics, export))
    types = sites[0].scan({"id": sites[0].field("id_site"), "activity": sites[0].field("activity_type")})
    # A presentation's letter is its month: B is February and J is October.
    return Query(f"""
        with sites as (
            select {without_point("id")} as object, min({lookup("lower(trim(activity))", ACTIVITY_TYPES)}) as kind
            from ({types}) group by all
        ), clicks as (
            select *, {tidy("presentation")} as run, {export.id("site")} as object from fields
        )
        select clicks.*, {tidy("module")} || '-' || run as course_id, {export.id("student")} as learner_id,
            try(make_date(left(run, 4)::int, ascii(right(run, 1)) % 32, 1) + try_cast(day as int))::timestamp as time,
            {whole_number("clicks")} as count, coalesce(kind, {RowType.OTHER}) as row_type
        from clicks left join sites using (object)
    """)


def _day(presentation: str | None, offset: str | None) -> date | None:
    """
    >>> _day("2014J", "-1"), _day("2013B", "?")
    (datetime.date(2014, 9, 30), None)
    """
    run = re.fullmatch(r"(20\d\d)([A-L])", presentation or "", re.IGNORECASE)
    if not run or not offset or not re.fullmatch(r"-?\d{1,4}(\.0)?", offset):
        return None
    return date(int(run[1]), ord(run[2]) % 32, 1) + timedelta(float(offset))


def _schedules(export: Export) -> dict[str, Schedule]:
    deadlines = defaultdict(set)
    for module, run, offset in export.companion_rows("assessments", *RUN, "date"):
        if day := _day(run, offset):
            deadlines[module, run].add(day)
    return {
        f"{module}-{run}": Schedule(
            _day(run, "0"), _day(run, days), tuple(sorted(deadlines[module, run])), series=module
        )
        for module, run, days in export.companion_rows("courses", *RUN, "module_presentation_length")
    }


def _roster(rows: list[tuple], columns: dict[str, list], enrolled: list, withdrawn: list) -> Roster:
    return Roster(
        course_ids=np.array([f"{row[0]}-{row[1]}" for row in rows], object),
        keys=(np.array([row[2] for row in rows], object),),
        columns={name: np.array(cells, object) for name, cells in columns.items()},
        staff=np.zeros(len(rows), bool),
        enrolled=np.array(enrolled, "datetime64[D]"),
        withdrawn=np.array(withdrawn, "datetime64[D]"),
        learner=np.ones(len(rows), bool),
        key_headings=("id_student",),
        label="OULAD's table of students",
        own_ids=True,
    )


def _registrations(export: Export) -> Roster | None:
    columns = (*RUN, "id_student", "date_registration", "date_unregistration")
    rows = export.companion_rows("studentRegistration", *columns)
    enrolled, withdrawn = ([_day(row[1], row[place]) for row in rows] for place in (3, 4))
    return _roster(rows, {}, enrolled, withdrawn) if rows else None


def _demographics(export: Export) -> Roster | None:
    for table in export.companions.tables(export.previews[0], "studentInfo", *RUN, "id_student"):
        names = [name for name in table.fields if plain(name) not in NOT_DEMOGRAPHICS]
        rows = records(table, [*map(table.field, (*RUN, "id_student")), *names], export.workspace)
        columns = {name: [None if row[at] == "?" else row[at] for row in rows] for at, name in enumerate(names, 3)}
        return _roster(rows, columns, [None] * len(rows), [None] * len(rows))
    return None
