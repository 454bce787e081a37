"""Deciding, once for each file, what its times leave open: the order of day and month, the year and the zone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo, available_timezones

import duckdb

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.engine.sql import literal
from stopout.sources.times import spellings
from stopout.sources.times.clock import POSSIBLE, Clock
from stopout.sources.times.date_order import LEAST_DATES, Readings, Written, few, possible_orders, witnesses
from stopout.sources.times.spellings import ORDERS

ZONED_SHARE = 0.1
"""Of a sample. Fewer times that end in letters are slips, and not a zone."""
LEAST_GAP_DAYS = 21
"""Without a quiet stretch this long, nothing shows where the year turns."""
ABBREVIATION = re.compile(r"(?!utc|gmt|[cew]et)[a-z]{3}", re.IGNORECASE)
"""Of the zones that DuckDB knows by three letters, those that mean several places or ignore summer time."""


def check_options(options: Options, db: duckdb.DuckDBPyConnection) -> None:
    """Refuse a `date_order`, `year` or `timezone` that names none, or more than one."""
    if options.date_order not in (None, *ORDERS):
        raise StopoutError(f"`date_order` must be dmy, mdy or ymd, not {options.date_order}.")
    if options.year is not None and options.year not in range(1990, 2100):
        raise StopoutError(f"`year` {options.year} is not a year of four digits, from 1990 on.")
    if options.timezone is not None:
        if ABBREVIATION.fullmatch(str(options.timezone)):
            raise StopoutError(f"`timezone` {options.timezone} is ambiguous: name a place, like Europe/London.")
        try:
            db.execute("select timezone(?, now())", [options.timezone]).fetchall()
        except duckdb.Error as error:
            raise StopoutError(f"`timezone` {options.timezone} is unknown: name one like Europe/Madrid.") from error


def check_zone(sample: Sequence[str], timezone: str | None, label: str) -> None:
    """Refuse to move times whose zone is an abbreviation, unless it is one that `timezone` itself goes by."""
    stated = Counter(match[10].upper() for match in map(spellings.parts, sample) if match and match[10])
    if timezone and stated.total() > ZONED_SHARE * len(sample):
        zones = [ZoneInfo(name) for name in available_timezones() if name.lower() == timezone.lower()]
        name = stated.most_common(1)[0][0]
        if name not in {datetime(date.today().year, month, 1, tzinfo=z).tzname() for z in zones for month in (1, 7)}:
            raise StopoutError(
                f"The times in {label} are in the zone {name}, an abbreviation that cannot safely be moved to "
                f"{timezone}. Leave out `timezone`, so that each time keeps its own day."
            )


def open_dates(times: Iterable[str]) -> Counter[Written]:
    """The rows of each date that lacks its year or could be read in another order, in the order of the text."""
    written = ((m[1].lower(), m[2].lower(), m[3] or "") for m in filter(None, map(spellings.parts, times)))
    return Counter(filter(_is_open, written))


def _is_open(written: Written) -> bool:
    return spellings.needs_order(*written[:2]) or not written[2]


def survey(db: duckdb.DuckDBPyConnection, fields: str, text: str, files: int) -> list[Counter[Written]]:
    """`open_dates` for the whole of each file."""
    # Cutting the clock off first, the minutes and then the hour, leaves few texts for the full pattern.
    rows = db.execute(rf"""
        with hours as (
            select file_index, split_part({text}, ':', 1) as hour, contains({text}, ':') as has_clock, count(*) as n
            from ({fields}) group by all
        ), days as (
            select file_index, if(has_clock, regexp_replace(hour, '\d?\d$', '0:00'), hour) as day, sum(n) as n
            from hours group by all
        ), split as (select file_index, {spellings.split("day")} as p, n from days)
        select file_index, (p.first, p.second, p.third), sum(n) from split group by all order by all
    """).fetchall()
    found: list[Counter[Written]] = [Counter() for _ in range(files)]
    for index, written, count in rows:
        # As a filter in SQL, this would be moved ahead of the grouping, and match the pattern on every row.
        if written[0] and _is_open(written):
            found[index][written] = count
    return found


def readings_of(files: Iterable[Counter[Written]], db: duckdb.DuckDBPyConnection) -> Readings:
    """The day that each written date names in each order, where it names one."""
    written = list(set().union(*files))
    rows = db.execute(f"""
        with parts as (select w, {{first: w[1], second: w[2], third: w[3]}} as p
            from unnest({literal(written)}::varchar[][]) as t(w)
        ), days as (select w, {", ".join(f"{spellings.day(order)} as {order}" for order in ORDERS)} from parts)
        select w, {", ".join(f"if({order} {POSSIBLE}, {order}::date, null)" for order in ORDERS)} from days
    """).fetchall()
    return {order: {tuple(row[0]): row[at] for row in rows if row[at]} for at, order in enumerate(ORDERS, 1)}


def is_plain(head: Counter[Written], readings: Readings, given: str | None) -> bool:
    """Whether a file's first rows settle its dates: they have years, and many rule out the other order."""
    if not all(written[2] for written in head):
        return False
    if given:
        return True
    order, *others = possible_orders(head, readings, ())
    proof = witnesses(head, readings, order, "dmy" if order == "mdy" else "mdy")
    return not others and len(proof) >= LEAST_DATES and proof.total() > few(head.total())


