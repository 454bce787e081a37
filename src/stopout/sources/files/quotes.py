"""Mending stray quotes and cells of several lines, since DuckDB reads only one row a line without loss.

It takes what follows a stray quote for a single cell, and drops much of that with no entry among its rejects: 118,282
of 200,000 rows in DuckDB 2.0.1. Its threads can also start in the middle of a cell of several lines.
"""

import mmap
import re
from itertools import chain
from pathlib import Path

import numpy as np

from stopout.engine.workspace import Workspace
from stopout.sources.files import limits, text
from stopout.sources.files.finding import scratch_file
from stopout.sources.files.layouts import FOLD

_DATE_OR_TIME = re.compile(rb"\d[-/.]\d\d?[-/.]\d|\d:\d\d|\d{10}")


def one_row_a_line(path: Path, delimiter: str, escape: str, width: int, workspace: Workspace) -> Path:
    """A plain file itself, or a copy with `FOLD` for each line break in a cell and no quotes that do not pair up.

    A line that loses its quotes is then a row if it has `width` cells, and a broken line if not.
    """
    mark = delimiter.encode()
    found = text.map_blocks(lambda offset, block: _suspects(offset, block, mark, escape), path, workspace)
    if not any(found):
        return path
    inside = rb'(?:[^"]++|"")*+' if escape == '"' else rb'(?:[^"\\]++|\\[\s\S])*+'
    cell = rb'(?: ?"%b" *|(?! ?")[^%b\r\n]*+)' % (inside, mark)
    record = re.compile(rb"(?:\xef\xbb\xbf)?+%b(?:[%b]%b)*+(?=[\r\n]|\Z)" % (cell, mark, cell))
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        faults, checked = [], 0
        for start in chain.from_iterable(found):
            if start >= checked:
                match = record.match(content, start, start + limits.LINE_BYTES)
                if not match or _joins_rows(match[0], mark, width):
                    faults.append((start, 0))
                elif b"\n" in match[0]:
                    faults.append((start, len(match[0])))
                    checked = match.end()
        if not faults:
            return path
        copy = scratch_file(workspace.scratch)
        with copy.open("wb") as writer:
            for start, size in (*faults, (len(content), 0)):
                while block := content.read(min(text.BLOCK_BYTES, start - content.tell())):
                    writer.write(block)
                if size:
                    writer.write(FOLD.encode().join(content.read(size).splitlines()))
                else:
                    writer.write(content.readline().replace(b'"', b""))
    return copy


def _suspects(offset: int, block: bytes, mark: bytes, escape: str) -> list[int]:
    """Where the lines start that begin or end within quotes, or have a quote that is not at the edge of a cell.

    Each mask has one bit for each byte of the block, which keeps a file that quotes every cell quick to check.
    """
    if b'"' not in block:
        return []
    if escape != '"':
        block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes, breaks, returns, marks = (np.packbits(codes == code, bitorder="little") for code in b'"\n\r' + mark)
    # Whether an odd number of quotes has been seen, first within each eight bytes and then across them.
    inside = quotes.copy()
    for shift in (1, 2, 4):
        inside ^= inside << shift
    inside[1:] ^= np.bitwise_xor.accumulate(inside[:-1] >> 7) * np.uint8(255)
    letters = ~(quotes | breaks | returns | marks)
    after_letter, before_letter = letters << 1 | np.roll(letters, 1) >> 7, letters >> 1 | np.roll(letters, -1) << 7
    wrong = inside & (breaks | quotes & after_letter) | ~inside & quotes & before_letter
    if not wrong.any():
        return []
    starts = np.flatnonzero(codes == ord("\n"))
    places = np.flatnonzero(np.unpackbits(wrong.view(np.uint8), bitorder="little").view(bool))
    # A line break counts for the lines on both its sides.
    lines = np.union1d(starts.searchsorted(places, "left"), starts.searchsorted(places, "right")) - 1
    return [offset + start for start in starts[lines].tolist() if start < len(block)]


def _joins_rows(record: bytes, mark: bytes, width: int) -> bool:
    """Whether a cell of several lines is really the rows between two stray quotes."""
    first, *others = [line.count(mark) >= width - 1 and _DATE_OR_TIME.search(line) for line in record.split(b"\n")]
    return bool(first) and any(others)
