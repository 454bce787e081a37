"""From the plain event table to daily activity.

DuckDB numbers the learners. Their events then come over as whole numbers, a bounded number at a time, because sorting
those in NumPy is several times quicker than grouping them in SQL.
"""

from functools import partial

import numpy as np

from stopout.activity.daily import NO_ITEM, Activity, Learners, Touches, Visits, concatenated
from stopout.activity.days import NEVER, SECONDS_A_DAY
from stopout.kinds import KINDS
from stopout.shards import in_threads
from stopout.workspace import Workspace

IDLE_SECONDS = 1800
BYTES_PER_EVENT = 250
"""Of the memory limit, which leaves most of it to the database."""
EVENTS_PER_BLOCK = 1 << 16

_LEARNERS = f"""
    create or replace temp table learners as
    with seen as (
        select course_id, learner_id, count(*) as events, min(name) as name from events group by all
    )
    select course_id, learner_id, coalesce(name, '') as name, events,
           coalesce(since::date - date '1970-01-01', {NEVER})::integer as staff_since,
           (row_number() over (order by course_id, learner_id) - 1)::integer as learner
    from seen left join staff_signs using (course_id, learner_id)
"""

_EVENTS = f"""
    select learner, epoch_us(time) // 1000000 as second, enum_code(event) as kind, count,
           if(object is null, {NO_ITEM}, (hash(object) >> 33) | 1)::integer as item
    from events join (from learners where learner >= {{first}} and learner < {{stop}}) using (course_id, learner_id)
"""


def aggregate(workspace: Workspace, idle_seconds: int = IDLE_SECONDS) -> Activity:
    """Daily activity from the views `events` and `staff_signs`."""
    db, limits = workspace.db, workspace.limits
    db.execute(_LEARNERS)
    courses = db.execute("select course_id, count(*) as size from learners group by all order by 1").fetchnumpy()
    people = db.execute("select learner_id, name, events, staff_since from learners order by learner").fetchnumpy()
    course = np.repeat(np.arange(len(courses["size"])), courses["size"])
    learners = Learners(course, people["learner_id"], people["name"], people["staff_since"])

    blocks: list[tuple[Visits, Touches]] = []
    for first, stop in _ranges(people["events"], limits.memory // BYTES_PER_EVENT):
        rows = db.execute(_EVENTS.format(first=first, stop=stop)).fetchnumpy()
        order, sizes = _by_learner_and_time(rows, first), people["events"][first:stop]
        cuts = (np.cumsum(sizes) - sizes)[[low for low, _ in _ranges(sizes, EVENTS_PER_BLOCK)[1:]]]
        blocks += in_threads(partial(_block, rows, idle_seconds), np.split(order, cuts), limits.threads)
    visits_before = np.cumsum([0] + [len(visits.day) for visits, _ in blocks], dtype=np.int32)
    for (_, touches), before in zip(blocks, visits_before, strict=False):
        touches.visit[:] += before
    visits = concatenated([visits for visits, _ in blocks])
    return Activity(courses["course_id"], learners, visits, concatenated([touches for _, touches in blocks]))


def _block(rows: dict[str, np.ndarray], idle_seconds: int, order: np.ndarray) -> tuple[Visits, Touches]:
    return _days(idle_seconds, **{name: column.take(order) for name, column in rows.items()})


def _ranges(sizes: np.ndarray, most: int) -> list[tuple[int, int]]:
    """Runs of learners with about `most` events each. There is always one, even if it is empty."""
    starts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // most, prepend=-1)).tolist() or [0]
    return list(zip(starts, [*starts[1:], len(sizes)], strict=True))


def _by_learner_and_time(rows: dict[str, np.ndarray], first_learner: int) -> np.ndarray:
    second = rows["second"]
    if not len(second):
        return second
    earliest = second.min()
    key = rows["learner"] - np.int64(first_learner)
    key *= second.max() - earliest + 1
    key += second
    key -= earliest
    bits = len(key).bit_length()
    if int(key.max()).bit_length() + bits > 63:
        return np.argsort(key)
    # With each row's number in its low bits, a plain sort does the work of argsort in a quarter of the time.
    key <<= bits
    key |= np.arange(len(key), dtype=np.int32)
    key.sort()
    key &= (1 << bits) - 1
    return key


def _days(
    idle_seconds: int, learner: np.ndarray, second: np.ndarray, kind: np.ndarray, count: np.ndarray, item: np.ndarray
) -> tuple[Visits, Touches]:
    """From events in the order of learner and time. Nothing depends on the order of those in one second."""
    day = second // SECONDS_A_DAY
    new_learner = np.diff(learner, prepend=np.int32(-1)) != 0
    new_visit = new_learner | (np.diff(day, prepend=0) != 0)
    first, visit = np.flatnonzero(new_visit), np.cumsum(new_visit) - 1
    last = np.append(first[1:], len(day))[: len(first)] - 1

    gaps = np.minimum(np.diff(second, prepend=0), idle_seconds)
    # A bare date reads as midnight, and says nothing of time spent.
    lead_in = gaps[first] * ~new_learner[first] * (second[last] % SECONDS_A_DAY > 0)
    seconds = np.add.reduceat(gaps, first) - gaps[first]
    counts = np.bincount(visit * len(KINDS) + kind, count, len(first) * len(KINDS)).reshape(-1, len(KINDS))

    named = np.flatnonzero(item != NO_ITEM)
    item, item_visit = item[named], visit[named]
    pairs = np.sort(item.astype(np.int64) << 32 | item_visit)
    pair_item, pair_visit = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    is_first = (np.diff(pair_item, prepend=np.int32(NO_ITEM)) != 0) | (
        np.diff(learner[first][pair_visit], prepend=np.int32(-1)) != 0
    )
    firsts = np.sort(pair_visit[is_first].astype(np.int64) << 32 | pair_item[is_first])
    touches = Touches((firsts >> 32).astype(np.int32), firsts.astype(np.int32))

    columns = {
        "learner": learner[first],
        "day": day[first],
        "counts": counts.clip(max=2**27),
        "seconds": seconds,
        "lead_in": lead_in,
        "last_second": second[last] % SECONDS_A_DAY,
        "new_items": np.bincount(touches.visit, minlength=len(first)),
        "last_item": _last_items(len(first), item_visit, second[named], item),
    }
    return Visits(**{name: column.astype(np.int32) for name, column in columns.items()}), touches


def _last_items(n_visits: int, visit: np.ndarray, second: np.ndarray, item: np.ndarray) -> np.ndarray:
    """The item that each visit ended at, unless several share its last second."""
    last = np.flatnonzero(np.diff(visit, append=-1))
    last_item, last_second = np.full(n_visits, NO_ITEM), np.zeros(n_visits, second.dtype)
    last_item[visit[last]], last_second[visit[last]] = item[last], second[last]
    tied = np.flatnonzero(second == last_second[visit])
    last_item[visit[tied[item[tied] != last_item[visit[tied]]]]] = NO_ITEM
    return last_item
