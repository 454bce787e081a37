"""Quotes that are opened and never closed.

In a file with few other quotes, DuckDB takes everything after one for a single cell, and where that runs past the
block that a thread reads, drops it without a word.
"""

import re
import shutil
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from stopout.readers.files import scratch_file

BLOCK_BYTES = 1 << 18
MANY_QUOTES = 500
"""With more, the next quote is always near, and the few rows before it are counted as broken."""

_OPENS_A_CELL = re.compile(rb'[,;\t|\r\n]"[^,;\t|\r\n" ]')
_HARMLESS = bytes.maketrans(b'",;\t|', b"'    ")


def without_stray_quotes(path: Path, scratch: Path) -> Path:
    """The uncompressed file itself, or a copy in which each such line is one cell, and so one broken line."""
    positions = list(islice(_quotes(path), MANY_QUOTES))
    with path.open("rb") as stream:

        def opens(position: int) -> bool:
            stream.seek(max(position - 1, 0))
            return bool(_OPENS_A_CELL.match(stream.read(3)))

        openers = [*map(opens, positions), len(positions) < MANY_QUOTES]
    strays = [position for position, pair in zip(positions, pairwise(openers), strict=True) if all(pair)]
    if not strays:
        return path
    copy = shutil.copyfile(path, scratch_file(scratch))
    with copy.open("rb+") as mending:
        for position in strays:
            start = mending.seek(max(position - BLOCK_BYTES, 0))
            before, after = re.split(rb"[\r\n]", mending.read(position - start))[-1], mending.readline(BLOCK_BYTES)
            mending.seek(position - len(before))
            mending.write((before + after.splitlines()[0]).translate(_HARMLESS))
    return copy


def _quotes(path: Path) -> Iterator[int]:
    block, start = bytearray(BLOCK_BYTES), 0
    with path.open("rb", buffering=0) as stream:
        while size := stream.readinto(block):
            at = -1
            while (at := block.find(b'"', at + 1, size)) >= 0:
                yield start + at
            start += size
