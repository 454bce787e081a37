"""One day's forecast: learn from the past, then score, rank and flag the learners of the running courses."""

from dataclasses import dataclass, replace

import numpy as np

from stopout.activity.history import History
from stopout.activity.snapshot import Snapshot
from stopout.core.days import day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, stack, take
from stopout.core.words import some
from stopout.engine.shards import Shards
from stopout.models.adapting import adapted
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.outreach.courses import course_standings, course_weeks
from stopout.outreach.listing import list_people
from stopout.outreach.notes import notes_on_model
from stopout.outreach.recipe import Recipe
from stopout.outreach.scoring import score_learners
from stopout.outreach.shortlist import flag
from stopout.targets.examples import gather_examples


class NothingRunning(StopoutError):
    """No course is running on the day."""


@dataclass(frozen=True)
class Forecast:
    """One day's scored list, before it is compared with earlier weeks and put into words."""

    model: PlusModel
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
    notes: list[str]
    """On the model."""


def forecast(
    history: History, as_of: int, recipe: Recipe, explained: bool = True, progress: Progress = silent
) -> Forecast:
    """The forecast for `as_of`. Without `explained` it has no reasons or weeks, and all else is the same."""
    snapshots = history.snapshots(as_of)
    courses, left_off = _running_courses(snapshots.gather(course_standings), as_of)
    progress("Learning from past weeks", None)
    model, rivals, notes = _models(snapshots, as_of, recipe, courses["course_id"])
    progress("Scoring learners", None)
    scored = snapshots.gather(score_learners, model, rivals, recipe.groups, explained, snapshots.threads_each)
    learners, about = list_people(stack(scored), courses["course_id"], history.people_on(as_of))
    learners["flagged"] = flag(learners, learners["course"], recipe.top)
    weeks = stack(snapshots.gather(course_weeks)) if explained else {}
    weeks = weeks and take(weeks, np.argsort(weeks["course_id"], kind="stable"))
    notes += notes_on_model(model, as_of, was_given=recipe.saved is not None)
    return Forecast(model, learners, about, courses, left_off, weeks, notes)


def _models(
    snapshots: Shards[Snapshot], as_of: int, recipe: Recipe, course_ids: np.ndarray
) -> tuple[PlusModel, dict[str, RiskModel], list[str]]:
    """Our model, its rivals, and any note on a saved model."""
    if recipe.saved:
        model = recipe.saved.on(as_of)
        if not model.gives_risk or model.knows(course_ids):
            return model, {}, []
        model, note = adapted(model, gather_examples(snapshots, recipe.target), course_ids)
        return model, {}, [note]
    examples = gather_examples(snapshots, recipe.target, recipe.groups)
    extra = [group.name for group in recipe.extra_groups]
    rivals = {name: rival.fit(examples) for name, rival in recipe.rivals.items()}
    return replace(recipe.model, ignored=extra).fit(examples), rivals, []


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
