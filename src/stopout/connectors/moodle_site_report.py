"""Downloading Moodle's Logs report with a teacher's own sign-in, since no function of its web service gives a log."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import available_timezones

import requests

from stopout.connectors.connector import Site
from stopout.connectors.moodle_site_service import page_url
from stopout.core.errors import StopoutError

LOGIN_PAGE = "login/index.php"
LOGIN_TOKEN = re.compile(r'name="logintoken"\s+value="([^"]*)"')
STATED_ZONE = re.compile(r'"usertimezone":"([^"]+)"')
ENGLISH = {"lang": "en"}
"""For this session alone, unless a course forces its own language. Others translate even the names of time zones."""
COLUMNS = (
    "Time",
    "User full name",
    "Affected user",
    "Event context",
    "Component",
    "Event name",
    "Description",
    "Origin",
)
"""The IP address, which comes last, is of no use here."""
CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Report:
    """The Logs report, as a person who is signed in."""

    session: requests.Session
    site: Site
    zone: str | None
    """That of its times, if Moodle's pages state it."""

    def download(self, course_id: str, path: Path, **filters: int) -> Path:
        """Save a course's rows. The filter `date` gives those of the 24 hours after a Unix time."""
        query: dict[str, str | int] = {"id": course_id, "chooselog": 1, "download": "csv", **ENGLISH, **filters}
        with self.session.get(page_url(self.site, "report/log/index.php"), params=query, stream=True) as response:
            if response.status_code in (403, 404):
                raise StopoutError(
                    f"{self.site.url} does not let {self.site.user} download the log of course {course_id}. Ask its "
                    "administrator for the right report/log:view."
                )
            response.raise_for_status()
            if "html" in response.headers.get("Content-Type", ""):
                raise StopoutError(
                    f"{self.site.url} answered with a web page in place of the log of course {course_id}. Sign in "
                    "there with a browser to see what it wants, such as a policy to accept. If it is a second factor, "
                    "connect with a token and no `user`."
                )
            with path.open("wb") as file:
                file.writelines(response.iter_content(CHUNK_BYTES))
        return path


def sign_in(session: requests.Session, site: Site) -> Report:
    """Sign in as a browser would. A wrong password only brings the same form again, with HTTP 200."""
    page = session.get(page_url(site, LOGIN_PAGE))
    page.raise_for_status()
    hidden = LOGIN_TOKEN.search(page.text)
    form = {"username": site.user, "password": site.password, "logintoken": hidden and hidden[1]}
    answer = session.post(page_url(site, LOGIN_PAGE), data=form)
    if answer.history:
        # The page that it leads on to is no concern of ours, unless that is the form again.
        refused = LOGIN_PAGE in answer.url and LOGIN_TOKEN.search(answer.text)
    else:
        answer.raise_for_status()
        refused = LOGIN_TOKEN.search(answer.text)
    if refused:
        raise StopoutError(
            f"The sign-in page of {site.url} does not accept that password for {site.user}. If it has changed, put "
            "the new one in STOPOUT_PASSWORD."
        )
    return Report(session, site, stated_zone(session, site, "user/preferences.php"))


def stated_zone(session: requests.Session, site: Site, page: str = LOGIN_PAGE) -> str | None:
    """The time zone in a page's settings for its scripts: the site's, or once signed in, the person's own."""
    found = STATED_ZONE.search(session.get(page_url(site, page), params=ENGLISH, allow_redirects=False).text)
    name = found[1].replace("\\/", "/") if found else None
    return name if name in available_timezones() else None


def report_rows(path: Path) -> Iterator[tuple[str, ...]]:
    """A download's rows, in the order of `COLUMNS`. When Moodle fails halfway, it just stops or adds its error page."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = filter(None, csv.reader(file, strict=True))
        try:
            width = max(len(next(rows, ())), len(COLUMNS))
            for row in rows:
                if len(row) != width:
                    raise cut_short()
                yield tuple(row[: len(COLUMNS)])
        except csv.Error:
            raise cut_short() from None


def cut_short() -> StopoutError:
    """The error for a download that lacks some of its rows."""
    return StopoutError(
        "Moodle's download of a log was cut short, so it is not used. Try again. If the log is too large for the "
        "site's time limit, ask its administrator to raise that, or connect to its database."
    )
