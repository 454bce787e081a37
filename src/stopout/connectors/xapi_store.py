"""Asking an xAPI store for statements: a span of them to the last page, or one by its id."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Any
from urllib.parse import urljoin

import requests
from requests.auth import HTTPBasicAuth

from stopout.connectors.connector import Site
from stopout.core.errors import StopoutError

Statement = dict[str, Any]

PAGE = 1000
"""Statements asked for at a time. A store gives fewer if that is its limit."""
SECOND = timedelta(seconds=1)
RALPH_LINK = "search_after="
"""What Ralph's link to the next page has."""


def field(statement: Any, *path: str) -> Any:
    """A nested field, or None. Stores let through statements of any shape."""
    for key in path:
        statement = statement.get(key) if isinstance(statement, dict) else None
    return statement


def instant(text: Any) -> datetime | None:
    """The time that ISO 8601 text spells, in UTC if it states no zone. Placeholders such as the year 1 give None."""
    try:
        time = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return time.replace(tzinfo=time.tzinfo or UTC) if 1900 < time.year < 9000 else None


def spelled(time: datetime) -> str:
    """A time as every store takes it, and in a form whose order as text is its order in time."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def happened(statement: Statement) -> datetime | None:
    """A statement's `timestamp`, or `stored` if that is earlier or the only one."""
    return min(filter(None, (instant(statement.get(key)) for key in ("timestamp", "stored"))), default=None)


class RecordStore:
    """The statements resource of a store."""

    def __init__(self, site: Site, session: requests.Session) -> None:
        self.site, self.session = site, session
        self.url = site.url.rstrip("/").removesuffix("/statements") + "/statements"
        self.consistent_through: datetime | None = None
        """The stored time up to which the store's first answer said that it has everything ready."""
        session.headers["X-Experience-API-Version"] = "1.0.3"
        if site.token:
            session.headers["Authorization"] = f"Bearer {site.token}"
        else:
            session.auth = HTTPBasicAuth((site.user or "").encode(), (site.password or "").encode())

    def page(self, **filters: Any) -> list[Statement]:
        """The first page of a query, the newest first unless it asks otherwise."""
        return self._page(self.url, {"limit": PAGE} | filters)[0]

    def statements(self, since: str | None = None, until: str | None = None, **filters: Any) -> Iterator[Statement]:
        """All that a query finds, the oldest first.

        Ralph on MongoDB sorts by timestamp but links to the next page by a hash of the id, which skips statements
        wherever a page ends within a second. So its links are followed only among those of one timestamp.
        """
        while True:
            query = {"ascending": "true", "limit": PAGE, "since": since, "until": until} | filters
            found, more = self._page(self.url, query)
            if not found or RALPH_LINK not in more:
                yield from self._to_the_end(found, more)
                return
            last = _millisecond(found[-1])
            whole = found[: -len(list(takewhile(last.__eq__, map(_millisecond, reversed(found)))))]
            previous, since = since, (whole[-1] if whole else found[0]).get("timestamp")
            if since in (None, previous) or not _ascends(found):
                raise StopoutError(f"{self.url} does not give statements in order, so some would be missed.")
            yield from whole or self._to_the_end(*self._page(self.url, query | {"until": since}))

    def of_agent(self, agent: dict[str, Any], **filters: Any) -> Iterator[Statement]:
        """The statements about one person, the oldest first."""
        return self.statements(agent=json.dumps(agent), **filters)

    def by_id(self, id: str) -> Statement | None:
        """One statement, voided or not. Ralph answers with a page, and ignores `voidedStatementId`."""
        for key in ("statementId", "voidedStatementId"):
            response = self.session.get(self.url, params={key: id})
            if response.status_code not in (400, 404):
                answer = self._json(response)
                found = field(answer, "statements") or [answer]
                if same := [each for each in found if str(field(each, "id")).lower() == id.lower()]:
                    return same[0]
        return None

    def filters_on_stored(self) -> bool:
        """Whether the store proves that `since` goes by stored time, and says how far it is complete.

        The proof is a statement that is found in a span which has its stored time, and not its timestamp.
        """
        newest = self.page()
        for statement in newest if self.consistent_through else ():
            stored, timestamp = instant(statement.get("stored")), instant(statement.get("timestamp"))
            if stored and timestamp and stored - timestamp > SECOND / 100:
                since = max(timestamp + SECOND / 200, stored - SECOND)
                return statement in self.statements(spelled(since), spelled(stored + SECOND / 200))
        return False

    def _to_the_end(self, found: list[Statement], more: str) -> Iterator[Statement]:
        yield from found
        followed = set()
        while more:
            if more in followed:
                raise StopoutError(f"{self.url} links its pages in a circle, so they cannot be read to the end.")
            followed.add(more)
            found, more = self._page(urljoin(self.url, more), {})
            yield from found

    def _page(self, url: str, query: dict[str, Any]) -> tuple[list[Statement], str]:
        response = self.session.get(url, params=query)
        answer = self._json(response)
        found, more = field(answer, "statements"), field(answer, "more") or ""
        if not (isinstance(found, list) and all(isinstance(each, dict) for each in found) and isinstance(more, str)):
            raise StopoutError(f"{self.url} answered with no list of statements. Give the store's xAPI endpoint.")
        if self.consistent_through is None:
            self.consistent_through = instant(response.headers.get("X-Experience-API-Consistent-Through"))
        return found, more

    def _json(self, response: requests.Response) -> Any:
        if response.status_code in (401, 403):
            secret = "token" if self.site.token else "key and secret"
            raise StopoutError(
                f"{self.url} refused the {secret} (HTTP {response.status_code}). "
                f"Check the {secret}, and that the account has the scope statements/read."
            )
        response.raise_for_status()
        return response.json()


def _millisecond(statement: Statement) -> str:
    """Some of Ralph's databases tell times apart no more finely."""
    time = instant(statement.get("timestamp"))
    return spelled(time) if time else ""


def _ascends(found: list[Statement]) -> bool:
    """Whether timestamps rise, as text or as times."""
    texts, times = [str(each.get("timestamp")) for each in found], list(map(_millisecond, found))
    return texts == sorted(texts) or times == sorted(times)
