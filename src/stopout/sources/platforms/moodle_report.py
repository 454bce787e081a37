"""Moodle's Logs report, which has no column for the course or the user's id: both are inside its sentences."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from stopout.core.signs import Sign
from stopout.engine.sql import literal, lookup, tidy
from stopout.people.census import sql_day
from stopout.people.work_table import item_key
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.log import UnnamedWork
from stopout.sources.platforms import moodle_courses, moodle_roles, moodle_wording
from stopout.sources.row_types import RowType
from stopout.sources.tables import headings
from stopout.sources.tables.columns import chosen_fields
from stopout.sources.times import spellings

NAME = "moodle-report"
SENTENCE = re.compile(r"The user with (the )?id '")
ACTOR = r"^(?:The user|User|Student) with (?:the )?id '?(-?\d+)"
"""How plugins begin a sentence."""
# The JSON download drops accented letters from its keys.
HEADINGS = {
    alias: [spelled for name in names.split(",") for spelled in (name, name.encode("ascii", "ignore").decode())]
    for alias, names in moodle_wording.HEADINGS.items()
}
DESCRIPTION_AT = list(HEADINGS).index("description")


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is a Logs report."""
    fields = {alias: preview.field(*names) for alias, names in HEADINGS.items()}
    if not all(fields.values()):
        fields = _by_position(preview) or fields
    chosen = chosen_fields(preview, options) or {}
    fields |= {
        "moment": chosen.get("time", fields["moment"]),
        "learner": chosen.get("learner_id", preview.field(*headings.LEARNER_ID)),
        "course": chosen.get("course_id", preview.field(*headings.COURSE)),
    }
    described = any(map(SENTENCE.match, preview.values(fields["description"])))
    labelled = fields["action"] and sum(bool(fields[alias]) for alias in ("affected", "context", "component")) >= 2
    identified = described or fields["person"] or fields["learner"]
    return fields if fields["moment"] and identified and (described or labelled) else None


def _by_position(preview: Preview) -> dict[str, str | None] | None:
    """Headings in any other language, or none: the columns keep their order around the English sentences."""
    for at in range(DESCRIPTION_AT, len(preview.fields) - 1):
        names = preview.fields[at - DESCRIPTION_AT : at + 2]
        if any(map(SENTENCE.match, preview.values(preview.fields[at])[:20])):
            times = preview.values(names[0])[:1]
            dated = all(spellings.parts(text) for text in times) and not SENTENCE.match(preview.fields[at])
            return dict(zip(HEADINGS, names, strict=True)) if dated else None
    return None


@dataclass
class Survey:
    """What one look through the files finds. Their few sorts of row are then judged once each, in Python."""

    row_types: dict[str, RowType] = field(default_factory=dict)
    signs: dict[str, Sign] = field(default_factory=dict)
    impersonations: list[str] = field(default_factory=list)
    views: dict[int, moodle_courses.Views] = field(default_factory=lambda: defaultdict(Counter))
    """By file."""
    unnamed_work: set[str] = field(default_factory=set)
    """The sorts of submission of which some name nobody."""
    extensions: set[str] = field(default_factory=set)
    """The sorts of row that give one learner more time."""


