"""The ways in which the start of a text can be read as a table. The caller takes the first that it recognises."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from stopout.readers.files import File
from stopout.readers.layouts import NULLS, Delimited
from stopout.readers.sources import SAMPLE_ROWS, Source, unique_names

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 30

Rows = list[tuple[int, list[str]]]
"""Rows that are not blank, each with the number of the line that ends it."""


def tables(file: File, text: str, compression: str, one_line_ending: bool) -> Iterator[Source]:
    """The likeliest reading comes first: the widest table, under the first row that could be its header."""
    escape = _escape(text)
    text = text.replace(escape + '"', '""')
    regular = escape == '"' and one_line_ending
    splits = [(mark, _rows(text, mark)) for mark in DELIMITERS if mark in text or mark == ","]
    last_line = text.rstrip()[-2000:].splitlines()[-1]
    for delimiter, rows in sorted(splits, key=lambda split: -_usual_width(split[1])):
        width = _usual_width(rows)
        padded = 0 < width - 1 <= last_line.count(delimiter + " ")
        for position, (line, header) in enumerate(rows[:ROWS_ABOVE_HEADER]):
            below = rows[position + 1 :]
            # A header may end in a separator that its rows lack.
            while len(header) > width and not header[-1].strip():
                header = header[:-1]
            if len(header) >= width or position == 0:
                # Strict mode also minds the quotes in the lines that it skips.
                strict = regular and '"' not in "".join(text.splitlines()[: line - 1] if line > 1 else ())
                layout = Delimited(unique_names(header), delimiter, line, compression, padded, escape, strict)
                yield _source(file, layout, below, True)
        yield _source(
            file, Delimited(unique_names([""] * width), delimiter, 0, compression, padded, escape, regular), rows, False
        )


def _escape(text: str) -> str:
    """MySQL's exports put a backslash before each quote and backslash in a cell, where CSV doubles the quote."""
    singles = text.replace("\\\\", "")
    return "\\" if re.search(r'\\"[^,;\t|\r\n"]', singles) and not re.search(r"\\[a-z]{2}", singles) else '"'


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text.replace("\0", ""), newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = []
    # A cell too long for this parser ends the sample, not the file.
    with suppress(csv.Error):
        for row in islice((row for row in reader if "".join(row).strip()), SAMPLE_ROWS):
            rows.append((reader.line_num, row))
    return rows


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for _, row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _source(file: File, layout: Delimited, rows: Rows, headed: bool) -> Source:
    sample = [
        {name: cell for name, cell in zip(layout.names, row, strict=False) if cell not in NULLS} for _, row in rows
    ]
    return Source(file, layout, layout.names, sample, headed)
