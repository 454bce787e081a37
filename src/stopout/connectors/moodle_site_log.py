"""A course's log from the Logs report: only the days that are new, checked against each learner's last access.

The report names no course, order of day and month, or time zone. The file written here states them all.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from stopout.connectors.connector import write_table
from stopout.connectors.moodle_site_people import TaughtCourse
from stopout.connectors.moodle_site_report import COLUMNS, Report, cut_short, report_rows
from stopout.connectors.moodle_tables import Override
from stopout.core.errors import StopoutError
from stopout.sources.times import spellings

DAY = 86_400
STEP = DAY - 300
"""Days' downloads overlap, since Moodle leaves out both ends of each, and older releases give times to the minute."""
MOST_DAYS = 21
"""After a longer pause, one download of the whole log replaces one for each day."""
SURELY_KEPT = 30 * DAY
"""A site may delete old rows, so only a visit since then must be in the log."""
LEAST_WITNESSES = 3
"""A few pages move a learner's last access and log nothing, so fewer learners than this prove no fault."""
MOST_UNSEEN = 0.25
"""The share of the learners who came that a whole log may lack for the same reason."""
ZONE_STEP = 900
"""Time zones differ by quarters of an hour."""
ACCESS_SLACK = 120
"""Moodle moves a last access at most once a minute, and older releases give times to the minute."""
TEACHING_LEVEL = 1

USER = re.compile(r"(?:user|student) with (?:the )?id '?(\d+)", re.IGNORECASE)
QUIZ_OVERRIDE = re.compile(
    r"(created|updated|deleted) the override with id '(\d+)' for the quiz with course module id '(\d+)'\s+"
    r"for the (user|group) with id '(\d+)'"
)


def new_log(
    report: Report, taught: TaughtCourse, own_id: int, since: int | None, now: float, folder: Path
) -> tuple[list[Path], int | None]:
    """The file, if any, of rows from about `since` on, or of all rows with none. Also gives the next pull's `since`."""
    course_id, name = taught.course.id, report.zone or report.site.timezone
    zone, now = ZoneInfo(name) if name else None, max([now, *taught.last_access.values()])
    # A day early, for rows that were written late and for a zone that is not known.
    start = since - DAY if since and now - since < MOST_DAYS * DAY and not taught.partly_seen else None
    days = [{"date": day} for day in range(start, int(now), STEP)] if start else []
    downloads = [report.download(course_id, folder / f"{at}.download", **day) for at, day in enumerate(days or [{}])]
    survey = _Survey(downloads)
    clock = _Clock(survey.date_order(taught.last_access, zone, now), zone)
    times = [clock.seconds(text) for text in survey.ends]
    if not start:
        start = int(min([now - SURELY_KEPT, *times]))
        if times:
            _check_nothing_is_older(report, taught, clock, min(times), folder)
    _check_visits(taught, {user: clock.seconds(text) for user, text in survey.newest.items()}, start, name)
    file = write_table(folder / "log.csv", _restated(downloads, taught, own_id, clock), (*COLUMNS, "Course"))
    # Someone who joins the teacher's groups brings their earlier rows, so such a course is always fetched whole.
    return [file] if file else [], None if taught.partly_seen else int(min(max(times, default=since or now), now))


def quiz_overrides(report: Report, course_id: str, folder: Path) -> dict[int, list[Override]]:
    """By course module, who has dates of their own for a quiz. Only the log tells a teacher so, and not which dates."""
    latest: dict[str, tuple[str, ...]] = {}
    for row in report_rows(report.download(course_id, folder / "teaching.download", edulevel=TEACHING_LEVEL)):
        if found := QUIZ_OVERRIDE.search(row[COLUMNS.index("Description")]):
            latest.setdefault(found[2], found.groups())
    overrides = defaultdict(list)
    for change, _, module, kind, whose in latest.values():
        if change != "deleted":
            overrides[int(module)].append(Override(0, **{kind: int(whose)}))
    return overrides


@dataclass(frozen=True)
class _Clock:
    """How a download's times are read."""

    order: str
    zone: tzinfo | None

    def time(self, text: str) -> datetime:
        if time := _wall_clock(text, self.order):
            return time.replace(tzinfo=self.zone)
        raise StopoutError(
            f"Moodle's log has times like \"{text[:40]}\", which cannot be read. Let the course use each person's own "
            "language, and choose the Gregorian calendar."
        )

    def seconds(self, text: str) -> float:
        """The Unix time, which is off by under a day if the zone is not known."""
        return self.time(text).replace(tzinfo=self.zone or UTC).timestamp()


@lru_cache(maxsize=64)
def _wall_clock(text: str, order: str) -> datetime | None:
    if (parts := spellings.parts(text)) and (spelling := spellings.exact_format(parts, order)):
        with suppress(ValueError):
            return datetime.strptime(parts.string, spelling)
    return None


