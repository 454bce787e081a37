"""What a reader decides about a row: the kind of activity that it is, or why it is left out.

In SQL a verdict is its number, which is what it gives in an f-string.
"""

from collections.abc import Mapping
from enum import IntEnum, auto

from stopout.core.kinds import KINDS


class Verdict(IntEnum):
    """The kinds come first, in the order of `KINDS`."""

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


OF_KIND = {kind: Verdict[kind.upper()] for kind in KINDS}

REASONS = {
    Verdict.BROKEN_LINE: "broken line",
    Verdict.BAD_ENCODING: "line in another encoding",
    Verdict.BAD_TIME: "missing or impossible time",
    Verdict.BAD_COUNT: "unreadable count",
    Verdict.BLANK_LEARNER: "blank learner",
    Verdict.BLANK_COURSE: "blank course",
    Verdict.NOT_ENROLLED: "not in the enrolment file",
    Verdict.STAFF_ACTION: "staff action",
    Verdict.STAFF_ROLE: "staff role",
    Verdict.STAFF_PAGE: "request for a staff page",
    Verdict.MARKING: "marking",
    Verdict.IMPERSONATION: "logged in as someone else",
    Verdict.GUEST: "guest or not logged in",
    Verdict.NO_LEARNER: "names no learner",
    Verdict.NO_COURSE: "outside any course",
    Verdict.SYSTEM: "system or administration",
    Verdict.ENROLMENT: "enrolment, role or group change",
    Verdict.BACKGROUND: "background request",
    Verdict.ECHO: "side effect of another row",
    Verdict.FAILED: "failed request",
    Verdict.ANONYMOUS: "anonymous activity",
    Verdict.VOIDED: "voided",
    Verdict.DUPLICATE: "repeated event id",
    Verdict.NOT_AN_EVENT: "not an event",
    Verdict.ZERO_COUNT: "count of zero",
    Verdict.IGNORED: "ignored by `kinds`",
}

STAFF_SIGNS = (Verdict.STAFF_ACTION, Verdict.STAFF_ROLE)

FAULTS = {
    Verdict.BROKEN_LINE: "Export the log again, and do not edit it.",
    Verdict.BAD_ENCODING: "Pass its encoding, as in `encoding` cp1250, or save the file as UTF-8.",
    Verdict.BAD_TIME: "Write times like 2024-01-31 14:05, or name their column with `column` time=NAME.",
    Verdict.BAD_COUNT: "Counts must be whole numbers; pass `column` count= to count each row once.",
    Verdict.BLANK_LEARNER: "Name the learners' column with `column` learner_id=NAME.",
    Verdict.BLANK_COURSE: "Fill in the course, or pass `column` course_id= to read the log as one course.",
    Verdict.NOT_ENROLLED: "Put the log's own enrolment file beside it.",
}
"""The verdicts that mean damage, since the row may have been activity, each with what to do about many of them."""


def declare(names: Mapping[Verdict, str]) -> dict[str, Verdict]:
    """A platform's names, each with its verdict, from a list of them for each verdict.

    >>> declare({Verdict.VIDEO: "play pause"})["pause"].name
    'VIDEO'
    """
    return {name: verdict for verdict, listed in names.items() for name in listed.split()}
