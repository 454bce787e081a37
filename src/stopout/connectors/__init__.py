"""Pulling from a platform. Each connector fetches what the platform has, as tables that the readers already know."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from urllib.parse import urlsplit

from stopout.connectors.connector import Connector, Site
from stopout.core.errors import StopoutError

WEB, DATABASES = ("https", "http"), ("postgresql", "postgres", "mysql", "mariadb")
MODULES = {
    "moodle": dict.fromkeys(WEB, "moodle_site") | dict.fromkeys(DATABASES, "moodle_database"),
    "canvas": dict.fromkeys(WEB, "canvas"),
    "xapi": dict.fromkeys(WEB, "xapi"),
}
"""The connector's module, by platform and by the scheme of its address."""
SHORTEST_SECRET = 6
"""A shorter one turns up in a message by chance, where hiding it would tell what it is."""


def connector_for(site: Site) -> Connector:
    """The module that pulls from a site."""
    if site.platform not in MODULES:
        raise StopoutError(f"The platform must be one of {', '.join(MODULES)}.")
    schemes = MODULES[site.platform]
    if (scheme := urlsplit(site.url).scheme) not in schemes:
        starts = " or ".join(f"{each}://" for each in ("https", "postgresql", "mysql") if each in schemes)
        raise StopoutError(f"An address for {site.platform} must start with {starts}.")
    return import_module(f"{__name__}.{schemes[scheme]}")


@contextmanager
def explaining_failures(site: Site) -> Iterator[None]:
    """Put an answer of the wrong shape into words, and keep out of every message the secrets that a server may echo."""
    try:
        yield
    except (StopoutError, LookupError, TypeError, ValueError, AttributeError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError):
            message = f"The pull from {site.url} broke off: {error.strerror or error}."
        elif not isinstance(error, StopoutError):
            message = f"{site.url} does not answer as {site.platform} should ({error!r:.200}). Check the address."
        for secret in filter(None, (site.password, site.token)):
            message = message.replace(secret, "[secret]") if len(secret) >= SHORTEST_SECRET else message
        raise StopoutError(message) from None
