"""A learner at the end of a day: the row that every feature describes."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from stopout.activity.daily import Visits, rows_of
from stopout.activity.lookup import ranges, tabulated
from stopout.activity.snapshot import Snapshot
from stopout.core.caching import cached_property
from stopout.core.days import NEVER, WEEK

LEARNERS_PER_BLOCK = 1 << 14
EVER = NEVER
"""As a number of days to look back: since the learner's first visit."""


def learner_blocks(learner: np.ndarray) -> list[slice]:
    """At least one run of sorted rows. Blocks keep a huge course's working arrays small, and let threads share it."""
    starts = np.flatnonzero(np.diff(learner // LEARNERS_PER_BLOCK)) + 1
    return [slice(*ends) for ends in pairwise([0, *starts, len(learner)])]


class LearnerDays:
    """Some learners, each on a day on or after their first visit, with sums over what they had done by then.

    `visits` holds only these learners' visits, so a few rows cost little however large the log is.
    """

    def __init__(self, snapshot: Snapshot, learner: np.ndarray, day: np.ndarray) -> None:
        self.snapshot, self.activity = snapshot, snapshot.activity
        self.learner, self.day = learner, day
        self.course = self.activity.learners.course[learner]
        self.people, self.person = np.unique(learner, return_inverse=True)
        """Each of the learners once, and each row's position among them."""
        first, last = self.activity.first_visit[self.people], self.activity.last_visit[self.people]
        self._visits_each = last - first + 1
        self._firsts = np.cumsum(self._visits_each) - self._visits_each
        self._skipped = (first - self._firsts)[self.person]
        self.first = self._firsts[self.person]
        self._ends = {EVER: self.first}
        self.latest = self._end(0) - 1
        """The position in `visits` of each row's last visit up to its day, as `first` is of its learner's first."""
        self.days_absent = day - self.activity.visits.day[self.latest + self._skipped]
        self.tenure = day - self.activity.visits.day[first][self.person] + 1

    @cached_property
    def own_visits(self) -> slice | np.ndarray:
        """Where `visits` lie among all of the snapshot's."""
        return ranges(self.activity.first_visit[self.people], self.activity.last_visit[self.people] + 1)

    @cached_property
    def visits(self) -> Visits:
        """All of these learners' visits, those after a row's day included."""
        return rows_of(self.activity.visits, self.own_visits)

    @cached_property
    def slot(self) -> np.ndarray:
        """Each row's place in the arrays of the snapshot's timeline."""
        return self.snapshot.timeline.slot(self.course, self.day)

    @property
    def course_ids(self) -> np.ndarray:
        """Each row's course, as the log names it."""
        return self.activity.courses[self.course]

    @property
    def learner_ids(self) -> np.ndarray:
        """Each row's learner, as the log names them."""
        return self.activity.learners.id[self.learner]

    @property
    def dates(self) -> np.ndarray:
        """Each row's day as a NumPy date."""
        return self.day.astype("datetime64[D]")

    @property
    def days_to_next_visit(self) -> np.ndarray:
        """For labels alone, since it looks ahead. It is about NEVER where the snapshot shows no later visit."""
        return self.snapshot.timeline.gap[self.latest + self._skipped] - self.days_absent

    @property
    def without_breaks(self) -> "LearnerDays":
        """The same rows, on a calendar with the breaks cut out."""
        if (snapshot := self.snapshot.without_breaks) is None:
            return self
        return LearnerDays(snapshot, self.learner, self.snapshot.teaching_day[self.slot])

    def _end(self, days_ago: int) -> np.ndarray:
        """The position just after each row's last visit that is at least `days_ago` days old."""
        if days_ago not in self._ends:
            self._ends[days_ago] = self.activity.visits_through(self.learner, self.day - days_ago) - self._skipped
        return self._ends[days_ago]

    def days(self, span: int, ago: int = 0) -> np.ndarray:
        """Active days among the `span` days that ended `ago` days before."""
        return self._end(ago) - self._end(min(span + ago, EVER))

    def sums(self, per_visit: np.ndarray, *spans: int) -> list[np.ndarray]:
        """For each span, the sums of whole numbers [visit, ...] over the visits of that many last days."""
        if per_visit.ndim > 1:  # NumPy sums one column many times quicker than it sums whole rows
            by_column = np.array([self.sums(column, *spans) for column in np.moveaxis(per_visit, 1, 0)])
            return list(np.moveaxis(by_column, 0, 2))
        # The running total may wrap around, which leaves differences exact.
        running = np.zeros(len(per_visit) + 1, np.uint32)
        running[1:] = per_visit
        np.cumsum(running, out=running)
        now = running.take(self._end(0))
        return [(now - running.take(self._end(span))).astype(np.int64) for span in spans]

    @cached_property
    def kinds(self) -> list[np.ndarray]:
        """[row, kind]: the counts of this week, and of all time."""
        return self.sums(self.visits.counts, WEEK, EVER)

    def seconds(self, *spans: int) -> list[np.ndarray]:
        """For each span, the effective time between the clicks that lie within it."""
        totals = self.sums(self.visits.seconds + self.visits.lead_in, *spans)
        return [
            total - self.visits.lead_in.take(self._end(span), mode="clip") * (self.days(span) > 0)
            for span, total in zip(spans, totals, strict=True)
        ]

    def faded(self, amounts: Callable[[np.ndarray], np.ndarray], half_lives: np.ndarray) -> np.ndarray:
        """[series, row]: sums in which a visit counts half after each half-life.

        `amounts` turns visits' numbers of actions into what they add, as [visit, series].
        """
        rates = (-1 / half_lives).astype(np.float32)

        def left_after(days: np.ndarray) -> np.ndarray:
            return np.exp2(days[:, None].astype(np.float32) * rates)

        # All learners' nth visits are taken at once. With the keenest learners first, each step is a slice of the last.
        keenest = np.argsort(-self._visits_each, kind="stable")
        sizes = len(keenest) - np.cumsum(np.bincount(self._visits_each))[:-1]
        starts = np.cumsum(sizes) - sizes
        step = np.arange(len(sizes)).repeat(sizes)
        visit = self._firsts[keenest].take(np.arange(len(step)) - starts.repeat(sizes)) + step
        state = tabulated(amounts, self.visits.actions.take(visit))
        left = tabulated(left_after, np.diff(self.visits.day, prepend=self.visits.day[:1]).clip(0).take(visit))
        for before, start, size in zip(starts.tolist(), starts[1:].tolist(), sizes[1:].tolist(), strict=False):
            state[start : start + size] += state[before : before + size] * left[start : start + size]
        latest = starts[self.latest - self.first] + np.argsort(keenest)[self.person]
        return (state.take(latest, axis=0) * tabulated(left_after, self.days_absent)).T