def plan(export: Export) -> Query:
    """The query that takes each row's learner, item and sign out of its sentence."""
    # Without both labels, only the sentence tells one kind of row from another.
    labelled = export.has("action") and (export.has("component") or export.has("context"))
    template = "null" if labelled else "regexp_replace(description, '[0-9]+', '', 'g')"
    words = f"""
        select *, nullif({tidy("person")}, '-') as user_name,
            coalesce(component, split_part(context, ':', 1), '') as module,
            concat_ws('|', module, action, {template}) as sort,
            user_name is null and learner is null and contains(description, ' id ') is not true as unnamed
        from fields
    """
    survey = _survey(export, words)
    courses = {} if export.has("course") else moodle_courses.course_names(export, survey.views)
    course, time = export.id("course", lookup("file", courses)), export.time("moment", newest_first=True)
    if export.has("course") and (known := moodle_courses.known_by_number(export.log)):
        course = f"coalesce({lookup(course, known)}, {course})"
    if survey.unnamed_work:
        export.log.unnamed_work += _unnamed_work(export, words, survey.unnamed_work, course, time)
    # Publishers of logs blank the ids with a letter or two, and then the name is all that is left.
    learner = "case when try_cast(actor as bigint) is not null or name is null and strlen(actor) > 3 then actor end"
    item = "nullif(split_part(split_part(description, 'course module id ''', 2), '''', 1), '')"
    if not any(re.search(r"id '\d", text) for text in export.sample("description")):
        item = f"case when kind <> {RowType.NAVIGATE} then context end"
    # A column of ids is the actor's, and need not hold the numbers that the sentences do.
    change = "null::int" if export.has("learner") else _change(survey)
    # Downloads of different courses share no event, and `detail` takes a third of the time of reading them.
    apart = len(set(courses.values())) == export.log.files and not export.log.joins_others
    sql = rf"""
        with sorted as (
            select *, {course} as course_id, {time} as time, {lookup("sort", survey.row_types)} as kind,
                case when kind = {RowType.ENROLMENT} then {change} end as change
            from ({words})
        ), actors as (
            select *, if(change is null, user_name, nullif({tidy("affected")}, '-')) as name,
                case when change is not null then regexp_extract(description, ' the user with id ''([^'']*)', 1)
                    when prefix(description, 'The user with id ''') then split_part(description, '''', 2)
                    else regexp_extract(description, {literal(ACTOR)}, 1) end as actor
            from sorted
        ), ids as (select *, {export.id("learner", learner)} as learner_id from actors)
        select *, {export.detail(_NUMBERS) + " as detail," if export.log.may_overlap and not apart else ""}
            case
                when change = {Sign.STAFF_ROLE} then {RowType.STAFF_ROLE}
                when change is not null then {RowType.ENROLMENT}
                when learner_id = '-1' or origin in ('cli', 'restore') then {RowType.SYSTEM}
                when learner_id = '0' or name in {literal(moodle_wording.GUESTS)} then {RowType.GUEST}
                when name in {literal(survey.impersonations)}::varchar[] then {RowType.IMPERSONATION}
                when learner_id is null and name is null then {RowType.NO_LEARNER}
                when {_OUTSIDE_COURSES} then {RowType.NO_COURSE}
                when kind = {RowType.ENROLMENT} and {_ENROLS_ANOTHER} then {RowType.STAFF_ACTION}
                when kind = {RowType.PROBLEM} and {_SOMEONE_ELSES_ATTEMPT} then {RowType.MARKING}
                else kind
            end as row_type,
            case when change is not null then change
                when row_type = {RowType.PROBLEM} and {_shows(survey, Sign.HANDED_IN)}
                    and (nullif(affected, '-') <> person) is not true then {Sign.HANDED_IN}
                when row_type = {RowType.SYSTEM} and description is not null and {_shows(survey, Sign.CREATED_COURSE)}
                    then {Sign.CREATED_COURSE}
            end as sign,
            if(change = {Sign.OTHER_ROLE}, {_ROLE}, {item}) as object
        from ids
    """
    return Query(_with_work(sql, survey), staff=True)


def _with_work(events: str, survey: Survey) -> str:
    """The query `events`, with the item of each submission and extension. Some plugins give an item only a title."""
    learner = rf"""coalesce(
        nullif(regexp_extract(description, 'for the user with id ''(\d+)', 1), ''), {tidy("affected")})"""
    return f"""
        with events as ({events}), extensions as (
            select *, case when sort in {literal(sorted(survey.extensions))}::varchar[] then {learner} end as extended,
                sign = {Sign.HANDED_IN} or extended is not null as is_work
            from events
        )
        select *, case when is_work then {_TITLE} end as title, if(is_work, coalesce(object, title), null) as work
        from extensions
    """


def _shows(survey: Survey, sign: Sign) -> str:
    return f"sort in {literal([sort for sort, shown in survey.signs.items() if shown == sign])}::varchar[]"


def _change(survey: Survey) -> str:
    """SQL for the sign of a row that changes the affected user's place in the course.

    An enrolment by hand instead shows that its actor is staff: the role that comes with it has a row of its own.
    """
    pages = sorted({context for views in survey.views.values() for _, context in views if ":" in context})
    # A role can also be given in one activity, or in a whole category.
    in_course = f"""(context in {literal(pages)}::varchar[]
        or split_part(context, ':', 1).trim() in {moodle_wording.COURSE_WORDS})"""
    return f"""case
        when description is null then case when {_shows(survey, Sign.WITHDRAWN)} then {Sign.WITHDRAWN}
            when {_shows(survey, Sign.ENROLLED)} then {Sign.ENROLLED} end
        when contains(description, ' assigned the role with id ') and {in_course} then {moodle_roles.given(_ROLE)}
        when contains(description, ' unassigned the role with id ') and {in_course} then {moodle_roles.taken(_ROLE)}
        when contains(description, ' unenrolled the user') then {Sign.WITHDRAWN}
        when contains(description, ' enrolled the user') and not ({_ENROLS_ANOTHER}) then {Sign.ENROLLED}
        end"""


