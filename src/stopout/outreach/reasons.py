"""Why a learner is at risk: the reasons that hold of them, in the order of their effect on the model's score."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from stopout.core.days import is_active
from stopout.core.tables import Table
from stopout.feature_groups.group import Facts, Strength
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import GROUPS, Matrix
from stopout.models.plus_model import PlusModel

REASONS = tuple(sorted((reason for group in GROUPS for reason in group.reasons), key=lambda reason: -reason.strength))
MOST_REASONS = 2
"""A teacher reads the first, and a second keeps one odd week from being all that is said."""
NO_REASON = "nothing in particular stands out"


def typical_learners(blocks: Sequence[Matrix], course: np.ndarray) -> Matrix:
    """For each course, the median of each feature among its active learners. `course` is sorted and has no gaps."""
    active = [is_active(block["days_absent"]) for block in blocks]
    values = np.hstack([block.values.compress(kept, axis=1) for block, kept in zip(blocks, active, strict=True)])
    bounds = np.searchsorted(course[np.concatenate(active)], np.arange(course[-1] + 2))
    for low, high in pairwise(bounds):
        values[:, low:high].sort()
    return Matrix(blocks[0].names, values[:, (bounds[:-1] + bounds[1:]) // 2])


def explain(model: PlusModel, rows: LearnerDays, features: Matrix, typical: Matrix, course: np.ndarray) -> Table:
    """Each row's `reasons`, and the `reason_kind` of the first, or "". `course` is each row's place in `typical`."""
    facts = Facts(rows, features.__getitem__, lambda name: typical[name][course])
    found = [reason.find(facts) for reason in REASONS]
    holds = _one_for_each_topic(np.array([finding[0] for finding in found]))
    strength = np.array([reason.strength for reason in REASONS])[:, None]
    standing = np.where(holds, strength, 0).astype(np.float32)
    # Effects only order reasons of one strength, so they are worked out only where several hold.
    several = np.flatnonzero(holds.sum(0) > 1)
    if len(several):
        standing[:, several] += (
            holds[:, several] * np.tanh(_effects(model, features.rows(several), typical, course[several])) / 3
        )

    learner, places = np.arange(len(course)), []
    for place in range(MOST_REASONS):
        best = standing.argmax(0)
        places.append(np.where(holds[best, learner] & ((strength[best, 0] > Strength.SLIGHT) | (place == 0)), best, -1))
        standing[best, learner], holds[best, learner] = 0, False
    text = np.where(places[0] < 0, NO_REASON, "").astype(object)
    for separator, chosen in zip(["", *[" | "] * (MOST_REASONS - 1)], places, strict=True):
        for number, (reason, (_, *arguments)) in enumerate(zip(REASONS, found, strict=True)):
            theirs = np.flatnonzero(chosen == number)
            sentences = map(cache(reason.sentence), *(_plain(values[theirs]) for values in arguments))
            text[theirs] += np.array([separator + sentence for sentence in sentences], object)
    return {"reasons": text, "reason_kind": np.array([*(reason.kind for reason in REASONS), ""], object)[places[0]]}


def _one_for_each_topic(holds: np.ndarray) -> np.ndarray:
    """`holds` is [reason, row]. Of each topic's reasons, only the first that holds is kept."""
    taken: dict[str, np.ndarray] = {}
    for reason, marks in zip(REASONS, holds, strict=True):
        marks &= ~taken.get(reason.topic, np.False_)
        taken[reason.topic] = taken.get(reason.topic, np.False_) | marks
    return holds


def _effects(model: PlusModel, features: Matrix, typical: Matrix, course: np.ndarray) -> np.ndarray:
    """[reason, row]: what the reason's features add to the score, against a typical classmate's."""
    shares = model.attributions(features, typical, course).values
    theirs = ([name.startswith(reason.features) for name in features.names] for reason in REASONS)
    return np.array([shares[marks].sum(0) for marks in theirs])


def _plain(values: np.ndarray) -> list:
    """Features are held as floats, though those that reasons quote are whole numbers."""
    return (values.astype(np.int64) if values.dtype == np.float32 else values).tolist()
