"""Pulling statements from an xAPI learning record store.

A home knows a statement again by its id, so reading one twice is harmless, and every cursor errs on the early side.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, count, islice
from pathlib import Path

from stopout.connectors.connector import Checked, Cursor, Piece, Site
from stopout.connectors.web_session import web_session
from stopout.connectors.xapi_related import Related
from stopout.connectors.xapi_store import SECOND, RecordStore, Statement, happened, instant, spelled
from stopout.core.errors import StopoutError

PIECE_STATEMENTS = 50_000
"""About 100 MB on disk, and the most that an interruption can undo."""
RECENT = timedelta(weeks=4)
"""Nearly all late statements are of these last weeks, which also weigh most in a learner's risk."""
CHEAP_STATEMENTS = 100_000
"""So many older statements are worth reading again on every pull: a thousand of Ralph's pages."""
PULLS_PER_ROUND = 8
"""A larger history is read again in this many shares, one on each pull."""


def secret_needed(site: Site) -> str | None:
    """The secret that goes with a key, or else a token."""
    return None if site.token or site.password else "password" if site.user else "token"


def check(site: Site) -> Checked:
    """Read a page of statements. The secret is kept, since it is a service account's."""
    if site.courses:
        raise StopoutError("An xAPI store cannot be asked for a course's statements. Leave out `course`.")
    if not (site.token or (site.user and site.password)):
        raise StopoutError("An xAPI store needs a key as `user` with its secret as the password, or else a token.")
    with web_session(site) as session:
        if not (newest := RecordStore(site, session).page()):
            raise StopoutError(
                f"{site.url} shows this account no statements. If the store has some, give the account the scope "
                "statements/read: with statements/read/mine it sees only what it wrote itself."
            )
    if re.search(r'"type": "[^"]*/course"', json.dumps(newest)):
        return Checked(site)
    return Checked(site, [_NO_COURSE])


_NO_COURSE = (
    "The store's newest statements name no course, and a pull counts only those that do. "
    "If the store holds one course, export it instead, and add that with `column` course_id=."
)


def pull(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """Fetch what was stored since the last pull or, where a store cannot say what that is, read it again."""
    with web_session(site) as session:
        store = RecordStore(site, session)
        on_stored = ("stored" in cursor and bool(store.page(limit=1))) or store.filters_on_stored()
        reading = _Reading(store, cursor, folder, on_stored)
        yield from reading.since_last_pull() if on_stored and store.consistent_through else reading.again()


class _Reading:
    """One pull. It moves its cursor as it takes each statement, and each piece carries a copy."""

    def __init__(self, store: RecordStore, cursor: Cursor, folder: Path, on_stored: bool) -> None:
        self.store, self.cursor, self.related = store, dict(cursor), Related(store, cursor, on_stored)
        self.paths = (folder / f"statements-{number}.jsonl" for number in count())

    def since_last_pull(self) -> Iterator[Piece]:
        """Statements after the cursor's `stored`, which never passes the time up to which the store is complete."""
        complete, since = self.store.consistent_through, self.cursor.get("stored")
        assert complete is not None

        def in_order() -> Iterator[Statement]:
            latest = None
            for statement in self.store.statements(since):
                if stored := instant(statement.get("stored")):
                    if latest and stored < latest - SECOND:
                        raise StopoutError(
                            f"{self.store.url} does not give statements in order, so some would be missed."
                        )
                    # `since` is exclusive, and the next piece may begin with more statements of the same time.
                    self.cursor["stored"] = max(since or "", spelled(min(stored, complete) - SECOND))
                    latest = stored
                yield statement

        yield from self._pieces(in_order())

    def again(self) -> Iterator[Piece]:
        """All from some weeks before the cursor's `newest`, and then a share of what is older."""
        newest = self.cursor.get("newest", "")
        recent = spelled(datetime.fromisoformat(newest) - RECENT) if newest else None

        def passed(place: str) -> None:
            self.cursor["newest"] = max(place, self.cursor.get("newest", ""))
            self.cursor["size"] = self.cursor.get("size", 0) + (place > newest)

        found = _marking(self.store.statements(recent), passed)
        yield from self._pieces(chain(found, self._share_before(recent) if recent else ()))

    def _share_before(self, recent: str) -> Iterator[Statement]:
        """Older statements from the cursor's `older` on, and round again from the first, until the share is read."""
        left, start = max(CHEAP_STATEMENTS, self.cursor["size"] // PULLS_PER_ROUND), self.cursor.get("older")

        def passed(place: str) -> None:
            nonlocal left
            self.cursor["older"] = max(place, self.cursor.get("older") or "")
            left -= place > (since or "")  # or a share could be spent without moving on

        for since, until in [(start, recent), (None, start)] if start else [(None, recent)]:
            for statement in _marking(self.store.statements(since, until), passed):
                yield statement
                if left < 0:
                    return
            self.cursor["older"] = None

    def _pieces(self, statements: Iterator[Statement]) -> Iterator[Piece]:
        for first in statements:
            own = filter(self.related.is_new, chain([first], islice(statements, PIECE_STATEMENTS - 1)))
            with (path := next(self.paths)).open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(each) + "\n" for each in chain(own, self.related.rest_of_piece()))
            yield Piece(self.cursor | self.related.remembered(), [path])


def _marking(statements: Iterable[Statement], passed: Callable[[str], None]) -> Iterator[Statement]:
    """Tell `passed`, for each statement, a `since` that finds it and all that follow it.

    That holds whether the store goes by stored time, by timestamp, or by the timestamp's text with its zone ignored.
    """
    for statement in statements:
        if time := happened(statement):
            as_text = (instant(statement.get("timestamp")) or time).replace(tzinfo=UTC)
            passed(spelled(min(time, as_text) - SECOND))
        yield statement
