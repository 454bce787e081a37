"""A dump of Moodle's table logstore_standard_log."""

from stopout.core.signs import Sign
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.platforms import moodle_events, moodle_roles
from stopout.sources.row_types import RowType

NAME = "moodle-table"
COLUMNS = """id eventname component action target objecttable objectid crud edulevel contextid contextlevel
    contextinstanceid userid courseid relateduserid anonymous other timecreated origin ip realuserid""".split()  # noqa: SIM905
USED = (
    *("eventname", "edulevel", "contextlevel", "contextinstanceid", "userid", "courseid", "relateduserid"),
    *("objectid", "other", "anonymous", "timecreated", "origin", "realuserid"),
)
GUEST_ID = "1"
FRONT_PAGE_ID = "1"
COURSE_CONTEXT = 50
ACTIVITY_CONTEXT = 70


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is a dump of the log."""
    if preview.headed:
        fields = {name: preview.field(name) for name in USED}
    elif len(preview.fields) == len(COLUMNS):
        fields = {name: preview.fields[COLUMNS.index(name)] for name in USED}
    else:
        return None
    classes = preview.values(fields["eventname"])
    is_dump = any("\\event\\" in name for name in classes) if classes else fields["edulevel"]
    return fields if is_dump and fields["userid"] and fields["courseid"] and fields["timecreated"] else None


def plan(export: Export) -> Query:
    """The query that turns the log's rows into events."""
    sql = f"""
        with levels as (
            select *, try_cast(contextlevel as int) as level,
                try_cast(relateduserid as bigint) <> try_cast(userid as bigint) as for_another
            from fields
        ), ids as (
            select *, {export.id("courseid")} as course_id,
                case when relateduserid is not null and level is distinct from {ACTIVITY_CONTEXT}
                    then {_CHANGE} end as change,
                if(change is null, {export.id("userid")}, {export.id("relateduserid")}) as learner_id
            from levels
        )
        select *, {export.time("timecreated", utc=True)} as time,
            case when change = {Sign.OTHER_ROLE} then {_ROLE}
                when level = {ACTIVITY_CONTEXT} or level is null and contains(eventname, 'mod_')
                then contextinstanceid::varchar end as object,
            {export.detail("eventname")} as detail,
            case
                when change = {Sign.STAFF_ROLE} then {RowType.STAFF_ROLE}
                when change is not null then {RowType.ENROLMENT}
                when learner_id = '-1' or origin in ('cli', 'restore') then {RowType.SYSTEM}
                when learner_id is null then {RowType.NO_LEARNER}
                when learner_id in ('0', '{GUEST_ID}') then {RowType.GUEST}
                when try_cast(realuserid as bigint) > 0 then {RowType.IMPERSONATION}
                when course_id is null or course_id in ('0', '{FRONT_PAGE_ID}') then {RowType.NO_COURSE}
                when try_cast(anonymous as int) = 1 then {RowType.ANONYMOUS}
                when suffix(eventname, 'user_enrolment_created') and {_BY_HAND} then {RowType.STAFF_ACTION}
                when for_another and (suffix(eventname, 'attempt_reviewed') or {moodle_events.hands_in("eventname")})
                    then {RowType.MARKING}
                else {moodle_events.row_type("eventname", teaching="try_cast(edulevel as int) = 1")}
            end as row_type,
            case when change is not null then change
                when row_type = {RowType.PROBLEM} and {moodle_events.hands_in("eventname")} then {Sign.HANDED_IN}
                when row_type = {RowType.SYSTEM} and suffix(eventname, '\\course_created') then {Sign.CREATED_COURSE}
            end as sign,
            case when row_type = {RowType.STAFF_ACTION} and {_GIVES_MORE_TIME}
                then {export.id("relateduserid")} end as extended,
            case when sign = {Sign.HANDED_IN} or extended is not null then object end as work
        from ids
    """
    return Query(sql, staff=True)


_ROLE = "try_cast(objectid as int)::varchar"
_GIVES_MORE_TIME = "(suffix(eventname, 'extension_granted') or suffix(eventname, 'user_override_created'))"
_BY_HAND = "for_another and contains(other, 'manual')"

# The sign of a row that changes the related user's place in the course. An enrolment by hand instead shows that its
# actor is staff: the role that comes with it has a row of its own. Someone enrolled twice stays until the last goes.
_CHANGE = rf"""case
    when course_id is null or course_id in ('0', '{FRONT_PAGE_ID}') then null
    when suffix(eventname, 'role_assigned') and level = {COURSE_CONTEXT} and {_ROLE} is not null
        then {moodle_roles.given(_ROLE)}
    when suffix(eventname, 'role_unassigned') and level = {COURSE_CONTEXT} then {moodle_roles.taken(_ROLE)}
    when suffix(eventname, 'user_enrolment_created') and ({_BY_HAND}) is not true then {Sign.ENROLLED}
    when suffix(eventname, 'user_enrolment_deleted')
        and not regexp_matches(coalesce(other, ''), 'lastenrol\W+(false|b:0)') then {Sign.WITHDRAWN}
    end"""
