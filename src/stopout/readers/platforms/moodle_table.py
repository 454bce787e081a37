"""A dump of Moodle's table logstore_standard_log."""

from stopout.options import Options
from stopout.readers.batches import Query
from stopout.readers.platforms import moodle_events
from stopout.readers.platforms.moodle_roles import STAFF_ROLES
from stopout.readers.reading import Reading, Wanted
from stopout.readers.sources import Source
from stopout.readers.verdicts import Verdict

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


def match(source: Source, options: Options) -> Wanted | None:
    if source.headed:
        fields = {name: source.field(name) for name in USED}
    elif len(source.fields) == len(COLUMNS):
        fields = {name: source.fields[COLUMNS.index(name)] for name in USED}
    else:
        return None
    classes = source.values(fields["eventname"])
    is_dump = any("\\event\\" in name for name in classes) if classes else fields["edulevel"]
    return fields if is_dump and fields["userid"] and fields["courseid"] and fields["timecreated"] else None


def plan(reading: Reading) -> Query:
    sql = f"""
        with ids as (
            select *, {reading.id("courseid")} as course_id, try_cast(contextlevel as int) as level,
                suffix(eventname, 'role_assigned') and level = {COURSE_CONTEXT}
                    and try_cast(objectid as int)::varchar in {STAFF_ROLES} as appoints,
                if(appoints, {reading.id("relateduserid")}, {reading.id("userid")}) as learner_id,
                try_cast(relateduserid as bigint) <> try_cast(userid as bigint) as for_another
            from fields
        )
        select *, {reading.time("timecreated", utc=True)} as time,
            case when level = {ACTIVITY_CONTEXT} or level is null and contains(eventname, 'mod_')
                then contextinstanceid end as object,
            hash(eventname) as detail,
            case
                when appoints then {Verdict.STAFF_ROLE}
                when learner_id = '-1' or origin in ('cli', 'restore') then {Verdict.SYSTEM}
                when learner_id is null then {Verdict.NO_LEARNER}
                when learner_id in ('0', '{GUEST_ID}') then {Verdict.GUEST}
                when try_cast(realuserid as bigint) > 0 then {Verdict.IMPERSONATION}
                when course_id is null or course_id in ('0', '{FRONT_PAGE_ID}') then {Verdict.NO_COURSE}
                when try_cast(anonymous as int) = 1 then {Verdict.ANONYMOUS}
                when suffix(eventname, 'user_enrolment_created') and for_another
                    and contains(other, 'manual') then {Verdict.STAFF_ACTION}
                when suffix(eventname, 'attempt_reviewed') and for_another then {Verdict.MARKING}
                else {moodle_events.verdict("eventname", teaching="try_cast(edulevel as int) = 1")}
            end as verdict
        from ids
    """
    return Query(sql, staff=True)
