"""From the plain event table to daily activity.

DuckDB numbers the learners. Their events then come over as whole numbers, a bounded number at a time, because sorting
those in NumPy is several times quicker than grouping them in SQL.
"""

from dataclasses import dataclass

import numpy as np

from stopout.activity.daily import NO_ITEM, Activity, Learners, Touches, Visits, concatenated
from stopout.core.days import SECONDS_A_DAY
from stopout.core.kinds import KINDS
from stopout.core.tables import take
from stopout.engine.shards import in_threads
from stopout.engine.workspace import Workspace
from stopout.people.census import Census

IDLE_SECONDS = 1800
BYTES_PER_EVENT = 250
"""Of the memory limit, which leaves most of it to the database."""
EVENTS_PER_BLOCK = 1 << 16
MOST_CLICKS = 1 << 27

_LEARNERS = """
    create or replace temp table learners as
    select course_id, learner_id, first, last, (row_number() over (order by person) - 1)::integer as learner
    from people where events > 0
"""

_SPAN = """
    select coalesce(epoch(min(first)), 0)::bigint - 1 as origin, coalesce(epoch(max(last)), 0)::bigint - origin + 1
    from learners
"""

# Two numbers an event: one to sort by, and one that packs the item, the count and the kind.
_EVENTS = f"""
    select start + epoch_us(time) // 1000000 as moment,
           if(object is null, {NO_ITEM}, (hash(object) >> 33) | 1)::bigint * {1 << 32}
               + least(count, {MOST_CLICKS})::bigint * {len(KINDS)} + enum_code(event) as what
    from events join (
        select course_id, learner_id, (learner - $first) * $span::bigint - $origin as start
        from learners where learner >= $first and learner < $stop
    ) using (course_id, learner_id)
"""


def aggregate(workspace: Workspace, census: Census, idle_seconds: int = IDLE_SECONDS) -> Activity:
    """The daily activity of everyone in the view `events`, staff included. `census` is that of the same workspace."""
    db, limits = workspace.db, workspace.limits
    db.execute(_LEARNERS)
    people = take(census.people, census.people["events"] > 0)
    courses, course = np.unique(people["course"], return_inverse=True)
    learners = Learners(course, people["learner_id"], people["name"], people["named"])

    origin, span = db.execute(_SPAN).fetchall()[0]
    blocks: list[tuple[Visits, Touches]] = []
    for first, stop in _ranges(people["events"], limits.memory // BYTES_PER_EVENT):
        rows = db.execute(_EVENTS, {"first": first, "stop": stop, "origin": origin, "span": span}).fetchnumpy()
        chunk = _Chunk(*_sorted(rows.pop("moment"), limits.threads), rows["what"], first, origin, span, idle_seconds)
        ends = np.append(0, np.cumsum(people["events"][first:stop]))
        runs = (slice(ends[low], ends[high]) for low, high in _ranges(people["events"][first:stop], EVENTS_PER_BLOCK))
        blocks += in_threads(chunk.days, runs, limits.threads)
    visits_before = np.cumsum([0] + [len(visits.day) for visits, _ in blocks], dtype=np.int32)
    for (_, touches), before in zip(blocks, visits_before, strict=False):
        touches.visit[:] += before
    visits = concatenated([visits for visits, _ in blocks])
    return Activity(census.courses[courses], learners, visits, concatenated([touches for _, touches in blocks]))


@dataclass(frozen=True)
class _Chunk:
    """The events of a run of learners, as `_EVENTS` packs them."""

    moments: np.ndarray
    order: np.ndarray
    what: np.ndarray
    first_learner: int
    origin: int
    span: int
    idle_seconds: int

    def days(self, events: slice) -> tuple[Visits, Touches]:
        moments, what = self.moments[events], self.what.take(self.order[events])
        learner = moments // self.span
        second = moments - learner * self.span + self.origin
        low = what & 0xFFFFFFFF
        count = low // len(KINDS)
        kind = low - count * len(KINDS)
        return _days(self.idle_seconds, learner + self.first_learner, second, kind, count, what >> 32)


def _ranges(sizes: np.ndarray, most: int) -> list[tuple[int, int]]:
    """Runs of learners with about `most` events each. There is always one, even if it is empty."""
    starts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // most, prepend=-1)).tolist() or [0]
    return list(zip(starts, [*starts[1:], len(sizes)], strict=True))


def _sorted(keys: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """The keys in order, and the row that each came from. `keys` is used up."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], order
    # With each row's number in its low bits, a plain sort does the work of argsort in a quarter of the time.
    keys <<= bits
    keys |= np.arange(len(keys), dtype=np.int32)
    if threads > 1 and len(keys) > EVENTS_PER_BLOCK:
        keys.partition(len(keys) // 2)
        in_threads(np.ndarray.sort, np.split(keys, [len(keys) // 2]), threads)
    else:
        keys.sort()
    order = keys.astype(np.int32)
    order &= (1 << bits) - 1
    keys >>= bits
    return keys, order


def _days(
    idle_seconds: int, learner: np.ndarray, second: np.ndarray, kind: np.ndarray, count: np.ndarray, item: np.ndarray
) -> tuple[Visits, Touches]:
    """From events in the order of learner and time. Nothing depends on the order of those in one second."""
    day = second // SECONDS_A_DAY
    new_learner = _changes(learner)
    new_visit = new_learner | _changes(day)
    first, visit = np.flatnonzero(new_visit), np.cumsum(new_visit) - 1
    last = np.append(first[1:], len(day))[: len(first)] - 1

    gaps = np.minimum(np.diff(second, prepend=0), idle_seconds)
    # A bare date reads as midnight, and says nothing of time spent.
    lead_in = gaps[first] * ~new_learner[first] * (second[last] % SECONDS_A_DAY > 0)
    seconds = np.add.reduceat(gaps, first) - gaps[first]
    counts = np.bincount(visit * len(KINDS) + kind, count, len(first) * len(KINDS)).reshape(-1, len(KINDS))

    named = slice(None) if item.all() else np.flatnonzero(item != NO_ITEM)
    item, item_visit = item[named], visit[named]
    pairs = np.sort(item << 32 | item_visit)
    pairs = pairs[_changes(pairs >> 32) | _changes(learner[first].take(pairs & 0xFFFFFFFF))]
    firsts = np.sort(pairs << 32 | pairs >> 32)
    touches = Touches((firsts >> 32).astype(np.int32), firsts.astype(np.int32))

    columns = {
        "learner": learner[first],
        "day": day[first],
        "counts": counts.clip(max=MOST_CLICKS),
        "actions": np.add.reduceat(count, first).clip(max=MOST_CLICKS),
        "seconds": seconds,
        "lead_in": lead_in,
        "last_second": second[last] % SECONDS_A_DAY,
        "new_items": np.bincount(touches.visit, minlength=len(first)),
        "last_item": _last_items(len(first), item_visit, second[named], item),
    }
    return Visits(**{name: column.astype(np.int32) for name, column in columns.items()}), touches


def _changes(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _last_items(n_visits: int, visit: np.ndarray, second: np.ndarray, item: np.ndarray) -> np.ndarray:
    """The item that each visit ended at, unless several share its last second."""
    last = np.flatnonzero(_changes(visit[::-1])[::-1])
    last_item, last_second = np.full(n_visits, NO_ITEM), np.zeros(n_visits, second.dtype)
    last_item[visit[last]], last_second[visit[last]] = item[last], second[last]
    tied = np.flatnonzero(second == last_second.take(visit))
    last_item[visit[tied[item[tied] != last_item[visit[tied]]]]] = NO_ITEM
    return last_item
