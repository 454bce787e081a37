"""Canvas's Course Activity report: views of each item, by student and day."""

from stopout.core.signs import Sign
from stopout.engine.sql import any_of, tidy, whole_number
from stopout.people.ids import sql_canvas_id
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.row_types import RowType

NAME = "canvas-activity"
FIELDS = {
    "learner": ("globalStudentId", "User Id", "Student Id"),
    "student": ("Student Name",),
    "course": ("globalCourseId", "Course Id", "Course Name"),
    "section": ("Section Id", "globalSectionId", "Section Name"),
    "content": ("Content Type",),
    "title": ("Content Name",),
    "views": ("pageviewCount", "Times Viewed"),
    "participations": ("participationCount", "Times Participated"),
    "day": ("Start Date",),
}
CONTENT_WORDS = {
    RowType.NAVIGATE: ("syllabus", "home", "grade", "announcement", "roster", "people", "users"),
    RowType.PROBLEM: ("quiz", "assignment"),
    RowType.DISCUSSION: ("discussion", "topic"),
    RowType.VIDEO: ("media",),
    RowType.ACCESS: ("page", "wiki", "file", "attachment", "external", "item"),
}


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is a Course Activity report."""
    fields = {alias: preview.field(*names) for alias, names in FIELDS.items()}
    return fields if all(fields[alias] for alias in ("learner", "course", "content", "views", "day")) else None


def plan(export: Export) -> Query:
    """The query that turns the report's rows into counted events."""
    kinds = " ".join(f"when {any_of('contains', 'type', words)} then {kind}" for kind, words in CONTENT_WORDS.items())
    # A student of two sections has each row twice. Of overlapping downloads, the event table keeps the larger count.
    return Query(f"""
        with days as (
            select *, {export.id("course")} as course_key, {export.id("learner")} as user_key,
                {tidy("student")} as name, {export.time("day")} as time, lower(content) as type
            from fields
        ), local_ids as (
            select *, {sql_canvas_id("course_key")} as course_id, {sql_canvas_id("user_key")} as learner_id from days
        )
        select *, greatest({whole_number("views")}, {whole_number("participations")}) as count,
            type || '/' || title as object,
            case
                when learner_id is null and name is null then {RowType.NO_LEARNER}
                when section > min(section) over (partition by file, course_id, learner_id, name, time)
                    then {RowType.ECHO}
                {kinds}
                when contains(type, 'module') then {RowType.NAVIGATE}
                else {RowType.OTHER}
            end as row_type,
            case when row_type = {RowType.PROBLEM} and contains(type, 'assignment')
                and {whole_number("participations")} > 0 then {Sign.HANDED_IN} end as sign
        from local_ids
    """)
