"""Canvas's REST API: signing in, paging, throttling, and what a refusal means."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests

from stopout.connectors.connector import Site
from stopout.connectors.web_session import web_session
from stopout.core.errors import StopoutError

Record = dict[str, Any]
"""One of the API's objects."""

PAGE_SIZE = 100
"""The most that Canvas usually gives. Its default is 10."""
THROTTLE_WAITS = (1, 2, 4, 8, 16, 32)
"""Seconds. A full quota drains in a minute. Older versions throttle with 403, which `web_session` does not retry."""


class RefusedError(StopoutError):
    """Canvas knows the token, but does not show it this course or this part of one."""


class Api:
    """One Canvas site, read with one token."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self._session = session
        self.root = "{0.scheme}://{0.netloc}".format(urlsplit(url))

    def one(self, path: str, needs: str, **query: Any) -> Record:
        """An object. `needs` says what to do if it is refused."""
        return dict(self._get(f"{self.root}/api/v1/{path}", path, needs, query).json())

    def each(self, path: str, needs: str, **query: Any) -> Iterator[Record]:
        """The objects of a list, to its last page."""
        url, query, seen = f"{self.root}/api/v1/{path}", query | {"per_page": PAGE_SIZE}, set()
        while url:
            if url in seen:
                raise StopoutError(f"{self.root} gives the same page of {path} again and again. Try again later.")
            seen.add(url)
            response = self._get(url, path, needs, query)
            yield from map(dict, response.json())
            url, query = response.links.get("next", {}).get("url", ""), {}

    def _get(self, url: str, path: str, needs: str, query: dict[str, Any]) -> requests.Response:
        params = {f"{name}[]" if isinstance(value, tuple) else name: value for name, value in query.items()}
        waits = iter(THROTTLE_WAITS)
        while _is_throttled(response := self._session.get(url, params=params)):
            if (wait := next(waits, None)) is None:
                raise StopoutError(f"{self.root} still says that the rate limit is exceeded. Try again later.")
            time.sleep(wait)
        status = response.status_code
        if status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            response.raise_for_status()
            return response
        call = "GET /api/v1/" + re.sub(r"\d+", ":id", path)
        if "insufficient scopes" in response.text.lower():
            raise StopoutError(f"The token lacks the scope for {call}. Have it added to the token's developer key.")
        # Canvas answers 401 for a missing right too, but only asks for a sign-in if the token is at fault.
        if status == HTTPStatus.UNAUTHORIZED and "WWW-Authenticate" in response.headers:
            raise StopoutError(
                f"{self.root} does not accept the token, which may have expired. "
                "Make one under Account > Settings > New Access Token, and connect again."
            )
        raise RefusedError(f"{self.root} answered {call} with HTTP {status}. {needs}")


def _is_throttled(response: requests.Response) -> bool:
    return response.status_code == HTTPStatus.FORBIDDEN and "Rate Limit Exceeded" in response.text


@contextmanager
def open_api(site: Site) -> Iterator[Api]:
    """The site's API, signed in with its token."""
    if not re.fullmatch(r"[!-~]+", token := (site.token or "").strip()):
        raise StopoutError("Canvas needs a token, copied whole from Account > Settings > New Access Token.")
    with web_session(site) as session:
        session.headers["Authorization"] = f"Bearer {token}"
        yield Api(session, site.url)
