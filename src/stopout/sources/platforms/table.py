"""Any table with a learner and a time, the plain event table among them."""

import re
from collections.abc import Callable, Mapping

from stopout.core.errors import StopoutError
from stopout.core.kinds import KINDS
from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.engine.sql import let, literal, lookup, tidy, tidy_label, whole_number
from stopout.people.ids import sql_email
from stopout.people.vocabulary import sql_role_sign, unknown_roles
from stopout.sources.batches import Query
from stopout.sources.files.layouts import PATH_STEP
from stopout.sources.files.preview import Source, plain
from stopout.sources.platforms import kdd
from stopout.sources.reading import FILES_SAMPLED, Reading, Wanted
from stopout.sources.tables import headings
from stopout.sources.tables.columns import ONE_COURSE, chosen_fields, named_columns
from stopout.sources.tables.companions import open_table, records
from stopout.sources.times import spellings
from stopout.sources.verdicts import OF_KIND, Verdict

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
    Verdict.PAGE_CLOSE: "page_?close|close_?page",
    Verdict.VIDEO: r"video|watch|(^|_)(play|pause|seek)",
    Verdict.DISCUSSION: "discuss|forum|thread|comment|reply|(^|_)post",
    Verdict.WIKI: "wiki",
    Verdict.PROBLEM: "problem|quiz|assign|submi|attempt|answer|exercise|homework|(^|_)(exam|test)(_|$)",
    Verdict.NAVIGATE: "navigat|nagivat|home_?page|dashboard|log_?in",
    Verdict.ACCESS: "access|view|read|open|download|page|resource|file|content",
}
"""An event name that the user has not mapped gets the first kind whose pattern it matches."""

