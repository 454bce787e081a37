"""Any table with a learner and a time, the plain event table among them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from stopout.core.errors import StopoutError
from stopout.core.kinds import KINDS
from stopout.core.signs import Sign
from stopout.core.words import some
from stopout.engine.sql import let, literal, lookup, tidy, tidy_label, whole_number
from stopout.people.ids import sql_email
from stopout.people.vocabulary import sql_role_sign, unknown_roles
from stopout.sources.export import FILES_SAMPLED, Export, Options, Preview, Query, Wanted
from stopout.sources.files.preview import plain
from stopout.sources.platforms import kdd
from stopout.sources.row_types import OF_KIND, RowType
from stopout.sources.tables import headings
from stopout.sources.tables.columns import ONE_COURSE, chosen_fields, named_columns
from stopout.sources.tables.companions import open_table, records
from stopout.sources.times import spellings

NAME = "table"

PLATFORM_IDS = ("canvas user id", "schoology user id", "moodle user id", "lms user id")
ITEM_TYPE = ("item type", "object type", "resource type", "content type")
COLUMNS = {
    "course_id": ("course", (*headings.COURSE, "course offering id")),
    "learner_id": (
        "learner",
        (*headings.LEARNER_ID, *PLATFORM_IDS, *headings.LEARNER, *headings.USERNAME, *headings.EMAIL, *headings.NAME),
    ),
    "time": ("moment", ("last event timestamp", *headings.TIME)),
    "event": ("action", headings.EVENT),
    "count": ("times", headings.COUNT),
    "object": ("item", headings.OBJECT),
    "source": ("origin", ("source", "event source")),
    "name": ("full_name", headings.NAME),
    "role": ("role", (*headings.ROLE, "membership role", "membership roles", "course role")),
}
"""For each name that `column` takes, its name in the query and the headings that it is known by."""

WORDS = {
    RowType.PAGE_CLOSE: "page_?close|close_?page",
    RowType.VIDEO: r"video|watch|(^|_)(play|pause|seek)",
    RowType.DISCUSSION: "discuss|forum|thread|comment|reply|(^|_)post",
    RowType.WIKI: "wiki",
    RowType.PROBLEM: "problem|quiz|assign|submi|attempt|answer|exercise|homework|(^|_)(exam|test)(_|$)",
    RowType.NAVIGATE: "navigat|nagivat|home_?page|dashboard|log_?in",
    RowType.ACCESS: "access|view|read|open|download|page|resource|file|content",
}
"""An event name that the user has not mapped gets the first kind whose pattern it matches."""

SUBMITS = r"(?i)submi(t|ssion)|(hand|turn)(ed|s)?[^a-z]?in([^a-z]|$)"
SUBMITS_NOTHING = (
    r"(?i)view|list|status|grad(e|ing)|marked|draft|delet|remov|comment|feedback|download|remind|fail|miss|lock|revert"
    r"|open|start|unsubmit|(^|[^a-z])(not?|form|page|due)([^a-z]|$)"
)
"""An event says that work was handed in if its name has the first of these, and not the second."""
SMALL_BYTES = 2_000_000
"""A larger table whose first rows have only stopout's own kinds of event is not searched for submissions."""
LOG_IN = "(?i)log.?(ged.?)?(in|on|out)|sign.?(ed.?)?(in|out)|session"
FILES_NAMED = 5
VALUES_TRIED = 20
"""A column of dates shows one among its first few values."""
MOST_ROLES = 200
"""A column with more different values than this holds something other than roles, and is not searched further."""
LEAVE_OUT = ("ignore", "drop", "skip", "none")
CLOCK_TIME = re.compile(r"(1899-\S+ )?\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)


def _fields(preview: Preview, options: Options) -> dict[str, str | None]:
    chosen = chosen_fields(preview, options) or {}
    fields = dict(chosen)
    for column, (_, names) in COLUMNS.items():
        if column not in chosen:
            free = [field for name in names if (field := preview.field(name)) and field not in fields.values()]
            fields[column] = next(iter(free), None)
            if column == "time":
                fields[column] = next((field for field in free if _holds_dates(preview, field)), fields[column])
    return fields


def _holds_dates(preview: Preview, field: str) -> bool:
    """A column called Time may hold clock times or durations, with the dates in another."""
    return any(spellings.parts(text) or re.match(r"\d{5}", text) for text in preview.values(field)[:VALUES_TRIED])


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table has a learner and a time."""
    fields = _fields(preview, options)
    if not (fields["learner_id"] and fields["time"]) or chosen_fields(preview, options) is None:
        return None
    others = [field for name in headings.TIME if (field := preview.field(name)) and field != fields["time"]]
    clocks = [field for field in others if (texts := preview.values(field)) and all(map(CLOCK_TIME.fullmatch, texts))]
    dated_only = clocks and all(":" not in text.removesuffix(" 00:00:00") for text in preview.values(fields["time"]))
    extras = {"clock": clocks[0] if dated_only else None, "item_type": fields["event"] and preview.field(*ITEM_TYPE)}
    return {COLUMNS[column][0]: fields[column] for column in COLUMNS} | extras


def known_columns(preview: Preview) -> int:
    """How many of a log's columns the table has, for choosing which preview to complain of."""
    return sum(bool(preview.field(*names)) for _, names in COLUMNS.values())


def why_not(preview: Preview, options: Options) -> str:
    """The message that says what keeps a table from being read as a log."""
    shown = preview.columns_shown
    for name in named_columns(options).values():
        if name and not preview.field(name):
            return f"{preview.file.label} has no column {name}, which `column` names. Its columns are {shown}."
    missing = [column for column in ("learner_id", "time") if not _fields(preview, options)[column]] or ["learner_id"]
    return (
        f"{preview.file.label} is not a log that stopout knows: it finds no {' or '.join(missing)} among the columns "
        f"{shown}. If it is a log, pass {' '.join(f'`column` {column}=NAME' for column in missing)}."
    )


def plan(export: Export) -> Query:
    """The query that turns a table's rows into events."""
    kdd.add_companions(export)
    if export.options.kinds is not None and not export.has("action"):
        raise StopoutError("`kinds` needs a column of events. Name it with `column` event=NAME.")
    events = query(export, _verdict(export) if export.has("action") else f"{RowType.OTHER}")
    return _with_submissions(export, events) if export.has("action") and export.has("item") else events


def _with_submissions(export: Export, events: Query) -> Query:
    """The query, with a sign on each row whose event says that its object was handed in."""
    labels, label = _labels(export, having="action"), _label(export)
    if set(labels) <= set(KINDS) and sum(file.size for file in export.scan.files) > SMALL_BYTES:
        return events
    others = [name for name in labels if not re.search(SUBMITS, name)]
    work = f"""case when row_type not in ({RowType.PROBLEM}, {RowType.OTHER}) then null
        when {label} in {literal(others)}::varchar[] then null
        when regexp_matches({label}, {literal(SUBMITS)}) and not regexp_matches({label}, {literal(SUBMITS_NOTHING)})
        then object end"""
    sign = f"case when work is not null then {Sign.HANDED_IN} end"
    columns = f"* replace (coalesce(sign, {sign}) as sign)" if export.has("role") else f"*, {sign} as sign"
    return replace(events, sql=f"select {columns} from (select *, {work} as work from ({events.sql}))")


def query(export: Export, row_type: str, spelled: Callable[[str], str] | None = None, utc: bool = False) -> Query:
    """The query for a table that `match` took, given SQL for each row's kind and how its platform spells ids."""

    def id_in(alias: str) -> str:
        return let("id", export.id(alias), spelled("id")) if spelled else export.id(alias)

    course = id_in("course") if export.has("course") else _one_course(export)
    learner = id_in("learner")
    # Only the ids that can be addresses pay for the second look.
    learner = f"case when contains(learner, '@') then {sql_email(learner)} else {learner} end"
    optional = {
        "times": f"{whole_number('times')} as count",
        "item": f"{tidy_label('item::varchar', export.sample('item'))} as object",
        "origin": f"{tidy_label('origin::varchar', export.sample('origin'))} as source",
        "full_name": f"case when learner is not null then {tidy('full_name')} end as name",
    }
    columns = [column for alias, column in optional.items() if export.has(alias)]
    if export.has("role"):
        columns.append(f"{sql_role_sign('role', _roles(export))} as role_sign, role_sign as sign")
        row_type = f"case when role_sign = {Sign.STAFF_ROLE} then {RowType.STAFF_ROLE} else {row_type} end"
    if export.has("course") and export.has("action"):
        outside = f"case when course is null then {_outside_courses(export)} end"
        row_type = f"case when {outside} then {RowType.NO_COURSE} else {row_type} end"
    if export.has("action") and export.log.may_overlap:
        columns.append(f"case when action in {literal(KINDS)} then 0 else {export.detail('action')} end as detail")
    columns += [
        f"{course} as course_id",
        f"{learner} as learner_id",
        f"{export.time('moment', 'clock' if export.has('clock') else None, utc=utc)} as time",
        f"{row_type} as row_type",
    ]
    return Query(f"select *, {', '.join(columns)} from fields", staff=export.has("role"))


def _one_course(export: Export) -> str:
    """SQL for the course of tables that name none. Beside other files that is a guess, so it gets a note."""
    log, labels = export.log, [preview.file.label for preview in export.previews]
    if len(labels) == log.files:
        log.unnamed_course = ONE_COURSE
    if log.files > 1 and "course_id" not in named_columns(export.options):
        log.notes.append(
            f"No course is named in {some(labels, FILES_NAMED)}. All tables that name no course are read "
            f'as one, called "{ONE_COURSE}". If that is wrong, add a column course_id, or run each course by itself.'
        )
    return literal(ONE_COURSE)


def _roles(export: Export) -> list[str]:
    """The roles in the whole table, since staff's rows may lie far down. Those not understood get a note."""
    found = export.workspace.db.sql(
        f"select distinct role from ({export.scan.sql()}) where role is not null limit {MOST_ROLES}"
    )
    roles = [role for (role,) in found.fetchall()]
    export.log.notes += unknown_roles(roles, export.label)
    return roles


def _label(export: Export) -> str:
    """SQL for what happened. Some platforms say it in two columns, as in CREATE and SUBMISSION."""
    return "concat_ws(' ', action, item_type)" if export.has("item_type") else "action"


def _labels(export: Export, having: str) -> list[str]:
    """What `_label` is in the first rows that have the field `having`."""
    wanted = export.scan.wanted
    rows = (
        row for preview in export.previews[:FILES_SAMPLED] for row in preview.sample if row.get(wanted[having] or "")
    )
    cells = ([row.get(wanted[alias] or "") for alias in ("action", "item_type")] for row in rows)
    return list(dict.fromkeys(" ".join(str(cell) for cell in pair if cell) for pair in cells))


def _outside_courses(export: Export) -> str:
    """SQL for whether a row rightly has no course: it is a log-in, or of a sort that the first rows never give one."""
    logs_in = f"regexp_matches({_label(export)}, {literal(LOG_IN)})"
    in_courses = _labels(export, having="course")
    return f"{logs_in} or {_label(export)} not in {literal(in_courses)}" if in_courses else logs_in


def _verdict(export: Export) -> str:
    """Names as they stand in the first rows are matched whole, which spares nearly every row the patterns."""
    own = _own_kinds(export)
    folded = {name.strip().lower(): row_type for name, row_type in (OF_KIND | own).items()}
    words = f"regexp_replace(lower({_label(export)}), '[^a-z0-9]+', '_', 'g')"
    guesses = " ".join(f"when regexp_matches(words, {literal(each)}) then {kind}" for kind, each in WORDS.items())
    labels = _labels(export, having="action")
    if export.has("item_type"):
        seen, guessed = {}, {label: _guess(label) for label in labels}
    else:
        seen, guessed = {label: folded.get(label.strip().lower()) or _guess(label) for label in labels}, {}
    return f"""coalesce(
        {lookup("action", seen | folded | own)},
        {lookup("lower(trim(action))", folded)},
        {lookup(_label(export), guessed)},
        {let("words", words, f"case {guesses} else {RowType.OTHER} end")})"""


def _guess(name: str) -> RowType:
    words = re.sub("[^a-z0-9]+", "_", name.lower())
    return next((kind for kind, pattern in WORDS.items() if re.search(pattern, words)), RowType.OTHER)


def _own_kinds(export: Export) -> dict[str, RowType]:
    given, workspace = export.options.kinds, export.workspace
    row_types = {plain(kind): row_type for kind, row_type in OF_KIND.items()} | dict.fromkeys(
        LEAVE_OUT, RowType.IGNORED
    )
    if given is None:
        return {}
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:

        def is_pairs(preview: Preview) -> bool:
            """The header, if there is one, is the row above the first that ends in a kind."""
            if len(preview.fields) < 2 or plain(preview.fields[1]) in row_types:
                return False
            return (
                not preview.headed
                or bool(preview.field("kind"))
                or plain(preview.fields[0]) in map(plain, headings.EVENT)
            )

        preview = open_table(given, is_pairs, "two columns, event and kind", workspace, export.options.encoding)
        kind = preview.field("kind") or preview.fields[1]
        name = preview.field(*(each for each in headings.EVENT if each != "kind"))
        pairs = records(preview, [name or next(field for field in preview.fields if field != kind), kind], workspace)
    for name, kind in pairs:
        if plain(kind or "") not in row_types:
            raise StopoutError(f"`kinds` maps {name} to {kind or 'nothing'}. Use one of {', '.join(KINDS)} or ignore.")
    return {str(name): row_types[plain(kind)] for name, kind in pairs if name is not None}
