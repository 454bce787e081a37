"""The platforms that a home pulls from, and how fresh its data from each is."""

import os
import re
from dataclasses import asdict
from datetime import date, timedelta
from urllib.parse import urlsplit

from django.utils import timezone

from stopout.connectors.connector import SECRETS, Site
from stopout.core.errors import StaleError, StopoutError
from stopout.store.credentials import keep_secrets, secrets_of
from stopout.store.home import Home
from stopout.store.models import Connection

FRESH_FOR = timedelta(days=8)
"""A weekly run may be a day late before its data is called stale."""
PASSWORD = "STOPOUT_PASSWORD"


def keep_connection(home: Home, site: Site, password_from: str | None) -> Connection:
    """Keep a site. If it was connected before, its pulls go on from where they were.

    `password_from` is the variable that holds a person's own password on each pull, if one is needed.
    """
    settings = asdict(site) | {"password_from": password_from}
    platform, url = settings.pop("platform"), settings.pop("url")
    keep_secrets(home, f"{platform} {url}", {name: str(secret) for name in SECRETS if (secret := settings.pop(name))})
    return Connection.objects.update_or_create(platform=platform, url=url, defaults={"settings": settings})[0]


def drop_connection(home: Home, connection: Connection) -> None:
    """Stop pulling from a site, and erase its secrets. What was pulled stays."""
    connection.delete()
    keep_secrets(home, f"{connection.platform} {connection.url}", {})


def site_of(home: Home, connection: Connection, password: str | None = None) -> Site:
    """A connection's site, with its secrets. A person's own `password` may be given in place of its variable."""
    settings = connection.settings | secrets_of(home, f"{connection.platform} {connection.url}")
    if variable := settings.pop("password_from"):
        settings["password"] = password or os.environ.get(variable)
        if not settings["password"]:
            raise StopoutError(f"The log needs the password of {settings['user']}, which is not kept. Set {variable}.")
    return Site(connection.platform, connection.url, **settings)


def password_variable(site: Site, general: bool) -> str:
    """The variable for a person's own password. The `general` one serves one site, so that none gets another's."""
    if general and not Connection.objects.filter(settings__password_from=PASSWORD).exclude(url=site.url).exists():
        return PASSWORD
    return f"{PASSWORD}_" + re.sub(r"\W", "_", "".join(urlsplit(site.url)[1:3])).upper()


def stale() -> list[str]:
    """A sentence for each connection whose last pull failed or is old."""
    return [
        _lag(each)
        for each in Connection.objects.order_by("pk")
        if each.failure or not each.pulled_at or each.pulled_at < timezone.now() - FRESH_FOR
    ]


def check_pulled_to(day: date) -> None:
    """Refuse a list for a day that some platform's data does not reach, since its learners would look absent."""
    behind = [
        each for each in Connection.objects.all() if not each.pulled_at or each.pulled_at.astimezone().date() < day
    ]
    if behind:
        raise StaleError(f"No list is made for {day}. {' '.join(map(_lag, behind))} Pull again, or disconnect it.")


def notes_on_silence(last_day: date) -> list[str]:
    """Say so if the pulls succeed, but have long brought no activity."""
    pulls = Connection.objects.filter(failure="").exclude(pulled_at=None).values_list("pulled_at", flat=True)
    if any(when and when.date() - last_day > FRESH_FOR for when in pulls):
        return [
            f"Pulls succeed, but bring no class's activity after {last_day}, so the list is for that day. "
            "Unless this is a holiday, check that the platform still keeps its log."
        ]
    return []


def _lag(connection: Connection) -> str:
    when = connection.pulled_at and connection.pulled_at.astimezone().date()
    state = f"it was last pulled in full on {when}" if when else "it has never been pulled in full"
    return f"The data from {connection.url} is stale: {state}. {connection.failure}".strip()
