"""A learner at the end of a day: the row that every feature describes."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from stopout.activity.daily import rows_of
from stopout.activity.snapshot import Snapshot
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

    `visits` and `gap` run only from the first of these learners to the last, so a block of a course costs its share.
    """

    def __init__(self, snapshot: Snapshot, learner: np.ndarray, day: np.ndarray) -> None:
        self.snapshot, self.activity = snapshot, snapshot.activity
        self.learner, self.day = learner, day
        self._run = slice(learner.min(), learner.max() + 1) if len(learner) else slice(1)
        self._skipped = self.activity.first_visit[self._run][0]
        self.visit_span = theirs = slice(self._skipped, self.activity.last_visit[self._run][-1] + 1)
        self.visits, self.gap = rows_of(self.activity.visits, theirs), snapshot.timeline.gap[theirs]
        self.course = self.activity.learners.course[learner]
        self.first = self.activity.first_visit[learner] - self._skipped
        self._ends = {EVER: self.first}
        self.latest = self._end(0) - 1
        self.days_absent = day - self.visits.day[self.latest]
        self.tenure = day - self.visits.day[self.first] + 1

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
        return self.gap[self.latest] - self.days_absent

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
        # The running total may wrap around, which leaves differences exact.
        running = np.zeros((len(per_visit) + 1, *per_visit.shape[1:]), np.uint32)
        running[1:] = per_visit
        np.cumsum(running, axis=0, out=running)
        now = running.take(self._end(0), axis=0)
        return [(now - running.take(self._end(span), axis=0)).astype(np.int64) for span in spans]

    @cached_property
    def kinds(self) -> list[np.ndarray]:
        """[row, kind]: the counts of this week, and of all time."""
        return self.sums(self.visits.counts, WEEK, EVER)

    def seconds(self, *spans: int) -> list[np.ndarray]:
        """For each span, the effective time between the clicks that lie within it."""
        lead_in = np.pad(self.visits.lead_in, (0, 1))
        totals = self.sums(self.visits.seconds + self.visits.lead_in, *spans)
        return [
            total - lead_in[self._end(span)] * (self.days(span) > 0) for span, total in zip(spans, totals, strict=True)
        ]

    def faded(self, per_visit: np.ndarray, half_lives: np.ndarray) -> np.ndarray:
        """[series, row]: sums of per_visit [visit, series] in which a visit counts half after each half-life."""
        rates = (-1 / half_lives).astype(np.float32)
        state = per_visit.astype(np.float32)
        gaps = self.gap.astype(np.float32)
        visit, last = (
            ends[self._run] - self._skipped for ends in (self.activity.first_visit, self.activity.last_visit)
        )
        while (going := visit < last).any():  # every learner's nth visit at once
            visit, last = visit[going], last[going]
            carried = state.take(visit, axis=0) * np.exp2(gaps[visit, None] * rates)
            visit = visit + 1
            state[visit] = state.take(visit, axis=0) + carried
        return (state.take(self.latest, axis=0) * np.exp2(self.days_absent[:, None].astype(np.float32) * rates)).T
