"""One day's forecast, from daily activity. `predict` makes one, and `backtest` one for each week."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from stopout.activity.history import History
from stopout.core.days import day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, stack, take
from stopout.core.words import some
from stopout.models.earlier_runs import with_earlier_runs
from stopout.models.model import Model, adapted, learn
from stopout.models.starter import starter_model
from stopout.outreach.courses import course_standings
from stopout.outreach.listing import list_people
from stopout.outreach.scoring import score_learners
from stopout.targets.examples import gather_examples


class NothingRunning(StopoutError):
    """No course is running on the day."""


@dataclass(frozen=True)
class Forecast:
    as_of: date
    model: Model
    learners: Table
    """A row for each learner of a running course, in the order of the list."""
    about: Table
    """Names and the roster's columns, row for row with `learners`."""
    courses: Table
    """Those that are running."""
    left_off: list[str]
    """The other courses, the latest first, each with the reason."""
    weeks: Table
    model_error: tuple[float, float] | None
    """Where a given model had to be adapted to this log: its mean risk on past weeks, and the share who were absent."""


def forecast(
    history: History,
    as_of: int,
    *,
    model: Model | None = None,
    starter: bool = True,
    explained: bool = True,
    progress: Progress = silent,
) -> Forecast:
    """Without `explained` there are no reasons, and all else is the same."""
    snapshots = history.snapshots(as_of)
    courses, left_off = _running_courses(snapshots.gather(course_standings), as_of)
    courses["unnamed_work"] = np.isin(courses["course_id"], list(history.log.courses_with_unnamed_work))
    model_error = None
    if model is None:
        progress("Learning from past weeks", None)
        examples = gather_examples(snapshots)
        model = learn(examples, as_of, starter_model() if starter else None)
        model = with_earlier_runs(model, examples, history.log.schedules)
    else:
        model = model.on(as_of)
        if model.gives_risk and not model.knows(courses["course_id"]):
            model, model_error = adapted(model, gather_examples(snapshots), courses["course_id"])

    progress("Scoring learners", None)
    scored = snapshots.gather(score_learners, model, explained, snapshots.threads_each)
    learners = stack([part.learners for part in scored])
    learners, about = list_people(learners, courses["course_id"], history.people_on(as_of))
    weeks = stack([part.weeks for part in scored])
    weeks = take(weeks, np.argsort(weeks["course_id"], kind="stable"))
    return Forecast(day_date(as_of), model, learners, about, courses, left_off, weeks, model_error)


def _running_courses(standings: list[Table], as_of: int) -> tuple[Table, list[str]]:
    if not standings:
        raise NothingRunning(f"The log has no learner activity on or before {day_date(as_of)}: pass a later `as_of`.")
    courses = stack(standings)
    courses = take(courses, np.argsort(courses["course_id"]))
    running = courses["left_off"] == ""
    latest = [row for row in np.argsort(-courses["last_seen"].astype(int), kind="stable") if not running[row]]
    left_off = [f"{courses['course_id'][row]} ({courses['left_off'][row]})" for row in latest]
    if not running.any():
        raise NothingRunning(
            f"No course is running on {day_date(as_of)}: {some(left_off)}. "
            "Pass a day in term as `as_of`, or a newer export, or term dates and breaks as `courses`."
        )
    return take(courses, running), left_off
