"""Days as whole numbers, counted from 1 January 1970."""

import re
from contextlib import suppress
from datetime import date, timedelta

from stopout.errors import StopoutError

WEEK = 7
NEVER = 10**6
SECONDS_A_DAY = 86_400
_EPOCH = date(1970, 1, 1)


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


def day_date(number: int) -> date:
    return _EPOCH + timedelta(int(number))


def parse_day(value: date | str, option: str) -> date:
    """A date that a user typed or passed.

    >>> parse_day("2024/1/28", "--as-of")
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
