"""1EdTech Caliper events, bare or in envelopes."""

import json

from stopout.core.signs import Sign
from stopout.engine.sql import let, literal, lookup
from stopout.people.ids import sql_canvas_id, sql_email
from stopout.people.vocabulary import sql_role_sign
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.layouts import WHOLE_RECORD, JsonLines
from stopout.sources.platforms.xapi import course_key
from stopout.sources.row_types import RowType, declare
from stopout.sources.tables.columns import fallback_course
from stopout.sources.times.clock import Clock

NAME = "caliper"
# Any entity can be an object or only its address, so entities are taken as text and opened afterwards.
EVENT = dict.fromkeys(
    ("id", "type", "@type", "action", "eventTime", "actor", "object", "group", "membership"), "varchar"
)
COURSE_PLACES = (
    *("group.subOrganizationOf.subOrganizationOf", "group.subOrganizationOf", "group"),
    *("membership.organization", "membership.organization.subOrganizationOf"),
    *("object.isPartOf", "object.isPartOf.isPartOf", "object.isPartOf.isPartOf.isPartOf", "object.extensions.isPartOf"),
    "object",
)
CANVAS = '$.extensions."com.instructure.canvas"'
TYPES = declare(
    VIDEO="MediaEvent",
    PROBLEM="AssessmentEvent AssessmentItemEvent AssignableEvent",
    DISCUSSION="ForumEvent ThreadEvent MessageEvent",
    ACCESS="ViewEvent ReadingEvent ToolUseEvent ToolLaunchEvent",
    NAVIGATE="NavigationEvent SessionEvent",
    MARKING="GradeEvent OutcomeEvent",
)
CANVAS_ASSETS = declare(
    PROBLEM="assignment quiz quizzes:quiz quizzes/quiz",
    DISCUSSION="discussion_topic",
    ACCESS="wiki_page attachment context_external_tool content_tag",
)
"""Canvas reports every view as navigation, and says apart what was viewed."""

AUTHORING = ("Activated", "Deactivated", "Published", "Unpublished", "Hid", "Showed", "TimedOut", "Abandoned")
CHANGES = ("Created", "Modified", "Deleted")
SET_BY_STAFF = ("course", "assignment", "assignment_override", "quiz", "module", "module_item")
"""The things in Canvas that only staff can change."""
ENDED_ENROLMENTS = ("deleted", "inactive", "rejected")


def match(preview: Preview, options: Options) -> Wanted | None:
    """The whole record, if the table has Caliper events or envelopes."""
    is_caliper = preview.has("eventTime", "action", "actor") or preview.has("sensor", "data")
    return {"document": WHOLE_RECORD} if is_caliper and isinstance(preview.layout, JsonLines) else None


def _id(entity: str) -> str:
    return (
        f"""case when prefix({entity}, '{{') then coalesce({entity} ->> 'id', {entity} ->> '"@id"') else {entity} end"""
    )


def _inside(entity: str, path: str) -> str:
    return f"case when prefix({entity}, '{{') then json_extract_string({entity}, {literal(path)}) end"


def short_id(address: str) -> str:
    """SQL for Canvas's or Open edX's own id, as a roster has it. A section's URN begins with its course's."""
    number = let("number", f"split_part({address}, ':', 5)", sql_canvas_id("number"))
    return f"case when prefix({address}, 'urn:instructure:') then {number} else {course_key(address)} end"


def _course() -> str:
    """The nearest course offering, or failing that the group, whatever it is."""
    offerings = []
    for place in COURSE_PLACES:
        entity, _, path = place.partition(".")
        entity, path = f'e."{entity}"', f"$.{path}".rstrip(".")
        offerings.append(f"""case when contains({entity}, '"CourseOffering"')
            and {_inside(entity, f"{path}.type")} = 'CourseOffering' then {_inside(entity, f"{path}.id")} end""")
    others = (_inside('e."group"', "$.subOrganizationOf"), 'e."group"', _inside("e.membership", "$.organization"))
    return f"coalesce({', '.join([*offerings, *map(_id, others)])})"


def kind(event_type: str, asset_type: str) -> str:
    """SQL for the kind of an event, from its type and the type of asset that Canvas adds."""
    viewed = f"case when {event_type} = 'NavigationEvent' then {lookup(asset_type, CANVAS_ASSETS)} end"
    return f"coalesce({viewed}, {lookup(event_type, TYPES)}, {RowType.OTHER})"


