"""A home's courses in parts, each of which is counted once and again only when it gets new rows.

Running courses share parts, and so do finished ones. A week's rows then leave the finished courses' counts as they are.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from stopout.activity.aggregate import aggregate
from stopout.activity.daily import Activity
from stopout.activity.timeline import MARGIN
from stopout.core import events
from stopout.core.days import NEVER, day_date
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
    """The rows of a course in some files, and the days that they lie between."""

    files: tuple[str, ...] = ()
    rows: int = 0
    first_day: int = NEVER
    last_day: int = -NEVER
    has_people: bool = False

    def __add__(self, other: "Span") -> "Span":
        days = min(self.first_day, other.first_day), max(self.last_day, other.last_day)
        return Span(self.files + other.files, self.rows + other.rows, *days, self.has_people or other.has_people)


def survey(file: str, workspace: Workspace) -> tuple[events.Tally, dict[str, Span]]:
    """The tally of one of the home's files, and what it has of each course."""
    events.attach(workspace.db, [file])
    courses = {course: Span((Path(file).name,), *facts) for course, *facts in workspace.db.sql(_COURSES).fetchall()}
    tally = events.tally(workspace.db)
    workspace.db.execute("drop view rows_read")
    return tally, courses


@dataclass(frozen=True)
class Part:
    """Some whole courses of a home. It is a `KeptActivity`."""

    courses: tuple[str, ...]
    span: Span
    rows: KeptRows
    entries: Entries
    limits: Limits
    day: int | None = None
    """The day to which it is counted, where later rows have changed what was known then."""

    @property
    def last_day(self) -> int:
        return self.span.last_day

    def census(self) -> Census:
        """Its people."""
        return self.remembered("census", lambda: self._count()[1])

    def on(self, day: int) -> "Part":
        """The part as it stood at the end of a day."""
        return replace(self, day=day) if any(day < until for _, until in self.census().rewritten) else self

    def load(self) -> Activity:
        return self.remembered("activity", lambda: self._count()[0])

    def remembered(self, question: object, answer: Callable[[], Result]) -> Result:
        return self.entries.remembered((self.day, question), answer)

    def was_asked(self) -> bool:
        """Whether it remembers anything beside its census and activity."""
        return len(self.entries) > len(("census", "activity"))

    def _count(self) -> tuple[Activity, Census]:
        with open_workspace(**vars(self.limits)) as workspace:
            events.store(workspace.db, self.rows.rows(workspace.db), item_text=False)
            events.settle(workspace.db, None if self.day is None else day_date(self.day))
            census = take_census(workspace.db, self.rows.query.staff)
            activity = aggregate(workspace, census)
        return self.entries.keep((self.day, "activity"), activity), self.entries.keep((self.day, "census"), census)


def divide(spans: Mapping[str, Span], rows: KeptRows, folder: Path, limits: Limits) -> list[Part]:
    """The courses in parts: those of last time that have no new rows, and new ones for the rest."""

    paths = {Path(file).name: file for file in rows.files}

    def part(courses: Sequence[str]) -> Part:
        span = sum((spans[course] for course in courses), Span())
        names = sorted(set(span.files))
        since = day_date(span.first_day) if span.first_day > FROM_THE_START else None
        theirs = replace(rows, files=[paths[name] for name in names], courses=courses, since=since)
        return Part(tuple(courses), span, theirs, Entries.about(folder, (courses, names, rows.query.staff)), limits)

    index = index_in(folder)
    last_time: list[tuple[str, ...]] = index.remembered("parts", list)
    before = [part(courses) for courses in last_time if spans.keys() >= set(courses)]
    parts = [each for each in before if each.entries.has((None, "census"))]
    left = spans.keys() - {course for each in parts for course in each.courses}
    if left:
        newest = max(span.last_day for span in spans.values())
        for is_recent in (False, True):
            alike = {
                course: spans[course] for course in left if (spans[course].last_day + MARGIN >= newest) == is_recent
            }
            parts += map(part, _in_shares(alike, rows_per_part(limits)))
        index.keep("parts", [each.courses for each in parts])
    return parts


def index_in(folder: Path) -> Entries:
    """Where the last division is kept."""
    return Entries.about(folder, "index")


def _in_shares(spans: Mapping[str, Span], most_rows: int) -> list[tuple[str, ...]]:
    """Courses that ended at about the same time, in groups of about equal size."""
    total, before = sum(span.rows for span in spans.values()), 0
    shares, count = defaultdict(list), -(-total // most_rows)
    for course in sorted(spans, key=lambda course: (spans[course].last_day, course)):
        shares[before * count // total].append(course)
        before += spans[course].rows
    return [tuple(sorted(courses)) for courses in shares.values()]
