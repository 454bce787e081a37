"""The lists that `predict` gives for the weeks before, which show who is new and how those lists turned out."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

import numpy as np

from stopout.core.days import WEEK, day_date
from stopout.core.tables import Table, conform, stack, take
from stopout.outreach.columns import EARLIER_LISTS
from stopout.outreach.forecast import Forecast, NothingRunning, forecast
from stopout.outreach.learning import Learning
from stopout.people.index import LearnerIndex
from stopout.targets.dropout import DROPOUT

PAST_WEEKS = 4
ENOUGH_FOR_A_RECORD = 20_000
"""With this many learners one week shows how the lists do, and each further week would cost a whole forecast."""

KeptLists = Callable[[date], Table | None]
"""Gives those who could be put forward on a day, if its list was kept."""


def earlier_lists(learning: Learning, as_of: int, today: Forecast, kept: KeptLists | None) -> Table:
    """The table `EARLIER_LISTS`, for the learners who are still on today's list.

    A week's list is made again unless one was kept that has all of today's courses.
    """
    listed, saved = today.learners, learning.recipe.saved
    index = LearnerIndex(listed["course_id"], listed["learner_id"])
    lists = [dict.fromkeys(EARLIER_LISTS, np.zeros(0))]
    for weeks_ago in range(1, 1 + (PAST_WEEKS if len(listed["course"]) < ENOUGH_FOR_A_RECORD else 1)):
        day = as_of - weeks_ago * WEEK
        with suppress(NothingRunning):
            then = kept(day_date(day)) if kept else None
            if then is None or not set(today.courses["course_id"]) <= set(then["course_id"]):
                then = _made_again(learning, day)
            then["row"] = index.find(then["course_id"], then["learner_id"])
            then = take(then, then["row"] >= 0)
            course = listed["course"][then["row"]]
            week = (today.weeks["last_day"] == np.datetime64(day + WEEK, "D")) & today.weeks["ordinary"]
            fair = np.isin(today.courses["course_id"], today.weeks["course_id"][week])[course]
            fair &= saved is None or saved.absence.learned_through <= day
            absent = np.where(fair, listed["recent_weeks"][then["row"], -weeks_ago] == 0, np.nan)
            lists.append(then | {"course": course, "weeks_ago": np.full(len(course), weeks_ago), "absent": absent})
    return conform(stack(lists), EARLIER_LISTS)


def _made_again(learning: Learning, day: int) -> Table:
    history, recipe = learning.history, learning.recipe
    then = forecast(history, day, recipe, explained=False, both_targets=False, learning=learning).learners
    if recipe.target is not DROPOUT:
        return take(then, then["status"] == "active")
    return take(then | {name: then[f"dropout_{name}"] for name in ("score", "risk", "rank")}, then["reachable"])


def newly_flagged(learners: Table, earlier: Table) -> np.ndarray:
    """Who is flagged and was not last week. In a course that had no list then, everyone would be, so nobody is."""
    last_week = earlier["weeks_ago"] == 1
    newly = learners["flagged"] & np.isin(learners["course"], earlier["course"][last_week])
    newly[earlier["row"][last_week & earlier["flagged"]]] = False
    return newly
