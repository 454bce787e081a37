"""The ways in which the start of a text can be read as a table. The caller takes the first that it recognises.

DuckDB's sniffer takes a title for the header, and one short row or an apostrophe can change its separator or quote.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from stopout.engine.workspace import Workspace
from stopout.sources.files import text
from stopout.sources.files.finding import File
from stopout.sources.files.layouts import FOLD, NULLS, Delimited
from stopout.sources.files.preview import SAMPLE_ROWS, Preview, unique_names
from stopout.sources.files.quotes import one_row_a_line

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 30
"""Room for a report's title and a list of its filters."""

Rows = list[tuple[int, list[str]]]
"""Rows that are not blank, each with the number of the line that ends it."""


def tables(file: File, start: str, workspace: Workspace) -> Iterator[Preview]:
    """Previews of a file that begins with `start`. First is the widest table, under its first possible header."""
    compression = text.compression(file.path)
    folded = False
    marks = [mark for mark in DELIMITERS if mark in start or mark == ","]
    if text.is_database_tsv(start):
        marks, escape = ["\t"], ""
    else:
        escape = _escape(start)
        # Line by line, so that a stray quote has no say in the separator.
        lines = start.replace(escape + '"', '""').splitlines()[: text.LINES_JUDGED]
        widths = {mark: _usual_width([row for line in lines for row in _rows(line, mark, escape)]) for mark in marks}
        mark = max(marks, key=widths.__getitem__)
        if compression != "gzip" and not file.unquoted:
            mended = one_row_a_line(file.path, mark, escape, widths[mark], workspace)
            if folded := mended != file.path:
                file, start = File(mended, file.label), text.head(mended, max(len(start), text.HEAD_BYTES))[0]
        start = start.replace(escape + '"', '""')
    splits = [(mark, _rows(start, mark, escape)) for mark in marks]
    last_line = start.rstrip().rpartition("\n")[2]
    for delimiter, rows in sorted(splits, key=lambda split: -_usual_width(split[1])):
        width = _usual_width(rows)
        padded = 0 < width - 1 <= last_line.count(delimiter + " ")
        for position, (line, header) in enumerate(rows[:ROWS_ABOVE_HEADER]):
            # A header may end in a separator that its rows lack.
            while len(header) > width and not header[-1].strip():
                header = header[:-1]
            # A row with cells such as "user" and "created" could pass for a header, but for the number before them.
            if position == 0 or (len(header) >= width and not header[0].strip().isdigit()):
                # Strict mode also minds the quotes in the lines that it skips.
                strict = escape == '"' and '"' not in "".join(start.split("\n", line)[: line - 1])
                layout = Delimited(unique_names(header), delimiter, line, compression, padded, escape, strict, folded)
                yield _preview(file, layout, rows[position + 1 :], True)
        layout = Delimited(unique_names([""] * width), delimiter, 0, compression, padded, escape, escape == '"', folded)
        yield _preview(file, layout, rows, False)


def _escape(start: str) -> str:
    """MySQL's exports put a backslash before each quote and backslash in a cell, where CSV doubles the quote."""
    singles = start.replace("\\\\", "")
    escaped = len(re.findall(r'\\"[^,;\t|\r\n"]', singles))
    return "\\" if escaped > 1 and not re.search(r"\\[a-z]{2}", singles) else '"'


def _rows(start: str, delimiter: str, escape: str) -> Rows:
    lines = io.StringIO(start, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar='"' if escape else None)
    rows = []
    # A cell too long for this parser ends the sample, not the file.
    with suppress(csv.Error):
        for row in islice((row for row in reader if "".join(row).strip()), SAMPLE_ROWS):
            rows.append((reader.line_num, row))
    return rows


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for _, row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _preview(file: File, layout: Delimited, rows: Rows, headed: bool) -> Preview:
    sample = [
        {name: cell.replace(FOLD, "\n") for name, cell in zip(layout.names, row, strict=False) if cell not in NULLS}
        for _, row in rows
    ]
    return Preview(file, layout, layout.names, sample, headed)
