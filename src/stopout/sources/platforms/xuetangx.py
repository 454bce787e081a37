"""The XuetangX logs of Feng, Tang and Liu, "Understanding Dropouts in MOOCs" (2019)."""

from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.engine.sql import lookup, tidy
from stopout.sources.batches import Query
from stopout.sources.files.preview import Source
from stopout.sources.log import Labels
from stopout.sources.reading import Reading, Wanted
from stopout.sources.tables.companions import records
from stopout.sources.times.cells import read_days
from stopout.sources.verdicts import Verdict, declare

NAME = "xuetangx"
FIELDS = {
    "enrolment": "enroll_id",
    "learner": "username",
    "course": "course_id",
    "action": "action",
    "item": "object",
    "moment": "time",
}
ACTIONS = declare(
    {
        Verdict.VIDEO: "load_video play_video pause_video seek_video stop_video",
        Verdict.ACCESS: "click_courseware",
        Verdict.PAGE_CLOSE: "close_courseware",
        Verdict.NAVIGATE: "click_info click_about click_progress",
        Verdict.PROBLEM: """problem_get problem_check problem_save reset_problem problem_check_correct
            problem_check_incorrect""",
        Verdict.DISCUSSION: "click_forum create_thread create_comment delete_thread delete_comment",
    }
)


def match(source: Source, options: Options) -> Wanted | None:
    return source.all_fields(FIELDS)


def plan(reading: Reading) -> Query:
    spans = reading.beside.rows(reading.sources[0], "course_info", "course_id", "start", "end")
    day = read_days((cell for span in spans for cell in span[1:]), "course_info.csv", reading.options, reading.db)
    reading.log.schedules |= {course: Schedule(day.get(start), day.get(end)) for course, start, end in spans}
    reading.log.load_labels = lambda: _labels(reading)
    return Query(f"""
        select *, {tidy("course")} as course_id, {reading.id("learner")} as learner_id,
            {reading.time("moment")} as time, item as object, hash(action) as detail,
            coalesce({lookup("action", ACTIONS)}, {lookup("lower(trim(action))", ACTIONS)}, {Verdict.OTHER})
                as verdict
        from fields
    """)


def _labels(reading: Reading) -> Labels:
    """The truth files go by enrolment, which only the log ties to a course and a learner."""
    tables = reading.beside.tables(reading.sources[0], r"\w+_truth", "enroll_id")
    truth = dict(row for table in tables for row in records(table, table.fields[:2], reading.beside.workspace))
    if not truth:
        return {}
    enrolments = reading.db.execute(
        f"select distinct enrolment, course, learner from ({reading.scan.sql()})"
    ).fetchall()
    return {(course, learner): int(truth[id]) for id, course, learner in enrolments if truth.get(id) in ("0", "1")}
