"""From the files that a user names to the daily activity of learners, as it was known on any day."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from operator import itemgetter
from threading import Lock
from typing import Any

from threadpoolctl import threadpool_limits

from stopout.activity.aggregate import IDLE_SECONDS, aggregate
from stopout.activity.daily import Activity
from stopout.activity.last_day import LastVisits, last_complete_day, last_visits, visits_after
from stopout.activity.snapshot import Snapshot, earlier_runs
from stopout.activity.snapshots import (
    KeptActivity,
    Known,
    Resting,
    Snapshots,
    is_resting,
    of_learners,
    says_anything,
    snapshot_of,
)
from stopout.core.days import NEVER, day_date, day_number
from stopout.core.errors import StopoutError
from stopout.core.events import Tally
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.schedule import Schedule
from stopout.core.tables import Table
from stopout.core.work import Coursework
from stopout.engine.shards import Local, Shards
from stopout.people.census import Census, take_census
from stopout.people.checks import check_people
from stopout.people.courses import overlaid
from stopout.people.coursework import WorkRecord
from stopout.people.notes import full_tally, later_staff_notes, people_notes, rows_note
from stopout.people.register import LAST_DAY, Register, Roll
from stopout.people.results import results_of, without_outcomes
from stopout.sources import Log
from stopout.sources.loading import LogPart, LogParts, open_parts, register_of, settled_on

RECOUNTS_KEPT = 2
"""Each is as large as the log's daily activity."""


@dataclass(frozen=True)
class Population:
    """Everyone's daily activity, staff included, and the register that says who is a learner."""

    everyone: Shards[Activity]
    register: Register
    work: WorkRecord
    kept: Sequence[KeptActivity] = ()
    """Further shards, whose courses have finished."""

    @classmethod
    def of(cls, log: Log, censuses: Sequence[Census], everyone: Shards[Activity]) -> "Population":
        """That of a log whose parts have been counted."""
        register = register_of(censuses, log)
        return cls(everyone, register, WorkRecord(register, log.work, log.unnamed_since(), log.materials))

    def snapshots(self, day: int, known: Known) -> Snapshots:
        """The snapshot of each shard on a day."""
        resting = [shard for shard in self.kept if is_resting(shard, day, known.schedules)]
        awake = self.everyone.and_also([shard.load() for shard in self.kept if shard not in resting])
        asleep = self.everyone.with_shards([(shard, known.of(shard.courses)) for shard in resting])
        return Snapshots(day, known.schedules, awake.map(snapshot_of, day, known), Resting(asleep, day))


