"""How some learners of one course stood with its work, each on their own day."""

from collections.abc import Iterator

import numpy as np

from stopout.activity.lookup import tabulated
from stopout.activity.snapshot import Snapshot
from stopout.core.caching import cached_property
from stopout.core.days import NEVER
from stopout.core.tables import Table, groups, look_up, numbered, take
from stopout.feature_groups.learner_days import LearnerDays

EXPECTED_SHARE = 0.25
"""Work that is past its date is missed only once this share of the class has handed it in. Else it may be optional,
or be handed in somewhere that the files do not show."""
MOST_OF_THE_CLASS = 0.6
"""Work with no date is taken to be due on the day that this share of the class has handed it in."""
FEWEST_TO_COMPARE = 3
"""With fewer submissions or marks than this, the class shows nothing about an item."""


class _ClassWork:
    """How a whole class stood with its work, as arrays of [day, item]. Learners are counted within the course."""

    def __init__(self, snapshot: Snapshot, course: int) -> None:
        activity, name = snapshot.activity, snapshot.activity.courses[course]
        work = snapshot.work[name]
        self.items, self.days = work.items, snapshot.timeline.day[snapshot.timeline.slots_of(course)]
        self.learners = slice(*np.searchsorted(activity.learners.course, [course, course + 1]))
        place = numbered(activity.learners.id[self.learners])
        owner = look_up(work.learner_ids, place)[work.entries["learner"]]
        self.entries = take(work.entries | {"learner": owner}, owner >= 0)
        joined = activity.visits.day[activity.first_visit[self.learners]]
        self._joined = joined[self.entries["learner"]]
        self.share = self._share(joined, _withdrawals(place, snapshot.results.get(name)))
        most = self.share >= MOST_OF_THE_CLASS
        self.usual_due = np.where(most.any(0), self.days[most.argmax(0)], NEVER)

        scores = self.entries["score"]
        cells = self._cells(np.where(np.isnan(scores), NEVER, np.maximum(self.entries["marked"], self._joined)))
        scores = np.nan_to_num(scores)
        count, total, squares = (self._so_far(cells, amounts) for amounts in (None, scores, scores**2))
        self.mean_score = total / np.maximum(count, 1)
        spread = np.sqrt((squares / np.maximum(count, 1) - self.mean_score**2).round(6).clip(0))
        self.spread = np.where((count >= FEWEST_TO_COMPARE) & (spread > 0), spread, np.nan)

    def entries_of(self, learner: np.ndarray) -> np.ndarray:
        """[row, item]: the position in `entries` of each learner's own, or -1."""
        learners, row = np.unique(learner - self.learners.start, return_inverse=True)
        place = np.full(self.learners.stop - self.learners.start, -1)
        place[learners] = np.arange(len(learners))
        place = place[self.entries["learner"]]
        theirs, entry = np.flatnonzero(place >= 0), np.full((len(learners), len(self.items["due"])), -1)
        entry[place[theirs], self.entries["item"][theirs]] = theirs
        return entry[row]

    def _cells(self, days: np.ndarray) -> np.ndarray:
        """Each entry's place in a flat [day, item], which has one more day for what has yet to happen."""
        elapsed = days.clip(self.days[0], self.days[-1] + 1) - self.days[0]
        day = tabulated(lambda days: np.searchsorted(self.days, self.days[0] + days), elapsed)
        return day * len(self.items["due"]) + self.entries["item"]

    def _so_far(self, cells: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        """The sum over the entries whose day has come."""
        width = len(self.items["due"])
        return np.bincount(cells, amounts, (len(self.days) + 1) * width).reshape(-1, width)[:-1].cumsum(0)

    def _share(self, joined: np.ndarray, left: np.ndarray) -> np.ndarray:
        left = np.maximum(left, joined)
        size = np.searchsorted(np.sort(joined), self.days, "right") - np.searchsorted(np.sort(left), self.days, "right")
        since = np.maximum(self.entries["submitted"], self._joined)
        until = np.maximum(since, left[self.entries["learner"]])
        count = self._so_far(self._cells(since)) - self._so_far(self._cells(until))
        return np.where(count >= FEWEST_TO_COMPARE, count / np.maximum(size, 1)[:, None], 0)


class HandingIn:
    """Arrays of [row, item], none of which knows of a day after its row's."""

    def __init__(self, rows: LearnerDays, which: np.ndarray, course: int) -> None:
        self._class = everyone = rows.snapshot.once(_ClassWork, course)
        self.items, self.day = everyone.items, rows.day[which, None]
        self._today = np.searchsorted(everyone.days, rows.day[which])
        self._entry = everyone.entries_of(rows.learner[which])
        self.class_share = everyone.share[self._today]
        """The share of the class that had handed the item in. The class is all who had started and not withdrawn."""
        self.dated = self.items["due"] < NEVER
        own_due = self._own("due", NEVER)
        self.due = np.where(own_due < NEVER, own_due, np.where(self.dated, self.items["due"], everyone.usual_due))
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
        return np.append(self._class.entries[column], blank).take(self._entry)

    @cached_property
    def marks(self) -> tuple[np.ndarray, np.ndarray]:
        """The class's mean score, and how many standard deviations the learner's is above it, or NaN."""
        mean = self._class.mean_score[self._today]
        return mean, (self.score - mean) / self._class.spread[self._today]


def by_course(rows: LearnerDays) -> Iterator[tuple[np.ndarray, HandingIn]]:
    """For each course that has work: the positions of its rows, and how they stood with that work."""
    for course, which in groups(rows.course) if rows.snapshot.work else ():
        work = rows.snapshot.work.get(rows.activity.courses[course])
        if work and len(work.items["due"]):
            yield which, HandingIn(rows, which, course)


def _withdrawals(place: dict[str, int], results: Table | None) -> np.ndarray:
    """The day on which each of a course's learners withdrew, or NEVER."""
    left = np.full(len(place) + 1, NEVER)
    if results is not None:
        left[look_up(results["learner_id"], place)] = results["withdrawn"]
    return left[:-1]
