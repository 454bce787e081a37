"""Today's learners in the running courses of one shard, scored and described."""

from collections.abc import Mapping, Sequence

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import WEEK, is_active
from stopout.core.tables import Table, stack
from stopout.engine.shards import in_threads
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.learner_days import EVER, LearnerDays, learner_blocks
from stopout.feature_groups.matrix import PackedMatrix, feature_matrix
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.outreach.finished import finishing_days
from stopout.outreach.learner_kinds import DESCRIBING
from stopout.outreach.reasons import explain, typical_learners

RECENT_WEEKS = 8
"""As many as fit beside a name in the report."""


def score_learners(
    snapshot: Snapshot,
    models: Mapping[str, RiskModel],
    groups: Sequence[FeatureGroup],
    explaining: PlusModel | None,
    threads: int,
) -> Table | None:
    """A row for each learner, in the order of course and id, with the reasons of the model `explaining`, if any.

    Each model's key names its two columns, with {} standing for "score" and "risk".
    """
    activity = snapshot.activity
    learner = np.flatnonzero(snapshot.calendar.running[activity.learners.course])
    if not len(learner):
        return None

    blocks, kept = learner_blocks(learner), dict[int, PackedMatrix]()

    def today(block: slice) -> LearnerDays:
        return LearnerDays(snapshot, learner[block], np.full(len(learner[block]), snapshot.as_of))

    def scored(block: slice) -> Table:
        rows = today(block)
        features = feature_matrix(rows, groups)
        table = {"course_id": rows.course_ids, "learner_id": rows.learner_ids, "days_came": rows.days(EVER)}
        table |= {"days_absent": rows.days_absent.astype(float), "days_missed": features["days_absent"].astype(float)}
        for key, model in models.items():
            scores = table[key.replace("{}", "score", 1)] = model.scores(features)
            table[key.replace("{}", "risk", 1)] = model.risk(scores, activity.courses, rows.course)
        if explaining:
            # Reasons compare with the whole course, so they wait for its last block.
            kept[block.start] = PackedMatrix(features)
            table |= {name: features[name].astype(np.int64) for name in DESCRIBING}
            ago = range((RECENT_WEEKS - 1) * WEEK, -1, -WEEK)
            table["recent_weeks"] = np.column_stack([rows.days(WEEK, days) for days in ago]).astype(np.int8)
            table["weeks_shown"] = np.minimum(-(-rows.tenure // WEEK), RECENT_WEEKS)
        return table

    table = stack(in_threads(scored, blocks, threads))
    table |= {"name": activity.learners.name[learner], "finished": finishing_days(snapshot)[learner] <= snapshot.as_of}
    if explaining:
        running = np.cumsum(snapshot.calendar.running) - 1
        course, active = running[activity.learners.course[learner]], is_active(table["days_missed"])
        typical = typical_learners([kept[block.start] for block in blocks], course, active)

        def reasons(block: slice) -> Table:
            courses, which = np.unique(course[block], return_inverse=True)
            return explain(explaining, today(block), kept.pop(block.start).unpacked(), typical.rows(courses), which)

        table |= stack(in_threads(reasons, blocks, threads))
    return table
