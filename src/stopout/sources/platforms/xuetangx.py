"""The XuetangX logs of Feng, Tang and Liu, "Understanding Dropouts in MOOCs" (2019)."""

from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.engine.sql import lookup, tidy
from stopout.sources.batches import Query
from stopout.sources.export import Export, Wanted
from stopout.sources.files.preview import Preview
from stopout.sources.log import Labels
from stopout.sources.row_types import RowType, declare
from stopout.sources.tables.companions import records
from stopout.sources.times.cells import read_days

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
        RowType.VIDEO: "load_video play_video pause_video seek_video stop_video",
        RowType.ACCESS: "click_courseware",
        RowType.PAGE_CLOSE: "close_courseware",
        RowType.NAVIGATE: "click_info click_about click_progress",
        RowType.PROBLEM: """problem_get problem_check problem_save reset_problem problem_check_correct
            problem_check_incorrect""",
        RowType.DISCUSSION: "click_forum create_thread create_comment delete_thread delete_comment",
    }
)


def match(preview: Preview, options: Options) -> Wanted | None:
    return preview.all_fields(FIELDS)


def plan(export: Export) -> Query:
    spans = export.companions.rows(export.previews[0], "course_info", "course_id", "start", "end")
    day = read_days(
        (cell for span in spans for cell in span[1:]), "course_info.csv", export.options, export.workspace.db
    )
    export.log.schedules |= {course: Schedule(day.get(start), day.get(end)) for course, start, end in spans}
    export.log.load_labels = lambda: _labels(export)
    return Query(f"""
        select *, {tidy("course")} as course_id, {export.id("learner")} as learner_id,
            {export.time("moment")} as time, item as object, hash(action) as detail,
            coalesce({lookup("action", ACTIONS)}, {lookup("lower(trim(action))", ACTIONS)}, {RowType.OTHER})
                as row_type
        from fields
    """)


def _labels(export: Export) -> Labels:
    """The truth files go by enrolment, which only the log ties to a course and a learner."""
    tables = export.companions.tables(export.previews[0], r"\w+_truth", "enroll_id")
    truth = dict(row for table in tables for row in records(table, table.fields[:2], export.workspace))
    if not truth:
        return {}
    enrolments = export.workspace.db.execute(
        f"select distinct enrolment, course, learner from ({export.scan.sql()})"
    ).fetchall()
    return {(course, learner): int(truth[id]) for id, course, learner in enrolments if truth.get(id) in ("0", "1")}
