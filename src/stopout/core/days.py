"""Days as whole numbers, counted from 1 January 1970."""

import re
from contextlib import suppress
from datetime import date, timedelta

import numpy as np

from stopout.core.errors import StopoutError

WEEK = 7
ACTIVE_WINDOW = WEEK
"""A learner is active if seen in this many last days. Most courses ask for something every week."""
NEVER = 10**6
SECONDS_A_DAY = 86_400
_EPOCH = date(1970, 1, 1)


def is_active(days_absent: np.ndarray) -> np.ndarray:
    """Whether each learner was seen within the active window. One who never came, and so has NaN, was not."""
    return days_absent < ACTIVE_WINDOW


def day_number(day: date) -> int:
    """A date as a day number."""
    return day.toordinal() - _EPOCH.toordinal()


def day_date(number: int) -> date:
    """A day number as a date."""
    return _EPOCH + timedelta(int(number))


def parse_day(value: date | str, option: str) -> date:
    """A date that a user typed or passed.

    >>> parse_day("2024/1/28", "`as_of`")
    datetime.date(2024, 1, 28)
    """
    text = str(value).strip()
    written = re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))(?:[T ].*)?", text)
    with suppress(ValueError):
        if written and (day := date(*map(int, filter(None, written.groups())))).year in range(1970, 2200):
            return day
    raise StopoutError(
        f"{option} {text} is not a date that a log can have: write year, month and day, as in 2024-01-28."
    )
