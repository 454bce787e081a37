"""Connecting a home to a platform, which each run then pulls from."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from django.db import transaction

from stopout.commands.pull import Pulled, pull_all
from stopout.connectors import connector_for, explaining_failures
from stopout.connectors.connector import Site, checked_address
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.engine.workspace import open_workspace
from stopout.sources.times import dates
from stopout.store.connections import drop_connection, keep_connection, password_variable
from stopout.store.home import DATABASE, find_home, open_home
from stopout.store.kept_log import LOG, KeptLog, load_sources
from stopout.store.models import Connection, IssuedList
from stopout.store.saving import changing, save_sources
from stopout.store.unpulled import with_pulled_courses


@dataclass(frozen=True, repr=False)
class Connected(Pulled):
    """A new connection, and what its first pull took in."""

    def headline(self) -> str:
        return f"Connected to {self.urls[0]}" + (f", and pulled {self.new_rows:,} new rows" if self.new_rows else "")


def connect(
    platform: str,
    url: str,
    *,
    home: Path | str | None = None,
    user: str | None = None,
    password: str | None = None,
    token: str | None = None,
    course: Sequence[str | int] | str | int = (),
    prefix: str | None = None,
    timezone: str | None = None,
    ca_file: Path | str | None = None,
    unencrypted: bool = False,
    pull: bool = True,
    from_environment: bool = True,
    ask: Callable[[str], str | None] = lambda secret: None,
    progress: Progress = silent,
) -> Connected:
    """Try a connection to `moodle`, `canvas` or an `xapi` store, keep it in the home, and make the first pull.

    A `password` or `token` that is needed and not given comes from STOPOUT_PASSWORD or STOPOUT_TOKEN, or else from
    `ask`. Without `from_environment`, those variables are never used for this address. `course` takes the platform's
    ids of the courses to pull. Connecting again replaces the settings.
    """
    if ca_file and not Path(ca_file).is_file():
        raise StopoutError(f"`ca_file` {ca_file} is not a file.")
    courses = [course] if isinstance(course, str | int) else course or ()
    url = checked_address(url)
    site = Site(
        platform.strip().lower(),
        url,
        user or None,
        password or None,
        token or None,
        list(dict.fromkeys(each for text in courses for each in str(text).replace(",", " ").split())),
        prefix,
        _timezone(home, url, timezone or None),
        str(Path(ca_file).resolve()) if ca_file else None,
        unencrypted,
    )
    connector = connector_for(site)
    with explaining_failures(site):
        needed = connector.secret_needed(site)
    if needed and {"password": password, "token": token}[needed] is None:
        secret = os.environ.get(f"STOPOUT_{needed.upper()}") if from_environment else None
        site = replace(site, **{needed: secret or ask(needed) or None})  # type: ignore[arg-type]
    progress(f"Trying {site.url}", None)
    with explaining_failures(site):
        checked = connector.check(site)
    with open_home(home) as opened, changing(opened):
        if site.timezone and _lacks_only_a_zone(KeptLog(opened), site.url):
            with transaction.atomic():
                save_sources([each for each in load_sources() if each.kind != LOG])
                Connection.objects.filter(url=site.url).update(cursor={}, last_file=None, pulled_at=None)
        kept = KeptLog(opened)
        zone = kept.timezone_for(site.timezone) if kept.of_kind(LOG) else checked.site.timezone
        variable = password_variable(site, from_environment) if site.password and not checked.site.password else None
        held = with_pulled_courses(kept, checked.site.url, checked.site.courses or None)
        with transaction.atomic():
            save_sources(held)
            connection = keep_connection(opened, replace(checked.site, timezone=zone), variable)
        notes = [*checked.notes, f"Days are counted in {zone}." if zone else _NO_ZONE]
        if variable:
            notes.append(f"Your password is not kept. Each run takes it from {variable}.")
        signed_in = replace(checked.site, timezone=zone, password=site.password)
        pulled = pull_all(opened, Options(), progress, (connection, signed_in)) if pull else Pulled(Path(), [], 0, [])
    return Connected(opened.path, [connection.url], pulled.new_rows, list(dict.fromkeys(notes + pulled.notes)))


_NO_ZONE = (
    "No time zone is known, so days end at midnight UTC. For local days, connect again with `timezone` before the "
    "first list, or else in a new home."
)


def _lacks_only_a_zone(kept: KeptLog, url: str) -> bool:
    """Whether all of the home's rows were pulled from an address in no zone, for no list yet. They are pulled anew."""
    logs = kept.of_kind(LOG)
    return {(log.get("site"), log["timezone"]) for log in logs} == {(url, None)} and not IssuedList.objects.exists()


def _timezone(home: Path | str | None, url: str, given: str | None) -> str | None:
    """The zone that was asked for, or else the home's. No home is made for a connection that may not work."""
    with open_workspace() as workspace:
        dates.check_options(Options(timezone=given), workspace.db)
    if not (find_home(home) / DATABASE).exists():
        return given
    with open_home(home) as opened:
        kept = KeptLog(opened)
        return given if _lacks_only_a_zone(kept, url) else kept.timezone_for(given)


def disconnect(url: str, *, home: Path | str | None = None) -> None:
    """Stop pulling from an address, and erase its token. What was pulled stays in the home."""
    url = checked_address(url)
    with open_home(home, create=False) as opened, opened.alone():
        found = list(Connection.objects.filter(url=url))
        if not found:
            others = ", ".join(Connection.objects.values_list("url", flat=True)) or "no platform"
            raise StopoutError(f"The home is not connected to {url}. It is connected to {others}.")
        held = with_pulled_courses(KeptLog(opened), url, ())
        with transaction.atomic():
            save_sources(held)
        for connection in found:
            drop_connection(opened, connection)
