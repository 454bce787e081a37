"""Each trick in stopout/activity beside the plain code that it replaces: python benchmarks/counting.py [ROWS]

Both forms must give the same result. Times are CPU seconds on one thread. A trick whose ratio falls to 1 should go.
"""

import sys
import time
import timeit
from collections.abc import Callable

import duckdb
import numpy as np
from timing import row

from stopout.activity.aggregate import EVENTS_PER_BLOCK
from stopout.activity.sorting import in_groups, order_by, sort_pairs
from stopout.core.tables import stack, take

EVENTS_EACH, ITEMS = 60, 500


def compare(name: str, trick: Callable[[], object], plain: Callable[[], object]) -> None:
    np.testing.assert_array_equal(trick(), plain())
    ours, theirs = (min(timeit.repeat(job, timer=time.process_time, number=1, repeat=3)) for job in (trick, plain))
    row(name, ours, theirs, theirs / ours)


def main(rows: int) -> None:
    random = np.random.default_rng(0)
    learner, item = random.integers(rows // EVENTS_EACH, size=rows), random.integers(ITEMS, size=rows)
    second, kind = np.arange(rows), np.arange(rows) % 3 == 0
    db = duckdb.connect(config={"threads": 1})
    db.register("given", {"learner": learner, "second": second, "item": item, "kind": kind, "count": item % 3})
    db.execute("create table events as from given")

    def taken(order: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
        return [column[order] for column in columns]

    def sorted_in_numpy() -> list[np.ndarray]:
        events = dict(db.execute("from events").fetchnumpy())
        block = (events["learner"] * EVENTS_EACH // EVENTS_PER_BLOCK).astype(np.uint16)
        blocks = map(stack, in_groups(events, block, int(block.max()) + 1))
        return list(stack([take(each, order_by(each["learner"], each["second"])) for each in blocks]).values())

    def sorted_in_sql() -> list[np.ndarray]:
        return list(db.execute("from events order by learner, second").fetchnumpy().values())

    row("trick, and its plain form", "trick s", "plain s", "plain / trick")
    compare("order_by, np.lexsort", lambda: order_by(learner, second), lambda: np.lexsort((second, learner)))
    compare("fetch, in_groups and order_by, SQL's order by", sorted_in_numpy, sorted_in_sql)
    compare(
        "sort_pairs, np.lexsort",
        lambda: sort_pairs(item, learner),
        lambda: taken(np.lexsort((learner, item)), item, learner),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000)
