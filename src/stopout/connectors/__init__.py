"""Pulling from a platform. Each connector fetches what the platform has, as tables that the readers already know."""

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


def connector_for(site: Site) -> Connector:
    """The module that pulls from a site."""
    if site.platform not in MODULES:
        raise StopoutError(f"The platform must be one of {', '.join(MODULES)}.")
    schemes = MODULES[site.platform]
    if (scheme := urlsplit(site.url).scheme) not in schemes:
        starts = " or ".join(f"{each}://" for each in ("https", "postgresql", "mysql") if each in schemes)
        raise StopoutError(f"An address for {site.platform} must start with {starts}.")
    return import_module(f"{__name__}.{schemes[scheme]}")  # type: ignore[return-value]
