"""A run: one day's finished list, which can be stored, shown and written without being made again."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from stopout.activity.history import History
from stopout.core.days import day_date, day_number
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.tables import Table, as_frame, conform
from stopout.core.words import counted
from stopout.models.model_file import Models
from stopout.outreach.columns import AT_RISK, LEARNERS
from stopout.outreach.course_titles import course_titles
from stopout.outreach.earlier_lists import KeptLists, earlier_lists, newly_flagged
from stopout.outreach.forecast import forecast
from stopout.outreach.learner_kinds import came_back, kinds_of
from stopout.outreach.learning import Learning
from stopout.outreach.notes import alarms, notes_on_calendar, notes_on_day, notes_on_left_off, notes_on_open_courses
from stopout.outreach.recipe import Recipe
from stopout.outreach.shortlist import bands
from stopout.targets.dropout import DROPOUT

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Run(Result):
    """One day's list, with all that its report shows. `columns.py` declares the tables."""

    as_of: date
    learners: Table
    about: Table
    """Names and the roster's columns, row for row with `learners`."""
    courses: Table
    weeks: Table
    work: Table
    """What each learner has handed in and missed, as `learner_view.py` declares it."""
    earlier: Table
    models: Models
    target: str
    """The name of the target that learners are put forward by."""
    top: int | None
    next_steps: Mapping[str, str]
    warnings: tuple[str, ...]
    """What everyone who reads the list should know. None names a person or a file."""
    reading: tuple[str, ...]
    """What was read and left out. These may name people and files."""

    @property
    def dropout_means(self) -> str:
        """What dropping out is taken to be."""
        return self.models.dropout_means

    @property
    def table(self) -> Table:
        """The columns of at_risk.csv."""
        return conform(self.learners, AT_RISK) | self.about

    @property
    def notes(self) -> list[str]:
        """All that should be said of the list, with a collapse first."""
        meaning = f"Dropping out here means {self.dropout_means}."
        titles = course_titles(self.courses["course_id"], self.learners["course"], self.about)
        titled = self.courses | {"course_id": titles}
        return [*alarms(titled), *self.reading, meaning, *self.warnings, *notes_on_calendar(titled)]

    def headline(self) -> str:
        learners, courses = (
            counted(len(self.learners["rank"]), "learner"),
            counted(len(self.courses["course_id"]), "course"),
        )
        return f"{self.learners['flagged'].sum():,} to contact, of {learners} in {courses}, as of {self.as_of}"

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame(self.table)


def make_run(
    history: History,
    day: date | None,
    recipe: Recipe,
    next_steps: Mapping[str, str],
    progress: Progress = silent,
    kept: KeptLists | None = None,
) -> Run:
    """The run for `day`, or by default for the log's last complete day."""
    as_of = history.last_complete_day() if day is None else day_number(day)
    learning = Learning(history, recipe)
    today = forecast(history, as_of, recipe, progress=progress, learning=learning)
    learners, course_ids = today.learners, today.courses["course_id"]
    progress("Comparing with earlier weeks", None)
    earlier = earlier_lists(learning, as_of, today, kept)
    kind = kinds_of(learners)
    learners |= {
        "last_seen": np.datetime64(as_of, "D") - learners["days_absent"].astype("timedelta64[D]"),
        "band": bands(learners["risk"]),
        "newly_at_risk": newly_flagged(learners, earlier),
        "came_back": came_back(learners),
        "kind": kind,
        "next_step": np.array(list(map(next_steps.__getitem__, kind.tolist())), object),
    }
    reading, warnings = history.reading_notes(as_of, course_ids), today.notes
    if recipe.target is DROPOUT:
        warnings += notes_on_open_courses(today.courses)
    if day is None:
        reading.append(f"As of {day_date(as_of)}, the last complete day of the log. `as_of` picks another.")
        warnings = notes_on_day(day_date(as_of), history.visits_after(as_of + 1)) + warnings
    return Run(
        as_of=day_date(as_of),
        learners=conform(learners, LEARNERS),
        about=today.about,
        courses=today.courses,
        weeks=today.weeks,
        work=today.work,
        earlier=earlier,
        models=today.models,
        target=today.target,
        top=recipe.top,
        next_steps=next_steps,
        warnings=tuple(warnings),
        reading=(*reading, *notes_on_left_off(today.left_off)),
    )
