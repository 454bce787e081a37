"""Canvas's Course Activity report: views of each item, by student and day."""

from stopout.options import Options
from stopout.readers.batches import Query
from stopout.readers.reading import Reading, Wanted
from stopout.readers.sources import Source
from stopout.readers.sql import any_of, tidy, whole_number
from stopout.readers.verdicts import Verdict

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
    Verdict.NAVIGATE: ("syllabus", "home", "grade", "announcement", "roster", "people"),
    Verdict.PROBLEM: ("quiz", "assignment"),
    Verdict.DISCUSSION: ("discussion", "topic"),
    Verdict.VIDEO: ("media",),
    Verdict.ACCESS: ("page", "wiki", "file", "attachment", "external", "item"),
}


def match(source: Source, options: Options) -> Wanted | None:
    fields = {alias: source.field(*names) for alias, names in FIELDS.items()}
    return fields if all(fields[alias] for alias in ("learner", "course", "content", "views", "day")) else None


def plan(reading: Reading) -> Query:
    kinds = " ".join(f"when {any_of('contains', 'type', words)} then {kind}" for kind, words in CONTENT_WORDS.items())
    # A student of two sections has each row twice. Of overlapping downloads, the event table keeps the larger count.
    return Query(f"""
        with days as (
            select *, {reading.id("course")} as course_id, {reading.id("learner")} as learner_id,
                {tidy("student")} as name, {reading.time("day")} as time, lower(content) as type
            from fields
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
            end as verdict
        from days
    """)
