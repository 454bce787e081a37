"""Quotes that are opened and never closed.

DuckDB takes all that follows one for a single cell, and drops much of it with no entry among its rejects: one stray
quote cost 118,282 of 200,000 rows in DuckDB 2.0.1. So it is given only tables whose quotes pair up.
"""

import mmap
import re
from itertools import chain
from pathlib import Path

import numpy as np

from stopout.readers import limits, text
from stopout.readers.files import scratch_file
from stopout.workspace import Workspace

_DATE_OR_TIME = re.compile(rb"\d[-/.]\d\d?[-/.]\d|\d:\d\d|\d{10}")


def without_stray_quotes(path: Path, delimiter: str, escape: str, width: int, workspace: Workspace) -> Path:
    """A plain file itself, or a copy with no quotes in the lines where they do not pair up.

    Such a line is then a row if it has `width` cells, and a broken line if not.
    """
    mark = delimiter.encode()
    found = text.map_blocks(lambda offset, block: _suspects(offset, block, mark, escape), path, workspace)
    if not any(found):
        return path
    inside = rb'(?:[^"]++|"")*+' if escape == '"' else rb'(?:[^"\\]++|\\[\s\S])*+'
    cell = rb'(?: ?"%b" *|(?! ?")[^%b\r\n]*+)' % (inside, mark)
    record = re.compile(rb"(?:\xef\xbb\xbf)?+%b(?:[%b]%b)*+(?=[\r\n]|\Z)" % (cell, mark, cell))
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        strays, checked = [], 0
        for start in chain.from_iterable(found):
            if start >= checked:
                match = record.match(content, start, start + limits.LINE_BYTES)
                if match and not _joins_rows(match[0], mark, width):
                    checked = match.end()
                else:
                    strays.append(start)
        if not strays:
            return path
        copy = scratch_file(workspace.scratch)
        with copy.open("wb") as writer:
            for start in (*strays, len(content)):
                while block := content.read(min(text.BLOCK_BYTES, start - content.tell())):
                    writer.write(block)
                writer.write(content.readline().replace(b'"', b""))
    return copy


def _suspects(offset: int, block: bytes, mark: bytes, escape: str) -> list[int]:
    """Where the lines start that have an odd number of quotes, or a quote that is not at the edge of a cell."""
    if b'"' not in block:
        return []
    if escape != '"':
        block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    quotes, breaks = np.flatnonzero(codes == ord('"')), np.flatnonzero(codes == ord("\n"))
    counts = np.diff(np.searchsorted(quotes, breaks))
    suspect = counts % 2 == 1
    if suspect.any():
        quotes = quotes[np.repeat(~suspect, counts)]
    is_edge = np.zeros(256, bool)
    is_edge[list(mark + b'"\r\n')] = True
    misplaced = quotes[::2][~(is_edge[codes[quotes[::2] - 1]] & is_edge[codes[quotes[1::2] + 1]])]
    suspect[np.searchsorted(breaks, misplaced) - 1] = True
    return (offset + breaks[:-1][suspect]).tolist()


def _joins_rows(record: bytes, mark: bytes, width: int) -> bool:
    """Whether a cell of several lines is really the rows between two stray quotes."""
    first, *others = [line.count(mark) >= width - 1 and _DATE_OR_TIME.search(line) for line in record.split(b"\n")]
    return bool(first) and any(others)
