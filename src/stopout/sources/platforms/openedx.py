"""Open edX tracking logs: named events, and the requests that the server logs under their path."""

from stopout.core.signs import Sign
from stopout.engine.sql import any_of, literal, lookup, tidy
from stopout.people.ids import sql_edx_course
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.layouts import PATH_STEP, JsonLines
from stopout.sources.row_types import RowType, declare
from stopout.sources.times.clock import Clock

NAME = "openedx"
ON_DISK = {
    "user_id": "context.user_id",
    "course": "context.course_id",
    "username": "username",
    "moment": "time",
    "action": "event_type",
    "origin": "event_source",
    "payload": "event",
    "page": "page",
}
IN_PROCESS = {
    "username": "context.username",
    "moment": "timestamp",
    "action": "name",
    "origin": "context.event_source",
    "payload": "data",
    "page": "context.page",
}
"""The same events as the event bus and routing backends pass them on."""

# One answer makes five rows, of which only the server's problem_check counts.
EVENTS = declare(
    VIDEO="""play_video pause_video seek_video stop_video complete_video speed_change_video
        show_transcript hide_transcript video_show_cc_menu video_hide_cc_menu""",
    PAGE_CLOSE="page_close",
    NAVIGATE="seq_goto seq_next seq_prev edx.course.tool.accessed",
    PROBLEM="""problem_check problem_check_fail save_problem_success save_problem_fail reset_problem
        reset_problem_fail showanswer""",
    ACCESS="load_video edx.video.loaded book",
    ECHO="problem_graded problem_save problem_reset problem_show edx.problem.completed",
    STAFF_ACTION="""openassessmentblock.staff_assess openassessmentblock.get_submission_for_staff_grading
        list-students dump-grades add-instructor remove-instructor""",
)
FAMILIES = declare(
    DISCUSSION="edx.forum.",
    VIDEO="edx.video.",
    NAVIGATE="edx.ui.lms.",
    ACCESS="textbook.pdf. edx.googlecomponent.",
    PROBLEM="edx.problem.hint. openassessment edx.drag_and_drop_v2.",
    ENROLMENT="edx.course.enrollment. edx.cohort. edx.course_access_role.",
    MARKING="edx.grades. edx.course.grade. problem_rescore",
    ECHO="edx.completion. completion_aggregator. openedx.completion_aggregator.",
    STAFF_ACTION="edx.instructor.",
    SYSTEM="""edx.certificate.created edx.certificate.revoked edx.certificate.generation edx.librarycontentblock.
        xmodule.partitions. xblock.split_test. edx.special_exam. edx.course.index. edx.bi. edx.ace.
        edx.notifications.generated edx.user.settings.changed edx.badge.assertion.created""",
)
EXAM_STEPS = (".attempt.started", ".attempt.submitted", ".attempt.ready_to_submit")
COMPLETION = "edx.completion.block_completion.changed"
"""A side effect in a browser, but often all that the mobile app leaves. The app sends it in a batch."""

# Staff try out their own problems, so an answer to one is not counted as work handed in.
SIGNS = {
    "edx.course.enrollment.activated": Sign.ENROLLED,
    "edx.course.enrollment.deactivated": Sign.WITHDRAWN,
    "openassessmentblock.create_submission": Sign.HANDED_IN,
    "edx.special_exam.timed.attempt.submitted": Sign.HANDED_IN,
    "edx.special_exam.proctored.attempt.submitted": Sign.HANDED_IN,
}
WORK_HANDED_IN = r'"(?:exam_content_id|usage_key)": ?"([^"]+)"'
STAFF_IN_FORUM = r'"user_course_roles": ?\[[^\]]*"(instructor|staff|limited_staff)"'

# A request is logged before permissions are checked, so anyone can ask for the instructor's page. Only the calls
# that staff's pages make once they have loaded are a sign of staff.
PAGES = declare(
    ACCESS="courseware book pdfbook htmlbook",
    WIKI="wiki course_wiki",
    DISCUSSION="discussion",
    NAVIGATE="info progress about jump_to jump_to_id course dates syllabus",
    OTHER="tab",
    BACKGROUND="xblock modx",
    STAFF_PAGE="instructor legacy_instructor_dash submission_history cohorts",
    STAFF_ACTION="masquerade",
)
"""By the step of the path after the course. Any other is a custom tab if it is the last, and else a page's own call."""

FORUM_WRITES = ("create", "reply", "update", "delete", "upvote", "downvote", "unvote", "endorse", "upload")
"""Requests that also have a named event."""

