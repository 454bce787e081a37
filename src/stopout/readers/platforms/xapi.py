"""xAPI statements, from a learning record store or from Open edX Aspects."""

import json

from stopout.options import Options
from stopout.readers.batches import Query
from stopout.readers.columns import fallback_course
from stopout.readers.layouts import WHOLE_RECORD, JsonLines
from stopout.readers.platforms import moodle_events
from stopout.readers.reading import Reading, Wanted
from stopout.readers.sources import Source
from stopout.readers.sql import literal, lookup
from stopout.readers.times import Clock
from stopout.readers.verdicts import Verdict, declare

NAME = "xapi"
WRAPPERS = ("statement", "_source", "event")
MOODLE_INFO = "http://lrs.learninglocker.net/define/extensions/info"
CONTEXTS = ("parent", "grouping", "other", "category")
ACTIVITY = {"id": "varchar", "definition": {"type": "varchar"}}
STATEMENT = {
    **dict.fromkeys(("id", "timestamp", "stored"), "varchar"),
    "actor": {
        **dict.fromkeys(("objectType", "name", "mbox", "mbox_sha1sum", "openid"), "varchar"),
        "account": {"homePage": "varchar", "name": "varchar"},
    },
    "verb": {"id": "varchar"},
    "object": ACTIVITY,
    "context": {
        "contextActivities": dict.fromkeys(CONTEXTS, "varchar"),
        "extensions": {MOODLE_INFO: {"event_name": "varchar"}},
    },
}

# Verbs and types go by the last step of their address. These verbs name the learner though someone else acts.
NOT_ACTIVITY = declare(
    {
        Verdict.ENROLMENT: "registered unregistered enrolled unenrolled",
        Verdict.MARKING: "scored assessed earned",
        Verdict.SYSTEM: "exceeded achieved forfeited locked unlocked abandoned waived satisfied",
        Verdict.ECHO: "progressed uncompleted",
        Verdict.NO_COURSE: "login logout loggedin loggedout logged-in logged-out",
    }
)
TYPES = declare(
    {
        Verdict.VIDEO: "video",
        Verdict.DISCUSSION: "discussion forum forum-topic forum-reply chat-channel",
        Verdict.WIKI: "wiki wiki-page",
        Verdict.PROBLEM: """cmi.interaction question assessment timed-assessment practice-assessment
            proctored-assessment attempt assignment submission solution""",
    }
)
VERBS = declare(
    {
        Verdict.VIDEO: "played paused seeked watched",
        Verdict.DISCUSSION: "posted replied",
        Verdict.PROBLEM: "answered attempted evaluated asked submit submitted",
        Verdict.NAVIGATE: "navigated",
        Verdict.ACCESS: "viewed experienced launched accessed downloaded",
    }
)


def match(source: Source, options: Options) -> Wanted | None:
    if isinstance(source.layout, JsonLines) and source.has("actor", "verb.id"):
        return {"statement": WHOLE_RECORD}
    for field in filter(None, map(source.field, WRAPPERS)):
        if any("verb" in text and "actor" in text and text.startswith("{") for text in source.values(field)[:5]):
            return {"statement": field}
    return None


def plan(reading: Reading) -> Query:
    # Each context holds a list of activities, or just one.
    listed = ", ".join(
        f"""json_transform(if(prefix(held.{key}, '['), held.{key}, '[' || held.{key} || ']'),
            {literal(json.dumps([ACTIVITY]))})"""
        for key in CONTEXTS
    )
    known = "true" if reading.as_of is None else f"time::date <= date {literal(reading.as_of)}"
    sql = rf"""
        with parsed as (
            select *, try(json_transform(statement, {literal(json.dumps(STATEMENT))})) as s from fields
        ), contexts as (
            select *, s.context.contextActivities as held from parsed
        ), activities as (
            select *, try(list_concat({listed}, [s.object])) as around from contexts
        ), placed as (
            select *, coalesce(s.timestamp, s.stored) as moment,
                list_filter(around, lambda each: suffix(each.definition.type, '/course'))[1].id as course,
                split_part(s.verb.id, '/', -1) as verb, split_part(s.object.definition.type, '/', -1) as type,
                s.context.extensions[{literal(MOODLE_INFO)}].event_name as moodle_class
            from activities
        ), judged as (
            select *, case when moodle_class is not null then {moodle_events.verdict("moodle_class")} end as by_moodle
            from placed
        ), statements as materialized (
            select * exclude (s, held, around, statement), s.id as id, s.object.id as target, s.actor.name as name,
                {Clock(reading.options.timezone).iso("moment")} as time,
                coalesce(s.actor.account.name, lower(replace(s.actor.mbox, 'mailto:', '')), s.actor.mbox_sha1sum,
                    s.actor.openid) as account,
                rtrim(split_part(s.actor.account.homePage, '://', -1), '/') as home,
                coalesce(course[greatest(instr(course, 'course-v1:'), 1):], {fallback_course(reading.options)})
                    as course_id,
                case
                    when s is null then {Verdict.BROKEN_LINE}
                    when verb is null then {Verdict.NOT_AN_EVENT}
                    when verb = 'voided' then {Verdict.VOIDED}
                    when s.actor.objectType = 'Group' then {Verdict.NO_LEARNER}
                    {_JUDGEMENT}
                end as kind
            from judged
        ), voided as (
            select distinct target as id, true as is_void from statements where verb = 'voided' and {known}
        ), first_homes as (
            select account, arg_min(home, (time, home)) as first_home from statements group by account
        )
        select statements.*, if(home <> first_home, account || '@' || home, account) as learner_id,
            case when type is distinct from 'course' then target end as object, hash(verb) as detail,
            case
                when is_void then {Verdict.VOIDED}
                when id is not null and row_number() over (partition by id order by time, kind, account, target) > 1
                    then {Verdict.DUPLICATE}
                when course_id is null and kind <= {Verdict.OTHER} then {Verdict.NO_COURSE}
                else kind
            end as verdict
        from statements left join voided using (id) left join first_homes using (account)
    """
    return Query(sql, staff=True, whole=True)


# Moodle sends a teacher's marking with the learner as actor, so only authoring is a sign of staff.
# Open edX sends an answer as `attempted` twice, `evaluated` once, and `evaluated` again for each of its parts.
_JUDGEMENT = f"""
    when by_moodle = {Verdict.STAFF_ACTION} and verb not in ('create', 'edited') then {Verdict.MARKING}
    when by_moodle > {Verdict.OTHER} then by_moodle
    when verb in {literal(list(NOT_ACTIVITY))} then {lookup("verb", NOT_ACTIVITY)}
    when by_moodle < {Verdict.OTHER} then by_moodle
    when type = 'course' and verb in ('passed', 'failed', 'completed') then {Verdict.SYSTEM}
    when contains(s.object.id, 'block-v1:') and (verb = 'attempted'
        or verb = 'evaluated' and around[1].id <> course) then {Verdict.ECHO}
    when type = 'video' and verb = 'initialized' then {Verdict.ACCESS}
    when type in ('course', 'section') and verb = 'viewed' then {Verdict.NAVIGATE}
    else coalesce({lookup("type", TYPES)}, {lookup("verb", VERBS)}, {Verdict.OTHER})
"""
