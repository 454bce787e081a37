"""Counts and lists as a sentence has them."""

import re
from collections.abc import Sequence

OPTION = re.compile(r"`([a-z_]+)(=False)?`")
"""An option, as messages name it."""


def counted(number: int, noun: str) -> str:
    """A number with its noun, in the singular or plural.

    >>> counted(1, "day"), counted(1200, "row")
    ('1 day', '1,200 rows')
    """
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are.

    >>> some(["a", "b", "c"], 2)
    'a, b and 1 more'
    """
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def as_flag(option: re.Match[str]) -> str:
    """An option as the command line spells it.

    >>> OPTION.sub(as_flag, "Pass `as_of`, or `starter=False`.")
    'Pass --as-of, or --no-starter.'
    """
    return "--" + "no-" * bool(option[2]) + option[1].replace("_", "-")


def days_ago(days: int) -> str:
    """How long before the list's day something was. That day has no fixed name, since lists are read later.

    >>> days_ago(9), days_ago(0)
    ('9 days ago', 'less than a day ago')
    """
    return f"{counted(days, 'day')} ago" if days else "less than a day ago"


def printable(value: object) -> str:
    """Users' text without the control characters that would command a terminal or break a line."""
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
