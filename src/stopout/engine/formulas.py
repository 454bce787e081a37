"""The formula guard: an apostrophe before text that a spreadsheet would run when it opens a CSV file."""

import re

FORMULA_START = r"'*(?:\s*[=+@-]|[\t\r\n])"
"""How such text starts, in a syntax that Python, DuckDB and JavaScript share.

Text that already has apostrophes there gets one more, so that taking one off always restores it.
"""
is_formula = re.compile(FORMULA_START).match
_IN_SQL = FORMULA_START.replace("'", "''")


def guarded(text: str) -> str:
    """SQL that adds the apostrophe where the expression `text` needs it."""
    return f"regexp_replace({text}, '^{_IN_SQL}', '''\\0')"


def unguarded(text: str) -> str:
    """SQL that takes it off again."""
    return f"regexp_replace({text}, '^''({_IN_SQL})', '\\1')"
