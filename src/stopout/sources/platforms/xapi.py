"""xAPI statements, from a learning record store or from Open edX Aspects."""

import json

from stopout.core.signs import Sign
from stopout.engine.sql import literal, lookup
from stopout.people.ids import sql_email
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.files.layouts import WHOLE_RECORD, JsonLines
from stopout.sources.platforms import moodle_events
from stopout.sources.row_types import RowType, declare
from stopout.sources.tables.columns import fallback_course
from stopout.sources.times.clock import Clock

NAME = "xapi"
WRAPPERS = ("statement", "_source", "event")
MOODLE_INFO = "http://lrs.learninglocker.net/define/extensions/info"
LOGGED_IN_AS = "https://yetanalytics.com/profiles/prepositions/concepts/context-extensions/as"
CONTEXTS = ("parent", "grouping", "other", "category")
ACTIVITY = {"id": "varchar", "definition": {"type": "varchar"}}
AGENT = {
    **dict.fromkeys(("name", "mbox", "mbox_sha1sum", "openid"), "varchar"),
    "account": {"homePage": "varchar", "name": "varchar"},
}
STATEMENT = {
    **dict.fromkeys(("id", "timestamp", "stored"), "varchar"),
    "actor": {**AGENT, "objectType": "varchar", "member": [AGENT]},
    "verb": {"id": "varchar"},
    "object": ACTIVITY,
    "context": {
        "contextActivities": dict.fromkeys(CONTEXTS, "varchar"),
        "extensions": {MOODLE_INFO: {"event_name": "varchar"}, LOGGED_IN_AS: AGENT},
    },
}

CLOCK_SLACK_MINUTES = 5
"""A statement cannot happen after it was stored. One that claims to by more than this is from a fast clock."""
WIDEST_ZONE_MINUTES = 14 * 60
"""The slack for a timestamp that states no zone, and so may be local time."""
LOG_IN_AS_MINUTES = 60
"""How long a teacher is taken to stay logged in as a learner, unless that learner logs in or out sooner."""
MOODLE_GUESTS = ("0", "guest", "root@localhost")
"""Nobody, and the guest's username and address. By number the guest is 1."""

LOG_INS = "login logout loggedin loggedout logged-in logged-out"
ENROLMENTS = {
    **dict.fromkeys(("registered", "enrolled", "resumed"), Sign.ENROLLED),
    **dict.fromkeys(("unregistered", "unenrolled", "leave", "suspended"), Sign.WITHDRAWN),
}
"""What these verbs show where the statement is an enrolment. Of a lesson, `suspended` means only a pause."""

# Verbs and types go by the last step of their address. These verbs name the learner though someone else acts.
NOT_ACTIVITY = declare(
    ENROLMENT="registered unregistered enrolled unenrolled",
    MARKING="scored assessed earned",
    SYSTEM="exceeded achieved forfeited locked unlocked abandoned waived satisfied",
    ECHO="uncompleted",
    NO_COURSE=LOG_INS,
)
TYPES = declare(
    VIDEO="video",
    DISCUSSION="discussion forum forum-topic forum-reply chat-channel",
    WIKI="wiki wiki-page",
    PROBLEM="""cmi.interaction question assessment timed-assessment practice-assessment
        proctored-assessment attempt assignment submission solution""",
)
VERBS = declare(
    VIDEO="played paused seeked watched",
    DISCUSSION="posted replied",
    PROBLEM="answered attempted evaluated asked submit submitted",
    NAVIGATE="navigated",
    ACCESS="viewed experienced launched accessed downloaded progressed",
)


def match(preview: Preview, options: Options) -> Wanted | None:
    """The field that holds each statement, if the table has statements."""
    if isinstance(preview.layout, JsonLines) and preview.has("actor", "verb.id"):
        return {"statement": WHOLE_RECORD}
    for field in filter(None, map(preview.field, WRAPPERS)):
        if any("verb" in text and "actor" in text and text.startswith("{") for text in preview.values(field)[:5]):
            return {"statement": field}
    return None


