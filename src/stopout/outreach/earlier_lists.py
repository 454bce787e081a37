"""The lists that `predict` gives for the weeks before, which show who is new and how those lists turned out."""

from contextlib import suppress
from itertools import repeat

import numpy as np

from stopout.activity.history import History
from stopout.core.days import WEEK, day_number
from stopout.core.tables import Table, coded, positions, stack, take
from stopout.models.model import Model
from stopout.outreach.forecast import Forecast, NothingRunning, forecast
from stopout.outreach.shortlist import flag

PAST_WEEKS = 4
ENOUGH_FOR_A_RECORD = 20_000
"""With this many learners one week shows how the lists do, and each further week would cost a whole forecast."""


def earlier_lists(
    history: History, today: Forecast, top: int | None, model: Model | None, starter: bool
) -> Table | None:
    """The active learners of today's courses in each of the last weeks, with `flagged`, and whether they were `absent`.

    `row` is a learner's row in today's list. `absent` is NaN where the week is no fair test.
    """
    keys = zip(today.learners["course_id"].tolist(), today.learners["learner_id"].tolist(), strict=True)
    row_of, lists = {key: row for row, key in enumerate(keys)}, []
    for weeks_ago in range(1, 1 + (PAST_WEEKS if len(row_of) < ENOUGH_FOR_A_RECORD else 1)):
        day = day_number(today.as_of) - weeks_ago * WEEK
        with suppress(NothingRunning):
            then = forecast(history, day, model=model, starter=starter, explained=False).learners
            then = take(then, then["status"] == "active")
            then["flagged"] = flag(then, coded(then["course_id"])[1], top)
            keys = zip(then["course_id"].tolist(), then["learner_id"].tolist(), strict=True)
            then["row"] = np.fromiter(map(row_of.get, keys, repeat(-1)), np.int64)
            then = take(then, then["row"] >= 0)
            course = positions(then["course_id"], today.courses["course_id"])
            week = (today.weeks["last_day"] == np.datetime64(day + WEEK, "D")) & today.weeks["ordinary"]
            fair = np.isin(today.courses["course_id"], today.weeks["course_id"][week])[course]
            fair &= model is None or model.learned_through <= day
            absent = np.where(fair, today.learners["recent_weeks"][then["row"], -weeks_ago] == 0, np.nan)
            lists.append(then | {"course": course, "weeks_ago": np.full(len(course), weeks_ago), "absent": absent})
    return stack(lists) if lists else None
