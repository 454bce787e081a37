"""The interface of a platform's reader: what it is given (`Preview`, `Export`), and what it returns (`Query`)."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.engine.sql import literal, tidy, without_point
from stopout.engine.workspace import Workspace
from stopout.sources.batches import Query, Scan
from stopout.sources.files.preview import Preview
from stopout.sources.log import Log
from stopout.sources.tables.companions import Companions, records
from stopout.sources.times import dates
from stopout.sources.times.cells import read_days
from stopout.sources.times.clock import Clock
from stopout.sources.times.date_order import few

__all__ = ["Export", "Options", "Platform", "Preview", "Query", "Wanted"]

Wanted = Mapping[str, str | None]
"""The field behind each name that a reader's query uses, or None where the file lacks it."""

FILES_SAMPLED = 10
"""Of many files of one shape, so many show how ids and times are spelled."""
ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
LONG_ID = re.compile(r"[1-9]\d{14}(\d+)(?:\.0)?")
"""A spreadsheet keeps 15 digits of a number, and turns the rest into zeros."""


@dataclass(frozen=True)
class Export:
    """A platform's tables of one shape, from which its reader makes one query."""

    previews: Sequence[Preview]
    scan: Scan
    options: Options
    workspace: Workspace
    companions: Companions
    log: Log

    @property
    def label(self) -> str:
        """Its first file, for messages."""
        return self.previews[0].file.label

    def has(self, alias: str) -> bool:
        """Whether the files have the field."""
        return self.scan.wanted.get(alias) is not None

    def sample(self, alias: str) -> list[str]:
        """What the first records of the first files hold in a field."""
        return [value for preview in self.previews[:FILES_SAMPLED] for value in preview.values(self.scan.wanted[alias])]

    def id(self, alias: str, otherwise: str | None = None) -> str:
        """SQL for an id, or `otherwise` if there is no such field. Ids that a spreadsheet has rounded are refused."""
        if otherwise and not self.has(alias):
            return otherwise
        sample = self.sample(alias)
        if rounded := next(filter(ROUNDED_ID.fullmatch, sample), None) or self._zeroed(alias):
            raise StopoutError(
                f"A spreadsheet has rounded the ids in {self.label}, as in {rounded}. "
                "Use the file as it was exported, or import that column as text."
            )
        if any(re.fullmatch(r"\d+\.0", text) for text in sample):
            return without_point(alias)
        return tidy(f"{alias}::varchar")

    def _zeroed(self, alias: str) -> str | None:
        """An id whose last digits became zeros. One such id may be chance, so it takes two, and no long id intact."""
        ids = list(filter(LONG_ID.fullmatch, self.sample(alias)))
        cells = {text for name in self.scan.wanted for text in self.sample(name)} if ids else ()
        tails = [int(match[1]) for match in map(LONG_ID.fullmatch, cells) if match]
        return ids[0] if len(tails) > 1 and not any(tails) else None

    def detail(self, *texts: str) -> str:
        """SQL for a row's `detail`, from the texts that tell its event from others.

        DuckDB's own hash is the quickest, but may change in any release. A home compares the rows that it keeps with
        later exports, so theirs is the first half of an MD5 digest, and a change to a reader's texts needs a migration.
        """
        if not self.log.joins_others:
            return f"hash({', '.join(texts)})"
        return f"('0x' || left(md5(concat_ws(' ', {', '.join(texts)})), 16))::ubigint"

    def companion_rows(self, name: str, *columns: str) -> list[tuple]:
        """Those columns, as text, of the data set's other tables whose name matches the pattern `name`."""
        tables = self.companions.tables(self.previews[0], name, *columns)
        return [row for table in tables for row in records(table, map(table.field, columns), self.workspace)]

    def add_course_dates(self, name: str, start: str, end: str) -> None:
        """Give the log the schedules in a data set's table of courses."""
        spans = self.companion_rows(name, "course_id", start, end)
        day = read_days((cell for span in spans for cell in span[1:]), f"{name}.csv", self.options, self.workspace.db)
        self.log.schedules |= {course: Schedule(day.get(first), day.get(last)) for course, first, last in spans}

    def time(self, alias: str, clock_alias: str | None = None, utc: bool = False, newest_first: bool = False) -> str:
        """SQL for the local time that a field holds, or that a field of dates and one of clock times hold together."""
        field = self.scan.wanted[alias]
        assert field is not None
        clock = Clock(self.options.timezone, utc, self.options.date_order)
        stored = self.scan.layout.time_type(field)
        if clock_alias:
            # A spreadsheet gives a bare date a midnight, and a bare clock time a day in 1899.
            day = rf"regexp_replace({alias}::varchar, '[ T]00:00:00$', '')"
            text = rf"concat_ws(' ', {day}, regexp_replace({clock_alias}::varchar, '^1899-\S+ ', ''))"
        elif stored:
            return clock.stored(alias, stored)
        else:
            text = alias
        sample = self.sample(alias)
        dates.check_zone(sample, self.options.timezone, self.label)
        firsts = [value for preview in self.previews[FILES_SAMPLED:] for value in preview.values(field)[:2]]
        sample = list(dict.fromkeys(sample))
        # A stray row in another spelling is no reason to ask for the order or the year of the rest.
        heads = (preview.values(field) for preview in self.previews[:FILES_SAMPLED])
        if not dates.open_dates(firsts) and all(dates.open_dates(head).total() <= few(len(head)) for head in heads):
            return clock.read(text, sample)
        files = defaultdict(list)
        for file, decided in zip(self.scan.files, self._clocks(alias, field, newest_first), strict=True):
            files[replace(decided, utc=utc)].append(file.number)
        branches = (
            f"when file in {literal(numbers)} then {each.read(text, sample)}" for each, numbers in files.items()
        )
        return next(iter(files)).read(text, sample) if len(files) == 1 else f"case {' '.join(branches)} end"

    def _clocks(self, alias: str, field: str, newest_first: bool) -> list[Clock]:
        """The first rows settle most files. Only if they do not are the files read through."""
        found = heads = [dates.open_dates(preview.values(field)) for preview in self.previews]
        readings = dates.readings_of(heads, self.workspace.db)
        if not all(dates.is_plain(head, readings, self.options.date_order) for head in heads):
            found = dates.survey(self.workspace.db, self.scan.sql(), alias, len(heads))
            readings = dates.readings_of([*heads, *found], self.workspace.db)
        labels = [preview.file.label for preview in self.previews]
        return dates.decide(found, readings, labels, self.options, heads if newest_first else ())


class Platform(Protocol):
    """A module that reads one format."""

    NAME: str

    def match(self, preview: Preview, options: Options) -> Wanted | None:
        """The fields to read, if the table is of this format."""

    def plan(self, export: Export) -> Query:
        """The query for the export. It may also add to the log what other files say."""
