"""Deciding, once for each file, what its dates leave open: the order of day and month, and the year."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import pairwise

import duckdb

from stopout.errors import StopoutError
from stopout.options import Options
from stopout.readers import spellings
from stopout.readers.times import Clock, split

ORDERS = ("dmy", "mdy", "ymd")
LEAP_YEAR = 2000
# Without a quiet stretch, nothing shows where the year turns.
LEAST_GAP_DAYS = 21

Parts = tuple[str, str, str]


def check_options(options: Options, db: duckdb.DuckDBPyConnection) -> None:
    if options.date_order not in (None, *ORDERS):
        raise StopoutError(f"--date-order must be dmy, mdy or ymd, not {options.date_order}.")
    if options.year is not None and options.year not in range(1990, 2100):
        raise StopoutError(f"--year {options.year} is not a year of four digits, from 1990 on.")
    if options.timezone is not None:
        try:
            db.execute("select timezone(?, now())", [options.timezone]).fetchall()
        except duckdb.Error as error:
            raise StopoutError(f"--timezone {options.timezone} is unknown: name one like Europe/Madrid.") from error


def leaves_open(sample: Iterable[str]) -> bool:
    """Whether any of these times lacks its year or could be read in another order."""
    return any(spellings.needs_order(match) or not match[3] for match in filter(None, map(spellings.parts, sample)))


def parts_of(sample: Iterable[str]) -> list[Parts]:
    matches = filter(None, map(spellings.parts, sample))
    return list(dict.fromkeys((match[1].lower(), match[2].lower(), match[3] or "") for match in matches))


def survey(db: duckdb.DuckDBPyConnection, fields: str, text: str) -> dict[int, list[Parts]]:
    """The distinct dates of each file."""
    # Cutting the clock off first leaves few texts for the full pattern.
    rows = db.execute(rf"""
        with days as (
            select distinct file_index, regexp_replace({text}, '\d?\d:\d\d.*', '0:00') as day from ({fields})
        ), split as (select file_index, {split("day")} as p from days)
        select distinct file_index, p.first, p.second, p.third from split where p.first <> '' order by all
    """).fetchall()
    found = defaultdict(list)
    for index, *parts in rows:
        found[index].append(tuple(parts))
    return found


def _date(parts: Parts, order: str) -> date | None:
    if not parts[2]:
        order = order.replace("y", "") + "y"
    if not parts[0].isdigit():
        order = "mdy"
    elif not parts[1].isdigit():
        order = "dmy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    name = unicodedata.normalize("NFKD", month).encode("ascii", "ignore").decode()
    try:
        number = int(month) if month.isdigit() else spellings.MONTHS[name]
        return date(int(year or LEAP_YEAR) + (2000 if 0 < len(year) <= 2 else 0), number, int(day))
    except (KeyError, ValueError):
        return None


def _numeric(dates: Iterable[Parts]) -> list[Parts]:
    return [parts for parts in dates if parts[0].isdigit() and parts[1].isdigit() and len(parts[0]) <= 2]


def possible_orders(dates: Collection[Parts], label: str) -> list[str]:
    """The orders that make the most dates valid.

    >>> possible_orders([("3", "09", "2024"), ("13", "09", "2024")], "log")
    ['dmy']
    >>> possible_orders([("24", "03", "15"), ("24", "03", "16"), ("24", "03", "17")], "log")
    ['ymd']
    """
    numeric = _numeric(dates)
    read = {order: {parts: day for parts in numeric if (day := _date(parts, order))} for order in ORDERS}
    only_dmy, only_mdy = read["dmy"].keys() - read["mdy"].keys(), read["mdy"].keys() - read["dmy"].keys()
    fewer, more = sorted((len(only_dmy), len(only_mdy)))
    if fewer * 4 > more and len(read["ymd"]) < len(numeric):
        day_first, month_first = ("/".join(min(each)) for each in (only_dmy, only_mdy))
        raise StopoutError(
            f"{label} mixes dates like {day_first} and {month_first}. Export it again, or pass --date-order."
        )
    most = max(map(len, read.values()))
    years = {order: len({day.year for day in days.values()}) for order, days in read.items()}
    best = [order for order in ORDERS if len(read[order]) == most]
    # Days taken for years, or years for days, scatter a log over decades.
    best = [order for order in best if years[order] <= min(years[other] for other in best) + 1]
    if len(best) > 1 and "ymd" in best and most:
        scattered = years[best[0]] > years["ymd"]
        best = ["ymd"] if scattered and years["ymd"] == 1 and most > 2 else best[:-1]
    return best[:1] if all(read[order] == read[best[0]] for order in best) else best


def by_sequence(dates: Sequence[Parts], orders: Sequence[str]) -> list[str]:
    """Those of `orders` in which the dates run newest first, if any do."""
    days = {order: [day for parts in dates if (day := _date(parts, order))] for order in orders}
    return [order for order in orders if all(a >= b for a, b in pairwise(days[order]))] or list(orders)


def decide(
    dates: Mapping[int, Sequence[Parts]], orders: Mapping[int, list[str]], labels: Sequence[str], options: Options
) -> dict[int, Clock]:
    """A clock for each file. One whose dates fit two orders follows the other files of its shape, if they agree."""
    settled = {fits[0] for index, fits in orders.items() if len(fits) == 1 and _tells_order(dates[index])}
    clocks = {}
    for index, fits in orders.items():
        if (len(fits) > 1 or not _tells_order(dates[index])) and len(settled) == 1:
            fits = list(settled)
        if len(fits) > 1:
            example = next(parts for parts in _numeric(dates[index]) if int(parts[0]) != int(parts[1]))
            raise StopoutError(
                f"In {labels[index]}, dates like {'/'.join(filter(None, example))} could have the day or the month "
                "first. Pass --date-order dmy or --date-order mdy."
            )
        yearless = [parts for parts in dates[index] if not parts[2]]
        newest = _newest(yearless, fits[0], labels[index], options) if 2 * len(yearless) > len(dates[index]) else None
        clocks[index] = Clock(options.timezone, order=fits[0], newest=newest)
    return clocks


def _tells_order(dates: Iterable[Parts]) -> bool:
    return any(int(parts[0]) != int(parts[1]) for parts in _numeric(dates))


def _newest(dates: Sequence[Parts], order: str, label: str, options: Options) -> tuple[int, int, int] | None:
    """The log is taken to end where the calendar's longest stretch without a row begins."""
    days = sorted({day for parts in dates if (day := _date(parts, order))})
    if not days:
        return None
    if options.year is None:
        raise StopoutError(
            f"The dates in {label} have no year, as in {' '.join(dates[0][:2]).title()}. "
            "Pass --year with the year of its newest row."
        )
    gap, last = max(((later - day).days % 366, day) for day, later in zip(days, [*days[1:], days[0]], strict=True))
    if gap < LEAST_GAP_DAYS and len(days) > 1:
        raise StopoutError(f"The dates in {label} have no year and go all round the calendar. Export a shorter period.")
    return options.year, last.month, last.day


def is_plain(head: Collection[Parts], given: str | None) -> bool:
    """Whether a file's first dates leave no doubt of the rest: they have years, and several show one order."""
    if not all(parts[2] for parts in head):
        return False
    numeric = _numeric(head)
    if given or not numeric:
        return True
    days, months, years = ({parts[place] for parts in numeric if int(parts[place]) > 12} for place in range(3))
    one_sided = not (days and months) and len(days | months) >= 3
    return one_sided and len(years) < len(days | months)


def all_valid(dates: Iterable[Parts], order: str) -> bool:
    return all(_date(parts, order) for parts in _numeric(dates))