def plan(export: Export) -> Query:
    """The query that turns statements into events. Voiding, repeats and log-ins reach across files."""
    # Each context holds a list of activities, or just one.
    listed = ", ".join(
        f"""json_transform(if(prefix(held.{key}, '['), held.{key}, '[' || held.{key} || ']'),
            {literal(json.dumps([ACTIVITY]))})"""
        for key in CONTEXTS
    )
    # A home meets a statement again in later pulls, and must tell it from others that are alike.
    digest = export.detail("id", "account", "time::varchar")
    event_id = f", case when id is not null and row_type <> {RowType.DUPLICATE} then {digest} end as event_id"
    event_id *= export.log.joins_others
    sql = rf"""
        with parsed as (
            select *, try(json_transform(statement, {literal(json.dumps(STATEMENT))})) as s from fields
        ), contexts as (
            select *, s.context.contextActivities as held from parsed
        ), activities as (
            select *, try(list_concat({listed}, [s.object])) as around from contexts
        ), placed as (
            select *, if({_CLOCK_IS_FAST}, s.stored, coalesce(s.timestamp, s.stored)) as moment,
                list_filter(around, lambda each: suffix(each.definition.type, '/course'))[1].id as course,
                split_part(s.verb.id, '/', -1) as verb, split_part(s.object.definition.type, '/', -1) as type,
                s.context.extensions[{literal(MOODLE_INFO)}].event_name as moodle_class,
                s.context.extensions[{literal(LOGGED_IN_AS)}] as borrowed
            from activities
        ), judged as (
            select *, case when moodle_class is not null then {moodle_events.row_type("moodle_class")} end as by_moodle,
                unnest(if(s.actor.objectType = 'Group', if(len(s.actor.member) > 0, s.actor.member, [null]),
                    [{{{", ".join(f"{key}: s.actor.{key}" for key in AGENT)}}}])) as agent
            from placed
        ), statements as materialized (
            select * exclude (s, held, around, statement, agent, borrowed),
                lower(s.id) as id, s.object.id as target, agent.name as name,
                s.actor.objectType = 'Group' as member_of_group,
                {Clock(export.options.timezone).iso("moment")} as time,
                {_account("agent")} as account, {_account("borrowed")} as borrowed_account,
                rtrim(split_part(agent.account.homePage, '://', -1), '/') as home,
                coalesce({course_key("course")}, {fallback_course(export.options)}) as course_id,
                case
                    when s is null then {RowType.BROKEN_LINE}
                    when verb is null then {RowType.NOT_AN_EVENT}
                    when verb = 'voided' then {RowType.VOIDED}
                    when agent is null then {RowType.NO_LEARNER}
                    {_JUDGEMENT}
                end as kind,
                {_SIGN} as shown
            from judged
        ), voidings as (
            select lower(target) as id, min(coalesce(time, '-infinity')) as voided
            from statements where verb = 'voided' group by all
        ), accounts as (
            select account, arg_min(home, (time, home)) as first_home,
                count(*) filter (shown = {Sign.HANDED_IN}) > 0 as hands_in
            from statements group by account
        ), log_ins as (
            select coalesce(borrowed_account, account) as account, time as logged_in,
                bool_or(borrowed_account is not null) as by_another
            from statements where verb in {literal(LOG_INS.split())} and time is not null group by all
        ), borrowings as (
            select account as session_of, logged_in,
                lead(logged_in, 1, 'infinity') over (partition by account order by logged_in) as ended
            from log_ins qualify by_another
        )
        select statements.*, voided, if(home <> first_home, account || '@' || home, account) as learner_id,
            case when type is distinct from 'course' then target end as object, {export.detail("verb")} as detail,
            case
                when id is not null and row_number() over (
                    partition by id, if(member_of_group, account, null) order by time, kind, account, target) > 1
                    then {RowType.DUPLICATE}
                when kind > {RowType.OTHER} then kind
                when moodle_class is not null and (account in {MOODLE_GUESTS} or account = '1' and not hands_in)
                    then {RowType.GUEST}
                when moodle_class is not null and account = 'anonymous' then {RowType.ANONYMOUS}
                when time <= logged_in + interval {LOG_IN_AS_MINUTES} minutes then {RowType.IMPERSONATION}
                when course_id is null then {RowType.NO_COURSE}
                else kind
            end as row_type,
            case when row_type = kind then shown end as sign{event_id}
        from statements left join voidings using (id) left join accounts using (account)
            left join borrowings on account = session_of and time >= logged_in and time < ended
    """
    return Query(sql, staff=True, whole=True)


def course_key(address: str) -> str:
    """SQL for a course's id: the Open edX key at the end of its address if it has one, else the whole address."""
    return f"{address}[greatest(instr({address}, 'course-v1:'), instr({address}, 'ccx-v1:'), 1):]"


def _account(agent: str) -> str:
    address = f"coalesce({agent}.account.name, {agent}.mbox)"
    return f"coalesce({sql_email(address)}, lower({agent}.mbox_sha1sum), {agent}.openid)"


_CLOCK_IS_FAST = rf"""case when s.timestamp <> s.stored then
    epoch(try_cast(s.timestamp as timestamptz)) - epoch(try_cast(s.stored as timestamptz)) > 60 * if(
        regexp_matches(s.timestamp, ':.*(Z|[+-]\d\d(:?\d\d)?)$'), {CLOCK_SLACK_MINUTES}, {WIDEST_ZONE_MINUTES}) end"""

# Moodle sends a teacher's marking with the learner as actor, so only authoring and logging in as another show staff.
# Open edX sends an answer as `attempted` twice, `evaluated` once, and `evaluated` again for each of its parts.
# It follows the progress in a block with progress in each thing that holds the block.
_JUDGEMENT = f"""
    when borrowed is not null then {RowType.STAFF_ACTION}
    when by_moodle = {RowType.STAFF_ACTION} and verb not in ('create', 'edited') then {RowType.MARKING}
    when by_moodle > {RowType.OTHER} then by_moodle
    when verb in {literal(list(NOT_ACTIVITY))} then {lookup("verb", NOT_ACTIVITY)}
    when by_moodle < {RowType.OTHER} then by_moodle
    when type = 'course' and verb in ('passed', 'failed', 'completed') then {RowType.SYSTEM}
    when contains(s.object.id, 'block-v1:') and (verb = 'attempted'
        or verb = 'evaluated' and around[1].id <> course
        or verb = 'progressed' and regexp_matches(s.object.id, 'type@(course|chapter|sequential|vertical)[+]'))
        then {RowType.ECHO}
    when verb = 'progressed' and contains(s.object.id, '+type@video+') then {RowType.VIDEO}
    when type = 'video' and verb = 'initialized' then {RowType.ACCESS}
    when type in ('course', 'section') and verb = 'viewed' then {RowType.NAVIGATE}
    else coalesce({lookup("type", TYPES)}, {lookup("verb", VERBS)}, {RowType.OTHER})
"""

_SIGN = rf"""case
    when kind = {RowType.ENROLMENT} then case when type = 'course' then {lookup("verb", ENROLMENTS)} end
    when kind = {RowType.PROBLEM} and if(moodle_class is null, verb in ('submit', 'submitted'),
        {moodle_events.hands_in("moodle_class")} and verb <> 'answered') then {Sign.HANDED_IN}
    end"""
