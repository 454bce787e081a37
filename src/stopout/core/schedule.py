"""What is known of a course ahead of time."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Schedule:
    start: date | None = None
    end: date | None = None
    deadlines: tuple[date, ...] = ()
    breaks: tuple[tuple[date, date], ...] = ()
    """The first and last day of each."""
    series: str | None = None
    """A name that the runs of one course share."""