def decide(
    files: Sequence[Counter[Written]],
    readings: Readings,
    labels: Sequence[str],
    options: Options,
    newest_first: Sequence[Iterable[Written]] = (),
) -> list[Clock]:
    """A clock for each file. One with too few dates to tell follows all the files together, unless they disagree."""
    own = [possible_orders(rows, readings, newest_first[at : at + 1]) for at, rows in enumerate(files)]
    pooled = possible_orders(sum(files, Counter()), readings, newest_first) if len(files) > 1 else own[0]
    firm = [len(fits) == 1 and len(rows) >= LEAST_DATES for fits, rows in zip(own, files, strict=True)]
    agreed = len(pooled) == 1 and all(fits == pooled for fits, sure in zip(own, firm, strict=True) if sure)
    clocks = []
    for rows, fits, label in zip(files, own, labels, strict=True):
        if options.date_order:
            fits = [options.date_order]
        elif agreed and witnesses(rows, readings, fits[0], pooled[0]).total() <= few(rows.total()):
            fits = pooled
        if len(fits) > 1:
            raise StopoutError(_doubt(rows, readings, fits, label))
        yearless = Counter({written: n for written, n in rows.items() if not written[2]})
        order = "mdy" if yearless == rows != Counter() and fits == ["ymd"] else fits[0]
        days = sorted({readings[order][written] for written in yearless if written in readings[order]})
        newest = _newest(days, label, options) if days and 2 * yearless.total() > rows.total() else None
        clocks.append(Clock(options.timezone, order=order, newest=newest))
    return clocks


def _doubt(rows: Counter[Written], readings: Readings, orders: Sequence[str], label: str) -> str:
    one, other = orders[0], orders[-1]
    advice = f"Pass `date_order` {' or `date_order` '.join(orders)}."
    sides = [witnesses(rows, readings, one, other), witnesses(rows, readings, other, one)]
    if all(sides):
        return f"{label} mixes dates like {' and '.join('/'.join(min(side)) for side in sides)}. {advice}"
    example = next(each for each, _ in rows.most_common() if len({readings[x].get(each) for x in orders}) > 1)
    first = "the year first or last" if other == "ymd" else "the day or the month first"
    return f"In {label}, dates like {'/'.join(filter(None, example))} could have {first}. {advice}"


def _newest(days: Sequence[date], label: str, options: Options) -> tuple[int, int, int]:
    """The last day of a log with no years: where the calendar's longest stretch without a row begins."""
    if options.year is None:
        raise StopoutError(
            f"The dates in {label} have no year, as in {days[0]:%d %b}. Pass `year` with the year of its newest row."
        )
    gap, last = max(((later - day).days % 366, day) for day, later in zip(days, [*days[1:], days[0]], strict=True))
    if gap < LEAST_GAP_DAYS and len(days) > 1:
        raise StopoutError(f"The dates in {label} have no year and go all round the calendar. Export a shorter period.")
    return options.year, last.month, last.day
