"""Today's learners in the running courses of one shard, scored and described."""

from collections.abc import Mapping, Sequence

import numpy as np

from stopout.activity.snapshot import Snapshot
from stopout.core.days import WEEK, is_active
from stopout.core.tables import Table, stack
from stopout.engine.shards import in_threads
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.learner_days import LearnerDays, learner_blocks
from stopout.feature_groups.matrix import Matrix, feature_matrix
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.outreach.finished import finishing_days
from stopout.outreach.learner_kinds import DESCRIBING
from stopout.outreach.reasons import explain, typical_learners

RECENT_WEEKS = 8
"""As many as fit beside a name in the report."""


def score_learners(
    snapshot: Snapshot,
    model: PlusModel,
    rivals: Mapping[str, RiskModel],
    groups: Sequence[FeatureGroup],
    explained: bool,
    threads: int,
) -> Table | None:
    """A row for each learner, in the order of course and id. Each rival adds `score NAME` and `risk NAME`."""
    activity = snapshot.activity
    learner = np.flatnonzero(snapshot.calendar.running[activity.learners.course])
    if not len(learner):
        return None
    models = {"": model} | {f" {name}": rival for name, rival in rivals.items()}

    def scored(block: slice) -> tuple[Table, Matrix]:
        rows = LearnerDays(snapshot, learner[block], np.full(len(learner[block]), snapshot.as_of))
        features = feature_matrix(rows, groups)
        table = {"course_id": rows.course_ids, "learner_id": rows.learner_ids}
        table |= {"days_absent": rows.days_absent.astype(float), "days_missed": features["days_absent"].astype(float)}
        table |= {f"score{name}": each.scores(features) for name, each in models.items()}
        if explained:
            table |= {name: features[name].astype(np.int64) for name in DESCRIBING}
            ago = range((RECENT_WEEKS - 1) * WEEK, -1, -WEEK)
            table["recent_weeks"] = np.column_stack([rows.days(WEEK, days) for days in ago]).astype(np.int8)
            table["weeks_shown"] = np.minimum(-(-rows.tenure // WEEK), RECENT_WEEKS)
        return table, features

    blocks, course = learner_blocks(learner), activity.learners.course[learner]
    tables, features = zip(*in_threads(scored, blocks, threads), strict=True)
    table = stack(tables)
    table |= {
        f"risk{name}": each.risk(table[f"score{name}"], activity.courses, course) for name, each in models.items()
    }
    table["name"] = activity.learners.name[learner]
    table["rank"] = ranks(2 * course + ~is_active(table["days_missed"]), table["score"], table["days_absent"])
    table["finished"] = finishing_days(snapshot)[learner] <= snapshot.as_of
    if explained:
        running = np.cumsum(snapshot.calendar.running)[course] - 1
        typical = typical_learners(features, running)

        def reasons(block: int) -> np.ndarray:
            courses, which = np.unique(running[blocks[block]], return_inverse=True)
            text = explain(model, features[block], typical.rows(courses), which).text
            return np.array([" | ".join(filter(None, row)) for row in text.tolist()], object)

        table["reasons"] = np.concatenate(in_threads(reasons, range(len(blocks)), threads))
    return table


def ranks(group: np.ndarray, scores: np.ndarray, days_absent: np.ndarray) -> np.ndarray:
    """From 1 within each group, the highest score first. Ties go to the longer absent, then to the earlier row."""
    order = np.lexsort((-days_absent, -scores, group))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order]) + 1
    return rank
