"""KDD Cup 2015, whose learner is the enrolment."""

from collections.abc import Sequence
from functools import partial

from stopout.core.errors import StopoutError
from stopout.engine.sql import tidy, without_point
from stopout.sources.export import FILES_SAMPLED, Export, Options, Preview, Query, Wanted
from stopout.sources.log import Labels
from stopout.sources.row_types import OF_KIND, RowType, sql_row_type
from stopout.sources.tables.companions import records

NAME = "kdd2015"
EVENTS = OF_KIND | {"nagivate": RowType.NAVIGATE}
FIELDS = {
    "enrolment": "enrollment_id",
    "course": "course_id",
    "moment": "time",
    "origin": "source",
    "action": "event",
    "item": "object",
}


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is KDD's log."""
    if not preview.has("enrollment_id", "time", "source", "event", "object"):
        return None
    return {alias: preview.field(name) for alias, name in FIELDS.items()}


def plan(export: Export) -> Query:
    """The query that gives each enrolment's events their course."""
    add_companions(export)
    courses = tidy("course") if export.has("course") else "enrolled_in"
    joined = "" if export.has("course") else f"left join ({_enrolments(export)}) using (learner_id)"
    kind = sql_row_type("action", EVENTS)
    return Query(f"""
        with learners as (select *, {export.id("enrolment")} as learner_id from fields)
        select learners.*, {courses} as course_id, {export.time("moment")} as time, item as object,
            {tidy("origin")} as source,
            case when course_id is null and learner_id is not null then {RowType.NOT_ENROLLED} else {kind} end
                as row_type
        from learners {joined}
    """)


def _enrolments(export: Export) -> str:
    columns = ("enrollment_id", "course_id")
    tables = _tables(export, export.previews, r"enrollment_\w+", *columns)
    if not tables:
        raise StopoutError(
            f"{export.label} is a KDD Cup 2015 log, which needs its enrollment_train.csv "
            "or enrollment_test.csv beside it."
        )
    scans = " union all ".join(
        f"select id, course from ({table.scan({'id': table.field(columns[0]), 'course': table.field(columns[1])})})"
        for table in tables
    )
    return (
        f"select {without_point('id')} as learner_id, min({tidy('course')}) as enrolled_in from ({scans}) group by all"
    )


def add_companions(export: Export) -> None:
    """The data set's dates, labels and categories, which also go with a copy of its log as a plain table."""
    export.add_course_dates("date", "from", "to")
    export.log.labels = partial(_labels, export)
    export.log.categories = partial(_categories, export)


def _labels(export: Export) -> Labels:
    tables = _tables(export, export.previews[:FILES_SAMPLED], r"truth_\w+")
    rows = (row for table in tables for row in records(table, table.fields[:2], export.workspace))
    return {(None, row[0]): int(row[-1]) for row in rows if row[-1] in ("0", "1")}


def _categories(export: Export) -> dict[str, str]:
    return dict(export.companion_rows("object", "module_id", "category"))


def _tables(export: Export, logs: Sequence[Preview], name: str, *columns: str) -> list[Preview]:
    """The training log and the test log may each have their own, in a folder of their own."""
    return [*{each.file.label: each for log in logs for each in export.companions.tables(log, name, *columns)}.values()]
