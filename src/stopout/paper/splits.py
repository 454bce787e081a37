"""Finer counts for the paper's features: each kind by source and by category of item, where the log has those."""

import re
from collections.abc import Mapping

import duckdb
import numpy as np

from stopout.activity.daily import Activity

MOST_SPLITS = 64
"""Only the commonest are kept, so that a column of free text cannot make thousands of features."""


def split_counts(
    db: duckdb.DuckDBPyConnection, activity: Activity, categories: Mapping[str, str]
) -> dict[str, np.ndarray]:
    """Counts for each visit, under names such as `access_browser`. A split that divides nothing is left out."""
    learners = activity.learners
    numbered = {"course_id": activity.courses[learners.course], "learner_id": learners.id}
    db.register("numbered", numbered | {"learner": np.arange(len(learners.id))})
    db.register("categories", {"object": np.array(["", *categories]), "category": np.array(["", *categories.values()])})
    rows = db.execute("""
        with described as (
            select learner, time::date - date '1970-01-01' as day, event, count, source, category
            from events join numbered using (course_id, learner_id)
            left join (select object::varchar as item, category::varchar as category from categories)
                on item = events.object::varchar
        ),
        parts as (
            select learner, day, event, count, source as part from described where source != ''
            union all
            select learner, day, event, count, category from described where category != ''
        )
        select learner, day, event::varchar as kind, lower(part) as part, sum(count)::bigint as count
        from parts group by all
    """).fetchnumpy()
    visit = activity.visits_through(rows["learner"], rows["day"]) - 1
    names, which = np.unique(rows["kind"] + "_" + rows["part"], return_inverse=True)
    splits = {}
    for number in np.sort(np.argsort(-np.bincount(which), kind="stable")[:MOST_SPLITS]):
        mine = which == number
        counts = np.bincount(visit[mine], rows["count"][mine], len(activity.visits.day)).astype(np.int64)
        if not (activity.visits.counts == counts[:, None]).all(0).any():
            splits[re.sub(r"\W+", "_", names[number])] = counts
    return splits
