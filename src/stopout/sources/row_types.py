"""The type of each row of a log: the kind of activity that it is, or the reason why it is left out."""

from collections.abc import Mapping
from enum import IntEnum, auto

from stopout.core.kinds import KINDS
from stopout.core.signs import Sign
from stopout.engine.sql import lookup


class RowType(IntEnum):
    """A kind of activity, in the order of `KINDS`, or a reason to leave a row out. In SQL it is its number."""

    VIDEO = auto()
    PROBLEM = auto()
    DISCUSSION = auto()
    WIKI = auto()
    ACCESS = auto()
    NAVIGATE = auto()
    PAGE_CLOSE = auto()
    OTHER = auto()

    BROKEN_LINE = auto()
    BAD_ENCODING = auto()
    BAD_TIME = auto()
    BAD_COUNT = auto()
    BLANK_LEARNER = auto()
    BLANK_COURSE = auto()
    NOT_ENROLLED = auto()
    STAFF_ACTION = auto()
    STAFF_ROLE = auto()
    STAFF_PAGE = auto()
    MARKING = auto()
    IMPERSONATION = auto()
    GUEST = auto()
    NO_LEARNER = auto()
    NO_COURSE = auto()
    SYSTEM = auto()
    ENROLMENT = auto()
    BACKGROUND = auto()
    ECHO = auto()
    FAILED = auto()
    ANONYMOUS = auto()
    VOIDED = auto()
    DUPLICATE = auto()
    NOT_AN_EVENT = auto()
    ZERO_COUNT = auto()
    IGNORED = auto()


OF_KIND = {kind: RowType[kind.upper()] for kind in KINDS}

REASONS = {
    RowType.BROKEN_LINE: "broken line",
    RowType.BAD_ENCODING: "line in another encoding",
    RowType.BAD_TIME: "missing or impossible time",
    RowType.BAD_COUNT: "unreadable count",
    RowType.BLANK_LEARNER: "blank learner",
    RowType.BLANK_COURSE: "blank course",
    RowType.NOT_ENROLLED: "not in the enrolment file",
    RowType.STAFF_ACTION: "staff action",
    RowType.STAFF_ROLE: "staff role",
    RowType.STAFF_PAGE: "request for a staff page",
    RowType.MARKING: "marking",
    RowType.IMPERSONATION: "logged in as someone else",
    RowType.GUEST: "guest or not logged in",
    RowType.NO_LEARNER: "names no learner",
    RowType.NO_COURSE: "outside any course",
    RowType.SYSTEM: "system or administration",
    RowType.ENROLMENT: "enrolment, role or group change",
    RowType.BACKGROUND: "background request",
    RowType.ECHO: "side effect of another row",
    RowType.FAILED: "failed request",
    RowType.ANONYMOUS: "anonymous activity",
    RowType.VOIDED: "voided",
    RowType.DUPLICATE: "repeated event id",
    RowType.NOT_AN_EVENT: "not an event",
    RowType.ZERO_COUNT: "count of zero",
    RowType.IGNORED: "ignored by `kinds`",
}

STAFF_SIGNS = {RowType.STAFF_ACTION: Sign.STAFF_ACTION, RowType.STAFF_ROLE: Sign.STAFF_ROLE}

FAULTS = {
    RowType.BROKEN_LINE: "Export the log again, and do not edit it.",
    RowType.BAD_ENCODING: "Pass its encoding, as in `encoding` cp1250, or save the file as UTF-8.",
    RowType.BAD_TIME: "Write times like 2024-01-31 14:05, or name their column with `column` time=NAME.",
    RowType.BAD_COUNT: "Counts must be whole numbers; pass `column` count= to count each row once.",
    RowType.BLANK_LEARNER: "Name the learners' column with `column` learner_id=NAME.",
    RowType.BLANK_COURSE: "Fill in the course, or pass `column` course_id= to read the log as one course.",
    RowType.NOT_ENROLLED: "Put the log's own enrolment file beside it.",
}
"""The types that mean damage, since the row may have been activity, each with what to do about many of them."""


def sql_row_type(name: str, types: Mapping[str, RowType]) -> str:
    """SQL for the type of the event whose name is in the column `name`. A name that is spelled exactly is quickest."""
    return f"coalesce({lookup(name, types)}, {lookup(f'lower(trim({name}))', types)}, {RowType.OTHER})"


def declare(names: Mapping[RowType, str]) -> dict[str, RowType]:
    """The row type of each of a platform's event names, from a list of names for each type.

    >>> declare({RowType.VIDEO: "play pause"})["pause"].name
    'VIDEO'
    """
    return {name: row_type for row_type, listed in names.items() for name in listed.split()}
