"""A Moodle site, as one of its teachers: people and work by the web service, and the log by its report's download."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from stopout.connectors.connector import Checked, Cursor, Piece, Site
from stopout.connectors.moodle_site_log import new_log, quiz_overrides
from stopout.connectors.moodle_site_people import taught_courses
from stopout.connectors.moodle_site_report import Report, sign_in, stated_zone
from stopout.connectors.moodle_site_service import Service, open_service
from stopout.connectors.moodle_site_work import check_work, work_items
from stopout.connectors.moodle_tables import course_tables, unchecked_work, write_tables
from stopout.connectors.web_session import web_session
from stopout.core.errors import StopoutError

LOG_BY_HAND = (
    "A token alone brings the roster, dates and work, but Moodle gives it no log. Before each run, download each "
    "course's Reports > Logs and add it by hand with stopout add."
)


def secret_needed(site: Site) -> str | None:
    """The password of a `user`, or without one, a token."""
    if site.user:
        return None if site.password else "password"
    return None if site.token else "token"


def check(site: Site) -> Checked:
    """Try each course's people, work and log. What is kept has a token in place of the password."""
    with _signed_in(site) as (service, report), TemporaryDirectory() as folder:
        for taught in taught_courses(service):
            check_work(service, taught)
            if report:
                report.download(taught.course.id, Path(folder, "download"), date=int(time.time()))
        zone = site.timezone or (report.zone if report else stated_zone(service.session, site))
    return Checked(replace(site, password=None, token=service.token, timezone=zone), [LOG_BY_HAND] * (not report))


def pull(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """One piece for each course. The cursor has the time of each course's newest row, and its end."""
    with _signed_in(site) as (service, report):
        running = {each for each, known in cursor.items() if not 0 < known.get("end", 0) < time.time()}
        lost = set() if site.courses else running
        for taught in taught_courses(service, cursor):
            course, now = taught.course, time.time()
            lost.discard(course.id)
            with TemporaryDirectory(dir=folder) as own_folder:
                files = Path(own_folder)
                log: list[Path] = []
                since, overrides = cursor.get(course.id, {}).get("since"), {}
                if report:
                    log, since = new_log(report, taught, service.user_id, since, now, files)
                    overrides = quiz_overrides(report, course.id, files)
                course.items = work_items(service, taught, overrides, now)
                cursor = cursor | {course.id: {"since": since, "end": course.end}}
                yield Piece(
                    cursor,
                    log,
                    course_names={course.id: (taught.course.title, taught.short_name)},
                    notes=[*taught.notes, *unchecked_work([course])] + [LOG_BY_HAND] * (not report),
                    **write_tables(files, [course_tables(course, now)]),
                )
    if lost:
        raise StopoutError(
            f"You no longer teach course {min(lost)} of {site.url}, so its learners would seem absent. If it is over, "
            "run stopout disconnect and then connect again."
        )


@contextmanager
def _signed_in(site: Site) -> Iterator[tuple[Service, Report | None]]:
    if secret_needed(site) == "password":
        raise StopoutError(
            f"The log of {site.url} needs the password of {site.user}, which is never stored. Put it in the "
            "environment variable STOPOUT_PASSWORD."
        )
    if secret_needed(site):
        raise StopoutError(
            "Give your Moodle `user` and its password, or with single sign-on, a token in STOPOUT_TOKEN."
        )
    with web_session(site) as session:
        yield open_service(session, site), sign_in(session, site) if site.user else None
