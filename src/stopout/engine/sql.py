"""Spelling values as SQL.

A batch carries its query as text to wherever it is read, so users' values enter as quoted literals, and only here.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import duckdb

from stopout.engine.formulas import unguarded


def literal(value: object) -> str:
    """A Python value as an SQL literal.

    >>> literal("O'Neil"), literal([1, None]), literal(True)
    ("'O''Neil'", '[1, null]', 'True')
    """
    if value is None:
        return "null"
    if isinstance(value, int):
        return f"{value}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return "'" + str(value).replace("'", "''").replace("\0", "") + "'"


def lookup(key: str, mapping: Mapping) -> str:
    """The value that `mapping` has for the expression `key`, or null."""
    if not mapping:
        return "null"
    return f"{_long_list(list(mapping.values()))}[list_position({_long_list(list(mapping))}, {key})]"


def _long_list(values: list) -> str:
    """Words are spelled as one text to split, since DuckDB is slow to plan a query with hundreds of literals."""
    if all(isinstance(value, str) and "|" not in value for value in values):
        return f"string_split({literal('|'.join(values))}, '|')"
    return literal(values)


def any_of(test: str, text: str, words: Iterable[str]) -> str:
    """Whether the function `test`, such as `prefix` or `contains`, holds for `text` and one of `words`."""
    return "(" + " or ".join(f"{test}({text}, {literal(word)})" for word in words) + ")"


def tidy(text: str) -> str:
    """An id without the spaces around it or the apostrophe that guards it in a spreadsheet, and null if blank.

    Nearly every real id is bare ASCII, which a few quick tests show, and few others need the regular expression.
    """
    padding = r"^[\s\x{a0}]+|[\s\x{a0}\x00]+$"
    bare = unguarded(f"regexp_replace({text}, '{padding}', '', 'g')")
    starts_and_ends_well = f"{text} >= '0' and {text} < chr(160) and not suffix({text}, ' ')"
    return f"""case
        when {starts_and_ends_well} and length({text}) = strlen({text}) then {text}
        when {starts_and_ends_well} and not contains({text}, chr(160)) then nfc_normalize({text})
        else nfc_normalize(nullif(replace({bare}, chr(160), ' '), '')) end"""


def tidy_label(text: str, sample: Iterable[str]) -> str:
    """`tidy` for text that identifies nobody, whose far end is checked only if `sample` shows the need."""
    if all(value == value.strip() and value.isascii() for value in sample):
        return f"case when {text} < '0' then {tidy(text)} else {text} end"
    return tidy(text)


def without_point(text: str) -> str:
    """An id that has been through a column of floats, as it was before."""
    return rf"regexp_replace({tidy(text)}, '^(\d+)\.0$', '\1')"


def whole_number(text: str) -> str:
    """A count, with or without separators between its thousands, or null."""
    grouped = r"^\s*\d{1,3}([., \x{a0}\x{202f}'']\d{3})+\s*$"
    return f"""case when strlen({text}) > 4 and regexp_matches({text}, '{grouped}')
        then try_cast(regexp_replace({text}, '\\D', '', 'g') as integer) else try_cast({text} as integer) end"""


@contextmanager
def in_order(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Keep rows in the order of their file, which a workspace otherwise gives up for speed."""
    db.execute("set preserve_insertion_order = true")
    try:
        yield
    finally:
        db.execute("set preserve_insertion_order = false")


def let(name: str, value: str, body: str) -> str:
    """SQL for `body` with `name` bound to `value`, which is worked out once and only for the rows that reach it."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"
