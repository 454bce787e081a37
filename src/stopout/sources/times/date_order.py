"""Which order of day, month and year a file's dates allow, judged so that a few bad rows decide nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import pairwise

Written = tuple[str, str, str]
"""The three parts of a date, in the order of the text."""
Readings = Mapping[str, Mapping[Written, date]]
"""For each order, the day of each written date that is valid in it."""

LEAST_DATES = 3
"""With fewer, one stray row can make the wrong order look the tidier."""
CLEARLY_WIDER = 4
"""Days taken for years scatter a log over decades: at least this many times its true span."""
NEAR_DAYS = 31
"""The first row after the 12th of a month lies this close to the rows before it. A mistyped one seldom does."""
CLEAR_MAJORITY = 4
"""Where many rows speak for each of two orders, one needs this many times the other's. Else the file mixes them."""


def few(rows: int) -> int:
    """How many rows may be mistakes: five or a hundredth, whichever is more, but never over a tenth."""
    return min(max(5, rows // 100), rows // 10)


def witnesses(rows: Counter[Written], readings: Readings, order: str, rival: str) -> Counter[Written]:
    """The rows that `order` can read and `rival` cannot."""
    return Counter({each: n for each, n in rows.items() if each in readings[order] and each not in readings[rival]})


def possible_orders(rows: Counter[Written], readings: Readings, newest_first: Sequence[Iterable[Written]]) -> list[str]:
    """The orders that the rows leave open. `newest_first` holds runs of dates that should go back in time."""
    valid = {order: sum(n for each, n in rows.items() if each in days) for order, days in readings.items()}
    orders = [order for order in readings if 2 * valid[order] >= max(valid.values())]
    if "ymd" in orders[1:]:
        shared = _shared(rows, readings, *orders)
        year_last_span = min(_span(shared, readings[order]) for order in orders[:-1])
        if year_last_span <= _span(shared, readings["ymd"]):
            orders.remove("ymd")
        elif len(shared) >= LEAST_DATES and year_last_span >= CLEARLY_WIDER * _span(shared, readings["ymd"]):
            return ["ymd"]
    orders = [one for one in orders if not any(_beats(other, one, rows, readings) for other in orders)] or orders
    if all(readings[order].get(each) == readings[orders[0]].get(each) for order in orders for each in rows):
        return orders[:1]
    steps = [step for run in newest_first for step in pairwise(_shared(run, readings, *orders))]
    return [order for order in orders if all(readings[order][a] >= readings[order][b] for a, b in steps)] or orders


def _beats(order: str, rival: str, rows: Counter[Written], readings: Readings) -> bool:
    """Whether many rows speak for `order` alone, or a few do that fit in with the rest."""
    ours, theirs = witnesses(rows, readings, order, rival), witnesses(rows, readings, rival, order)
    if theirs.total() > few(rows.total()):
        return ours.total() >= CLEAR_MAJORITY * theirs.total()
    if ours.total() > few(rows.total()):
        return True
    days, shared = readings[order], _shared(rows, readings, order, rival)
    near = any(abs((days[one] - days[other]).days) <= NEAR_DAYS for one in ours for other in shared)
    return near and _span(shared, days) <= _span(shared, readings[rival])


def _shared(dates: Iterable[Written], readings: Readings, *orders: str) -> list[Written]:
    """The dates that are valid in all these orders. Comparing on those alone gives an impossible one no say."""
    return [each for each in dates if all(each in readings[order] for order in orders)]


def _span(dates: Iterable[Written], days: Mapping[Written, date]) -> int:
    """The days that these dates cover, without the first and last fifth, where any strays are."""
    ordered = sorted(days[each] for each in dates)
    return (ordered[-1 - len(ordered) // 5] - ordered[len(ordered) // 5]).days if ordered else 0