FRONTEND_REQUESTS = declare(
    ACCESS="/xblock/block-v1: /xblock/ccx-block-v1: /api/courseware/sequence/",
    NAVIGATE="""/api/course_home/outline/ /api/course_home/progress/ /api/course_home/dates/
        /api/course_home/v1/outline/ /api/course_home/v1/progress/ /api/course_home/v1/dates/""",
    WIKI="/wiki/",
    STAFF_ACTION="/api/instructor/",
)
MOBILE_PAGES = ("/course_info/", "/course_status_info/")
COURSE_IN_URL = (
    r"(?:course|ccx-block|ccx|block)-v1:[^/+?&]+\+[^/+?&]+\+[^/+?&]+(?:\+ccx@\d+)?|/courses/[^/:]+/[^/]+/[^/?]+"
)
OTHER_MESSAGE = r"^.{0,60}\d\d:\d\d:\d\d\S* (DEBUG|INFO|WARNING|ERROR) "


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is a tracking log."""
    if not isinstance(preview.layout, JsonLines):
        return None
    if preview.has("name", "timestamp", "context", "data"):
        shape = {f"{alias}_here": path for alias, path in ON_DISK.items()}
        shape |= {f"{alias}_there": path for alias, path in (ON_DISK | IN_PROCESS).items()}
    elif preview.has("event_type", "time") and preview.field("event_source", "context"):
        shape = ON_DISK
    else:
        return None
    return {alias: path.replace(".", PATH_STEP) for alias, path in shape.items()}


def _by_prefix(starts: dict[str, RowType]) -> str:
    return " ".join(f"when prefix(action, {literal(start)}) then {row_type}" for start, row_type in starts.items())


def _from_payload(key: str) -> str:
    """A payload can be an object, JSON inside a string, a form, or cut short."""
    return f"case when prefix(payload, '{{') and suffix(payload, '}}') then try(payload ->> '{key}') end"


def plan(export: Export) -> Query:
    """The query that turns tracking logs into events."""
    course_in_url = f"""list_filter(list_transform([action, page], lambda url:
        replace(regexp_extract(try(url_decode(url)), {literal(COURSE_IN_URL)}), '/courses/', '')),
        lambda id: id <> '')[1]"""
    request = f"""case
        when step = '' then {RowType.NAVIGATE}
        when step = 'instructor' and contains(action, '/instructor/api/') then {RowType.STAFF_ACTION}
        when step = 'discussion' and last_step in {FORUM_WRITES} then {RowType.ECHO}
        when step is not null then coalesce(
            {lookup("step", PAGES)}, if(step = last_step, {RowType.OTHER}, {RowType.BACKGROUND}))
        when contains(action, '/handler') then {RowType.BACKGROUND}
        {_by_prefix(FRONTEND_REQUESTS)}
        when prefix(action, '/api/mobile/') and {any_of("contains", "action", MOBILE_PAGES)} then {RowType.NAVIGATE}
        else {RowType.BACKGROUND} end"""
    named = f"""case
        when action = 'problem_check' and origin = 'browser' then {RowType.ECHO}
        when from_app then if(contains(payload, '+type@video+'), {RowType.VIDEO}, {RowType.ACCESS})
        else coalesce({lookup("action", EVENTS)}, case
            when prefix(action, 'edx.special_exam.') and {any_of("suffix", "action", EXAM_STEPS)} then {RowType.PROBLEM}
            {_by_prefix(FAMILIES)}
            else {RowType.OTHER} end) end"""
    item = f"""case
        when is_request then case when kind = {RowType.ACCESS} and last_step <> 'courseware' then last_step end
        when from_app then {_from_payload("block_id")}
        when kind > {RowType.PROBLEM} then null
        when sign = {Sign.HANDED_IN} then regexp_extract(line, {literal(WORK_HANDED_IN)}, 1)
        when kind = {RowType.PROBLEM} and contains(payload, '"problem_id"') then {_from_payload("problem_id")}
        else {_from_payload("id")}
        end"""
    sign = f"""case
        when is_request then case when step = 'about' then {Sign.VISITOR} end
        when kind in ({RowType.ENROLMENT}, {RowType.PROBLEM}) then {lookup("action", SIGNS)}
        when kind = {RowType.DISCUSSION} then case when regexp_matches(payload, {literal(STAFF_IN_FORUM)})
            then {Sign.STAFF_ROLE} end
        end"""
    learner = export.id("user_id", tidy("user_id"))
    either = "".join(f", coalesce({alias}_here, {alias}_there) as {alias}" for alias in ON_DISK)
    # The context is that of the request: a teacher's who enrols someone, or nobody's when the app sends its token.
    sql = f"""
        with shapes as (select * {"" if export.has("action") else either} from fields), actors as (
            select *, prefix(action, '/') as is_request, {learner} as actor,
                case when action = '{COMPLETION}' then contains(line, '/completion-batch') else false end as from_app
            from shapes
        ), subjects as (
            select *, case when from_app or prefix(action, 'edx.course.enrollment.')
                then {_from_payload("user_id")} end as subject
            from actors
        ), courses as (
            select *, coalesce(subject, actor) as learner_id,
                case when username = 'anonymous' or subject <> actor then null
                    when suffix(username, chr(10)) then rtrim(username, chr(10)) else {tidy("username")} end as name,
                case when subject is not null then coalesce({_from_payload("course_id")}, nullif(course, ''))
                    when course <> '' then course else {course_in_url} end as course_key,
                case when is_request then string_split(action, '/') end as path
            from subjects
        ), steps as (
            select *, if(path[-1] = '', path[-2], path[-1]) as last_step,
                case when path[2] = 'courses' then
                    coalesce(path[if(path[3] = course_key or contains(path[3], '-v1'), 4, 6)], '') end as step
            from courses
        ), kinds as (
            select *, case when is_request then {request} else {named} end as kind from steps
        ), signs as (select *, {sign} as sign from kinds)
        select *, {sql_edx_course("course_key")} as course_id,
            {Clock(export.options.timezone, utc=True).iso("moment")} as time,
            nullif({item}, '') as object, origin as source,
            {export.detail("action") + " as detail," if export.log.may_overlap else ""}
            case
                when broken then if(regexp_matches(line, {literal(OTHER_MESSAGE)}) and not contains(line, '[tracking]'),
                    {RowType.NOT_AN_EVENT}, {RowType.BROKEN_LINE})
                when action is null then {RowType.NOT_AN_EVENT}
                when origin = 'task' then {RowType.SYSTEM}
                when kind in ({RowType.ENROLMENT}, {RowType.MARKING}, {RowType.SYSTEM}) then kind
                when learner_id is null and name is null then {RowType.GUEST}
                when course_key is null then {RowType.NO_COURSE}
                else kind
            end as row_type
        from signs
    """
    return Query(sql, staff=True)