_TITLE = r"nullif(trim(regexp_extract(context, '^[^:]*:(.*)', 1)), '')"
_ROLE = "split_part(description, '''', 4)"

# The numbers in a sentence, since releases word one event differently.
_NUMBERS = r"regexp_replace(description, '\D+', ' ', 'g')"

# The context of a course or an activity reads "Kind: title".
_OUTSIDE_COURSES = """(context in ('System', 'Front page', 'Site home') or prefix(context, 'User: ')
    or suffix(description, 'course with id ''1''.') and not contains(context, ':'))"""

_ENROLS_ANOTHER = """contains(description, 'enrolled the user') and contains(description, 'method ''manual''')
    and split_part(description, '''', 4) <> split_part(description, '''', 2)"""

# These sentences begin with the attempt's owner, whoever acted.
_SOMEONE_ELSES_ATTEMPT = """case
    when contains(description, ' reviewed by the user with id ') and learner_id = actor
        then not contains(description, ' reviewed by the user with id ''' || actor || '''')
    when contains(description, ' the attempt with id ') then nullif(affected, '-') <> person and name is not null
    end"""


def _survey(export: Export, words: str) -> Survey:
    rows = export.workspace.db.execute(rf"""
        with fields as ({export.scan.sql()}), words as ({words}), courses as (
            select *, case when contains(description, 'viewed the course with id ''')
                then split_part(split_part(description, 'course with id ''', 2), '''', 1) end as moodle_id,
                case when moodle_id is not null or description is null then context end as place
            from words
        )
        select grouping(sort), user_name, file, sort, module, action, moodle_id, place, unnamed,
            count(*), min(description), list(distinct context) filter (contains(context, ':'))
        from courses
        group by grouping sets ((file, sort, module, action, moodle_id, place, unnamed), (user_name))
        order by count(*) desc, file, sort, moodle_id, place, user_name
    """).fetchall()
    survey, titles = Survey(), defaultdict[RowType, set[str]](set)
    for by_name, _, file, sort, module, action, moodle_id, place, unnamed, count, description, contexts in rows:
        if by_name:
            continue
        wording = action or "", description or ""
        if sort not in survey.row_types:
            survey.row_types[sort] = moodle_wording.row_type(module, *wording)
            if sign := moodle_wording.sign(*wording):
                survey.signs[sort] = sign
            if moodle_wording.is_extension(*wording):
                survey.extensions.add(sort)
        titles[survey.row_types[sort]].update(item_key(context.partition(":")[2]) for context in contexts or ())
        if moodle_id or (place and moodle_wording.is_course_view(action or "")):
            survey.views[file][moodle_id or "", place or ""] += count
        if unnamed and moodle_wording.is_submission(*wording):
            survey.unnamed_work.add(sort)
    export.log.materials |= (titles[RowType.ACCESS] | titles[RowType.VIDEO]) - titles[RowType.PROBLEM]
    names = {row[1] for row in rows if row[0] and row[1]}
    pairs = filter(None, map(moodle_wording.LOGGED_IN_AS.fullmatch, names))
    # "as" can be part of a real name, so one side must also appear alone.
    survey.impersonations = sorted(pair[0] for pair in pairs if names.intersection(pair.groups()))
    return survey


def _unnamed_work(export: Export, words: str, sorts: set[str], course: str, time: str) -> list[UnnamedWork]:
    """Some plugins write no id in their sentences, so a report without names cannot say whose work it was."""
    days = export.workspace.db.execute(f"""
        with fields as ({export.scan.sql()})
        select module, {course} as course_id, file, {sql_day(time)}, count(*), {_TITLE} from ({words})
        where unnamed and sort in {literal(sorted(sorts))} and course_id is not null group by all
    """)
    return [UnnamedWork(*row) for row in days.fetchall()]
