"""What the model learns from: learners on past days whose next week the log covers."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import WEEK
from stopout.engine.shards import Shards, in_threads
from stopout.feature_groups.learner_days import LearnerDays, learner_blocks
from stopout.feature_groups.matrix import Matrix, feature_matrix

MOST_EXAMPLES = 30_000
# Every weekday gives an example while a learner is active. Later ones thin out, since they say nearly the same.
DAYS_ABSENT = (*range(WEEK), 7, 9, 12, 16, 22, 30, 45, 80, 150, 300)
LAPSED_CHANCE = 0.15


@dataclass(frozen=True)
class Examples:
    """A sample in the order of `ticket`, so that its first rows are a sample too."""

    features: Matrix
    absent: np.ndarray
    day: np.ndarray
    course: np.ndarray
    """A checksum of the course's id."""
    ticket: np.ndarray
    """Evenly spread from 0 to 1 among active learners, and a function of the example alone."""

    def rows(self, which: np.ndarray) -> "Examples":
        return Examples(
            self.features.rows(which), self.absent[which], self.day[which], self.course[which], self.ticket[which]
        )

    @property
    def weight(self) -> float:
        """What an example is worth. A learner's seven cuts of one week tell about as much as one does."""
        return 1 / (1 + (WEEK - 1) * min(self.ticket.max(), 1))


def gather_examples(snapshots: Shards[Snapshot], most: int = MOST_EXAMPLES) -> Examples:
    """The examples with the lowest tickets. However courses are split into shards, the same ones win."""
    # Somewhat more than enough fall under this limit, so no shard describes many that will lose.
    candidates = sum(snapshots.gather(_active_candidates))
    limit = 1.05 * most / candidates if candidates > most else np.inf
    parts = [block for blocks in snapshots.gather(_draw, limit, most, snapshots.threads_each) for block in blocks]
    features = Matrix(parts[0].features.names, np.hstack([part.features.values for part in parts]))
    columns = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("absent", "day", "course", "ticket")
    )
    merged = Examples(features, *columns)
    # Equal tickets are told apart by content, never by the order in which the shards came.
    order = np.lexsort((merged.course, features["class_active_days"], features["actions_ever"], merged.ticket))
    return merged.rows(order[:most])


def _usable(snapshot: Snapshot) -> np.ndarray:
    """For each slot. An unsettled day's features would draw on later days, so it gives no examples."""
    return snapshot.ordinary_week_follows & ~snapshot.breaks.unsettled


def _active_candidates(snapshot: Snapshot) -> int:
    return int(snapshot.timeline.active[_usable(snapshot)].sum())


def _draw(snapshot: Snapshot, limit: float, most: int, threads: int) -> list[Examples]:
    activity, timeline, usable = snapshot.activity, snapshot.timeline, _usable(snapshot)
    visits, learners = activity.visits, activity.learners
    seat = np.arange(len(learners.course)) - np.searchsorted(learners.course, learners.course)
    seed = _scramble((seat[visits.learner] << 40) + (visits.day.astype(np.int64) << 20) + visits.actions)
    room = np.minimum(timeline.gap, timeline.last_day[activity.visit_course] - visits.day + 1)
    found, still = [], np.arange(len(room))
    for days in DAYS_ABSENT:
        still = still[room[still] > days]
        visit = still[usable[timeline.slot(activity.visit_course[still], visits.day[still] + days)]]
        ticket = _scramble(seed[visit] + np.uint64(days)) / (2.0**64 * (1 if days < WEEK else LAPSED_CHANCE))
        under = np.flatnonzero(ticket <= limit)
        found.append((visit[under], np.full(len(under), days, np.int32), ticket[under]))
    visit, absent, ticket = map(np.concatenate, zip(*found, strict=True))
    won = np.flatnonzero(ticket <= (np.partition(ticket, most)[most] if len(ticket) > most else np.inf))
    won = won[np.argsort(visit[won], kind="stable")]
    learner, day, ticket = visits.learner[visit[won]], visits.day[visit[won]] + absent[won], ticket[won]
    course = checksums(activity.courses)[learners.course[learner]]

    def described(rows: slice) -> Examples:
        then = LearnerDays(snapshot, learner[rows], day[rows])
        return Examples(feature_matrix(then), then.absent_next_week, day[rows], course[rows], ticket[rows])

    return in_threads(described, learner_blocks(learner), threads)


def checksums(courses: Iterable[str]) -> np.ndarray:
    """A number for each course that is the same in every shard and every run."""
    return np.array([crc32(name.encode()) for name in courses], np.int64)


def _scramble(numbers: np.ndarray) -> np.ndarray:
    """Whole numbers that look random and depend on `numbers` alone."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(31)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))
