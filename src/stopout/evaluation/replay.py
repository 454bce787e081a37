"""What `predict` would have said in each week of a log, beside what then happened."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from stopout.activity.history import History
from stopout.core.days import NEVER, day_date
from stopout.core.errors import StopoutError
from stopout.core.progress import Progress, silent
from stopout.core.tables import Table, learner_keys, look_up, numbered, stack
from stopout.evaluation.outcomes import UNKNOWN, days_with_outcomes, what_happened
from stopout.evaluation.rule import days_unseen
from stopout.outreach.forecast import NothingRunning, forecast
from stopout.outreach.learning import Learning
from stopout.outreach.recipe import Recipe
from stopout.targets.dropout import DROPOUT, NOT_PASSING, STAYING_AWAY
from stopout.targets.target import ABSENCE

LISTED = ("course_id", "learner_id", "status", "rank", "risk", "days_absent", "finished", "withdrawn")
LISTED_FOR_DROPOUT = ("flagged_for_absence", "reachable", "dropout_rank", "dropout_risk")
MOST_WEEKS_AT_ONCE = 4
"""Each holds its own features in memory."""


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


def replay(history: History, last_day: int, recipe: Recipe, weeks: int | None, progress: Progress = silent) -> Replay:
    """A forecast every seven days back from `last_day`, or only for the last `weeks` that have an outcome."""
    by_dropout = recipe.target is DROPOUT
    weekly = ABSENCE if by_dropout else recipe.target
    known_days = history.snapshots(last_day).gather(days_with_outcomes, weekly)
    days = sorted({day for part in known_days for day in part})[-(weeks or 0) :]
    if not days:
        raise _nothing_to_score(last_day)
    learners = what_happened(history, last_day, weekly, days)
    row_of = numbered(learner_keys(learners))
    # The extra row is for those who later turned out to be staff.
    labels = {
        name: np.vstack([learners.pop(name), np.full(len(days), UNKNOWN, np.int8)]) for name in ("absent", "away")
    }

    lanes, lane = history.in_lanes(MOST_WEEKS_AT_ONCE)
    learning = Learning(lane, recipe)

    def listed(place: int) -> Table | None:
        try:
            said = forecast(lane, days[place], recipe, explained=False, learning=learning).learners
        except NothingRunning:
            return None
        learner = look_up(learner_keys(said), row_of)
        absent, away = (
            np.where(each[learner, place] == UNKNOWN, np.nan, each[learner, place]) for each in labels.values()
        )
        return {
            "as_of": np.full(len(learner), days[place], "datetime64[D]"),
            **{name: said[name] for name in LISTED},
            "score": said["score"].astype(float).round(6),
            "flagged": said["flagged"],
            **{f"{column} {name}": said[f"{column} {name}"] for name in recipe.rivals for column in ("score", "risk")},
            "absent": absent,
            **{name: said[name] for name in LISTED_FOR_DROPOUT},
            "dropout_score": said["dropout_score"].astype(float).round(6),
            "dropped_out": away,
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
    learner = predictions.pop("learner")
    outcome = np.append(learners["outcome"], "")[learner]
    # The two meanings are never mixed: where any outcome is known, learners without one are not scored.
    if (outcome != "")[predictions["reachable"]].any():
        meaning, last_seen = NOT_PASSING.meaning, learners["last_seen"]
        predictions["dropped_out"] = np.where(outcome == "", np.nan, outcome != "passed")
    else:
        meaning, last_seen = STAYING_AWAY.meaning, _seen_before_staying_away(predictions, learner, len(row_of))
    learners["left"] = np.minimum(last_seen, learners["withdrawn"])
    return Replay(predictions, learner, learners, by_dropout, meaning)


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
