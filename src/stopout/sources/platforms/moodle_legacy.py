"""Moodle's legacy log, from before release 2.7: the table `log`, or the report that was made from it."""

import re

from stopout.core.signs import Sign
from stopout.engine.sql import literal, lookup
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.platforms.moodle_events import COMPONENTS
from stopout.sources.platforms.moodle_table import FRONT_PAGE_ID, GUEST_ID
from stopout.sources.platforms.moodle_wording import GUESTS
from stopout.sources.row_types import RowType
from stopout.sources.tables import headings
from stopout.sources.tables.columns import ONE_COURSE, chosen_fields

NAME = "moodle-legacy"
COLUMNS = ("id", "time", "userid", "ip", "course", "module", "cmid", "action", "url", "info")
MODULES = {name.removeprefix("mod_"): kind for name, kind in COMPONENTS.items() if name.startswith("mod_")} | {
    "assignment": RowType.PROBLEM,
    "discussion": RowType.DISCUSSION,
    "course": RowType.NAVIGATE,
    "user": RowType.NAVIGATE,
}
ACTIONS = {
    RowType.SYSTEM: r"\bmail\b|^(error|library|admin) |^course (new|completion)",
    RowType.NO_COURSE: "^user log(in|out)|^(login|message) ",
    RowType.IMPERSONATION: "^course loginas",
    RowType.ENROLMENT: "^course (un)?enrol|^role ",
    RowType.STAFF_ACTION: (
        "^course ((add|update|delete) mod|update|editsection|report (log|live|outline|participation|stats))"
        "|^quiz (preview|report|editquestions|manualgrad)|^assignment update grades"
        "|^assign (grade submission|view submission grading table|view grading form|download all submissions)"
    ),
    RowType.MARKING: "^grade ",
    RowType.ECHO: "^upload upload",
}
"""Patterns for a module and its action, as in "forum mail error". The first that matches decides."""
HANDING_IN = "^quiz close attempt|^assignment upload|^assign submit|^workshop add submission"
LINKED_ACTION = re.compile(r"[a-z0-9]+ [a-z -]+ \(https?://\S*(\.php|/)\S*\)")


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if this is the table, which has a column for the module, or its report."""
    chosen = chosen_fields(preview, options)
    if chosen is None or options.kinds is not None:
        return None
    if not preview.headed and len(preview.fields) == len(COLUMNS):
        at = dict(zip(COLUMNS, preview.fields, strict=True))
        fields: dict[str, str | None] = {"learner": at["userid"], "moment": at["time"]}
        fields |= {name: at[name] for name in ("course", "module", "cmid", "action")}
    else:
        fields = {name: preview.field(name) for name in ("module", "cmid", "action")} | {
            "learner": preview.field(*headings.LEARNER_ID, *headings.LEARNER, *headings.USERNAME, *headings.NAME),
            "moment": preview.field(*headings.TIME),
            "course": preview.field(*headings.COURSE),
        }
    aliases = {"learner_id": "learner", "time": "moment", "course_id": "course", "event": "action"}
    if chosen.keys() - aliases.keys():
        return None
    fields |= {aliases[column]: field for column, field in chosen.items()}
    actions = preview.values(fields["action"])
    is_table = fields["cmid"] and MODULES.keys() & preview.values(fields["module"])
    is_report = any(map(LINKED_ACTION.fullmatch, actions)) or ("course view" in actions and preview.has("information"))
    if not is_table:
        fields["module"] = None
    return fields if (is_table or is_report) and actions and fields["learner"] and fields["moment"] else None


def plan(export: Export) -> Query:
    """The query that turns each module and action into an event."""
    is_table = export.has("module")
    if not export.has("course") and len(export.previews) == export.log.files:
        export.log.unnamed_course = ONE_COURSE
    judged = " ".join(f"when regexp_matches(deed, {literal(each)}) then {kind}" for kind, each in ACTIONS.items())
    linked = r"nullif(regexp_extract(action, '/mod/\w+/view.php\?id=(\d+)', 1), '')"
    item = "nullif(cmid::varchar, '0')" if is_table else linked
    guests = ("0", GUEST_ID) if is_table else ("guest", "Guest User", *GUESTS)
    sql = f"""
        with deeds as (
            select *, lower(concat_ws(' ', module, split_part(action, ' (', 1))) as deed,
                {export.id("course", literal(ONE_COURSE))} as course_id,
                {export.id("learner")} as learner_id
            from fields
        )
        select *, {export.time("moment", utc=is_table)} as time, {item} as object, {export.detail("deed")} as detail,
            case
                when learner_id in {literal(guests)} then {RowType.GUEST}
                when {literal(is_table)} and course_id in ('0', '{FRONT_PAGE_ID}') then {RowType.NO_COURSE}
                {judged}
                else coalesce({lookup("split_part(deed, ' ', 1)", MODULES)}, {RowType.OTHER})
            end as row_type,
            case when row_type = {RowType.PROBLEM} and regexp_matches(deed, '{HANDING_IN}') then {Sign.HANDED_IN} end
                as sign
        from deeds
    """
    return Query(sql, staff=True)