@dataclass(frozen=True)
class History:
    """A log that has been read. What it gives for a day is what it would give had it been read only to that day."""

    log: Log
    tally: Tally
    population: Population
    recount: Callable[[int], Population]
    """Counts the stored rows again, for a day whose events a later row has changed."""
    threads: int = 1
    last_day: int = LAST_DAY
    """The day to which the log was read."""
    lane_threads: int | None = None
    """The threads that one job may use, where several run side by side."""

    def _population_on(self, day: int) -> Population:
        rewritten = any(since <= day < until for since, until in self.population.register.census.rewritten)
        population = self.recount(day) if rewritten else self.population
        if self.lane_threads and isinstance(population.everyone, Local):
            return replace(population, everyone=replace(population.everyone, threads=self.lane_threads))
        return population

    def people_on(self, day: int) -> Roll:
        """Who was a learner, staff or withdrawn at the end of `day`."""
        return self._population_on(day).register.on(day)

    def snapshots(self, as_of: int) -> Snapshots:
        """The learners' activity, work and results as they were known at the end of `as_of`."""
        population = self._population_on(as_of)
        roll = population.register.on(as_of)
        work, results = population.work.on(roll), results_of(roll) if roll.has_results else {}
        results = {course: table for course, table in results.items() if says_anything(table)}
        schedules = _with_due_dates(self.log.schedules, work)
        known = Known(roll.set_apart, schedules, work, results, earlier_runs(schedules, results, as_of))
        return population.snapshots(as_of, known)

    def work_on(self, day: int) -> dict[str, Coursework]:
        """The work of each course that has any, as it was known at the end of `day`."""
        return self._population_on(day).work.on(self.people_on(day))

    def results_on(self, day: int) -> dict[str, Table]:
        """Each course's `RESULTS` at the end of `day`, with those who never came. Only ended courses have outcomes."""
        everyone = {course: without_outcomes(table) for course, table in results_of(self.people_on(day)).items()}
        if self.people_on(day).has_results:
            for results in self.snapshots(day).gather(_results):
                everyone |= results
        return everyone

    def check(self) -> None:
        """Raise if the log, the roster and the other tables cannot be about the same people and courses."""
        roll = self.people_on(self.last_day)
        check_people(roll, self.log.listed_courses)
        for table in self.population.work.tables if roll.seen.any() else ():
            table.check(roll)

    @cached_property
    def activity(self) -> Shards[Activity]:
        """The activity of those who were learners at the end of what was read."""
        everyone = self.population.everyone.and_also([shard.load() for shard in self.population.kept])
        return everyone.map(of_learners, LAST_DAY, self.people_on(self.last_day).set_apart)

    def visits_after(self, day: int) -> int:
        """How many of the learners' visits came after `day`."""
        later = self.population.everyone.and_also([each.load() for each in self.population.kept if each.last_day > day])
        return sum(later.gather(_visits_after, day, self.people_on(self.last_day).set_apart))

    def reading_notes(self, day: int, courses: Collection[str] | None = None) -> list[str]:
        """What was read and left out, and who was taken for what on `day`. They may quote ids, names and files.

        What a roster or a table of courses lacks is counted only in `courses`, or by default in all.
        """
        log, then, in_the_end = self.log, self.people_on(day), self.people_on(self.last_day)
        on_rows = rows_note(full_tally(self.tally, in_the_end), log.files, log.formats)
        on_people = people_notes(then, log.schedules if log.listed_courses else None, courses)
        on_work = dict.fromkeys(self._population_on(day).work.notes(then))
        return [on_rows, *log.notes_on(day), *on_people, *on_work, *later_staff_notes(then, in_the_end)]

    def in_lanes(self, most: int) -> tuple[int, "History"]:
        """How many jobs may run side by side, and this history with one job's share of the threads."""
        everyone = self.population.everyone
        if not isinstance(everyone, Local):
            return min(most, self.threads), self
        lanes = min(most, everyone.threads)
        return lanes, replace(self, lane_threads=everyone.threads // lanes, threads=everyone.threads // lanes)

    def last_complete_day(self) -> int:
        """The last day that the log holds in full, which is what `as_of` means when it is not given."""
        known = Known(self.people_on(self.last_day).set_apart, self.log.schedules)
        latest = self.population.snapshots(LAST_DAY, known).gather(_last_visits)
        if not latest:
            raise StopoutError("The log holds no learner activity: everyone in it is staff. See stopout inspect.")
        return last_complete_day(latest, self.tally.newest)


@contextmanager
def open_history(
    log: Any, options: Options, as_of: date | None = None, progress: Progress = silent
) -> Iterator[History]:
    """Read a log up to `as_of`, and refuse it if it is broken or contradicts the roster."""
    # Threads go to the shards. BLAS's own would only fight them, and would make sums depend on their number.
    with threadpool_limits(1, "blas"), open_parts(log, options, as_of, progress) as parted:
        progress("Counting each learner's days", None)
        history = history_of(parted, as_of, shards=parted.workspace.limits.threads)
        history.check()
        if not history.population.register.census.rewritten:  # only `recount` would need them
            parted.discard_rows()
        yield history


def history_of(
    parted: LogParts, as_of: date | None = None, idle_seconds: int = IDLE_SECONDS, shards: int = 1
) -> History:
    """The history of a log that was read up to `as_of`. One that is in one piece is split for `shards` threads."""
    threads, lock = parted.workspace.limits.threads, Lock()

    def count(parts: Shards[LogPart]) -> Population:
        both = parts.map(counted, parted.log.may_have_staff, idle_seconds)
        everyone: Shards[Activity] = both.map(itemgetter(0))
        if parted.in_one_piece:
            everyone = Local(everyone.gather(Activity.split, shards)[0], threads)
        return Population.of(parted.log, both.gather(itemgetter(1)), everyone)

    @lru_cache(RECOUNTS_KEPT)
    def recount(day: int) -> Population:
        # A log in one piece has one database, which the weeks of a backtest would otherwise settle at once.
        with lock:
            return count(parted.parts.map(settled_on, day_date(day)))

    last_day = LAST_DAY if as_of is None else day_number(as_of)
    return History(parted.log, parted.tally, count(parted.parts), recount, threads, last_day)


def counted(part: LogPart, may_have_staff: bool, idle_seconds: int) -> tuple[Activity, Census]:
    with part.open() as workspace:
        census = take_census(workspace.db, may_have_staff)
        return aggregate(workspace, census, idle_seconds), census


def _results(snapshot: Snapshot) -> Mapping[str, Table]:
    return snapshot.results


def _visits_after(everyone: Activity, day: int, set_apart: Mapping[str, set[str]]) -> int:
    return visits_after(of_learners(everyone, LAST_DAY, set_apart), day)


def _last_visits(snapshot: Snapshot) -> LastVisits | None:
    return last_visits(snapshot.activity, snapshot.schedules)


def _with_due_dates(schedules: Mapping[str, Schedule], work: Mapping[str, Coursework]) -> dict[str, Schedule]:
    """The schedules, with the work's due dates as the deadlines of each course that was given none."""
    result = dict(schedules)
    for course, coursework in work.items():
        if days := sorted(set(coursework.items["due"].tolist()) - {NEVER}):
            result[course] = overlaid(Schedule(deadlines=tuple(map(day_date, days))), result.get(course, Schedule()))
    return result