def plan(export: Export) -> Query:
    """The query that turns Caliper events into events. A repeated id counts once across all files."""

    def of_object(name: str) -> str:
        return _inside("e.object", f"{CANVAS}.{name}")

    # A Canvas enrolment is about its object's user, whoever made it. A role in a group is not one in the course.
    sql = f"""
        with parsed as (
            select *, try(json_transform(document, {literal(json.dumps(EVENT | {"data": [EVENT]}))})) as d from fields
        ), events as (
            select line, file, broken or d is null as broken,
                unnest(if(len(d.data) > 0, d.data, [d::struct({", ".join(f'"{key}" varchar' for key in EVENT)})])) as e
            from parsed
        ), opened as (
            select *, {_id("e.actor")} as actor, {_id("e.object")} as item, {_course()} as course,
                split_part(coalesce(e.type, e."@type"), '/', -1) as type, split_part(e.action, '#', -1) as action,
                {_inside("e.object", "$.type")} as object_type,
                case when {_inside("e.membership", "$.organization.type")} is distinct from 'Group'
                    then {_inside("e.membership", "$.roles")} end as actor_roles,
                {Clock(export.options.timezone, utc=True).iso("e.eventTime")} as time
            from events
        ), changes as (
            select *, case when action in {CHANGES} and prefix(item, 'urn:instructure:')
                    then split_part(item, ':', 4) end as changed,
                coalesce(changed in ('enrollment', 'enrollment_state'), false) as enrols,
                if(enrols, {of_object("user_id")}, actor) as person,
                if(enrols, {of_object("type")}, actor_roles) as roles,
                case when object_type = 'Attempt' then {_inside("e.object", "$.assignee")} end as assignee,
                case when object_type = 'Attempt' then {_inside("e.object", "$.assignable")} end as assignable
            from opened
        ), placed as (
            select *, {sql_role_sign("roles", ['["Learner"]', '["Instructor"]'])} as role,
                {short_id("person")} as person_id,
                coalesce(case when not regexp_matches(course, '^urn:instructure:canvas:(account|group|user):')
                    then {short_id("course")} end, {fallback_course(export.options)}) as course_id
            from changes
        ), judged as (
            select line, file, broken, time, e.id as id, {sql_email("person_id")} as learner_id, course_id,
                if(enrols, {of_object("user_name")}, {_inside("e.actor", "$.name")}) as name,
                {export.detail("type", "action")} as detail,
                case when item is distinct from course then coalesce({_id("assignable")}, item) end as object,
                case
                    when broken then {RowType.BROKEN_LINE}
                    when action is null then {RowType.NOT_AN_EVENT}
                    when enrols then {RowType.ENROLMENT}
                    when {_inside("e.actor", "$.type")} <> 'Person' then {RowType.SYSTEM}
                    when {_inside("e.actor", f"{CANVAS}.real_user_id")} is not null then {RowType.IMPERSONATION}
                    when course_id is null then {RowType.NO_COURSE}
                    when role = {Sign.STAFF_ROLE} then {RowType.STAFF_ROLE}
                    when changed in {SET_BY_STAFF}
                        then if(role = {Sign.LEARNER_ROLE}, {RowType.SYSTEM}, {RowType.STAFF_ACTION})
                    when object_type = 'CourseOffering' and action in ('Activated', 'Deactivated')
                        then {RowType.ENROLMENT}
                    when object_type = 'CourseOffering' and action = 'Completed' or action in {AUTHORING}
                        then {RowType.SYSTEM}
                    when object_type = 'VideoObject' then {RowType.VIDEO}
                    when changed = 'submission'
                        then if({_id("assignee")} <> actor, {RowType.MARKING}, {RowType.PROBLEM})
                    else {kind("type", of_object("asset_type"))}
                end as kind,
                case
                    when kind = {RowType.ENROLMENT} then case
                        when role = {Sign.STAFF_ROLE} then role
                        when action in ('Deactivated', 'Deleted') or {of_object("workflow_state")} in {ENDED_ENROLMENTS}
                            then {Sign.WITHDRAWN}
                        else {Sign.ENROLLED} end
                    when kind = {RowType.PROBLEM} and type <> 'AssessmentItemEvent'
                        and (action = 'Submitted' or changed = 'submission' and role is not null) then {Sign.HANDED_IN}
                    when kind <= {RowType.OTHER} then role
                end as sign
            from placed
        )
        select *, case
            when id is not null and kind <> {RowType.NOT_AN_EVENT}
                and row_number() over (partition by id order by time, kind, learner_id, object) > 1
            then {RowType.DUPLICATE} else kind end as row_type
        from judged
    """
    return Query(sql, staff=True, whole=True)
