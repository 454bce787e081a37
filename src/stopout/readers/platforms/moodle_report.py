"""Moodle's Logs report, which has no column for the course or the user's id: both are inside its sentences."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from stopout.errors import StopoutError
from stopout.options import Options
from stopout.readers import headings, spellings
from stopout.readers.batches import Query
from stopout.readers.columns import chosen_fields
from stopout.readers.platforms import moodle_roles, moodle_wording
from stopout.readers.platforms.moodle_table import FRONT_PAGE_ID
from stopout.readers.reading import Reading, Wanted
from stopout.readers.sources import Source
from stopout.readers.sql import literal, lookup, tidy
from stopout.readers.verdicts import Verdict

NAME = "moodle-report"
SENTENCE = re.compile(r"The user with (the )?id '")
DOWNLOAD_NAME = re.compile(r"logs_(?!\d{8}-\d{4})(.+?)(?:_\d{8}-\d{4})?(?: ?\(\d+\))?(?:\.\w{2,4})+")
# The JSON download drops accented letters from its keys.
HEADINGS = {
    alias: [spelled for name in names.split(",") for spelled in (name, name.encode("ascii", "ignore").decode())]
    for alias, names in moodle_wording.HEADINGS.items()
}
DESCRIPTION_AT = list(HEADINGS).index("description")


def match(source: Source, options: Options) -> Wanted | None:
    fields = {alias: source.field(*names) for alias, names in HEADINGS.items()}
    if not all(fields.values()):
        fields = _by_position(source) or fields
    chosen = chosen_fields(source, options) or {}
    fields |= {
        "moment": chosen.get("time", fields["moment"]),
        "learner": chosen.get("learner_id", source.field(*headings.LEARNER_ID)),
        "course": chosen.get("course_id", source.field(*headings.COURSE)),
    }
    described = any(map(SENTENCE.match, source.values(fields["description"])))
    labelled = fields["action"] and sum(bool(fields[alias]) for alias in ("affected", "context", "component")) >= 2
    identified = described or fields["person"] or fields["learner"]
    return fields if fields["moment"] and identified and (described or labelled) else None


def _by_position(source: Source) -> dict[str, str | None] | None:
    """Headings in any other language, or none: the columns keep their order around the English sentences."""
    for at in range(DESCRIPTION_AT, len(source.fields) - 1):
        names = source.fields[at - DESCRIPTION_AT : at + 2]
        if any(map(SENTENCE.match, source.values(source.fields[at])[:20])):
            times = source.values(names[0])[:1]
            dated = all(spellings.parts(text) for text in times) and not SENTENCE.match(source.fields[at])
            return dict(zip(HEADINGS, names, strict=True)) if dated else None
    return None


@dataclass(frozen=True)
class Survey:
    """What one look through the files finds. Their few kinds of row are then judged once each, in Python."""

    verdicts: dict[str, Verdict]
    impersonations: list[str]
    gives_roles: bool
    courses: dict[int, Counter[tuple[str, str]]]
    """By file, the views of each course, as its Moodle id (where rows give it) and its context."""


def plan(reading: Reading) -> Query:
    # Without both labels, only the sentence tells one kind of row from another.
    labelled = reading.has("action") and (reading.has("component") or reading.has("context"))
    template = "null" if labelled else "regexp_replace(description, '[0-9]+', '', 'g')"
    words = f"""
        select *, nullif({tidy("person")}, '-') as user_name,
            coalesce(component, split_part(context, ':', 1), '') as module,
            concat_ws('|', module, action, {template}) as sort
        from fields
    """
    survey = _survey(reading, words)
    course = reading.id("course") if reading.has("course") else lookup("file", _course_names(reading, survey))
    actors = rf"""
        select *, {course} as course_id, {reading.time("moment", newest_first=True)} as time,
            {lookup("sort", survey.verdicts)} as kind,
            case when prefix(description, 'The user with id ''') then split_part(description, '''', 2)
                else regexp_extract(description, '^(?:The u|U)ser with (?:the )?id ''?(-?\d+)', 1) end as actor
        from ({words})
    """
    appointments = _appointments(reading, actors) if survey.gives_roles and not reading.has("learner") else []
    # Publishers of logs blank the ids with a letter or two, and then the name is all that is left.
    learner = (
        "case when try_cast(actor as bigint) is not null or user_name is null and strlen(actor) > 3 then actor end"
    )
    item = "nullif(split_part(split_part(description, 'course module id ''', 2), '''', 1), '')"
    if not any(re.search(r"id '\d", text) for text in reading.sample("description")):
        item = f"case when kind <> {Verdict.NAVIGATE} then context end"
    sql = rf"""
        with actors as ({actors}), appointed as (
            select *, case when kind = {Verdict.ENROLMENT} and [course_id, description] in {literal(appointments)}
                then split_part(description, '''', 6) end as appointee
            from actors
        ), ids as (
            select *, coalesce(appointee, {reading.id("learner") if reading.has("learner") else learner}) as learner_id,
                case when appointee is null then user_name end as name
            from appointed
        )
        select *, {item} as object, {_DETAIL if reading.log.files > 1 else ""}
            case
                when appointee is not null then {Verdict.STAFF_ROLE}
                when learner_id = '-1' or origin in ('cli', 'restore') then {Verdict.SYSTEM}
                when learner_id = '0' or name in {literal(moodle_wording.GUESTS)} then {Verdict.GUEST}
                when name in {literal(survey.impersonations)}::varchar[] then {Verdict.IMPERSONATION}
                when learner_id is null and name is null then {Verdict.NO_LEARNER}
                when {_OUTSIDE_COURSES} then {Verdict.NO_COURSE}
                when kind = {Verdict.ENROLMENT} and {_ENROLS_ANOTHER} then {Verdict.STAFF_ACTION}
                when kind = {Verdict.PROBLEM} and {_SOMEONE_ELSES_ATTEMPT} then {Verdict.MARKING}
                else kind
            end as verdict
        from ids
    """
    return Query(sql, staff=True)


def _appointments(reading: Reading, actors: str) -> list[tuple[str, str]]:
    steps = reading.db.execute(f"""
        with fields as ({reading.scan.sql()}), telling as (
            select course_id, time, actor, description, kind = {Verdict.ENROLMENT} as gives_role from ({actors})
            where kind = {Verdict.STAFF_ACTION} or kind = {Verdict.ENROLMENT}
                and contains(description, ' assigned the role with id ')
                and split_part(context, ':', 1).trim() in {moodle_wording.COURSE_WORDS}
        ), steps as (
            select course_id, if(gives_role, split_part(description, '''', 6), actor) as person,
                if(gives_role, split_part(description, '''', 4), null) as role,
                if(gives_role, description, '') as sentence, min(time) as since
            from telling where time is not null group by all
        )
        select * exclude (since) from steps order by since, course_id, role nulls first, sentence, person
    """).fetchall()
    return sorted(moodle_roles.staff_appointments(map(moodle_roles.Step._make, steps)))


# The numbers in a sentence, since releases word one event differently.
_DETAIL = r"hash(kind, regexp_replace(description, '\D+', ' ', 'g')) as detail,"

# The context of a course or an activity reads "Kind: title".
_OUTSIDE_COURSES = """(context in ('System', 'Front page', 'Site home') or prefix(context, 'User: ')
    or suffix(description, 'course with id ''1''.') and not contains(context, ':'))"""

_ENROLS_ANOTHER = """contains(description, 'enrolled the user') and contains(description, 'method ''manual''')
    and split_part(description, '''', 4) <> actor"""

# These sentences begin with the attempt's owner, whoever acted.
_SOMEONE_ELSES_ATTEMPT = """case
    when contains(description, ' reviewed by the user with id ') and learner_id = actor
        then not contains(description, ' reviewed by the user with id ''' || actor || '''')
    when contains(description, ' the attempt with id ') then nullif(affected, '-') <> person and name is not null
    end"""


def _survey(reading: Reading, words: str) -> Survey:
    rows = reading.db.execute(rf"""
        with fields as ({reading.scan.sql()}), words as ({words}), courses as (
            select *, case when contains(description, 'viewed the course with id ''')
                then split_part(split_part(description, 'course with id ''', 2), '''', 1) end as moodle_id,
                case when moodle_id is not null or description is null then context end as place
            from words
        )
        select grouping(sort), file, sort, module, action, moodle_id, place, user_name, count(*), min(description)
        from courses group by grouping sets ((file, sort, module, action, moodle_id, place), (user_name))
        order by count(*) desc, file, sort, moodle_id, place, user_name
    """).fetchall()
    verdicts: dict[str, Verdict] = {}
    courses: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
    for by_name, file, sort, module, action, moodle_id, place, _, count, description in rows:
        if not by_name:
            if sort not in verdicts:
                verdicts[sort] = moodle_wording.verdict(module, action or "", description or "")
            if moodle_id or (place and moodle_wording.is_course_view(action or "")):
                courses[file][moodle_id or "", place or ""] += count
    names = {row[7] for row in rows if row[0] and row[7]}
    pairs = filter(None, map(moodle_wording.LOGGED_IN_AS.fullmatch, names))
    # "as" can be part of a real name, so one side must also appear alone.
    impersonations = sorted(pair[0] for pair in pairs if names.intersection(pair.groups()))
    return Survey(verdicts, impersonations, any("assigned the role" in (row[-1] or "") for row in rows), courses)


def _course_names(reading: Reading, survey: Survey) -> dict[int, str]:
    """Each file's course goes by its title, so that renamed and overlapping downloads still meet."""
    names, aliases = {}, reading.log.course_aliases
    for source, part in zip(reading.sources, reading.scan.parts, strict=True):
        views = [
            (moodle_id, context)
            for (moodle_id, context), _ in survey.courses[part.number].most_common()
            if ":" in context or not (context or moodle_id == FRONT_PAGE_ID)
        ]
        if len({moodle_id if moodle_id.isdigit() else context for moodle_id, context in views}) > 1:
            raise StopoutError(
                f"{source.file.label} is a Moodle report on several courses, whose rows do not say which they belong "
                "to. Download each course's own log, or pass a dump of the table logstore_standard_log."
            )
        moodle_id, context = views[0] if views else ("", "")
        download = DOWNLOAD_NAME.fullmatch(source.file.name)
        short_name = download[1] if download else ""
        title = context.partition(":")[2].strip() or short_name or moodle_id or Path(source.file.name).stem
        # Runs of a course often share a title, and a course can be renamed between two downloads.
        known_as = {alias for alias, course in aliases.items() if course == title and alias.isdigit()}
        if moodle_id.isdigit() and known_as and moodle_id not in known_as:
            title = f"{title} ({short_name or moodle_id})"
        names[part.number] = aliases.setdefault(short_name, title) if short_name else title
        aliases.setdefault(moodle_id or title, names[part.number])
    return names
