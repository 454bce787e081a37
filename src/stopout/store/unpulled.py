"""Courses that a home has stopped pulling. Their logs end, which must not look like a class that stays away."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from stopout.core.days import day_date
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.outreach.courses import course_standings
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import LOG, Kept, KeptLog


def with_pulled_courses(kept: KeptLog, url: str, chosen: Collection[str] | None) -> list[Kept]:
    """The sources once only the `chosen` courses, or with None all, are pulled from an address.

    The newest log of each other running course records the day to which it was pulled. A later log outranks that.
    """
    newest = {course: source for source in kept.sources if source.kind == LOG for course in source.content["courses"]}
    theirs = {course for course, source in newest.items() if source.content.get("site") == url}
    dropped = set() if chosen is None else theirs - {*chosen, *kept.naming().course_ids(list(chosen))}
    days = kept.pulled_to()
    if dropped - days.keys():
        with suppress(StopoutError), open_kept_history(kept, Options()) as history:
            day = history.last_complete_day()
            for courses in history.snapshots(day).gather(course_standings):
                days = dict.fromkeys(courses["course_id"][courses["left_off"] == ""].tolist(), day_date(day)) | days

    def marked(source: Kept) -> Kept:
        if source.kind != LOG or source.content.get("site") != url:
            return source
        ends = {course: days[course] for course in sorted(dropped & days.keys()) if newest[course] is source}
        same = ends == source.content.get("pulled_to", {})
        return source if same else replace(source, content=source.content | {"pulled_to": ends}, pk=None)

    return list(map(marked, kept.sources))
