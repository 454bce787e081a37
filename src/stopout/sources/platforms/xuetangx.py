"""The XuetangX logs of Feng, Tang and Liu, "Understanding Dropouts in MOOCs" (2019)."""

from functools import partial

from stopout.engine.sql import tidy
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.log import Labels
from stopout.sources.row_types import declare, sql_row_type
from stopout.sources.tables.companions import records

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
    VIDEO="load_video play_video pause_video seek_video stop_video",
    ACCESS="click_courseware",
    PAGE_CLOSE="close_courseware",
    NAVIGATE="click_info click_about click_progress",
    PROBLEM="""problem_get problem_check problem_save reset_problem problem_check_correct
        problem_check_incorrect""",
    DISCUSSION="click_forum create_thread create_comment delete_thread delete_comment",
)


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is a XuetangX log."""
    return preview.all_fields(FIELDS)


def plan(export: Export) -> Query:
    """The query that turns actions into events."""
    export.add_course_dates("course_info", "start", "end")
    export.log.labels = partial(_labels, export)
    return Query(f"""
        select *, {tidy("course")} as course_id, {export.id("learner")} as learner_id,
            {export.time("moment")} as time, item as object, {export.detail("action")} as detail,
            {sql_row_type("action", ACTIONS)} as row_type
        from fields
    """)


def _labels(export: Export) -> Labels:
    """The truth files go by enrolment, which only the log ties to a course and a learner."""
    tables = export.companions.tables(export.previews[0], r"\w+_truth", "enroll_id")
    truth = dict(row for table in tables for row in records(table, table.fields[:2], export.workspace))
    if not truth:
        return {}
    enrolments = export.workspace.db.sql(export.scan.sql()).select("enrolment, course, learner").distinct().fetchall()
    return {(course, learner): int(truth[id]) for id, course, learner in enrolments if truth.get(id) in ("0", "1")}
