"""HTTP to one site: verified, timed out, patient when throttled, and never to another host."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry, parse_url

from stopout.connectors.connector import ANSWER_SECONDS, CONNECT_SECONDS, Site
from stopout.core.errors import StopoutError

RETRY = Retry(
    total=6,
    connect=2,
    read=2,
    other=0,
    backoff_factor=1,
    retry_after_max=300,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,  # Moodle is read by POST, and no request of ours changes anything
    raise_on_status=False,
)
"""A throttled request waits as long as it is told to, or else about a minute in all."""


@contextmanager
def web_session(site: Site) -> Iterator[requests.Session]:
    """A session that reaches the site alone. What `requests` raises inside becomes a message with no secret."""
    if site.needs_tls and urlsplit(site.url).scheme != "https":
        raise StopoutError(
            f"{site.url} is not encrypted, so others could read the sign-in and the learners' data. "
            "Use https://, or pass `unencrypted` if the network is your own."
        )
    with requests.Session() as session:
        session.auth = lambda request: request  # or a .netrc file would replace a connector's own header
        for scheme in ("http://", "https://"):
            session.mount(scheme, _OneSite(site))
        try:
            yield session
        except requests.RequestException as error:
            raise StopoutError(f"{site.url} {_what_happened(error)}") from None


class _OneSite(HTTPAdapter):
    """Every request passes here, so also those that follow a redirect or a link to the next page."""

    def __init__(self, site: Site) -> None:
        super().__init__(max_retries=RETRY)
        self.site = site

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        if (other := _origin(request.url or "")) != _origin(self.site.url):
            raise StopoutError(
                f"{self.site.url} sent us on to {other}. Nothing was sent there. "
                "If that is the site's own address, connect to it instead."
            )
        options["timeout"] = CONNECT_SECONDS, ANSWER_SECONDS
        options["verify"] = self.site.ca_file or options["verify"]
        return super().send(request, *args, **options)


def _origin(url: str) -> str:
    parts = parse_url(url)
    return f"{parts.scheme}://{parts.host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def _what_happened(error: requests.RequestException) -> str:
    """The library's own words may hold an address with a token in it."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"answered with HTTP {error.response.status_code}. Check the address, or try again later."
    if isinstance(error, requests.exceptions.SSLError):
        return "has no certificate that can be trusted. If your school signed it itself, pass `ca_file`."
    if isinstance(error, requests.JSONDecodeError):
        return "answered with something other than JSON. Check the address."
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return "did not answer in time. Try again later."
    return "cannot be reached, or broke off its answer. Check the address and the network."
