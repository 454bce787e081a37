"""The type of each row of a log: the kind of activity that it is, or the reason why it is left out."""

from collections.abc import Mapping
from enum import ReprEnum

from stopout.core.kinds import KINDS
from stopout.core.signs import Sign
from stopout.engine.sql import lookup


class RowType(int, ReprEnum):
    """A kind of activity, in the order of `KINDS`, or a reason to leave a row out. In SQL it is its number."""

    words: str
    """What users are shown."""

    def __new__(cls, words: str) -> "RowType":
        number = len(cls.__members__) + 1
        member = int.__new__(cls, number)
        member._value_, member.words = number, words
        return member

    VIDEO = "video"
    PROBLEM = "problem"
    DISCUSSION = "discussion"
    WIKI = "wiki"
    ACCESS = "access"
    NAVIGATE = "navigate"
    PAGE_CLOSE = "page_close"
    OTHER = "other"

    BROKEN_LINE = "broken line"
    BAD_ENCODING = "line in another encoding"
    BAD_TIME = "missing or impossible time"
    BAD_COUNT = "unreadable count"
    BLANK_LEARNER = "blank learner"
    BLANK_COURSE = "blank course"
    NOT_ENROLLED = "not in the enrolment file"
    STAFF_ACTION = "staff action"
    STAFF_ROLE = "staff role"
    STAFF_PAGE = "request for a staff page"
    MARKING = "marking"
    IMPERSONATION = "logged in as someone else"
    GUEST = "guest or not logged in"
    NO_LEARNER = "names no learner"
    NO_COURSE = "outside any course"
    SYSTEM = "system or administration"
    ENROLMENT = "enrolment, role or group change"
    BACKGROUND = "background request"
    ECHO = "side effect of another row"
    FAILED = "failed request"
    ANONYMOUS = "anonymous activity"
    VOIDED = "voided"
    DUPLICATE = "repeated event id"
    NOT_AN_EVENT = "not an event"
    ZERO_COUNT = "count of zero"
    IGNORED = "ignored by `kinds`"


OF_KIND = {kind: RowType[kind.upper()] for kind in KINDS}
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


def declare(**names: str) -> dict[str, RowType]:
    """The row type of each of a platform's event names, from a list of names for each type.

    >>> declare(VIDEO="play pause")["pause"].name
    'VIDEO'
    """
    return {name: RowType[row_type] for row_type, listed in names.items() for name in listed.split()}
