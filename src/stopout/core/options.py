"""The options that every command shares. Python callers pass them as keywords."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read the log, and what the job may use of the machine."""

    format: str | None = None
    """The log's format, where it is not recognised from the content: moodle, openedx, canvas, xapi, caliper,
    futurelearn, kdd2015, oulad, xuetangx or table."""
    column: dict[str, str] | list[str] | None = None
    """Which column holds what, as in learner_id=Student. Repeat for each."""
    kinds: dict[str, str] | Path | None = None
    """A table of your own event names and the kind that each is."""
    encoding: str | None = None
    """The encoding of the files that are not UTF-8 or UTF-16, such as cp1250 or shift-jis."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, where the dates leave it open."""
    year: int | None = None
    """The year of the newest row, for a log whose dates have none."""
    timezone: str | None = None
    """Where days begin, such as Europe/Madrid (default: each time's own offset, or else UTC)."""
    roster: Path | None = None
    """A table of learners: names, emails, roles, tutors, groups, withdrawals, outcomes."""
    courses: Path | None = None
    """A table of courses: start and end dates, deadlines, breaks."""
    work: list[Path] | None = None
    """A table of due dates, submissions and marks, or Moodle's gradebook or completion report. Repeat for each."""
    memory: str | None = None
    """The most memory to use, such as 2GB. Beyond it, work spills to a scratch folder."""
    threads: int | None = None
    """The most processor threads to use (default: all)."""
    scratch: Path | None = None
    """Where to make the private scratch folder (default: the system's temporary folder; on a cluster, this one)."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers share storage with this machine."""

    @property
    def tables(self) -> list[object]:
        """Whatever was given for the options that name tables: paths, data frames, mappings or None."""
        work = self.work if isinstance(self.work, list | tuple) else [self.work]
        return [self.roster, self.courses, self.kinds, *work]