class _Survey:
    """The times, as written, that show how to read some downloads and whether they are whole."""

    def __init__(self, downloads: Sequence[Path]) -> None:
        self.newest: dict[int, str] = {}
        """Of each user's own rows."""
        self.dates: dict[str, str] = {}
        """One time of each day."""
        self.ends: list[str] = []
        """Of each download."""
        for path in reversed(downloads):
            time = None
            for row in report_rows(path):
                self.ends += [row[0]] * (time is None)
                time = row[0]
                self.dates.setdefault(time.partition(":")[0][:-2], time)
                if actor := USER.search(row[COLUMNS.index("Description")]):
                    self.newest.setdefault(int(actor[1]), time)
            self.ends += [time] if time else []

    def date_order(self, last_access: Mapping[int, int], zone: tzinfo | None, now: float) -> str:
        """The order that reads every date and meets most last accesses, or else puts the newest row nearest to now."""

        def misfit(order: str) -> tuple[int, float]:
            clock = _Clock(order, zone)
            pairs = ((self.newest[user], time) for user, time in last_access.items() if user in self.newest)
            apart = sum(abs(clock.seconds(text) - time) > DAY for text, time in pairs)
            return apart, abs(max(map(clock.seconds, self.ends), default=now) - now)

        orders = [each for each in spellings.ORDERS if all(_wall_clock(text, each) for text in self.dates.values())]
        return min(orders, key=misfit, default="dmy")


def _check_nothing_is_older(report: Report, taught: TaughtCourse, clock: _Clock, oldest: float, folder: Path) -> None:
    """The report runs newest first, so one that stops between two rows looks whole. Ask for days before its last."""
    earlier = [time for time in taught.last_access.values() if time < oldest - DAY]
    for day in [oldest - DAY, *(time - DAY // 2 for time in sorted(earlier)[-1:])]:
        rows = report_rows(report.download(taught.course.id, folder / "older.download", date=int(day)))
        if any(clock.seconds(row[0]) < oldest for row in rows):
            raise cut_short()


def _check_visits(taught: TaughtCourse, newest: Mapping[int, float], start: int, zone: str | None) -> None:
    """Refuse a log that lacks the visits which Moodle itself knows of, or has them in another time zone."""
    came = {user: time for user, time in taught.last_access.items() if time > start}
    unseen = sum(newest.get(user, 0) < time - DAY for user, time in came.items())
    if unseen >= LEAST_WITNESSES and unseen > MOST_UNSEEN * len(came):
        raise StopoutError(
            f"Moodle says that {len(came):,} learners came to {taught.course.title}, but its log lacks the last "
            f"visit of {unseen:,}, so it is not used. Ask the site's administrator whether the standard log is kept, "
            "and whether you may see all of it."
        )
    gaps = [newest[user] - time + ACCESS_SLACK for user, time in came.items() if user in newest]
    shifts = Counter(gap // ZONE_STEP * ZONE_STEP for gap in gaps if gap % ZONE_STEP <= 2 * ACCESS_SLACK)
    for shift, learners in shifts.most_common(1) if zone else ():
        if shift and learners >= LEAST_WITNESSES and 2 * learners > len(gaps):
            raise StopoutError(
                f"The times in the log of {taught.course.title} are {abs(shift) / 3600:g} h "
                f"{'ahead of' if shift > 0 else 'behind'} {zone}. Choose that time zone in your Moodle profile, or "
                "pass the right `timezone`."
            )


def _restated(downloads: Sequence[Path], taught: TaughtCourse, own_id: int, clock: _Clock) -> Iterator[dict[str, Any]]:
    """The rows with their course and an unmistakable time, less those of people whom the teacher may not see."""
    ids, names = {str(each.id) for each in taught.course.people}, {each.name for each in taught.course.people}
    days_pulled = set()
    for cells in _joined(downloads):
        row = dict(zip(COLUMNS, cells, strict=True))
        time = clock.time(row["Time"])
        if row["Description"].startswith(f"The user with id '{own_id}' viewed the log report"):
            # Each download logs itself. One such row a day shows that the days before are whole, and at a fixed
            # time it is nothing new to a repeated pull.
            time = time.replace(hour=0, minute=0, second=0)
            if time in days_pulled:
                continue
            days_pulled.add(time)
        elif taught.partly_seen:
            named = USER.findall(row["Description"])
            if not (ids.issuperset(named) if named else row["User full name"] in names):
                continue
        yield row | {"Time": time.isoformat(), "Course": taught.course.id}


def _joined(downloads: Sequence[Path]) -> Iterator[tuple[str, ...]]:
    """The rows of successive downloads. Rows alike are all real within one, and count once where two overlap."""
    yield from report_rows(downloads[0])
    for before, path in pairwise(downloads):
        repeated = Counter(report_rows(before))
        for row in report_rows(path):
            if repeated[row]:
                repeated[row] -= 1
            else:
                yield row
