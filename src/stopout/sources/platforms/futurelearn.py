"""FutureLearn's datasets: several tables for each run of a course, which only the files' names say."""

import re
from dataclasses import dataclass
from pathlib import Path

from stopout.core.signs import Sign
from stopout.engine.sql import literal, lookup, whole_number
from stopout.people.vocabulary import sql_role_sign, unknown_roles
from stopout.sources.export import Export, Options, Preview, Query, Wanted
from stopout.sources.row_types import RowType
from stopout.sources.tables.columns import ONE_COURSE, named_columns

NAME = "futurelearn"


@dataclass(frozen=True)
class Dataset:
    """One of a run's tables: the columns that it is known by, and what each row is."""

    learner: str
    time: str | None
    marks: tuple[str, ...]
    """Further columns that it always has."""
    row_type: RowType
    sign: Sign | None = None
    second_time: str | None = None
    """When the row's step was completed, or its enrolment ended."""


DATASETS = (
    Dataset("learner_id", "first_visited_at", ("step",), RowType.ACCESS, second_time="last_completed_at"),
    Dataset("learner_id", "submitted_at", ("quiz_question",), RowType.PROBLEM),
    Dataset("author_id", "timestamp", ("parent_id", "step"), RowType.DISCUSSION),
    Dataset("author_id", "submitted_at", ("first_viewed_at", "step"), RowType.PROBLEM, Sign.HANDED_IN),
    Dataset("reviewer_id", "created_at", ("assignment_id", "step"), RowType.PROBLEM),
    Dataset("learner_id", "enrolled_at", ("fully_participated_at",), RowType.ENROLMENT, Sign.ENROLLED, "unenrolled_at"),
    Dataset("id", None, ("team_role", "user_role"), RowType.STAFF_ROLE),
)
"""Step activity, question responses, comments, peer-review assignments and reviews, enrolments, and team members."""

RUN_IN_FILE_NAME = re.compile(
    r"(.+?)[_ -]+(step.activity|question.response|comments|peer.review|enrolments|team.members)", re.IGNORECASE
)


def _dataset(preview: Preview) -> Dataset | None:
    return next((each for each in DATASETS if preview.has(each.learner, *filter(None, [each.time]), *each.marks)), None)


def match(preview: Preview, options: Options) -> Wanted | None:
    """The fields to read, if the table is one of the datasets and the user has not described it as a table."""
    dataset = _dataset(preview)
    if dataset is None or options.kinds is not None or any(named_columns(options).values()):
        return None
    names = {"learner": dataset.learner, "moment": dataset.time, "second_moment": dataset.second_time}
    names |= {"course": "course_id", "step": "step", "week": "week_number", "place": "step_number"}
    names |= {"question": "quiz_question", "role": "role"}
    return {alias: name and preview.field(name) for alias, name in names.items()}


def _run(preview: Preview, export: Export) -> str:
    """The run that a file's name gives, such as clay-1 for clay-1_comments.csv, or else its folder's name."""
    if named_columns(export.options):
        return ONE_COURSE
    named = RUN_IN_FILE_NAME.match(preview.file.name)
    run = named[1] if named else Path(preview.file.label).absolute().parent.name or ONE_COURSE
    if not named and not export.has("course"):
        export.log.notes.append(f'FutureLearn files whose names give no run are read as the course "{run}".')
    return run


def plan(export: Export) -> Query:
    """The query for one dataset. A row with two times can give two events."""
    dataset = _dataset(export.previews[0])
    assert dataset is not None
    runs = {file.number: _run(each, export) for file, each in zip(export.scan.files, export.previews, strict=True)}
    course = export.id("course", lookup("file", runs))
    first, second = (
        export.time(alias, utc=True) if export.has(alias) else "null::timestamp"
        for alias in ("moment", "second_moment")
    )
    if dataset.row_type is RowType.ENROLMENT:
        export.log.notes += unknown_roles(export.sample("role"), export.label)
        twice = "second is not null"
        sign = f"""case when is_second then {Sign.WITHDRAWN}
            when {sql_role_sign("role", export.sample("role"))} = {Sign.STAFF_ROLE} then {Sign.STAFF_ROLE}
            else {Sign.ENROLLED} end"""
    else:
        # A step that is completed on the day of its first visit is one piece of activity.
        twice, sign = "second::date > first::date", literal(dataset.sign)
    # A spreadsheet turns step 1.10 into 1.1, so the step is put together from its two numbers.
    sql = f"""
        with times as (select *, {first} as first, {second} as second from fields),
        learner_days as (select *, unnest(if({twice}, [false, true], [false])) as is_second from times)
        select *, {course} as course_id, {export.id("learner")} as learner_id, if(is_second, second, first) as time,
            coalesce({whole_number("week")} || '.' || {whole_number("place")}, trim(step),
                regexp_extract(question, '[0-9]+[.][0-9]+')) as object,
            {export.detail("question")} as detail, {sign} as sign,
            if(learner_id is null, {RowType.NO_LEARNER}, {dataset.row_type}) as row_type
        from learner_days
    """
    return Query(sql, staff=True)
