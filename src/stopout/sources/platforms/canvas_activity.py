"""Canvas's Course Activity report: views of each item, by student and day."""

from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.engine.sql import any_of, tidy, whole_number
from stopout.people.ids import sql_canvas_id
from stopout.sources.batches import Query
from stopout.sources.files.preview import Source
from stopout.sources.reading import Reading, Wanted
from stopout.sources.verdicts import Verdict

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
    Verdict.NAVIGATE: ("syllabus", "home", "grade", "announcement", "roster", "people", "users"),
    Verdict.PROBLEM: ("quiz", "assignment"),
    Verdict.DISCUSSION: ("discussion", "topic"),
    Verdict.VIDEO: ("media",),
    Verdict.ACCESS: ("page", "wiki", "file", "attachment", "external", "item"),
}


def match(source: Source, options: Options) -> Wanted | None:
    """The fields to read, if the source is a Course Activity report."""
    fields = {alias: source.field(*names) for alias, names in FIELDS.items()}
    return fields if all(fields[alias] for alias in ("learner", "course", "content", "views", "day")) else None


def plan(reading: Reading) -> Query:
    """The query that turns the report's rows into counted events."""
    kinds = " ".join(f"when {any_of('contains', 'type', words)} then {kind}" for kind, words in CONTENT_WORDS.items())
    # A student of two sections has each row twice. Of overlapping downloads, the event table keeps the larger count.
    return Query(f"""
        with days as (
            select *, {reading.id("course")} as course_key, {reading.id("learner")} as user_key,
                {tidy("student")} as name, {reading.time("day")} as time, lower(content) as type
            from fields
        ), local_ids as (
            select *, {sql_canvas_id("course_key")} as course_id, {sql_canvas_id("user_key")} as learner_id from days
        )
        select *, greatest({whole_number("views")}, {whole_number("participations")}) as count,
            type || '/' || title as object,
            case
                when learner_id is null and name is null then {Verdict.NO_LEARNER}
                when section > min(section) over (partition by file, course_id, learner_id, name, time)
                    then {Verdict.ECHO}
                {kinds}
                when contains(type, 'module') then {Verdict.NAVIGATE}
                else {Verdict.OTHER}
            end as verdict,
            case when verdict = {Verdict.PROBLEM} and contains(type, 'assignment')
                and {whole_number("participations")} > 0 then {Sign.HANDED_IN} end as sign
        from local_ids
    """)
