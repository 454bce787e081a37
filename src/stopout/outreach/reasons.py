"""Why a learner is at risk: the reasons that hold of them, in the order of their effect on the model's score."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from stopout.activity.sorting import run_starts
from stopout.core.tables import Table, coded
from stopout.feature_groups.group import Facts, Strength
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import GROUPS, Matrix, PackedMatrix
from stopout.models.plus_model import PlusModel

REASONS = tuple(sorted((reason for group in GROUPS for reason in group.reasons), key=lambda reason: -reason.strength))
MOST_REASONS = 2
"""A teacher reads the first, and a second keeps one odd week from being all that is said."""
NO_REASON = "nothing in particular stands out"
FEATURES_AT_ONCE = 8
"""Medians are found in a copy, which is kept this narrow so that a huge course's features are not held twice."""


def typical_learners(blocks: Sequence[PackedMatrix], course: np.ndarray, active: np.ndarray) -> Matrix:
    """For each course, the median of each feature among its `active` learners. `course` is sorted and has no gaps."""
    bounds = np.searchsorted(course[active], np.arange(course[-1] + 2))
    medians = []
    for first in range(0, len(blocks[0].names), FEATURES_AT_ONCE):
        some = slice(first, first + FEATURES_AT_ONCE)
        values = np.hstack([block.unpacked(some).values for block in blocks]).compress(active, axis=1)
        for low, high in pairwise(bounds.tolist()):
            values[:, low:high].sort()
        medians.append(values[:, (bounds[:-1] + bounds[1:]) // 2])
    return Matrix(blocks[0].names, np.vstack(medians))


def explain(model: PlusModel, rows: LearnerDays, features: Matrix, typical: Matrix, course: np.ndarray) -> Table:
    """Each row's `reasons`, and the `reason_kind` of the first, or "". `course` is each row's place in `typical`."""
    facts = Facts(rows, features.__getitem__, cache(lambda name: typical[name][course]))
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
    text = _worded(np.array(places), [arguments for _, *arguments in found])
    return {"reasons": text, "reason_kind": np.array([*(reason.kind for reason in REASONS), ""], object)[places[0]]}


def _worded(chosen: np.ndarray, arguments: list[list[np.ndarray]]) -> np.ndarray:
    """Each row's sentences, from the number of its reason [place, row] or -1. Rows that say the same share a string."""
    sentences, said = [""], np.zeros(chosen.shape, np.int64)
    for number, reason in enumerate(REASONS):
        place, row = np.nonzero(chosen == number)
        quoted = [values[row] for values in arguments[number]]
        first, which = _distinct(quoted)
        said[place, row] = len(sentences) + which
        sentences += map(reason.sentence, *(_plain(values[first]) for values in quoted))
    first, which = _distinct(list(said))
    texts = [" | ".join([sentences[each] for each in row if each]) or NO_REASON for row in said.T[first].tolist()]
    return np.array(texts, object)[which]


def _distinct(columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One position of each distinct row of the columns, and each row's place among those."""
    columns = [coded(column)[1] if column.dtype == object else column for column in columns]
    order = np.lexsort(columns)
    opens = np.any([run_starts(column[order]) for column in columns], axis=0)
    which = np.empty(len(order), np.int64)
    which[order] = np.cumsum(opens) - 1
    return order[opens], which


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
    sums = {
        beginnings: shares[[name.startswith(beginnings) for name in features.names]].sum(0)
        for beginnings in {reason.features for reason in REASONS}
    }
    return np.array([sums[reason.features] for reason in REASONS])


def _plain(values: np.ndarray) -> list:
    """Features are held as floats, though those that reasons quote are whole numbers."""
    return (values.astype(np.int64) if values.dtype == np.float32 else values).tolist()
