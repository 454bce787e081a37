"""Dates in the cells of a small table, read by the same rules as a log's."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

import duckdb

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.sql import literal
from stopout.sources.times import dates
from stopout.sources.times.clock import POSSIBLE, Clock


def read_days(
    cells: Iterable[str | None], label: str, options: Options, db: duckdb.DuckDBPyConnection
) -> dict[str | None, date]:
    """The day that each distinct text names, where a blank has no entry. A text that names none is an error."""
    texts = sorted(set(filter(None, cells)))
    if not texts:
        return {}
    clock = Clock(options.timezone, order=options.date_order)
    if found := Counter(written for written in dates.open_dates(texts) if written[2]):
        readings = dates.readings_of([found], db)
        # `date_order` may be meant for the log, so a table that cannot be read in that order keeps its own.
        if options.date_order and not found.keys() <= readings[options.date_order].keys():
            options = replace(options, date_order=None)
        (clock,) = dates.decide([found], readings, [label], options)
    rows = db.execute(f"""
        with times as (select text, {clock.read("text", texts[:50])} as time from unnest({literal(texts)}) as t(text))
        select text, case when time {POSSIBLE} then time::date end from times order by text
    """).fetchall()
    for text, day in rows:
        if day is None:
            raise StopoutError(f'In {label}, "{text[:60]}" is not a date. Write dates like 2024-01-31.')
    return dict(rows)
