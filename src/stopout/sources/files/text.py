"""Bytes to the text that DuckDB reads: UTF-8, with one kind of line ending and no NUL."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
from isal import igzip

from stopout.engine.shards import in_threads
from stopout.engine.workspace import Workspace
from stopout.sources.files import encoding, limits
from stopout.sources.files.finding import File, scratch_file

CR, LF = b"\r\n"
HEAD_BYTES = 1 << 16
"""Enough of a file for its title, its header and many rows."""
BLOCK_BYTES = 120_000
"""Small enough to stay in the processor's cache, and below the size for which malloc asks the system each time."""
BLOCKS_PER_TASK = 64
LINES_JUDGED = 50
TELLING_SHARE = 1 / 3
"""Of the lines judged. A format's sign need not be on every line, but a few odd cells must not pass for it."""
JSON_OPENING = re.compile(r'\s*(\{\s*"|\[\s*[\[{\]])')

Found = TypeVar("Found")


def is_gzip(path: Path) -> bool:
    """Whether a file is gzipped, whatever its name."""
    with path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def open_bytes(path: Path) -> IO[bytes]:
    """Open a plain or gzipped file. ISA-L unpacks gzip faster than the standard library does."""
    return igzip.open(path) if is_gzip(path) else path.open("rb")


def head(path: Path, size: int = HEAD_BYTES) -> tuple[str, bool]:
    """The first whole lines of a UTF-8 file, and whether they are all of it. With no whole line, its start."""
    with open_bytes(path) as stream:
        start = stream.read(size)
    whole = len(start) < size
    if not whole:
        start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1] or start
    return start.decode("utf-8-sig", errors="replace"), whole


def _many_lines(start: str, pattern: str) -> bool:
    lines = start.strip().split("\n", LINES_JUDGED)[:LINES_JUDGED]
    return sum(1 for line in lines if re.search(pattern, line)) > TELLING_SHARE * len(lines)


def is_database_tsv(start: str) -> bool:
    """Whether a text is tab-separated as databases and Canvas write it: with \\N or bare JSON, and no quoting."""
    return _many_lines(start, r'\t(\\N|\{"(?!"))') and not _many_lines(start, r'^"|\t"')


def is_json(start: str) -> bool:
    """Whether a text is JSON, or lines of JSON that follow a logger's prefix or some comments."""
    return bool(JSON_OPENING.match(start)) or _many_lines(start, r'^\{"| - \{"(?!")')


def compression(path: Path) -> str:
    """A file's compression, as DuckDB's readers name it."""
    return "gzip" if is_gzip(path) else "uncompressed"


def is_streamed(start: bytes) -> bool:
    """Whether a file is JSON or a database's export, which DuckDB can read unchecked, since no quote spans lines."""
    first = start.decode("utf-8-sig", errors="replace")
    return is_json(first) or is_database_tsv(first)


def as_utf8(file: File, workspace: Workspace, given: str | None) -> File | None:
    """The file itself or a copy of it in UTF-8, or None if it is not text. `given` is the value of `encoding`."""
    with open_bytes(file.path) as stream:
        start = stream.read(HEAD_BYTES)
    # A log that was truncated under a running server starts with as many NULs as it had bytes.
    if start.startswith(bytes(4)):
        return as_utf8(File(_copy(file.path, workspace), file.label), workspace, given)
    if encoding.is_binary(start):
        wide = encoding.utf16_or_32(start)
        return File(_copy(file.path, workspace, wide), file.label) if wide else None
    blocks: Iterable[tuple[int, bytes]] = [(0, start)]
    traits: set[str] = set()
    if not is_streamed(start):
        traits = traits.union(*map_blocks(_traits, file.path, workspace))
        if "accents" in traits:
            blocks = _line_blocks(file.path, 0, file.path.stat().st_size)
    accented = (line for _, block in blocks if not block.isascii() for line in block.splitlines() if not line.isascii())
    name, exempt = encoding.choose(accented, file.label, given)
    regular = not ("irregular" in traits or {"lf", "crlf"} <= traits)
    if name == "utf-8" and regular:
        return File(file.path, file.label, unquoted=bool(traits) and "quotes" not in traits)
    return File(_copy(file.path, workspace, name, exempt), file.label)


def _line_blocks(path: Path, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as stream:

        def next_line(position: int) -> int:
            return stream.seek(position) + len(stream.readline(limits.LINE_BYTES))

        at = start and next_line(start)
        for position in range(start, end, BLOCK_BYTES):
            size = next_line(position + BLOCK_BYTES) - at
            stream.seek(at)
            if size > 0 and (block := stream.read(size)):
                yield at, block
                at += size


def map_blocks(look: Callable[[int, bytes], Found], path: Path, workspace: Workspace) -> list[Found]:
    """What `look` finds in each block of whole lines of a plain file, given the block's offset and bytes."""
    size, step = path.stat().st_size, BLOCK_BYTES * BLOCKS_PER_TASK

    def task(start: int) -> list[Found]:
        return [look(*placed) for placed in _line_blocks(path, start, min(start + step, size))]

    return [found for part in in_threads(task, range(0, size, step), workspace.limits.threads) for found in part]


def _traits(offset: int, block: bytes) -> set[str]:
    """What a block holds: accents, quotes, lf or crlf as endings, and anything irregular (a NUL, or mixed endings)."""
    traits = {"accents": not block.isascii(), "quotes": b'"' in block}
    traits |= {"irregular": b"\0" in block, "crlf": b"\r" in block}
    if traits["crlf"]:
        codes = np.frombuffer(block, np.uint8)
        traits["irregular"] |= block.endswith(b"\r") or not np.array_equal(codes[:-1] == CR, codes[1:] == LF)
    else:
        traits["lf"] = b"\n" in block
    return {trait for trait, found in traits.items() if found}


def _copy(path: Path, workspace: Workspace, name: str = "utf-8", exempt: Iterable[bytes] = ()) -> Path:
    """A copy in UTF-8. Bytes that do not decode, and the `exempt` lines, stay, so DuckDB rejects just those lines."""
    copy = scratch_file(workspace.scratch)
    errors = "replace" if name.startswith(("utf-16", "utf-32")) else "surrogateescape"
    kept = {line.decode(name, errors): line.decode("utf-8", errors) for line in exempt}
    with io.TextIOWrapper(open_bytes(path), name, errors) as reader, copy.open("wb") as writer:
        while block := reader.read(BLOCK_BYTES) + reader.readline(limits.LINE_BYTES):
            for decoded, original in kept.items():
                block = block.replace(decoded, original)
            writer.write(block.replace("\0", "").encode(errors="surrogateescape"))
    return copy
