"""An opened log: its batches of rows, and what its other files say of the courses and learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stopout.readers.batches import Batch
from stopout.roster import Roster
from stopout.schedule import Schedule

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
    roster: Roster | None = None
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
        return [name and self.course_aliases.get(name, name) for name in names]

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
