"""The columns that a user names with `column`."""

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.sql import literal
from stopout.sources.files.preview import Preview, plain

COLUMNS = ("course_id", "learner_id", "time", "event", "count", "object", "source", "name", "role")
ONE_COURSE = "course"
"""The id of the course, in a log that names none."""

_SPELLINGS = {plain(name): name for name in COLUMNS} | {"course": "course_id", "learner": "learner_id"}


def named_columns(options: Options) -> dict[str, str]:
    """The heading given for each column. An empty one says that the table has no such column."""
    given = [options.column] if isinstance(options.column, str) else options.column or []
    pairs = [f"{key}={heading or ''}" for key, heading in given.items()] if isinstance(given, dict) else given
    named = {}
    for pair in pairs:
        key, equals, heading = pair.partition("=")
        if not equals or plain(key) not in _SPELLINGS:
            raise StopoutError(f"`column` {pair} should be like learner_id=Student, with one of {', '.join(COLUMNS)}.")
        named[_SPELLINGS[plain(key)]] = heading.strip()
    return named


def chosen_fields(preview: Preview, options: Options) -> dict[str, str | None] | None:
    """The field behind each named column, or None if the table lacks one of them."""
    named = named_columns(options)
    fields = {key: name if name in preview.fields else name and preview.field(name) for key, name in named.items()}
    return None if None in fields.values() else {key: field or None for key, field in fields.items()}


def fallback_course(options: Options) -> str:
    """SQL for the course of a record that names none: `column` course_id= gathers those into one."""
    return literal(ONE_COURSE if named_columns(options).get("course_id") == "" else None)
