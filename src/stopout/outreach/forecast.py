"""One day's forecast: learn from the past, then score, rank and flag the learners of the running courses."""

from dataclasses import dataclass

import numpy as np

from stopout.activity.history import History
from stopout.core.days import day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, stack, take
from stopout.core.words import some
from stopout.models.model_file import Models
from stopout.models.risk_model import RiskModel
from stopout.outreach.courses import course_standings, course_weeks
from stopout.outreach.learner_view import listed_work, work_standings
from stopout.outreach.learning import Learning
from stopout.outreach.listing import list_people
from stopout.outreach.recipe import Recipe
from stopout.outreach.scoring import score_learners
from stopout.outreach.shortlist import flag_for_absence, flag_for_dropout, reachable
from stopout.targets.dropout import DROPOUT


class NothingRunning(StopoutError):
    """No course is running on the day."""


@dataclass(frozen=True)
class Forecast:
    """One day's scored list, before it is compared with earlier weeks and put into words."""

    models: Models
    learners: Table
    """A row for each learner of a running course, in the order of the list."""
    about: Table
    """Names and the roster's columns, row for row with `learners`."""
    courses: Table
    """Those that are running."""
    left_off: list[str]
    """The other courses, the latest first, each with the reason."""
    weeks: Table
    """Empty unless the forecast is explained."""
    work: Table
    """The learners' `WORK`, likewise."""
    notes: list[str]
    """On the models."""
    target: str
    """The name of the target that learners are put forward by."""

    @property
    def dropout_means(self) -> str:
        """What dropping out is taken to be."""
        return self.models.dropout_means


def forecast(
    history: History,
    as_of: int,
    recipe: Recipe,
    explained: bool = True,
    both_targets: bool = True,
    progress: Progress = silent,
    learning: Learning | None = None,
) -> Forecast:
    """The forecast for `as_of`.

    Without `explained` it has no reasons or weeks. Without `both_targets` it learns only what decides `flagged`.
    Forecasts that are given the same `learning` share their fits.
    """
    snapshots, by_dropout = history.snapshots(as_of), recipe.target is DROPOUT
    courses, left_off = _running_courses(snapshots.gather(course_standings), as_of)
    progress("Learning from past weeks", None)
    learning = learning or Learning(history, recipe)
    wanted = {"": learning.absence, "dropout_": learning.dropout}
    deciding = "dropout_" if by_dropout else ""
    learned = {}
    for prefix in wanted if both_targets else [deciding]:
        learned[prefix] = wanted[prefix](snapshots, courses["course_id"])
    ours = learned[deciding]
    models: dict[str, RiskModel] = {f"{prefix}{{}}": each.model for prefix, each in learned.items()}
    models |= {f"{{}} {name}": rival for name, rival in ours.rivals.items()}

    progress("Scoring learners", None)
    explaining, awake = ours.model if explained else None, snapshots.awake
    scored = awake.gather(score_learners, models, recipe.groups, explaining, awake.threads_each)
    weeks = stack(awake.gather(course_weeks)) if explained else {}
    weeks = weeks and take(weeks, np.argsort(weeks["course_id"], kind="stable"))
    standings = awake.gather(work_standings) if explained else []
    del snapshots, awake  # an earlier day's are a copy of the activity, whose memory the list needs
    learners, about = list_people(stack(scored), courses["course_id"], history.people_on(as_of))
    learners["reachable"] = reachable(learners, courses["age"][learners["course"]])
    if "risk" in learners:
        learners["flagged"] = learners["flagged_for_absence"] = flag_for_absence(learners, recipe.top)
    if by_dropout:
        learners["flagged"] = flag_for_dropout(learners, courses["open"][learners["course"]], recipe.top)
    work = listed_work(standings, learners) if explained else {}
    absence, dropout = (learned.get(prefix, ours) for prefix in wanted)
    notes = [note for each in learned.values() for note in each.notes]
    both = Models(absence.model, dropout.model, dropout.meaning)
    return Forecast(both, learners, about, courses, left_off, weeks, work, notes, recipe.target.name)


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
