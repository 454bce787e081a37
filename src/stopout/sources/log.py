"""An opened log: its batches of rows, and what its other files say of the courses and learners."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stopout.core.schedule import Schedule
from stopout.people.roster import Roster
from stopout.people.work_table import WorkTable
from stopout.sources.batches import Batch

Labels = dict[tuple[str | None, str], int]
"""A data set's own labels, 1 for dropout, by course (None where ids span courses) and learner."""


class UnnamedWork(NamedTuple):
    """One day's submissions in one file that name nobody, and so may be anyone's."""

    component: str
    course: str
    file: int
    day: int
    rows: int
    title: str | None = None


@dataclass
class Log:
    """A recognised log, which its readers fill in."""

    formats: tuple[str, ...] = ()
    files: int = 0
    paths: frozenset[Path] = frozenset()
    """Where the files that are read as logs really are."""
    batches: list[Batch] = field(default_factory=list)
    schedules: dict[str, Schedule] = field(default_factory=dict)
    listed_courses: tuple[str, ...] = ()
    """The courses in the user's own table of courses."""
    roster: Roster | None = None
    """The user's own."""
    registrations: Roster | None = None
    """A data set's table of enrolments, which has the log's own ids."""
    work: list[WorkTable] = field(default_factory=list)
    """The user's own tables of work, or else a data set's."""
    materials: set[str] = field(default_factory=set)
    """The `item_key` of each title that the log shows to be for reading or watching, and not for handing in."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of how the files were taken, such as that one was skipped."""
    course_aliases: dict[str, str] = field(default_factory=dict)
    """Other names by which a roster or a table of courses may call a course."""
    unnamed_course: str | None = None
    """The id given to the course of a table that names none."""
    courses_named_by_file: set[str] = field(default_factory=set)
    """Course ids that were taken from a file's name, which may hold anything."""
    unnamed_work: list[UnnamedWork] = field(default_factory=list)
    joins_others: bool = False
    """Whether its rows are to be kept with those of other logs."""
    courses: list[str] = field(default_factory=list)
    """Those that it has rows of, once a home has taken it in."""
    given_roles: dict[tuple[str, str], bool] = field(default_factory=dict)
    """By course and id, whether a person said that they are staff. It outranks the roster."""

    # Few commands need these, so each is a function that reads its table. The workspace must still be open.
    demographics: Callable[[], Roster | None] = lambda: None
    """Who the learners are, for checking fairness and nothing else."""
    categories: Callable[[], dict[str, str]] = dict
    """The category of each content item."""
    labels: Callable[[], Labels] = dict

    def course_ids(self, names: Sequence[str | None]) -> list[str | None]:
        """The courses that another table's names mean. If it has just one, that is the course the log left unnamed."""
        if self.unnamed_course and len(set(filter(None, names))) == 1:
            return [name and self.unnamed_course for name in names]
        aliases = {alias.casefold(): course for alias, course in self.course_aliases.items()}
        return [name and aliases.get(name.casefold(), name) for name in names]

    @property
    def may_overlap(self) -> bool:
        """Whether an event may be in two files, so that rows need their `detail`."""
        return self.files > 1 or self.joins_others

    @property
    def may_have_staff(self) -> bool:
        """Whether any of its formats can show that someone is staff."""
        return any(batch.query.staff for batch in self.batches)

    def unnamed_since(self) -> dict[tuple[str, str], int]:
        """By course and title, the first day on which an item was handed in by a row that names nobody."""
        latest_first = sorted(self.unnamed_work, key=lambda work: -work.day)
        return {(work.course, work.title): work.day for work in latest_first if work.title}

    def notes_on(self, day: int) -> list[str]:
        """The `notes`, and one for each component whose submissions up to `day` name nobody."""
        in_file: Counter[tuple[str, str, int]] = Counter()
        for work in self.unnamed_work:
            in_file[work.component, work.course, work.file] += work.rows * (work.day <= day)
        # Downloads of one course mostly overlap, so the fullest stands for all.
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (component, course, _), rows in (+in_file).items():
            counts[component][course] = max(counts[component][course], rows)
        return self.notes + [
            f"{by_course.total():,} submissions to {component or 'a plugin'} name nobody, so they count for no "
            "learner. A report that keeps the column User full name says whose they are."
            for component, by_course in sorted(counts.items())
        ]
