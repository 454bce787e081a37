"""One day's forecast, from daily activity. `predict` makes one, and `backtest` one for each week."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from stopout.activity.days import WEEK, day_date
from stopout.activity.scene import Scene
from stopout.activity.source import Source
from stopout.errors import StopoutError
from stopout.forecast.earlier_runs import with_earlier_runs
from stopout.forecast.examples import gather_examples
from stopout.forecast.listing import list_learners
from stopout.forecast.model import Model, learn
from stopout.forecast.scoring import score_learners, score_past
from stopout.forecast.starter import starter_model
from stopout.outputs import Table
from stopout.progress import Progress, silent
from stopout.shards import Shards, in_threads
from stopout.tables import stack, take

PAST_WEEKS = 4
EXAMPLES_FOR_PAST_WEEKS = 6000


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
    weeks: Table
    past: Table | None
    """The last weeks' lists, each from a model that knew only what was known then, and how they turned out."""


def forecast(
    source: Source,
    as_of: int,
    *,
    model: Model | None = None,
    starter: bool = True,
    explained: bool = True,
    progress: Progress = silent,
) -> Forecast:
    """Without `explained` there are no reasons and no past lists, and all else is the same."""
    scenes = source.scenes(as_of)
    _require_a_running_course(scenes, as_of)
    past_days = [as_of - WEEK * weeks for weeks in range(1, PAST_WEEKS + 1) if explained]
    if model is None:
        progress("Learning from past weeks", None)
        examples = gather_examples(scenes)
        start = starter_model() if starter else None
        lessons = [(examples, as_of)] + [(examples.known_by(day, EXAMPLES_FOR_PAST_WEEKS), day) for day in past_days]
        # Small fits spend their time in Python, where threads only get in each other's way.
        threads = source.threads if len(examples.day) > EXAMPLES_FOR_PAST_WEEKS else 1
        model, *earlier = in_threads(lambda lesson: learn(*lesson, start), lessons, threads)
        model = with_earlier_runs(model, examples, source.log.schedules)
        past_models = dict(zip(past_days, earlier, strict=True))
    else:
        past_models = {day: model.on(day) for day in past_days if day >= model.learned_through}
        model = model.on(as_of)

    progress("Scoring learners", None)
    scored = scenes.gather(score_learners, model, explained, scenes.threads_each)
    courses = stack([part.courses for part in scored])
    courses = take(courses, np.argsort(courses["course_id"]))
    learners = stack([part.learners for part in scored])
    learners, about = list_learners(learners, courses["course_id"], source.log.roster, day_date(as_of))
    past = scenes.gather(score_past, past_models, source.log.roster, scenes.threads_each) if past_models else []
    weeks = stack([part.weeks for part in scored])
    weeks = take(weeks, np.argsort(weeks["course_id"], kind="stable"))
    return Forecast(day_date(as_of), model, learners, about, courses, weeks, stack(past) if past else None)


def _standing(scene: Scene) -> tuple[bool, int]:
    return bool(scene.calendar.running.any()), int(scene.calendar.end.max())


def _require_a_running_course(scenes: Shards[Scene], as_of: int) -> None:
    standings = scenes.gather(_standing)
    if not standings:
        raise NothingRunning(f"The log has no learner activity on or before {day_date(as_of)}: pass a later --as-of.")
    if not any(running for running, _ in standings):
        raise NothingRunning(
            f"No course is running on {day_date(as_of)}; the last day of regular activity is "
            f"{day_date(max(end for _, end in standings))}. Pass a day in term as --as-of, or term dates as --courses."
        )
