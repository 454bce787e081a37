"""The Open University Learning Analytics Dataset: daily clicks, dated from the start of each presentation."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, partial

import numpy as np

from stopout.core.days import NEVER, day_number
from stopout.core.errors import StopoutError
from stopout.core.schedule import Schedule
from stopout.core.tables import coded, stack, take
from stopout.engine.sql import lookup, tidy, whole_number, without_point
from stopout.people.roster import Roster
from stopout.people.vocabulary import outcome_of
from stopout.people.work_table import NOBODY, WorkTable, work_rows
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.preview import plain
from stopout.sources.row_types import RowType, declare
from stopout.sources.tables.companions import records
from stopout.sources.tables.work_cells import read_scores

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
    export.log.work = _work(export) if export.options.work is None else []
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


@cache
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
    results = {row[:3]: row[3] for row in export.companion_rows("studentInfo", *RUN, "id_student", "final_result")}
    rows = rows or [(*student, None, None) for student in results]
    enrolled, withdrawn = ([_day(row[1], row[place]) for row in rows] for place in (3, 4))
    outcomes = {result: outcome_of(result) or "" for result in {None, *results.values()}}
    outcome = np.array([outcomes[results.get(row[:3])] for row in rows], object)
    return replace(_roster(rows, {}, enrolled, withdrawn), outcome=outcome) if rows else None


def _work(export: Export) -> list[WorkTable]:
    """The assessments and their submissions. Exams are no work: few of their results are given, and none in time."""
    listed = export.companion_rows("assessments", *RUN, "id_assessment", "assessment_type", "date", "weight")
    listed = [row for row in listed if plain(row[3] or "") != "exam" and _day(row[1], "0")]
    handed = export.companion_rows("studentAssessment", "id_assessment", "id_student", "date_submitted", "score")
    if not listed or not handed:
        return []
    runs, run = coded(np.fromiter((row[:2] for row in listed), object))
    start = np.array([day_number(_day(row[1], "0") or date.min) for row in listed])
    items, numbers = np.arange(len(listed)), {row[2]: number for number, row in enumerate(listed)}
    cells = dict(zip(("item", "student", "day", "score"), np.array(handed, object).T, strict=True))
    cells = take(cells, np.array([id in numbers for id in cells["item"]]) & cells["student"].astype(bool))
    item = np.array([numbers[id] for id in cells["item"]], int)
    students, student = coded(cells["student"])
    pairs, person = np.unique(student * len(runs) + run[item], return_inverse=True)
    people = [(*runs[pair % len(runs)], students[pair // len(runs)]) for pair in pairs.tolist()]

    def days(offsets: np.ndarray, item: np.ndarray) -> np.ndarray:
        return np.nan_to_num(start[item] + read_scores(offsets, item), nan=NEVER)

    due, weight = np.array([row[4:] for row in listed], object).T
    general = {"due": days(due, items), "weight": read_scores(weight, items), "person": np.full(len(items), NOBODY)}
    # Work that was banked in an earlier presentation has the day before the start as its date.
    personal = {"submitted": days(cells["day"], item), "score": read_scores(cells["score"], item), "person": person}
    rows = stack([work_rows(course=run, item=items, **general), work_rows(course=run[item], item=item, **personal)])
    roster = replace(_roster(people, {}, *[[None] * len(people)] * 2), label="OULAD's table of assessments")
    return [WorkTable(["-".join(each) for each in runs], roster, [f"{row[3]} {row[2]}" for row in listed], rows)]


def _demographics(export: Export) -> Roster | None:
    for table in export.companions.tables(export.previews[0], "studentInfo", *RUN, "id_student"):
        names = [name for name in table.fields if plain(name) not in NOT_DEMOGRAPHICS]
        rows = records(table, [*map(table.field, (*RUN, "id_student")), *names], export.workspace)
        columns = {name: [None if row[at] == "?" else row[at] for row in rows] for at, name in enumerate(names, 3)}
        return _roster(rows, columns, [None] * len(rows), [None] * len(rows))
    return None
