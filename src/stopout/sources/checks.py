"""Refusing a log that would give a wrong list, and putting DuckDB's failures into words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from stopout.core.errors import StopoutError
from stopout.core.events import Tally
from stopout.engine.workspace import is_disk_full
from stopout.sources.files import limits
from stopout.sources.log import Log
from stopout.sources.row_types import FAULTS, RowType

MOST_DAMAGED_SHARE = 0.1
"""With more of its rows lost than this, a log would make active learners look absent."""

_FIXES = {row_type.words: fix for row_type, fix in FAULTS.items()}


def check_damage(tally: Tally, *, whole: bool = True) -> None:
    """Raise if so many rows are damaged that the list would be wrong. A piece of a log, not `whole`, may have a few."""
    faults = [group for group in tally.left_out if group.reason in _FIXES]
    kept = tally.rows - tally.rows_left_out
    # Visitors who are not logged in leave the learner blank too, so that is damage only where it is the rule.
    faults = [group for group in faults if group.reason != RowType.BLANK_LEARNER.words or group.rows > kept]
    damaged = sum(group.rows for group in faults)
    few = min(limits.FEW_DAMAGED_ROWS, tally.rows // 2) if whole else limits.FEW_DAMAGED_ROWS
    if damaged > max(few, MOST_DAMAGED_SHARE * tally.rows):
        worst = max(faults, key=lambda group: group.rows)
        raise StopoutError(
            f"{damaged:,} of the log's {tally.rows:,} rows cannot be used, too many for a true list. "
            f'The main cause is "{worst.reason}", as in [{worst.example[:160].strip()}]. {_FIXES[worst.reason]}'
        )


def check(tally: Tally, log: Log) -> None:
    """Raise if the log is too damaged to use, or has no learner activity."""
    check_damage(tally)
    if not tally.rows:
        raise StopoutError("The log has a header but no rows. Check the filters of the export.")
    if tally.rows == tally.rows_left_out:
        fix = "Pass a log of learners at work in a course"
        if tally.left_out[0].reason == RowType.NO_COURSE.words and {"xapi", "caliper"} & set(log.formats):
            fix = "Pass `column` course_id= to read it as one course"
        raise StopoutError(
            f"The log ({', '.join(log.formats)}) holds no learner activity. Every row was left out: "
            f"{tally.reasons(4)}. {fix}; stopout inspect shows examples of these rows."
        )


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn a failure to read users' files into a StopoutError. Damage may lie far past a file's preview."""
    try:
        yield
    except (OSError, duckdb.IOException, duckdb.InvalidInputException, duckdb.ConversionException) as error:
        if is_disk_full(error):
            raise
        if isinstance(error, OSError):
            raise StopoutError(f"Cannot read {error.filename or 'the log'}: {error.strerror or error}.") from error
        if re.search(r"line size|line_size", str(error), re.IGNORECASE):
            problem = f"it has a line of over {limits.LINE_BYTES // 10**6} MB"
        else:
            problem = str(error).splitlines()[0].partition("Error: ")[2][:300].rstrip(".")
        raise StopoutError(f"The log is damaged or cut short ({problem}). Export it again.") from error