LOG_IN = "(?i)log.?(ged.?)?(in|on|out)|sign.?(ed.?)?(in|out)|session"
FILES_NAMED = 5
MOST_ROLES = 200
"""A column with more different values than this holds something other than roles, and is not searched further."""
LEAVE_OUT = ("ignore", "drop", "skip", "none")
CLOCK_TIME = re.compile(r"(1899-\S+ )?\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)


def _fields(source: Source, options: Options) -> dict[str, str | None]:
    chosen = chosen_fields(source, options) or {}
    fields = dict(chosen)
    for column, (_, names) in COLUMNS.items():
        if column not in chosen:
            free = [field for name in names if (field := source.field(name)) and field not in fields.values()]
            fields[column] = next(iter(free), None)
            if column == "time":
                fields[column] = next((field for field in free if _holds_dates(source, field)), fields[column])
    return fields


def _holds_dates(source: Source, field: str) -> bool:
    """A column called Time may hold clock times or durations, with the dates in another."""
    return any(spellings.parts(text) or re.match(r"\d{5}", text) for text in source.values(field)[:20])


def match(source: Source, options: Options) -> Wanted | None:
    """The fields to read, if the source has a learner and a time."""
    fields = _fields(source, options)
    if not (fields["learner_id"] and fields["time"]) or chosen_fields(source, options) is None:
        return None
    others = [field for name in headings.TIME if (field := source.field(name)) and field != fields["time"]]
    clocks = [field for field in others if (texts := source.values(field)) and all(map(CLOCK_TIME.fullmatch, texts))]
    dated_only = clocks and all(":" not in text.removesuffix(" 00:00:00") for text in source.values(fields["time"]))
    extras = {"clock": clocks[0] if dated_only else None, "item_type": fields["event"] and source.field(*ITEM_TYPE)}
    return {COLUMNS[column][0]: fields[column] for column in COLUMNS} | extras


def known_columns(source: Source) -> int:
    """How like a log's header the source's is, for choosing which reading to complain of."""
    return sum(bool(source.field(*names)) for _, names in COLUMNS.values())


def why_not(source: Source, options: Options) -> str:
    """What keeps a source from being read as a log."""
    shown = ", ".join(name.replace(PATH_STEP, ".")[:40] for name in source.fields[:20])
    for name in named_columns(options).values():
        if name and not source.field(name):
            return f"{source.file.label} has no column {name}, which `column` names. Its columns are {shown}."
    missing = [column for column in ("learner_id", "time") if not _fields(source, options)[column]] or ["learner_id"]
    return (
        f"{source.file.label} is not a log that stopout knows: it finds no {' or '.join(missing)} among the columns "
        f"{shown}. If it is a log, pass {' '.join(f'`column` {column}=NAME' for column in missing)}."
    )


def plan(reading: Reading) -> Query:
    """The query that turns a table's rows into events."""
    kdd.add_companions(reading)
    if reading.options.kinds is not None and not reading.has("action"):
        raise StopoutError("`kinds` needs a column of events. Name it with `column` event=NAME.")
    return query(reading, _verdict(reading) if reading.has("action") else f"{Verdict.OTHER}")


def query(reading: Reading, verdict: str, spelled: Callable[[str], str] | None = None, utc: bool = False) -> Query:
    """The query for a table that `match` took, given SQL for each row's kind and how its platform spells ids."""

    def id_in(alias: str) -> str:
        return let("id", reading.id(alias), spelled("id")) if spelled else reading.id(alias)

    course = id_in("course") if reading.has("course") else _one_course(reading)
    learner = id_in("learner")
    # Only the ids that can be addresses pay for the second look.
    learner = f"case when contains(learner, '@') then {sql_email(learner)} else {learner} end"
    optional = {
        "times": f"{whole_number('times')} as count",
        "item": f"{tidy_label('item::varchar', reading.sample('item'))} as object",
        "origin": f"{tidy_label('origin::varchar', reading.sample('origin'))} as source",
        "full_name": f"case when learner is not null then {tidy('full_name')} end as name",
    }
    columns = [column for alias, column in optional.items() if reading.has(alias)]
    if reading.has("role"):
        columns.append(f"{sql_role_sign('role', _roles(reading))} as role_sign, role_sign as sign")
        verdict = f"case when role_sign = {Sign.STAFF_ROLE} then {Verdict.STAFF_ROLE} else {verdict} end"
    if reading.has("course") and reading.has("action"):
        outside = f"case when course is null then {_outside_courses(reading)} end"
        verdict = f"case when {outside} then {Verdict.NO_COURSE} else {verdict} end"
    if reading.has("action") and reading.log.files > 1:
        columns.append(f"case when action in {literal(KINDS)} then 0 else hash(action) end as detail")
    columns += [
        f"{course} as course_id",
        f"{learner} as learner_id",
        f"{reading.time('moment', 'clock' if reading.has('clock') else None, utc=utc)} as time",
        f"{verdict} as verdict",
    ]
    return Query(f"select *, {', '.join(columns)} from fields", staff=reading.has("role"))


def _one_course(reading: Reading) -> str:
    """SQL for the course of tables that name none. Beside other files that is a guess, so it gets a note."""
    log, labels = reading.log, [source.file.label for source in reading.sources]
    if len(labels) == log.files:
        log.unnamed_course = ONE_COURSE
    if log.files > 1 and "course_id" not in named_columns(reading.options):
        more = f" and {len(labels) - FILES_NAMED:,} more" if len(labels) > FILES_NAMED else ""
        log.notes.append(
            f"No course is named in {', '.join(labels[:FILES_NAMED])}{more}. All tables that name no course are read "
            f'as one, called "{ONE_COURSE}". If that is wrong, add a column course_id, or run each course by itself.'
        )
    return literal(ONE_COURSE)


def _roles(reading: Reading) -> list[str]:
    """The roles in the whole table, since staff's rows may lie far down. Those not understood get a note."""
    found = reading.db.sql(
        f"select distinct role from ({reading.scan.sql()}) where role is not null limit {MOST_ROLES}"
    )
    roles = [role for (role,) in found.fetchall()]
    reading.log.notes += unknown_roles(roles, reading.sources[0].file.label)
    return roles


def _label(reading: Reading) -> str:
    """SQL for what happened. Some platforms say it in two columns, as in CREATE and SUBMISSION."""
    return "concat_ws(' ', action, item_type)" if reading.has("item_type") else "action"


def _labels(reading: Reading, having: str) -> list[str]:
    """What `_label` is in the first rows that have the field `having`."""
    wanted = reading.scan.wanted
    rows = (row for source in reading.sources[:FILES_SAMPLED] for row in source.sample if row.get(wanted[having] or ""))
    cells = ([row.get(wanted[alias] or "") for alias in ("action", "item_type")] for row in rows)
    return list(dict.fromkeys(" ".join(str(cell) for cell in pair if cell) for pair in cells))


def _outside_courses(reading: Reading) -> str:
    """SQL for whether a row rightly has no course: it is a log-in, or of a sort that the first rows never give one."""
    logs_in = f"regexp_matches({_label(reading)}, {literal(LOG_IN)})"
    in_courses = _labels(reading, having="course")
    return f"{logs_in} or {_label(reading)} not in {literal(in_courses)}" if in_courses else logs_in


def _verdict(reading: Reading) -> str:
    """Names as they stand in the first rows are matched whole, which spares nearly every row the patterns."""
    own = _own_kinds(reading)
    folded = {name.strip().lower(): verdict for name, verdict in (OF_KIND | own).items()}
    words = f"regexp_replace(lower({_label(reading)}), '[^a-z0-9]+', '_', 'g')"
    guesses = " ".join(f"when regexp_matches(words, {literal(each)}) then {kind}" for kind, each in WORDS.items())
    labels = _labels(reading, having="action")
    if reading.has("item_type"):
        seen, guessed = {}, {label: _guess(label) for label in labels}
    else:
        seen, guessed = {label: folded.get(label.strip().lower()) or _guess(label) for label in labels}, {}
    return f"""coalesce(
        {lookup("action", seen | folded | own)},
        {lookup("lower(trim(action))", folded)},
        {lookup(_label(reading), guessed)},
        {let("words", words, f"case {guesses} else {Verdict.OTHER} end")})"""


def _guess(name: str) -> Verdict:
    words = re.sub("[^a-z0-9]+", "_", name.lower())
    return next((kind for kind, pattern in WORDS.items() if re.search(pattern, words)), Verdict.OTHER)


def _own_kinds(reading: Reading) -> dict[str, Verdict]:
    given, workspace = reading.options.kinds, reading.beside.workspace
    verdicts = {plain(kind): verdict for kind, verdict in OF_KIND.items()} | dict.fromkeys(LEAVE_OUT, Verdict.IGNORED)
    if given is None:
        return {}
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:

        def is_pairs(source: Source) -> bool:
            """The header, if there is one, is the row above the first that ends in a kind."""
            if len(source.fields) < 2 or plain(source.fields[1]) in verdicts:
                return False
            return (
                not source.headed or bool(source.field("kind")) or plain(source.fields[0]) in map(plain, headings.EVENT)
            )

        source = open_table(given, is_pairs, "two columns, event and kind", workspace, reading.options.encoding)
        kind = source.field("kind") or source.fields[1]
        name = source.field(*(each for each in headings.EVENT if each != "kind"))
        pairs = records(source, [name or next(field for field in source.fields if field != kind), kind], workspace)
    for name, kind in pairs:
        if plain(kind or "") not in verdicts:
            raise StopoutError(f"`kinds` maps {name} to {kind or 'nothing'}. Use one of {', '.join(KINDS)} or ignore.")
    return {str(name): verdicts[plain(kind)] for name, kind in pairs if name is not None}
