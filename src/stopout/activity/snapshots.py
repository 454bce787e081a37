"""One day's snapshots of all of a log's shards, in which finished courses need not be worked through again."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from stopout.activity.daily import Activity
from stopout.activity.snapshot import EarlierRun, Snapshot, snapshot_on
from stopout.activity.timeline import MARGIN
from stopout.core.days import NEVER, day_number
from stopout.core.schedule import Schedule
from stopout.core.tables import Table
from stopout.core.work import Coursework
from stopout.engine.shards import Local, Result, Shards
from stopout.people.results import without_outcomes


@dataclass(frozen=True)
class Known:
    """What is known on one day beside the activity, by course."""

    set_apart: Mapping[str, Collection[str]]
    """The ids whose activity is no learner's."""
    schedules: Mapping[str, Schedule]
    work: Mapping[str, Coursework] = field(default_factory=dict)
    results: Mapping[str, Table] = field(default_factory=dict)
    earlier_runs: Mapping[str, Sequence[EarlierRun]] = field(default_factory=dict)

    def of(self, courses: Collection[str]) -> "Known":
        """The part about some courses."""
        return Known(*({course: each[course] for course in courses if course in each} for each in vars(self).values()))


class KeptActivity(Protocol):
    """A shard of activity that is loaded only when it is needed."""

    @property
    def courses(self) -> Collection[str]:
        """The ids of its courses."""

    @property
    def last_day(self) -> int:
        """The day of its last visit."""

    def load(self) -> Activity:
        """Everyone's activity."""

    def remembered(self, question: object, answer: Callable[[], Result]) -> Result:
        """What `answer` gave when an equal question was asked before, or else what it gives now."""


def is_resting(shard: KeptActivity, day: int, schedules: Mapping[str, Schedule]) -> bool:
    """Whether a shard's timelines and declared dates all lie before `day`, so that later days' snapshots are alike."""
    plans = (schedules[course] for course in shard.courses if course in schedules)
    dates = (each for plan in plans for each in (plan.start, plan.end) if each)
    return max([shard.last_day + MARGIN, *map(day_number, dates)]) < day


@dataclass(frozen=True)
class Resting:
    """Shards in which no course is running, each with what is known of it."""

    shards: Shards[tuple[KeptActivity, Known]] = field(default_factory=lambda: Local([]))
    day: int = 0
    threads_each = 1

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        """`function(snapshot, *arguments)` of each shard, as it was on the first day that it was asked for."""
        return self.shards.gather(_recalled, self.day, function, arguments)


@dataclass(frozen=True)
class Snapshots:
    """All that was known at the end of the day `as_of`."""

    as_of: int
    schedules: Mapping[str, Schedule]
    awake: Shards[Snapshot]
    """Every running course is in these."""
    resting: Resting = field(default_factory=Resting)

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        """`function(snapshot, *arguments)` of every shard. For a finished course, it must not depend on the day."""
        return self.awake.gather(function, *arguments) + self.resting.gather(function, *arguments)


def _recalled(shard: tuple[KeptActivity, Known], day: int, function: Callable[..., Any], arguments: tuple) -> Any:
    kept, known = shard

    def answer() -> Any:
        snapshot = snapshot_of(kept.load(), day, known)
        return snapshot and function(snapshot, *arguments)

    return kept.remembered((known, function, arguments), answer)


def snapshot_of(everyone: Activity, day: int, known: Known) -> Snapshot | None:
    """One shard's snapshot, or None if no learner had come. A course has no outcomes until it has ended."""
    snapshot = snapshot_on(of_learners(everyone, day, known.set_apart), day, known.schedules)
    if snapshot is None:
        return None
    known, results = known.of(snapshot.activity.courses.tolist()), {}
    for course, table in known.results.items():
        table = without_outcomes(table) if table["outcome"].any() and not snapshot.has_ended(course) else table
        if says_anything(table):
            results[course] = table
    return replace(snapshot, work=known.work, results=results, earlier_runs=known.earlier_runs)


def of_learners(everyone: Activity, day: int, set_apart: Mapping[str, Collection[str]]) -> Activity:
    """The activity up to `day`, without the ids that are set apart in each course, such as staff."""
    people, kept = everyone.learners, np.ones(len(everyone.learners.id), bool)
    starts = np.searchsorted(people.course, np.arange(len(everyone.courses) + 1))
    for number, course in enumerate(everyone.courses.tolist()):
        if others := set_apart.get(course):
            rows = slice(starts[number], starts[number + 1])
            kept[rows] = [person not in others for person in people.id[rows].tolist()]
    return everyone.until(day, kept)


def says_anything(results: Table) -> bool:
    """Whether a course's `RESULTS` have any withdrawal or outcome."""
    return bool((results["withdrawn"] < NEVER).any() or results["outcome"].any())
