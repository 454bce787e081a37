"""A home's courses in parts, whose daily activity is counted once and then continued with each new day.

Running courses share parts, and so do finished ones. A week's rows then leave the finished courses' counts as they are.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from pathlib import Path

from stopout.activity.aggregate import aggregate
from stopout.activity.continuing import continued
from stopout.activity.daily import Activity
from stopout.activity.timeline import MARGIN
from stopout.core import events
from stopout.core.days import day_date, day_number
from stopout.core.settling import settle
from stopout.engine.shards import Result
from stopout.engine.workspace import Limits, Workspace, open_workspace
from stopout.people.census import FROM_THE_START, Census, sql_day, take_census
from stopout.sources.loading import rows_per_part
from stopout.store.cache import Entries
from stopout.store.kept_log import KeptRows

# Any other row is left out whatever else comes, so it changes no count.
_COURSES = f"""
    select course_id, count(*), min(day), max(day), bool_or(left_out is null or sign is not null)
    from (select *, if(time is null, {FROM_THE_START}, {sql_day("time")}) as day from rows_read)
    where course_id is not null and (left_out is null or sign is not null or name is not null or event_id is not null)
    group by course_id
"""


@dataclass(frozen=True)
class Span:
    """The rows of a course in one file, and the days that they lie between."""

    file: str
    rows: int
    first_day: int
    last_day: int
    has_people: bool


@dataclass(frozen=True)
class Counted:
    """What a part was counted from, and the subject under which its counts are kept."""

    courses: tuple[str, ...]
    files: tuple[str, ...]
    subject: str


def survey(file: str, workspace: Workspace) -> tuple[events.Tally, dict[str, Span]]:
    """The tally of one of the home's files, and what it has of each course."""
    events.attach(workspace.db, [file])
    courses = {course: Span(Path(file).name, *facts) for course, *facts in workspace.db.sql(_COURSES).fetchall()}
    tally = events.tally(workspace.db)
    workspace.db.execute("drop view rows_read")
    return tally, courses


@dataclass(frozen=True)
class Part:
    """Some whole courses of a home. It is a `KeptActivity`."""

    courses: tuple[str, ...]
    last_day: int
    rows: KeptRows
    entries: Entries
    limits: Limits
    earlier: Sequence[Entries] = ()
    """Those of the parts that its courses were in before."""
    new_from: int = FROM_THE_START
    """The first day with rows that those parts lack."""
    day: int | None = None
    """The day to which it is counted, where later rows have changed what was known then."""

    def census(self) -> Census:
        """Its people."""
        return self.remembered("census", lambda: self._count()[1])

    def on(self, day: int) -> "Part":
        """The part as it stood at the end of a day."""
        return replace(self, day=day, earlier=()) if any(day < until for _, until in self.census().rewritten) else self

    def load(self) -> Activity:
        return self.remembered("activity", lambda: self._count()[0])

    def remembered(self, question: object, answer: Callable[[], Result]) -> Result:
        return self.entries.remembered(self._dated(question), answer)

    def was_asked(self) -> bool:
        """Whether it remembers anything beside its census and activity."""
        return len(self.entries) > len(("census", "activity"))

    def _dated(self, question: object) -> object:
        return question if self.day is None else (question, self.day)

    def _count(self) -> tuple[Activity, Census]:
        """Take the census afresh, since any row can change who is who. Count only the days that may have changed."""
        with open_workspace(**vars(self.limits)) as workspace:
            self.rows.attach(workspace.db)
            settle(workspace.db, None if self.day is None else day_date(self.day))
            census = take_census(workspace.db, self.rows.query.staff)
            day = min([self.new_from, *(since for since, until in census.rewritten if until >= self.new_from)])
            earlier = [each.recall("activity") for each in self.earlier if day > FROM_THE_START]
            if earlier and all(earlier):
                activity = continued(earlier, aggregate(workspace, census, since=day_date(day - 1)), day)
            else:
                activity = aggregate(workspace, census)
        return self.entries.keep(self._dated("activity"), activity), self.entries.keep(self._dated("census"), census)


def divide(spans: Mapping[str, Sequence[Span]], rows: KeptRows, folder: Path, limits: Limits) -> list[Part]:
    """The courses in parts: those of last time that have no new rows, and new ones for the rest."""
    paths, index = {Path(file).name: file for file in rows.files}, index_in(folder)
    last_time: list[Counted] = [each for each in index.recall("parts", []) if paths.keys() >= set(each.files)]
    counted_in = {course: each for each in last_time for course in each.courses}

    def part(courses: tuple[str, ...]) -> Part:
        theirs = [(span, counted_in.get(course)) for course in courses for span in spans[course]]
        names, first_day = sorted({span.file for span, _ in theirs}), min(span.first_day for span, _ in theirs)
        last_day, count = max(span.last_day for span, _ in theirs), sum(span.rows for span, _ in theirs)
        since = day_date(first_day) if first_day > FROM_THE_START else None
        return Part(
            courses,
            last_day,
            replace(rows, files=[paths[name] for name in names], courses=courses, since=since, counted=count),
            Entries.about(folder, (courses, names, rows.query.staff)),
            limits,
            [Entries(folder, subject) for subject in {then.subject for _, then in theirs if then}],
            min([last_day, *(span.first_day for span, then in theirs if not (then and span.file in then.files))]),
        )

    before = [part(each.courses) for each in last_time if spans.keys() >= set(each.courses)]
    parts = [each for each in before if each.entries.has("census")]
    last_days = {course: max(span.last_day for span in each) for course, each in spans.items()}
    left = sorted(spans.keys() - {course for each in parts for course in each.courses})
    # A stray row in the future must not put running courses in one part with finished ones.
    newest = min(max(last_days.values(), default=0), day_number(date.today()))
    for _, alike in groupby(
        sorted(left, key=last_days.__getitem__), lambda course: last_days[course] + MARGIN >= newest
    ):
        sizes = {course: sum(span.rows for span in spans[course]) for course in alike}
        parts += map(part, _in_shares(sizes, rows_per_part(limits)))
    return parts


def keep_division(parts: Sequence[Part], folder: Path) -> None:
    """Record the parts, once they are counted, for the next `divide`."""
    counted = [Counted(p.courses, tuple(Path(file).name for file in p.rows.files), p.entries.subject) for p in parts]
    if index_in(folder).recall("parts") != counted:
        index_in(folder).keep("parts", counted)


def index_in(folder: Path) -> Entries:
    """Where the last division is kept."""
    return Entries.about(folder, "index")


def _in_shares(sizes: Mapping[str, int], most_rows: int) -> list[tuple[str, ...]]:
    """The courses in their order, in groups of about equal size."""
    total, before = sum(sizes.values()), 0
    shares, count = defaultdict(list), -(-total // most_rows)
    for course, size in sizes.items():
        shares[before * count // total].append(course)
        before += size
    return [tuple(sorted(courses)) for courses in shares.values()]
