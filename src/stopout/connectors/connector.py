"""The interface of a connector: what it is given (`Site`), and what it yields (`Piece`)."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from stopout.core.errors import StopoutError

SECRETS = ("password", "token")
CONNECT_SECONDS = 15
ANSWER_SECONDS = 300
"""The longest silence from a server. A large course's report can take minutes to begin."""

Cursor = dict[str, Any]
"""How far a connector has come, as JSON. It is empty at first, and names no learner."""


@dataclass(frozen=True)
class Site:
    """A platform's address, and how to sign in there."""

    platform: str
    url: str
    """It holds no secret."""
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    courses: Sequence[str] = ()
    """The platform's ids of the courses to pull. With none, it is all that the account reaches."""
    prefix: str | None = None
    """Of a Moodle database's tables."""
    timezone: str | None = None
    ca_file: str | None = None
    """The certificate of the authority that signed the server's, if that is the school's own."""
    unencrypted: bool = False
    """Whether the user has allowed a connection to another machine without TLS."""

    @property
    def needs_tls(self) -> bool:
        """Whether the server must prove who it is. What stays on this machine cannot be overheard."""
        host = urlsplit(self.url).hostname or "localhost"
        try:
            return not (self.unencrypted or ip_address(host).is_loopback)
        except ValueError:
            return not (self.unencrypted or host == "localhost")


@dataclass(frozen=True)
class Checked:
    """A connection that works."""

    site: Site
    """As it is to be kept: with a token or time zone that the platform gave, and without a person's own password."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Piece:
    """A part of a pull, which the home keeps together with its cursor or not at all.

    A pull may stop after any piece, so each must be right alone: never some learners' activity without the others'.
    """

    cursor: Cursor
    """Where to go on from, once this piece is kept."""
    log: Sequence[Path] = ()
    """Files that a reader knows, each with at least one row. As with exports, what overlaps counts once."""
    continues: bool = False
    """Whether its one file goes on from the last piece's with no row repeated, so that rows alike are all real."""
    roster: Path | None = None
    """Everyone who is in its courses now. Whoever an earlier one had, and this one lacks, has left."""
    courses: Path | None = None
    work: Path | None = None
    """All the work of the roster's courses. It replaces what was pulled for them before."""
    course_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What exports call each of the roster's courses, so that one which is added by hand meets it."""
    notes: Sequence[str] = ()


class Connector(Protocol):
    """A module that pulls from one kind of site. Every failure is a `StopoutError` that shows no secret."""

    def secret_needed(self, site: Site) -> str | None:
        """`password` or `token`, if a person should be asked for one that the site lacks."""

    def check(self, site: Site) -> Checked:
        """Try each thing that a pull needs, and name the right that is missing."""

    def pull(self, site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
        """Fetch what is new since `cursor` into `folder`. A piece's files are deleted once it is kept."""


def write_table(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Path | None:
    """Write rows as CSV, for the readers of logs, rosters, courses and work. Gives None if there were none."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        header_end = file.tell()
        writer.writerows(rows)
        return path if file.tell() > header_end else None


def moment(seconds: float | None) -> str | None:
    """A Unix time as a table's cell. Moodle writes 0 for none."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None


def checked_address(url: str, variable: str = "STOPOUT_PASSWORD or STOPOUT_TOKEN") -> str:
    """An address without its last slash. One that holds a secret is refused, so no message here repeats it."""
    url = str(url).strip()
    if re.search(r"^[^/]*(//)?[^/@]*:(?!//)[^@]*@|[?&;][^=]*(pass|pwd|token|secret|key)[^=]*=", url, re.IGNORECASE):
        raise StopoutError(
            "The address holds a password or token, which others can see in a list of processes or a shell's "
            f"history. Leave it out, and give it at the prompt or in {variable}."
        )
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018
    except ValueError:
        raise StopoutError("The address has a host or port that cannot be read.") from None
    return (parts.scheme + url[len(parts.scheme) :]).rstrip("/")
