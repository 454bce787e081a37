"""From the event table to daily activity.

DuckDB numbers the learners and hands over their events as whole numbers. Each day's sums need them in the order of
learner and time, and NumPy sorts them quicker than SQL does (see benchmarks/counting.py).
"""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np

from stopout.activity.daily import NO_ITEM, Activity, Learners, Visits
from stopout.activity.sorting import in_groups, order_by, run_starts, sort_pairs
from stopout.core.days import SECONDS_A_DAY
from stopout.core.kinds import KINDS
from stopout.core.tables import Table, stack, take
from stopout.engine.partitions import read_partition, write_partitions
from stopout.engine.shards import in_threads
from stopout.engine.workspace import Workspace
from stopout.people.census import Census

IDLE_SECONDS = 1800
"""A gap between clicks counts as learning time up to this, the usual timeout of a web session."""
BYTES_PER_EVENT = 350
"""A batch may have one event for every this many bytes of the limit, which leaves room for DuckDB and the result."""
EVENTS_PER_BLOCK = 2**16
"""A block of this many stays in the processor's cache while it is summed."""
MOST_CLICKS = 2**27
"""A day's counts stop here, so that the sum of all kinds fits in 32 bits."""

# An item is known by a hash of 31 bits, which is made odd so that it is never NO_ITEM.
_EVENTS = f"""
    select person, (epoch_us(time) // 1000000)::uinteger as second, enum_code(event) as kind,
           least(count, {MOST_CLICKS})::integer as count,
           if(object is null, {NO_ITEM}, (hash(object) >> 33) | 1)::integer as item
    from events join people using (course_id, learner_id)
"""


