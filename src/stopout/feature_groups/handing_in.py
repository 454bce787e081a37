"""How some learners of one course stood with its work, each on their own day."""

from collections.abc import Iterator

import numpy as np

from stopout.core.days import NEVER
from stopout.core.tables import Table, look_up, numbered
from stopout.core.work import Coursework
from stopout.feature_groups.learner_days import LearnerDays

EXPECTED_SHARE = 0.25
"""Work that is past its date is missed only once this share of the class has handed it in. Else it may be optional,
or be handed in somewhere that the files do not show."""
MOST_OF_THE_CLASS = 0.6
"""Work with no date is taken to be due on the day that this share of the class has handed it in."""
FEWEST_TO_COMPARE = 3
"""With fewer submissions or marks than this, the class shows nothing about an item."""


class HandingIn:
    """Arrays of [row, item], none of which knows of a day after its row's."""

    def __init__(self, rows: LearnerDays, which: np.ndarray, work: Coursework) -> None:
        snapshot, course = rows.snapshot, int(rows.course[which[0]])
        self.items, self.day = work.items, rows.day[which, None]
        self._days = snapshot.timeline.day[snapshot.timeline.slots_of(course)]
        self._today = np.searchsorted(self._days, rows.day[which])
        learners = slice(*np.searchsorted(rows.activity.learners.course, [course, course + 1]))
        place = numbered(rows.activity.learners.id[learners])
        owner = look_up(work.learner_ids, place)[work.entries["learner"]]
        self._entries = {name: cells[owner >= 0] for name, cells in work.entries.items()}
        self._owner, self._learner = owner[owner >= 0], rows.learner[which] - learners.start

        joined = rows.activity.visits.day[rows.activity.first_visit[learners]]
        left = _withdrawals(place, snapshot.results.get(rows.activity.courses[course]))
        self._joined = joined[self._owner]
        daily_share = self._daily_share(joined, left)
        self.class_share = daily_share[self._today]
        """The share of the class that had handed the item in. The class is all who had started and not withdrawn."""
        most = daily_share >= MOST_OF_THE_CLASS
        usual_due = np.where(most.any(0), self._days[most.argmax(0)], NEVER)
        self.dated = self.items["due"] < NEVER
        own_due = self._own("due", NEVER)
        self.due = np.where(own_due < NEVER, own_due, np.where(self.dated, self.items["due"], usual_due))
        self.dated = self.dated | (own_due < NEVER)

        self.submitted = self._own("submitted", NEVER)
        marked = self._own("marked", NEVER) <= self.day
        self.score = np.where(marked, self._own("score", np.nan), np.nan)
        self.handed_in = self.submitted <= self.day
        self.answerable = (self._own("excused", NEVER) > self.day) & (self.items["unnamed_since"] > self.day)
        """Whether it would be known, and fair to say, that the learner has not handed the item in."""
        self.expected = (self.due <= self.day) & (self.class_share >= EXPECTED_SHARE) & self.answerable
        self.missed = self.expected & ~self.handed_in

    def _own(self, column: str, blank: float) -> np.ndarray:
        """The column of each row's own entries."""
        learners, row = np.unique(self._learner, return_inverse=True)
        theirs = np.flatnonzero(np.isin(self._owner, learners))
        cells = np.full((len(learners), len(self.items["due"])), blank)
        cells[np.searchsorted(learners, self._owner[theirs]), self._entries["item"][theirs]] = self._entries[column][
            theirs
        ]
        return cells[row]

    def _so_far(self, days: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        """[day, item]: the sum over entries whose day in `days` has come."""
        width = len(self.items["due"])
        cell = np.searchsorted(self._days, days) * width + self._entries["item"]
        return np.bincount(cell, amounts, (len(self._days) + 1) * width).reshape(-1, width)[:-1].cumsum(0)

    def _daily_share(self, joined: np.ndarray, left: np.ndarray) -> np.ndarray:
        left = np.maximum(left, joined)
        size = np.searchsorted(np.sort(joined), self._days, "right") - np.searchsorted(
            np.sort(left), self._days, "right"
        )
        since = np.maximum(self._entries["submitted"], self._joined)
        count = self._so_far(since) - self._so_far(np.maximum(since, left[self._owner]))
        return np.where(count >= FEWEST_TO_COMPARE, count / np.maximum(size, 1)[:, None], 0)

    def marks(self) -> tuple[np.ndarray, np.ndarray]:
        """The class's mean score, and how many standard deviations the learner's is above it, or NaN."""
        scores = self._entries["score"]
        days = np.where(np.isnan(scores), NEVER, np.maximum(self._entries["marked"], self._joined))
        count, total, squares = (self._so_far(days, np.nan_to_num(scores) ** power)[self._today] for power in range(3))
        mean = total / np.maximum(count, 1)
        spread = np.sqrt((squares / np.maximum(count, 1) - mean**2).round(6).clip(0))
        return mean, (self.score - mean) / np.where((count >= FEWEST_TO_COMPARE) & (spread > 0), spread, np.nan)


def by_course(rows: LearnerDays) -> Iterator[tuple[np.ndarray, HandingIn]]:
    """For each course that has work: the positions of its rows, and how they stood with that work."""
    if not rows.snapshot.work or not len(rows.day):
        return
    order = np.argsort(rows.course, kind="stable")
    for which in np.split(order, np.flatnonzero(np.diff(rows.course[order])) + 1):
        work = rows.snapshot.work.get(rows.activity.courses[rows.course[which[0]]])
        if work and len(work.items["due"]):
            yield which, HandingIn(rows, which, work)


def _withdrawals(place: dict[str, int], results: Table | None) -> np.ndarray:
    """The day on which each of a course's learners withdrew, or NEVER."""
    left = np.full(len(place) + 1, NEVER)
    if results is not None:
        left[look_up(results["learner_id"], place)] = results["withdrawn"]
    return left[:-1]
