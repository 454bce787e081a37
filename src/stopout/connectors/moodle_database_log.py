"""The log of Moodle's database, in pieces that hold each row exactly once.

Rows are followed by id, since their times may be old. An id is handed out before its row is committed, so a row may
turn up below the highest id that was pulled. The cursor therefore marks which of the latest ids were there.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stopout.connectors.connector import Cursor, Piece, Site
from stopout.connectors.moodle_database_courses import among_courses
from stopout.connectors.moodle_database_session import Database, open_database
from stopout.sources.platforms.moodle_table import USED

PIECE_ROWS = 1_000_000
"""Bounds the memory that taking in a piece needs, and the time for which a transaction is open."""
WATCHED_IDS = 100_000
"""A row is found if it was committed before this many later ones. Moodle writes its log in short transactions."""

# Only enrolments' details are read. Those of other events may hold what people typed.
_CELLS = {name: name for name in USED} | {"other": "case when eventname like '%user_enrolment_%' then other end"}
_LOG = "{logstore_standard_log}"


def log_pieces(site: Site, cursor: Cursor, folder: Path) -> Iterator[Piece]:
    """The rows that `cursor` has not seen, up to the log's end."""
    is_full = True
    while is_full:
        with open_database(site) as database:
            piece, is_full = _next_piece(database, site, cursor, folder / "log.csv")
        if piece.cursor != cursor:
            yield piece
        cursor = piece.cursor


def _next_piece(database: Database, site: Site, cursor: Cursor, path: Path) -> tuple[Piece, bool]:
    """A piece, and whether more may follow."""
    courses, notes = sorted(site.courses), []
    start = {"courses": courses, "last": 0, "last_row": None, "seen": _packed(np.zeros(WATCHED_IDS, bool))}
    before = cursor.get("log", start)
    if before["last_row"] != _checksum(database, before["last"]):
        notes.append("Moodle's log was restored or cleared since the last pull, so all of it was read again.")
    # Reading it all again as a new file is always safe, since the home counts once what two files share.
    if notes or before["courses"] != courses:
        before = start
    first = before["last"]
    ((last, count),) = database.rows(
        f"select max(id), count(id) from (select id from {_LOG} where id > {first} order by id limit {PIECE_ROWS}) ids"
    )
    last = last or first
    late = first - np.flatnonzero(_present(database, first) & ~_unpacked(before["seen"]))
    ids = f"id > {first} and id <= {last}" + (f" or id in ({', '.join(map(str, late))})" if len(late) else "")
    cells = ", ".join(f"{cell} as {name}" for name, cell in _CELLS.items())
    rows = database.write_csv(f"select {cells} from {_LOG} where ({ids}) and {among_courses('courseid', site)}", path)
    after = {"last": last, "last_row": _checksum(database, last), "seen": _packed(_present(database, last))}
    continues = before.get("begun", False)
    after = before | after | {"begun": continues or rows > 0}
    piece = Piece(cursor | {"log": after}, [path] if rows else [], continues and rows > 0, notes=notes)
    return piece, count == PIECE_ROWS


def _checksum(database: Database, id: int) -> int | None:
    """What tells a row from another that gets its id after a restore."""
    rows = database.rows(f"select timecreated, eventname, contextinstanceid, userid from {_LOG} where id = {id}")
    return zlib.crc32(repr(tuple(rows[0])).encode()) if rows else None


def _present(database: Database, last: int) -> np.ndarray:
    """Whether each of the watched ids has a row, counting down from `last`."""
    span = f"from {_LOG} where id > {last - WATCHED_IDS} and id <= {last}"
    if database.rows(f"select count(id) {span}")[0][0] == WATCHED_IDS:
        return np.ones(WATCHED_IDS, bool)
    return np.isin(last - np.arange(WATCHED_IDS), np.array(database.rows(f"select id {span}"), int))


def _packed(marks: np.ndarray) -> str:
    return b64encode(zlib.compress(np.packbits(marks).tobytes())).decode()


def _unpacked(text: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(zlib.decompress(b64decode(text)), np.uint8), count=WATCHED_IDS).astype(bool)
