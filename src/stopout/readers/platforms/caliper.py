"""1EdTech Caliper events, bare or in envelopes."""

import json

from stopout.options import Options
from stopout.readers.batches import Query
from stopout.readers.columns import fallback_course
from stopout.readers.layouts import WHOLE_RECORD, JsonLines
from stopout.readers.reading import Reading, Wanted
from stopout.readers.sources import Source
from stopout.readers.sql import literal, lookup
from stopout.readers.times import Clock
from stopout.readers.verdicts import Verdict, declare

NAME = "caliper"
# Any entity can be an object or only its address, so entities are taken as text and opened afterwards.
EVENT = dict.fromkeys(
    ("id", "type", "@type", "action", "eventTime", "actor", "object", "group", "membership"), "varchar"
)
COURSE_PLACES = (
    *("group.subOrganizationOf.subOrganizationOf", "group.subOrganizationOf", "group", "membership.organization"),
    *("object.isPartOf", "object.isPartOf.isPartOf", "object.isPartOf.isPartOf.isPartOf", "object.extensions.isPartOf"),
    "object",
)
CANVAS = '$.extensions."com.instructure.canvas"'
TYPES = declare(
    {
        Verdict.VIDEO: "MediaEvent",
        Verdict.PROBLEM: "AssessmentEvent AssessmentItemEvent AssignableEvent",
        Verdict.DISCUSSION: "ForumEvent ThreadEvent MessageEvent",
        Verdict.ACCESS: "ViewEvent ReadingEvent ToolUseEvent ToolLaunchEvent",
        Verdict.NAVIGATE: "NavigationEvent SessionEvent",
        Verdict.MARKING: "GradeEvent OutcomeEvent",
    }
)
CANVAS_ASSETS = declare(
    {
        Verdict.PROBLEM: "assignment quiz quizzes:quiz quizzes/quiz",
        Verdict.DISCUSSION: "discussion_topic",
        Verdict.ACCESS: "wiki_page attachment context_external_tool content_tag",
    }
)
"""Canvas reports every view as navigation, and says apart what was viewed."""

AUTHORING = ("Activated", "Deactivated", "Published", "Unpublished", "Hid", "Showed", "TimedOut", "Abandoned")


def match(source: Source, options: Options) -> Wanted | None:
    is_caliper = source.has("eventTime", "action", "actor") or source.has("sensor", "data")
    return {"document": WHOLE_RECORD} if is_caliper and isinstance(source.layout, JsonLines) else None


def _id(entity: str) -> str:
    return (
        f"""case when prefix({entity}, '{{') then coalesce({entity} ->> 'id', {entity} ->> '"@id"') else {entity} end"""
    )


def _inside(entity: str, path: str) -> str:
    return f"case when prefix({entity}, '{{') then json_extract_string({entity}, {literal(path)}) end"


def _short(address: str) -> str:
    """Canvas's and Open edX's own ids, which are what a roster has."""
    return f"""case when prefix({address}, 'urn:instructure:') then split_part({address}, ':', -1)
        else {address}[greatest(instr({address}, 'course-v1:'), 1):] end"""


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


def plan(reading: Reading) -> Query:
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
                {_inside("e.object", "$.type")} as object_type, {_inside("e.membership", "$.roles")} as roles,
                {Clock(reading.options.timezone, utc=True).iso("e.eventTime")} as time
            from events
        ), judged as (
            select line, file, broken, time, e.id as id, {_short("actor")} as learner_id,
                {_inside("e.actor", "$.name")} as name, hash(type, action) as detail,
                coalesce({_short("course")}, {fallback_course(reading.options)}) as course_id,
                case when item is distinct from course then item end as object,
                case
                    when broken then {Verdict.BROKEN_LINE}
                    when action is null then {Verdict.NOT_AN_EVENT}
                    when {_inside("e.actor", "$.type")} <> 'Person' then {Verdict.SYSTEM}
                    when {_inside("e.actor", f"{CANVAS}.real_user_id")} is not null then {Verdict.IMPERSONATION}
                    when course_id is null then {Verdict.NO_COURSE}
                    when roles <> '[]' and not contains(roles, 'Learner') then {Verdict.STAFF_ROLE}
                    when object_type = 'CourseOffering' and action in ('Activated', 'Deactivated')
                        then {Verdict.ENROLMENT}
                    when object_type = 'CourseOffering' and action = 'Completed' or action in {AUTHORING}
                        then {Verdict.SYSTEM}
                    when object_type = 'VideoObject' then {Verdict.VIDEO}
                    else coalesce(
                        case when type = 'NavigationEvent'
                            then {lookup(_inside("e.object", f"{CANVAS}.asset_type"), CANVAS_ASSETS)} end,
                        {lookup("type", TYPES)}, {Verdict.OTHER})
                end as kind
            from opened
        )
        select *, case
            when id is not null and kind <> {Verdict.NOT_AN_EVENT}
                and row_number() over (partition by id order by time, kind, learner_id, object) > 1
            then {Verdict.DUPLICATE} else kind end as verdict
        from judged
    """
    return Query(sql, staff=True, whole=True)
