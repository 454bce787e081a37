"""From the plain event table to daily activity."""

import duckdb
import numpy as np

from stopout.activity.daily import Activity, Learners, Touches, Visits
from stopout.activity.days import NEVER, SECONDS_A_DAY
from stopout.kinds import KINDS

IDLE_SECONDS = 1800


def aggregate(db: duckdb.DuckDBPyConnection, idle_seconds: int = IDLE_SECONDS) -> Activity:
    """Daily activity from the views `events` and `staff_signs`."""
    db.execute(f"""
        create or replace table learners as
        with seen as (select course_id, learner_id, arg_min(name, time) as name from events group by all)
        select seen.*, coalesce(since::date - date '1970-01-01', {NEVER}) as staff_since,
               (row_number() over (order by course_id, learner_id) - 1)::integer as learner
        from seen left join staff_signs using (course_id, learner_id)
    """)
    people = db.execute("from learners order by learner").fetchnumpy()
    courses, course = np.unique(people["course_id"], return_inverse=True)
    learners = Learners(course, people["learner_id"], np.ma.filled(people["name"], ""), people["staff_since"])
    rows = db.execute("""
        select learner, epoch_us(time) // 1000000 as second, enum_code(event) as kind, count,
               if(object is null, 0, hash(course_id, object)) as item
        from events join learners using (course_id, learner_id) order by learner, second, item
    """).fetchnumpy()
    learner, second = rows["learner"], rows["second"]
    day = (second // SECONDS_A_DAY).astype(np.int32)
    new = (np.diff(learner, prepend=-1) != 0) | (np.diff(day, prepend=0) != 0)
    first, visit = np.flatnonzero(new), np.cumsum(new) - 1
    last = np.append(first[1:], len(new)) - 1
    gaps = (
        np.diff(second, prepend=0).clip(max=idle_seconds)
        * (np.diff(learner, prepend=-1) == 0)
        * (second % SECONDS_A_DAY > 0)
    )
    counts = np.bincount(visit * len(KINDS) + rows["kind"], rows["count"], len(first) * len(KINDS))
    _, item = np.unique(rows["item"], return_inverse=True)
    item = np.where(rows["item"] == 0, -1, item)
    visits = Visits(
        learner[first],
        day[first],
        counts.reshape(-1, len(KINDS)).astype(np.int64),
        np.add.reduceat(gaps * ~new, first),
        gaps[first],
        second[last] % SECONDS_A_DAY,
        item[last],
    )
    _, touch = np.unique(learner.astype(np.int64) << 32 | item + 1, return_index=True)
    touch = touch[item[touch] >= 0]
    return Activity(courses, learners, visits, Touches(learner[touch], day[touch], item[touch]))
