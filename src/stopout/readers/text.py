"""Bytes to text: DuckDB reads only UTF-8."""

import io
import shutil
from itertools import chain
from pathlib import Path

import chardet

from stopout.readers.archives import open_bytes
from stopout.readers.files import scratch_file
from stopout.shards import in_threads

HEAD_BYTES = 1 << 16
# Accents can come late in a table, and a plain file is cheap to look far into.
FAR_BYTES = 1 << 23
# A log has too few words to tell one code page from another: with more on offer, French is taken for Japanese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def as_utf8(path: Path, scratch: Path) -> Path | None:
    """The file itself or a copy of it in UTF-8, or None if it is not text."""
    with open_bytes(path) as stream:
        start = stream.read(FAR_BYTES if isinstance(stream, io.BufferedReader) else HEAD_BYTES)
    found = chardet.detect(start, max_bytes=FAR_BYTES, include_encodings=ENCODINGS)["encoding"]
    if found is None or found.lower() in ("ascii", "utf-8", "utf-8-sig"):
        return path if found else None
    copy = scratch_file(scratch)
    with (
        io.TextIOWrapper(open_bytes(path), found, errors="replace", newline="") as reader,
        copy.open("w", encoding="utf-8", newline="") as writer,
    ):
        shutil.copyfileobj(reader, writer)
    return copy


def head(path: Path, size: int = HEAD_BYTES) -> tuple[str, bool]:
    """The first whole lines of a UTF-8 file, and whether they are all of it. With no whole line, its start."""
    with open_bytes(path) as stream:
        start = stream.read(size)
    whole = len(start) < size
    if not whole:
        start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1] or start
    return start.decode("utf-8-sig", errors="replace"), whole


def holds_any(path: Path, marks: bytes, threads: int) -> bool:
    """Whether an uncompressed file has any of these bytes. Most large logs need no closer look than this one."""
    size = path.stat().st_size
    stretch = max(-(-size // threads), FAR_BYTES)

    def look(start: int) -> bool:
        block = bytearray(4 * HEAD_BYTES)
        with path.open("rb", buffering=0) as stream:
            stream.seek(start)
            while stream.tell() < start + stretch and stream.readinto(block):
                if any(mark in block for mark in marks):
                    return True
        return False

    return any(in_threads(look, range(0, size, stretch), threads))


def has_one_line_ending(path: Path) -> bool:
    """Whether all lines end alike. Gzip, which is costly to look through, is judged by its start."""
    with open_bytes(path) as stream:
        start = stream.read(HEAD_BYTES)
        rest = iter(lambda: stream.read(4 * HEAD_BYTES), b"") if isinstance(stream, io.BufferedReader) else ()
        if b"\r" not in start or b"\n" not in start:
            other = b"\n" if b"\r" in start else b"\r"
            return not any(other in block for block in rest)
        start += stream.readline(HEAD_BYTES)
        return sum(block.count(b"\r") - block.count(b"\n") for block in chain([start], rest)) == 0
