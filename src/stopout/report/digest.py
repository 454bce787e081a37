"""The words of a tutor's weekly email. They are plain text, so that nobody's name can become a link or markup."""

from collections.abc import Sequence
from datetime import date

from stopout.core.words import counted, printable

MOST_NAMED = 50
"""A longer list is better read in the app."""


def list_digest(tutor: str, as_of: date, link: str, total: int, new: int, names: Sequence[str]) -> tuple[str, str]:
    """The subject and body that tell a tutor of the week's list. It shows `names`, if there are any.

    >>> list_digest("Tutor A", date(2024, 2, 4), "https://stopout.example.edu/", 3, 1, [])[0]
    'stopout: 3 learners to contact this week, 1 new'
    """
    count = f"{counted(total, 'learner')} to contact this week"
    lines = [f"- {_one_line(name)}" for name in names[:MOST_NAMED]]
    lines += [f"- and {len(names) - MOST_NAMED:,} more"] * (len(names) > MOST_NAMED)
    said = f"You have {count}, and {new:,} {'is' if new == 1 else 'are'} new." if total else f"You have {count}."
    parts = [f"{said} The list goes by what was known on {long_date(as_of)}.", "\n".join(lines), f"Your list:\n{link}"]
    return f"stopout: {count}, {new:,} new", _body(tutor, parts)


def stale_digest(tutor: str, as_of: date, link: str) -> tuple[str, str]:
    """The subject and body that tell a tutor that their list could not be brought up to date."""
    parts = [
        f"Your list is stale: the latest data could not be fetched from the learning platform. The list is from "
        f"{long_date(as_of)}, so some of those on it may have come back since, and others may be missing.",
        "You will get this week's list if the data comes in. Whoever runs stopout for you can see what went wrong.",
        f"Your last list:\n{link}",
    ]
    return f"stopout: your list is stale, from {long_date(as_of)}", _body(tutor, parts)


def long_date(day: date) -> str:
    """A day as a sentence has it."""
    return f"{day.day} {day:%B %Y}"


def _body(tutor: str, parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, [f"Hello {_one_line(tutor)},", *parts])) + "\n"


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
