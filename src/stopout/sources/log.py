"""An opened log: its batches of rows, and what its other files say of the courses and learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stopout.core.schedule import Schedule
from stopout.people.roster import Roster
from stopout.sources.batches import Batch

Labels = dict[tuple[str | None, str], int]


@dataclass
class Log:
    """Readers fill this in. What is loaded on first use needs the workspace to be still open."""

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
    notes: list[str] = field(default_factory=list)
    """What the user should know of how the files were taken, such as that one was skipped."""
    course_aliases: dict[str, str] = field(default_factory=dict)
    """Other names by which a roster or a table of courses may call a course."""
    unnamed_course: str | None = None
    """The id given to the course of a table that names none."""
    courses_named_by_file: set[str] = field(default_factory=set)
    """Course ids that were taken from a file's name, which may hold anything."""
    courses_with_unnamed_work: set[str] = field(default_factory=set)
    """Courses in which work was handed in by rows that name nobody."""
    load_demographics: Callable[[], Roster | None] = lambda: None
    load_categories: Callable[[], dict[str, str]] = dict
    load_labels: Callable[[], Labels] = dict

    def course_ids(self, names: Sequence[str | None]) -> list[str | None]:
        """The courses that another table's names mean. If it has just one, that is the course the log left unnamed."""
        if self.unnamed_course and len(set(filter(None, names))) == 1:
            return [name and self.unnamed_course for name in names]
        aliases = {alias.casefold(): course for alias, course in self.course_aliases.items()}
        return [name and aliases.get(name.casefold(), name) for name in names]

    @property
    def may_have_staff(self) -> bool:
        """Whether any of its formats can show that someone is staff."""
        return any(batch.query.staff for batch in self.batches)

    @cached_property
    def demographics(self) -> Roster | None:
        """Who the learners are, for checking fairness and nothing else."""
        return self.load_demographics()

    @cached_property
    def categories(self) -> dict[str, str]:
        """The category of each content item."""
        return self.load_categories()

    @cached_property
    def labels(self) -> Labels:
        """A data set's own labels, 1 for dropout, by course (None where ids span courses) and learner."""
        return self.load_labels()
