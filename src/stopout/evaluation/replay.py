"""What `predict` would have said in each week of a log, beside what then happened."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from stopout.activity.history import History
from stopout.core.days import NEVER, day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table
from stopout.engine.workspace import DEFAULT_MEMORY
from stopout.evaluation.outcomes import UNKNOWN, days_with_outcomes, what_happened
from stopout.evaluation.rule import days_unseen
from stopout.outreach.forecast import NothingRunning, forecast
from stopout.outreach.learning import Learning
from stopout.outreach.recipe import Recipe
from stopout.people.index import LearnerIndex
from stopout.targets.dropout import DROPOUT, NOT_PASSING, STAYING_AWAY
from stopout.targets.target import ABSENCE

LISTED = ("course_id", "learner_id", "status", "rank", "risk", "days_absent", "finished", "withdrawn")
LISTED_FOR_DROPOUT = ("flagged_for_absence", "reachable", "dropout_rank", "dropout_risk")
MOST_WEEKS_AT_ONCE, SHARE_OF_MEMORY = 4, 1 / 3
"""Each week holds its own snapshot and features. The rest of the memory is for the log and the finished lists."""
BYTES_PER_PERSON, BYTES_PER_EVENT = 500, 20
"""What one week's forecast needs."""
MOST_WEEKS_IN_A_ROW = 8
"""Neighbouring weeks share their models, so a thread takes several, or it would wait for its neighbour's fit."""


@dataclass(frozen=True)
class Replay:
    """The lists of a backtest, with what then happened."""

    predictions: Table
    """Each week's whole list, the oldest first. `absent` and `dropped_out` are NaN where they are unknown."""
    learner: np.ndarray
    """For each prediction with a known outcome, its row in `learners`."""
    learners: Table
    """For one who dropped out, `left` is the day on which they withdrew or were last seen, whichever came first."""
    by_dropout: bool
    """Whether the lists put forward those likely to drop out."""
    dropout_means: str


def replay(
    history: History,
    last_day: int,
    recipe: Recipe,
    weeks: int | None,
    memory: int = DEFAULT_MEMORY,
    progress: Progress = silent,
) -> Replay:
    """A forecast every seven days back from `last_day`, or only for the last `weeks` that have an outcome."""
    by_dropout = recipe.target is DROPOUT
    weekly = ABSENCE if by_dropout else recipe.target
    known_days = history.snapshots(last_day).gather(days_with_outcomes, weekly)
    days = sorted({day for part in known_days for day in part})[-(weeks or 0) :]
    if not days:
        raise _nothing_to_score(last_day)
    lanes, lane = history.in_lanes(_weeks_at_once(history, memory))
    lists = _each_week(partial(_list_on, Learning(lane, recipe)), days, lanes, progress)
    if not lists:
        raise _nothing_to_score(last_day)
    # Column by column, so that the lists are never in memory twice.
    predictions = {name: np.concatenate([table.pop(name) for table in lists]) for name in list(lists[0])}

    learners = what_happened(history, last_day, weekly, days)
    index = LearnerIndex(learners["course_id"], learners["learner_id"])
    learner = index.find(predictions["course_id"], predictions["learner_id"])
    week = np.searchsorted(days, predictions["as_of"].view(np.int64))
    for column, name in (("absent", "absent"), ("dropped_out", "away")):
        label = learners.pop(name)[learner, week]
        # Those who have no row later turned out to be staff.
        predictions[column] = np.where((label == UNKNOWN) | (learner < 0), np.nan, label)
    if np.isnan(predictions["absent"]).all():
        raise _nothing_to_score(last_day)
    outcome = np.append(learners["outcome"], "")[learner]
    # The two meanings are never mixed: where any outcome is known, learners without one are not scored.
    if (outcome != "")[predictions["reachable"]].any():
        meaning, last_seen = NOT_PASSING.meaning, learners["last_seen"]
        predictions["dropped_out"] = np.where(outcome == "", np.nan, outcome != "passed")
    else:
        meaning, last_seen = (
            STAYING_AWAY.meaning,
            _seen_before_staying_away(predictions, learner, len(learners["outcome"])),
        )
    learners["left"] = np.minimum(last_seen, learners["withdrawn"])
    return Replay(predictions, learner, learners, by_dropout, meaning)


def _weeks_at_once(history: History, memory: int) -> int:
    census = history.population.register.census
    each = BYTES_PER_PERSON * len(census) + BYTES_PER_EVENT * int(census.people["events"].sum())
    return max(1, min(int(memory * SHARE_OF_MEMORY / each), MOST_WEEKS_AT_ONCE))


def _list_on(learning: Learning, day: int) -> Table | None:
    """One day's rows of the predictions, with the outcomes left unknown. None if no course was running."""
    try:
        said = forecast(learning.history, day, learning.recipe, explained=False, learning=learning).learners
    except NothingRunning:
        return None
    rivals = (f"{column} {name}" for name in learning.recipe.rivals for column in ("score", "risk"))
    unknown = np.full(len(said["rank"]), UNKNOWN, np.int8)
    return {
        "as_of": np.full(len(unknown), day, "datetime64[D]"),
        **{name: said[name] for name in LISTED},
        "score": said["score"].astype(float).round(6),
        **{name: said[name] for name in ("flagged", *rivals)},
        "absent": unknown,
        **{name: said[name] for name in LISTED_FOR_DROPOUT},
        "dropout_score": said["dropout_score"].astype(float).round(6),
        "dropped_out": unknown,
    }


def _each_week(listed: Callable[[int], Table | None], days: list[int], lanes: int, progress: Progress) -> list[Table]:
    """The list of each day that has one, made in `lanes` threads."""
    in_a_row = max(1, min(len(days) // (4 * lanes), MOST_WEEKS_IN_A_ROW))
    stretches = [days[first : first + in_a_row] for first in range(0, len(days), in_a_row)]
    lists: list[Table] = []
    pool = ThreadPoolExecutor(lanes)
    try:
        # Memory that one thread has freed is seldom reused by another, so a single lane stays in this one.
        # The latest weeks need the most, so they go first, while no finished lists take any.
        made = (map if lanes == 1 else pool.map)(lambda stretch: list(map(listed, stretch)), stretches[::-1])
        for done, tables in enumerate(made, 1):
            progress("Replaying each week", done / len(stretches))
            lists[:0] = [table for table in tables if table]
    finally:
        pool.shutdown(cancel_futures=True)
    return lists


def _seen_before_staying_away(predictions: Table, learner: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` learners, the day of the last visit before their latest long absence, or -NEVER."""
    away, last_seen = predictions["dropped_out"] == 1, np.full(count, -NEVER)
    np.maximum.at(last_seen, learner[away], (predictions["as_of"].astype(np.int64) - days_unseen(predictions))[away])
    return last_seen


def _nothing_to_score(last_day: int) -> StopoutError:
    return StopoutError(
        f"There is nothing to score up to {day_date(last_day)}: a backtest needs a day on which a course was running, "
        "and all of the week after it. Pass a longer log, or a later `as_of`."
    )
