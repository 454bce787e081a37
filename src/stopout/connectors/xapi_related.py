"""The statements that the reader needs beside a piece's own, since some of its rules reach across statements.

This only finds them. What they mean is for `sources.platforms.xapi` to say, and a home goes by its latest reading.
"""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from stopout.connectors.connector import Cursor
from stopout.connectors.xapi_store import RecordStore, Statement, field, happened, instant, spelled
from stopout.sources.platforms.xapi import LOG_IN_AS_MINUTES, LOG_INS, LOGGED_IN_AS, MOODLE_INFO

BORROWED_FOR = timedelta(minutes=LOG_IN_AS_MINUTES + 1)
ZONE_SLACK = timedelta(days=1)
"""Ralph compares timestamps as text, whatever their zones."""
NEVER = datetime.max.replace(tzinfo=UTC)


class Related:
    """Is shown each statement of a piece, and then fetches those that bear on them."""

    def __init__(self, store: RecordStore, cursor: Cursor, on_stored: bool) -> None:
        self.store, self.on_stored = store, on_stored
        self.log_ins_as: dict[str, str] = dict(cursor.get("log_ins_as", {}))
        """The time of each statement in which someone logs in as another, by its id."""
        self.sites: list[str] = list(cursor.get("sites", []))
        """The home pages of the accounts."""
        self.first_user: dict[str, str] = dict(cursor.get("first_user", {}))
        """The id of one statement of each sort that Moodle's account 1 has made, which tell if it is the guest."""
        self.accounts: dict[tuple[str, str], bool] = {}
        """Whether a site has an account of a name, as far as this pull has seen or asked."""
        self.earliest: dict[tuple[str, str], tuple[Statement, datetime] | None] = {}
        self._start_piece()

    def remembered(self) -> Cursor:
        """What later pulls need to know."""
        return {"log_ins_as": dict(self.log_ins_as), "sites": list(self.sites), "first_user": dict(self.first_user)}

    def _start_piece(self) -> None:
        self.voided: set[str] = set()
        self.minutes: set[int] = set()
        self.names: set[str] = set()
        self.ids: set[str] = set()
        self.new_sort = False

    def is_new(self, statement: Statement) -> bool:
        """Take note of a statement for the piece, unless the piece has it already."""
        id = str(statement.get("id") or hashlib.sha256(json.dumps(statement).encode()).hexdigest())
        if id in self.ids:
            return False
        self.ids.add(id)
        verb, time = str(field(statement, "verb", "id")).rpartition("/")[2], happened(statement)
        if verb == "voided" and isinstance(target := field(statement, "object", "id"), str):
            self.voided.add(target.lower())
        if time:
            self.minutes.add(_minute(time))
            if verb in LOG_INS.split() and _borrowed(statement):
                self.log_ins_as[id] = spelled(time)
        name, site = (field(statement, "actor", "account", key) for key in ("name", "homePage"))
        if isinstance(name, str) and isinstance(site, str):
            self.names.add(name)
            self.accounts[name, site] = True
            if site not in self.sites:
                self.sites.append(site)
        moodle_class = field(statement, "context", "extensions", MOODLE_INFO, "event_name")
        if name == "1" and moodle_class and (sort := f"{verb} {moodle_class}") not in self.first_user:
            self.first_user[sort], self.new_sort = id, True
        return True

    def rest_of_piece(self) -> Iterator[Statement]:
        """The related statements that the piece lacks. The next statement shown begins a new piece."""
        asked: set[str] = set()
        size = None
        while size != len(self.ids):  # what is fetched may need others in turn
            size = len(self.ids)
            for find in (self._voided, self._namesakes, self._first_user, self._borrowed_hours):
                yield from filter(self.is_new, filter(None, find(asked)))
        self._start_piece()

    def _voided(self, asked: set[str]) -> Iterator[Statement | None]:
        for id in _not_yet(self.voided - self.ids, asked, "id"):
            yield self.store.by_id(id)

    def _namesakes(self, asked: set[str]) -> Iterator[Statement]:
        """Of accounts with one name on several sites, the one that came first keeps the bare name."""
        for name in _not_yet(self.names, asked, "name") if len(self.sites) > 1 else ():
            sites = [site for site in self.sites if self._has_account(name, site)]
            found = list(filter(None, (self._earliest(name, site) for site in sites))) if len(sites) > 1 else []
            if len(found) < 2:
                continue
            first = min((statement for statement, _ in found), key=_time)
            if first.get("id") in self.ids and _stored(first) > min(stored for _, stored in found):
                # It came late, so the home may have all their statements under each other's names.
                yield from self._of_name(name)
            yield from (statement for statement, _ in found)

    def _has_account(self, name: str, site: str) -> bool:
        if (name, site) not in self.accounts:
            agent = json.dumps({"account": {"homePage": site, "name": name}})
            self.accounts[name, site] = bool(self.store.page(agent=agent, limit=1))
        return self.accounts[name, site]

    def _earliest(self, name: str, site: str) -> tuple[Statement, datetime] | None:
        """An account's earliest statement, and the time since which the store has had any of its statements."""
        if (name, site) not in self.earliest:
            account = {"homePage": site, "name": name}
            found = self.store.of_agent({"account": account})
            own = [each for each in found if field(each, "actor", "account") == account]
            self.earliest[name, site] = (min(own, key=_time), min(map(_stored, own))) if own else None
        return self.earliest[name, site]

    def _first_user(self, asked: set[str]) -> Iterator[Statement | None]:
        if self.new_sort and _not_yet({"1"}, asked, "history"):
            yield from self._of_name("1")
        for id in _not_yet(set(self.first_user.values()) - self.ids, asked, "id") if "1" in self.names else ():
            yield self.store.by_id(id)

    def _of_name(self, name: str) -> Iterator[Statement]:
        for site in list(self.sites):
            yield from self.store.of_agent({"account": {"homePage": site, "name": name}})

    def _borrowed_hours(self, asked: set[str]) -> Iterator[Statement]:
        """Where the piece touches the hour after a log-in as a learner: that log-in, and the learner's whole hour."""
        starts = {id: datetime.fromisoformat(time) for id, time in self.log_ins_as.items()}
        touched = {
            id
            for id, start in starts.items()
            if not self.minutes.isdisjoint(range(_minute(start), _minute(start + BORROWED_FOR) + 1))
        }
        for id in _not_yet(touched, asked, "hour"):
            if (log_in := self.store.by_id(id)) and (agent := _borrowed(log_in)):
                start, end = starts[id], starts[id] + BORROWED_FOR
                until = None if self.on_stored else spelled(end + ZONE_SLACK)
                later = self.store.of_agent(agent, since=spelled(start - ZONE_SLACK), until=until)
                yield log_in
                yield from (each for each in later if start <= _time(each) <= end)


def _not_yet(keys: set[str], asked: set[str], kind: str) -> list[str]:
    """The keys that have not been asked about for this piece. They now count as asked."""
    new = sorted(key for key in keys if f"{kind} {key}" not in asked)
    asked.update(f"{kind} {key}" for key in new)
    return new


def _borrowed(statement: Statement) -> dict[str, Any] | None:
    """The identifier of the person as whom the actor is logged in."""
    agent = field(statement, "context", "extensions", LOGGED_IN_AS)
    return next(({key: agent[key]} for key in ("account", "mbox", "mbox_sha1sum", "openid") if field(agent, key)), None)


def _minute(time: datetime) -> int:
    return int(time.timestamp() // 60)


def _time(statement: Statement) -> datetime:
    return happened(statement) or NEVER


def _stored(statement: Statement) -> datetime:
    return instant(statement.get("stored")) or NEVER
