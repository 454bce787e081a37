"""A home's history, from the counts that it keeps. It equals what reading all of the home's rows would give."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from stopout import sources
from stopout.activity.daily import Activity
from stopout.activity.history import RECOUNTS_KEPT, History, Population
from stopout.activity.snapshots import is_resting
from stopout.core import events
from stopout.core.days import day_number
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.schedule import Schedule
from stopout.core.words import some
from stopout.engine import cluster
from stopout.engine.shards import Local, Shards
from stopout.engine.workspace import Limits, Workspace, open_workspace
from stopout.people.register import LAST_DAY
from stopout.sources.loading import BYTES_PER_ROW_COUNTED
from stopout.store.cache import FOLDER, Entries, drop_others
from stopout.store.kept_log import KeptLog
from stopout.store.parts import Part, Span, divide, index_in, keep_division, survey


@contextmanager
def open_kept_history(
    kept: KeptLog, options: Options, as_of: date | None = None, progress: Progress = silent, *, load_all: bool = False
) -> Iterator[History]:
    """As `open_history`, but it counts only the courses with new rows, and loads only those that are not finished.

    `load_all` is for questions that are never asked twice, whose answers finished courses should not keep.
    """
    with (
        threadpool_limits(1, "blas"),
        open_workspace(**vars(Limits.of(options))) as workspace,
        cluster.connect(options.scheduler) if options.scheduler else nullcontext() as client,
    ):
        progress("Counting each learner's days", None)
        log, limits = kept.open(workspace), replace(workspace.limits, scratch=workspace.scratch)
        if client:
            cluster.check_workers(client, [workspace.scratch, kept.home.events])
            limits = replace(limits, threads=options.threads or 1)
        folder = kept.home.path / FOLDER
        of_files = {file: Entries.about(folder, Path(file).name) for file in kept.files}
        tally, spans = _surveyed(of_files, workspace)
        sources.check(tally, log)
        parts = divide(spans, kept.rows(), folder, limits)
        # A part's count uses every thread that it is given, so one machine counts one part at a time.
        place: Shards = cluster.OnCluster(client, []) if client else Local([])
        today = day_number(as_of) if as_of else min(day_number(date.today()), max(part.last_day for part in parts))
        _end_unpulled(log, kept.pulled_to(), spans, today)

        def population_of(chosen: Sequence[Part]) -> Population:
            censuses = place.with_shards(chosen).gather(Part.census)
            population = Population.of(log, censuses, place)
            finished = [part for part in chosen if not load_all and is_resting(part, today, log.schedules)]
            everyone = _loaded([part for part in chosen if part not in finished], place, workspace)
            return replace(population, everyone=everyone, kept=finished)

        @lru_cache(RECOUNTS_KEPT)
        def recount(day: int) -> Population:
            return population_of([part.on(day) for part in parts])

        last_day = LAST_DAY if as_of is None else day_number(as_of)
        history = History(log, tally, population_of(parts), recount, workspace.limits.threads, last_day)
        history.check()
        yield history
        # Only now, since what is refused must leave the earlier counts as they were.
        keep_division(parts, folder)
        drop_others(folder, [index_in(folder), *of_files.values(), *(part.entries for part in parts)])


def _end_unpulled(
    log: sources.Log, pulled_to: Mapping[str, date], spans: Mapping[str, Sequence[Span]], today: int
) -> None:
    """End the courses that are no longer pulled, once the others have a whole day that they lack."""
    others = [span.last_day for course in spans.keys() - pulled_to.keys() for span in spans[course]]
    newest = min(today, max(others, default=0))
    ended = {course: day for course, day in pulled_to.items() if day_number(day) + 1 < newest}
    for course, day in ended.items():
        plan = log.schedules.get(course, Schedule())
        log.schedules[course] = replace(plan, end=min(day, plan.end or day))
    if ended:
        courses = some([f"{course} ({day})" for course, day in sorted(ended.items())])
        log.notes.append(f"No longer pulled, and so taken to have ended: {courses}.")


def _surveyed(of_files: Mapping[str, Entries], workspace: Workspace) -> tuple[events.Tally, dict[str, list[Span]]]:
    """The tally of the home's rows, and where each course has some."""
    tallies, spans = [], defaultdict(list)
    for file, entries in of_files.items():
        tally, courses = entries.remembered("survey", partial(survey, file, workspace))
        tallies.append(tally)
        for course, span in courses.items():
            spans[course].append(span)
    return events.combined(tallies), {c: each for c, each in spans.items() if any(span.has_people for span in each)}


def _loaded(parts: Sequence[Part], place: Shards, workspace: Workspace) -> Shards[Activity]:
    if not isinstance(place, Local):
        return place.with_shards(parts).map(Part.load)
    limits = workspace.limits
    if len(parts) == 1:
        return Local(parts[0].load().split(limits.threads), limits.threads)
    fits = sum(part.rows.counted for part in parts) * BYTES_PER_ROW_COUNTED <= limits.memory
    return Local(parts, limits.threads, None if fits else workspace.scratch).map(Part.load)
