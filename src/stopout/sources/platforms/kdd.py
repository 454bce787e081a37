"""KDD Cup 2015, whose learner is the enrolment."""

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.engine.sql import lookup, tidy, without_point
from stopout.sources.batches import Query
from stopout.sources.export import Export, Wanted
from stopout.sources.files.preview import Preview
from stopout.sources.log import Labels
from stopout.sources.row_types import OF_KIND, RowType
from stopout.sources.tables.companions import records
from stopout.sources.times.cells import read_days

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
    if not preview.has("enrollment_id", "time", "source", "event", "object"):
        return None
    return {alias: preview.field(name) for alias, name in FIELDS.items()}


def plan(export: Export) -> Query:
    add_companions(export)
    courses = tidy("course") if export.has("course") else "enrolled_in"
    joined = "" if export.has("course") else f"left join ({_enrolments(export)}) using (learner_id)"
    kind = f"coalesce({lookup('action', EVENTS)}, {lookup('lower(trim(action))', EVENTS)}, {RowType.OTHER})"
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
    tables = {
        table.file.label: table
        for preview in export.previews
        for table in export.companions.tables(preview, r"enrollment_\w+", *columns)
    }
    if not tables:
        raise StopoutError(
            f"{export.previews[0].file.label} is a KDD Cup 2015 log, which needs its enrollment_train.csv "
            "or enrollment_test.csv beside it."
        )
    scans = " union all ".join(
        f"select id, course from ({table.scan({'id': table.field(columns[0]), 'course': table.field(columns[1])})})"
        for table in tables.values()
    )
    return (
        f"select {without_point('id')} as learner_id, min({tidy('course')}) as enrolled_in from ({scans}) group by all"
    )


def add_companions(export: Export) -> None:
    """The data set's dates, labels and categories, which also go with a copy of its log as a plain table."""
    companions, log, first = export.companions, export.log, export.previews[0]
    spans = companions.rows(first, "date", "course_id", "from", "to")
    day = read_days((cell for span in spans for cell in span[1:]), "date.csv", export.options, export.workspace.db)
    log.schedules |= {course: Schedule(day.get(start), day.get(end)) for course, start, end in spans}

    def labels() -> Labels:
        tables = {
            table.file.label: table
            for preview in export.previews[:4]
            for table in companions.tables(preview, r"truth_\w+")
        }
        rows = (row for table in tables.values() for row in records(table, table.fields[:2], export.workspace))
        return {(None, row[0]): int(row[-1]) for row in rows if row[-1] in ("0", "1")}

    log.load_labels = labels
    log.load_categories = lambda: dict(companions.rows(first, "object", "module_id", "category"))
