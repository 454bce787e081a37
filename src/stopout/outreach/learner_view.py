"""The work that a learner's own view shows: what they handed in and missed, with dates and marks."""

from collections.abc import Sequence

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER
from stopout.core.tables import Schema, Table, conform, learner_keys, numbered, stack, take
from stopout.feature_groups.handing_in import HandingIn, by_course
from stopout.feature_groups.learner_days import LearnerDays, learner_blocks

WORK: Schema = {
    "row": int,
    "item": object,
    "due": "datetime64[D]",
    "submitted": "datetime64[D]",
    "state": object,
    "score": float,
    "class_score": float,
}
"""Work that the learner in `row` of the list has handed in or missed, by row and then by date. `state` is one of
`STATES`, and `class_score` the class's mean, given only beside a mark of their own that can be compared with it."""
STATES = ("handed_in", "late", "missed")
MOST_ITEMS = 20
"""A course may have hundreds of quizzes. A learner keeps this many: the missed ones first, and then the latest."""


def work_standings(snapshot: Snapshot) -> list[tuple[str, list[str], Table]]:
    """For blocks of a running course's learners: the course, their ids, and `WORK` with `row` counted among those."""
    learner = np.flatnonzero(snapshot.calendar.running[snapshot.activity.learners.course])
    if not snapshot.work or not len(learner):
        return []
    found = []
    for block in learner_blocks(learner):
        rows = LearnerDays(snapshot, learner[block], np.full(len(learner[block]), snapshot.as_of))
        course_ids, learner_ids = rows.course_ids, rows.learner_ids
        found += [(course_ids[at[0]], learner_ids[at].tolist(), _shown(each)) for at, each in by_course(rows)]
    return found


def listed_work(standings: Sequence[list[tuple[str, list[str], Table]]], learners: Table) -> Table:
    """The table `WORK` for a list's `learners`, from each shard's `work_standings`."""
    tables = [conform(dict.fromkeys(WORK, np.zeros(0, int)), WORK)]
    if blocks := [block for shard in standings for block in shard]:
        row_of = numbered(learner_keys(learners))
        for course, ids, table in blocks:
            tables.append(table | {"row": np.array([row_of[course, each] for each in ids])[table["row"]]})
    work = stack(tables)
    return take(work, np.argsort(work["row"], kind="stable"))


def _shown(standing: HandingIn) -> Table:
    day = np.where(standing.missed | standing.dated, standing.due, standing.submitted)
    known = standing.missed | standing.handed_in
    best = np.lexsort((-day, ~standing.missed, ~known))[:, :MOST_ITEMS]
    row, place = np.nonzero(np.take_along_axis(known, best, 1))
    item = best[row, place]
    order = np.lexsort((item, day[row, item], row))
    cell = row[order], item[order]
    due = np.where(standing.dated[cell], standing.due[cell], NEVER)
    submitted = np.where(standing.handed_in[cell], standing.submitted[cell], NEVER)
    mean, deviations = standing.marks
    return {
        "row": cell[0],
        "item": standing.items["name"][cell[1]],
        "due": _dates(due),
        "submitted": _dates(submitted),
        "state": np.array(STATES, object)[np.where(standing.missed[cell], STATES.index("missed"), submitted > due)],
        "score": standing.score[cell],
        "class_score": np.where(np.isnan(deviations[cell]), np.nan, mean[cell]),
    }


def _dates(days: np.ndarray) -> np.ndarray:
    return np.where(days < NEVER, days.astype("datetime64[D]"), np.datetime64("NaT", "D"))
