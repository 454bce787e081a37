"""Keeping exports, rosters, tables of courses and work in a home."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db import transaction

from stopout import sources
from stopout.activity.history import History
from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.tables import as_frame
from stopout.core.words import counted, some
from stopout.engine.workspace import Limits, open_workspace
from stopout.people.checks import check_people
from stopout.people.register import LAST_DAY, Register
from stopout.people.work_matching import MatchedWork
from stopout.sources.times import dates
from stopout.store.cache import FOLDER, on_trial
from stopout.store.forgotten import Erasures
from stopout.store.home import open_home
from stopout.store.intake import place_work, tables_of, take_in_log, with_tables
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import COURSES, ROSTER, WORK, Kept, KeptLog
from stopout.store.learners import keep_learners, on_roll
from stopout.store.parts import Part
from stopout.store.saving import changing, save_sources
from stopout.store.superseding import restated

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Added(Result):
    """What `add` took in."""

    home: Path
    rows: int
    new_rows: int
    """Those that the home did not have, and has not been told to forget."""
    tables: int
    courses: list[str]
    """All that the home now has a log of."""
    notes: list[str]

    def headline(self) -> str:
        parts = [f"{self.new_rows:,} new of {counted(self.rows, 'row')}"] * bool(self.rows)
        parts += [counted(self.tables, "table")] * bool(self.tables)
        return f"Kept {' and '.join(parts) or 'nothing'}. The home has {counted(len(self.courses), 'course')}"

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame({"course_id": np.array(self.courses, object)})


def add(log: Any = None, *, home: Path | str | None = None, progress: Progress = silent, **options: Any) -> Added:
    """Keep a `log`, `roster`, `courses` or `work` in a home, all or nothing. What the home has already counts once.

    They are given as to `predict`, and so are the other keywords, which are the fields of `Options`.
    """
    settings, has_log = options_from(options, add), not (log is None or (isinstance(log, list | tuple) and not log))
    if not has_log and all(table is None for table in (settings.roster, settings.courses, settings.work)):
        raise StopoutError("There is nothing to add. Give a log, a `roster`, `courses` or `work`.")
    with open_home(home) as opened, changing(opened), on_trial(opened.path / FOLDER):
        kept, erasures, rows, new_rows = KeptLog(opened), Erasures.of_home(), 0, 0
        settings = replace(settings, timezone=kept.timezone_for(settings.timezone))
        with open_workspace(**vars(Limits.of(settings))) as workspace:
            progress("Reading the log", None)
            read = kept.starting_point(has_log)
            if has_log:
                sources.open_log(log, settings, workspace, read)
                source, tally = take_in_log(read, kept, erasures, workspace, settings, kept.next_file)
                sources.check(tally, read)
                rows, new_rows = tally.rows, source.content["rows"]
                kept.sources += erasures.applied([source]) if new_rows else []
            else:
                dates.check_options(settings, workspace.db)
                sources.read_tables([], read, settings, workspace)
            tables = erasures.applied(tables_of(read)) if read.courses or not has_log else []
            place_work(kept.sources + tables, kept, workspace)
            kept.sources = with_tables(kept.sources, tables)
        notes, learners = list(dict.fromkeys(read.notes)), None
        if kept.files:
            with open_kept_history(kept, settings, progress=progress) as history:
                notes += _check(tables, kept, history, has_log) + history.reading_notes(LAST_DAY)
                _prepare(history)
                learners = on_roll(history.people_on(LAST_DAY), None if tables else read.courses)
        with transaction.atomic():
            save_sources(kept.sources)
            if learners:
                keep_learners(*learners)
    return Added(opened.path, rows, new_rows, len(tables), kept.courses, notes)


def _prepare(history: History) -> None:
    """Have newly finished courses remember what a list asks of them, so that the next `run` need not load them."""
    if any(isinstance(part, Part) and not part.was_asked() for part in history.population.kept):
        from stopout.outreach.forecast import forecast  # seldom needed, and slow to import
        from stopout.outreach.recipe import Recipe

        with suppress(StopoutError):  # such as that no course is running, which is for `run` to say
            forecast(history, history.last_complete_day(), Recipe(), explained=False)


def _check(tables: list[Kept], kept: KeptLog, history: History, has_log: bool) -> list[str]:
    """Refuse a new table that does not fit the log. One added alone may be of a course whose log is yet to come."""
    register, notes = history.population.register, []
    for source in tables:
        table = source.content.get("table")
        if source.kind not in (COURSES, ROSTER, WORK) or not history.people_on(LAST_DAY).seen.any():
            continue
        names = source.content["listed"] if not table else table.courses if source.kind == WORK else table.course_ids
        if not has_log and not kept.concerns(names):
            notes.append(f"The home has no log of {some(sorted(set(names)))} yet, so that table waits for one.")
        elif not table:
            check_people(register.on(), names)
        elif source.kind == ROSTER:
            # It may know people only by what an earlier roster says of them, such as their addresses.
            rows = history.people_on(LAST_DAY).rows
            if not (history.log.roster and (restated(history.log.roster, table)[rows[rows >= 0]] >= 0).any()):
                check_people(Register(register.census, table).on(), ())
        else:
            MatchedWork(table, register).check(register.on())
    return notes
