"""Canvas Data 2's table web_logs, whose rows are HTTP requests."""

from stopout.core.signs import Sign
from stopout.engine.sql import any_of, lookup
from stopout.people.ids import sql_canvas_id
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.row_types import RowType, declare

NAME = "canvas-logs"
FIELDS = {
    "moment": "timestamp",
    "learner": "user_id",
    "real_user": "real_user_id",
    "course": "course_id",
    "quiz": "quiz_id",
    "topic": "discussion_id",
    "assignment": "assignment_id",
    "url": "url",
    "status": "http_status",
    "method": "http_method",
}
PAGES = declare(
    PROBLEM="quizzes assignments submissions",
    DISCUSSION="discussion_topics",
    ACCESS="front_page files external_tools",
    NAVIGATE="modules grades announcements users",
    VIDEO="media_objects media_attachments media_download",
)
"""By the step of the path after the course."""

POLLING = "ping unread_count activity_stream activity_stream/summary backup events todo time"
"""How the paths end that an open page asks for by itself."""
TITLED = ("pages", "wiki")
"""Content pages, which Canvas also calls wiki pages. They end in their title, which may be one of `POLLING`."""


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is the table web_logs."""

    def field(name: str) -> str | None:
        return preview.field(f"value.{name}", name)

    time = field("timestamp")
    if not (time and (field("web_application_controller") or preview.has("value.url", "value.timestamp"))):
        return None
    # JSON leaves out what is null, so a field can be missing from the first records and still come later.
    stem = time.removesuffix("timestamp")
    fields = {alias: field(name) or stem + name for alias, name in FIELDS.items()}
    return fields | {"request": preview.field("key.id", "id"), "change": preview.field("meta.action")}


def plan(export: Export) -> Query:
    """The query that turns requests into events."""
    polling, repeated = [f"/{end}" for end in POLLING.split()], "false"
    if export.has("request"):
        repeated = "request is not null and row_number() over (partition by file, request order by time) > 1"
    sql = f"""
        with requests as (
            select *, {export.id("course")} as course_key, {export.id("learner")} as user_key,
                {export.time("moment", utc=True)} as time, rtrim(split_part(url, '?', 1), '/') as path,
                string_split(split_part(path, '/courses/', 2), '/') as steps
            from fields
        ), kinds as (
            select *, {sql_canvas_id("course_key")} as course_id, {sql_canvas_id("user_key")} as learner_id, case
                when steps[2] in {TITLED} then {RowType.ACCESS}
                when {any_of("suffix", "path", polling)} or contains(path, '/page_views') then {RowType.BACKGROUND}
                when steps[2] = 'gradebook' then if(status = '200', {RowType.STAFF_ACTION}, {RowType.STAFF_PAGE})
                when steps[3] = 'syllabus' then {RowType.NAVIGATE}
                when steps[2] = 'modules' and steps[3] = 'items' then {RowType.ACCESS}
                else coalesce({lookup("steps[2]", PAGES)}, case
                    when coalesce(quiz, assignment) is not null then {RowType.PROBLEM}
                    when topic is not null then {RowType.DISCUSSION}
                    when contains(path, '/media_') then {RowType.VIDEO}
                    when prefix(path, '/api/') then {RowType.BACKGROUND}
                    when steps[1] <> '' and steps[2] is null then {RowType.NAVIGATE}
                    else {RowType.OTHER} end)
            end as kind
            from requests
        )
        select *, {export.detail("coalesce(request, url)")} as detail,
            case when kind <> {RowType.NAVIGATE} then steps[2] || '/' || steps[if(steps[3] = 'items', 4, 3)] end
                as object,
            case
                when change = 'D' then {RowType.NOT_AN_EVENT}
                when learner_id is null then {RowType.GUEST}
                when {sql_canvas_id("real_user")} <> learner_id and real_user <> '' then {RowType.IMPERSONATION}
                when course_id is null then {RowType.NO_COURSE}
                when try_cast(status as int) >= 400 then {RowType.FAILED}
                when {repeated} then {RowType.DUPLICATE}
                else kind
            end as row_type,
            case when row_type = {RowType.PROBLEM} and method = 'POST' and steps[2] = 'assignments'
                and steps[4:] = ['submissions'] then {Sign.HANDED_IN} end as sign
        from kinds
    """
    return Query(sql, staff=True)
