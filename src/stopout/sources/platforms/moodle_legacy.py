"""Moodle's legacy log, from before release 2.7: the table `log`, or the report that was made from it."""

import re

from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.engine.sql import literal, lookup
from stopout.sources.batches import Query
from stopout.sources.files.preview import Source
from stopout.sources.platforms.moodle_events import COMPONENTS
from stopout.sources.platforms.moodle_table import FRONT_PAGE_ID, GUEST_ID
from stopout.sources.platforms.moodle_wording import GUESTS
from stopout.sources.reading import Reading, Wanted
from stopout.sources.tables import headings
from stopout.sources.tables.columns import ONE_COURSE, chosen_fields
from stopout.sources.verdicts import Verdict

NAME = "moodle-legacy"
COLUMNS = ("id", "time", "userid", "ip", "course", "module", "cmid", "action", "url", "info")
MODULES = {name.removeprefix("mod_"): kind for name, kind in COMPONENTS.items() if name.startswith("mod_")} | {
    "assignment": Verdict.PROBLEM,
    "discussion": Verdict.DISCUSSION,
    "course": Verdict.NAVIGATE,
    "user": Verdict.NAVIGATE,
}
ACTIONS = {
    Verdict.SYSTEM: r"\bmail\b|^(error|library|admin) |^course (new|completion)",
    Verdict.NO_COURSE: "^user log(in|out)|^(login|message) ",
    Verdict.IMPERSONATION: "^course loginas",
    Verdict.ENROLMENT: "^course (un)?enrol|^role ",
    Verdict.STAFF_ACTION: (
        "^course ((add|update|delete) mod|update|editsection|report (log|live|outline|participation|stats))"
        "|^quiz (preview|report|editquestions|manualgrad)|^assignment update grades"
        "|^assign (grade submission|view submission grading table|view grading form|download all submissions)"
    ),
    Verdict.MARKING: "^grade ",
    Verdict.ECHO: "^upload upload",
}
"""Patterns for a module and its action, as in "forum mail error". The first that matches decides."""
HANDING_IN = "^quiz close attempt|^assignment upload|^assign submit|^workshop add submission"
LINKED_ACTION = re.compile(r"[a-z0-9]+ [a-z -]+ \(https?://\S*(\.php|/)\S*\)")


def match(source: Source, options: Options) -> Wanted | None:
    """The table has a column for the module. The report writes "module action", and later added a link."""
    chosen = chosen_fields(source, options)
    if chosen is None or options.kinds is not None:
        return None
    if not source.headed and len(source.fields) == len(COLUMNS):
        at = dict(zip(COLUMNS, source.fields, strict=True))
        fields: dict[str, str | None] = {"learner": at["userid"], "moment": at["time"]}
        fields |= {name: at[name] for name in ("course", "module", "cmid", "action")}
    else:
        fields = {name: source.field(name) for name in ("module", "cmid", "action")} | {
            "learner": source.field(*headings.LEARNER_ID, *headings.LEARNER, *headings.USERNAME, *headings.NAME),
            "moment": source.field(*headings.TIME),
            "course": source.field(*headings.COURSE),
        }
    aliases = {"learner_id": "learner", "time": "moment", "course_id": "course", "event": "action"}
    if chosen.keys() - aliases.keys():
        return None
    fields |= {aliases[column]: field for column, field in chosen.items()}
    actions = source.values(fields["action"])
    is_table = fields["cmid"] and MODULES.keys() & source.values(fields["module"])
    is_report = any(map(LINKED_ACTION.fullmatch, actions)) or ("course view" in actions and source.has("information"))
    if not is_table:
        fields["module"] = None
    return fields if (is_table or is_report) and actions and fields["learner"] and fields["moment"] else None


def plan(reading: Reading) -> Query:
    is_table = reading.has("module")
    if not reading.has("course") and len(reading.sources) == reading.log.files:
        reading.log.unnamed_course = ONE_COURSE
    judged = " ".join(f"when regexp_matches(deed, {literal(each)}) then {kind}" for kind, each in ACTIONS.items())
    linked = r"nullif(regexp_extract(action, '/mod/\w+/view.php\?id=(\d+)', 1), '')"
    item = "nullif(cmid::varchar, '0')" if is_table else linked
    guests = ("0", GUEST_ID) if is_table else ("guest", "Guest User", *GUESTS)
    sql = f"""
        with deeds as (
            select *, lower(concat_ws(' ', module, split_part(action, ' (', 1))) as deed,
                {reading.id("course") if reading.has("course") else literal(ONE_COURSE)} as course_id,
                {reading.id("learner")} as learner_id
            from fields
        )
        select *, {reading.time("moment", utc=is_table)} as time, {item} as object, hash(deed) as detail,
            case
                when learner_id in {literal(guests)} then {Verdict.GUEST}
                when {literal(is_table)} and course_id in ('0', '{FRONT_PAGE_ID}') then {Verdict.NO_COURSE}
                {judged}
                else coalesce({lookup("split_part(deed, ' ', 1)", MODULES)}, {Verdict.OTHER})
            end as verdict,
            case when verdict = {Verdict.PROBLEM} and regexp_matches(deed, '{HANDING_IN}') then {Sign.HANDED_IN} end
                as sign
        from deeds
    """
    return Query(sql, staff=True)