def aggregate(
    workspace: Workspace, census: Census, idle_seconds: int = IDLE_SECONDS, since: date | None = None
) -> Activity:
    """The daily activity of everyone in the view `events`, staff included. `census` is that of the same workspace.

    With `since`, earlier events are passed over, though the learners are still all who have any.
    """
    events_each, limits = census.people["events"], workspace.limits
    learner = np.cumsum(events_each > 0, dtype=np.int32) - 1
    events = workspace.db.sql(f"{_EVENTS} where time >= date '{since}'" if since else _EVENTS)
    columns: Table = {}
    people_of_batches = _people_ranges(events_each, limits.memory // BYTES_PER_EVENT)
    for batch in _in_batches(events, people_of_batches, workspace):
        _extend(columns, _sum_in_blocks(batch.fetchnumpy(), learner, idle_seconds, limits.threads))
    people = take(census.people, events_each > 0)
    courses, course = np.unique(people["course"], return_inverse=True)
    learners, items = Learners(course, people["learner_id"], people["name"], people["named"]), columns.pop("items")
    return Activity(census.courses[courses], learners, Visits(**columns), items)


def _in_batches(
    events: duckdb.DuckDBPyRelation, people: list[slice], workspace: Workspace
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The events of each range of people. Several batches wait in scratch files, so that the log is read only once."""
    if len(people) == 1:
        yield events
        return
    batch = " ".join(f"when person < {each.stop} then {number}" for number, each in enumerate(people))
    with TemporaryDirectory(dir=workspace.scratch) as folder:
        files = write_partitions(workspace.db, events, f"case {batch} end", Path(folder))
        for number in range(len(people)):
            yield read_partition(workspace.db, files[number]) if number in files else events.limit(0)


def _extend(columns: Table, blocks: list[Table]) -> None:
    """Add the blocks' rows to the columns. These grow in place, since a copy would double the memory that they take."""
    for name, first in blocks[0].items():
        pieces, column = [block[name] for block in blocks], columns.get(name, first[:0].copy())
        column = columns[name] = column.astype(np.result_type(column, *{piece.dtype for piece in pieces}), copy=False)
        size = len(column)
        column.resize((size + sum(map(len, pieces)), *first.shape[1:]), refcheck=False)
        np.concatenate(pieces, out=column[size:])


def _people_ranges(events_each: np.ndarray, most: int) -> list[slice]:
    """Ranges of people with about `most` events each. There is always one, even if it is empty."""
    batch = (np.cumsum(events_each) - events_each) // most
    starts = np.flatnonzero(run_starts(batch)).tolist() or [0]
    return [slice(*ends) for ends in pairwise([*starts, len(events_each)])]


def _sum_in_blocks(events: Table, learner: np.ndarray, idle_seconds: int, threads: int) -> list[Table]:
    """Share the summing of some people's events among threads. `learner` is each person's number in `Learners`."""
    blocks = _people_ranges(np.bincount(events["person"]), EVENTS_PER_BLOCK)
    numbers = np.arange(len(blocks), dtype=np.min_scalar_type(len(blocks)))
    block_of = numbers.repeat([people.stop - people.start for people in blocks])

    def summed(pieces: list[Table]) -> Table:
        block = stack(pieces)
        order = order_by(block["person"], block["second"])
        in_order = {name: column.take(order) for name, column in block.items()}
        return _sum_days(in_order | {"learner": learner.take(in_order["person"])}, idle_seconds)

    return in_threads(summed, in_groups(events, block_of[events["person"]], len(blocks), threads), threads)


def _sum_days(events: Table, idle_seconds: int) -> Table:
    """The columns of `Visits`, and the `items` first opened in them, from events in the order of learner and time.

    Nothing depends on the order of the events within one second.
    """
    learner, second, count, item = events["learner"], events["second"], events["count"], events["item"]
    day = second // SECONDS_A_DAY
    new_learner = run_starts(learner)
    new_visit = new_learner | run_starts(day)
    visit = np.cumsum(new_visit) - 1
    first, last = np.flatnonzero(new_visit), np.flatnonzero(np.roll(new_visit, -1))

    gaps = np.minimum(np.diff(second, prepend=second[:1]), idle_seconds)
    last_second = second[last] % SECONDS_A_DAY
    counts = np.bincount(visit * len(KINDS) + events["kind"], count, len(first) * len(KINDS)).reshape(-1, len(KINDS))

    named = slice(None) if item.all() else np.flatnonzero(item != NO_ITEM)
    opened_in, opened = _first_openings(learner[first], visit[named], item[named])
    visits = {
        "learner": learner[first],
        "day": day[first],
        "actions": np.add.reduceat(count, first, dtype=np.int64).clip(max=MOST_CLICKS),
        "seconds": np.add.reduceat(gaps, first, dtype=np.int64) - gaps[first],
        # A bare date reads as midnight, and says nothing of time spent.
        "lead_in": np.where(new_learner[first] | (last_second == 0), 0, gaps[first]),
        "last_second": last_second,
        "new_items": np.bincount(opened_in, minlength=len(first)),
        "last_item": _last_items(len(first), visit[named], second[named], item[named]),
        "items": opened,
    }
    # The counts are half of all the bytes, and only a script makes more clicks in a day than 16 bits hold.
    counts = counts.clip(max=MOST_CLICKS).astype(np.int16 if counts.max(initial=0) < 2**15 else np.int32)
    return {name: column.astype(np.int32) for name, column in visits.items()} | {"counts": counts}


def _first_openings(visit_learner: np.ndarray, visit: np.ndarray, item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The visit and the item, for the first time that each learner opened each item, sorted by visit."""
    item, visit = sort_pairs(item, visit)
    first_time = np.flatnonzero(run_starts(item) | run_starts(visit_learner[visit]))
    return sort_pairs(visit[first_time], item[first_time])


def _last_items(n_visits: int, visit: np.ndarray, second: np.ndarray, item: np.ndarray) -> np.ndarray:
    """The item that each visit ended at, unless several share its last second."""
    last = np.flatnonzero(np.roll(run_starts(visit), -1))
    last_item, last_second = np.full(n_visits, NO_ITEM), np.zeros(n_visits, second.dtype)
    last_item[visit[last]], last_second[visit[last]] = item[last], second[last]
    at_the_end = np.flatnonzero(second == last_second[visit])
    rivals = at_the_end[item[at_the_end] != last_item[visit[at_the_end]]]
    last_item[visit[rivals]] = NO_ITEM
    return last_item
