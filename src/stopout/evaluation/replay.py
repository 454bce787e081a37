"""What `predict` would have said in each week of a log, beside what then happened."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from stopout.activity.history import History
from stopout.core.days import day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, stack
from stopout.evaluation.outcomes import UNKNOWN, days_with_outcomes, outcomes
from stopout.outreach.forecast import NothingRunning, forecast
from stopout.outreach.recipe import Recipe
from stopout.targets.target import Target

LISTED = ("course_id", "learner_id", "status", "rank", "risk", "days_absent", "finished", "withdrawn")
MOST_WEEKS_AT_ONCE = 4
"""Each holds its own features in memory."""


@dataclass(frozen=True)
class Replay:
    """The lists of a backtest, with what then happened."""

    predictions: Table
    """Each week's whole list, the oldest first. `absent` is NaN where the outcome is unknown."""
    learner: np.ndarray
    """For each prediction whose outcome is known, its row in `learners`."""
    learners: Table


def replay(history: History, last_day: int, recipe: Recipe, weeks: int | None, progress: Progress = silent) -> Replay:
    """A forecast every seven days back from `last_day`, or only for the last `weeks` that have an outcome."""
    days, learners = _what_happened(history, last_day, recipe.target, weeks)
    row_of = {key: row for row, key in enumerate(zip(learners["course_id"], learners["learner_id"], strict=True))}
    # The extra row is for those who never came, or who later turned out to be staff.
    absent = np.vstack([learners.pop("absent"), np.full(len(days), UNKNOWN, np.int8)])

    lanes, lane = history.in_lanes(MOST_WEEKS_AT_ONCE)

    def listed(place: int) -> Table | None:
        try:
            said = forecast(lane, days[place], recipe, explained=False).learners
        except NothingRunning:
            return None
        keys = zip(said["course_id"].tolist(), said["learner_id"].tolist(), strict=True)
        learner = np.fromiter(map(row_of.get, keys, repeat(-1)), np.int64)
        return {
            "as_of": np.full(len(learner), days[place], "datetime64[D]"),
            **{name: said[name] for name in LISTED},
            "score": said["score"].astype(float).round(6),
            "flagged": said["flagged"],
            **{f"{column} {name}": said[f"{column} {name}"] for name in recipe.rivals for column in ("score", "risk")},
            "absent": np.where(absent[learner, place] == UNKNOWN, np.nan, absent[learner, place]),
            "learner": learner,
        }

    lists = []
    # Weeks run side by side, so threads within one week's arithmetic would only compete with them.
    with ThreadPoolExecutor(lanes) as pool:
        try:
            for done, table in enumerate(pool.map(listed, range(len(days))), 1):
                progress("Replaying each week", done / len(days))
                lists += [table] if table else []
        finally:
            pool.shutdown(cancel_futures=True)
    if all(np.isnan(table["absent"]).all() for table in lists):
        raise _nothing_to_score(last_day)
    predictions = stack(lists)
    return Replay(predictions, predictions.pop("learner"), learners)


def _what_happened(history: History, last_day: int, target: Target, weeks: int | None) -> tuple[list[int], Table]:
    snapshots = history.snapshots(last_day)
    days = sorted({day for part in snapshots.gather(days_with_outcomes, target) for day in part})[-(weeks or 0) :]
    if not days:
        raise _nothing_to_score(last_day)
    return days, stack(snapshots.gather(outcomes, target, days))


def _nothing_to_score(last_day: int) -> StopoutError:
    return StopoutError(
        f"There is nothing to score up to {day_date(last_day)}: a backtest needs a day on which a course was running, "
        "and all of the week after it. Pass a longer log, or a later `as_of`."
    )
