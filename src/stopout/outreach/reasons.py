"""Why a learner's score differs from that of a typical active classmate, in the model's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from stopout.core.days import WEEK, is_active
from stopout.feature_groups.group import Wording
from stopout.feature_groups.matrix import GROUPS, Matrix
from stopout.models.plus_model import PlusModel

BEHAVIOURS = tuple(behaviour for group in GROUPS for behaviour in group.behaviours)
MOST_REASONS = 3
FEWEST_REASONS = 2
NOTICEABLE = 0.01
"""In log-odds."""
LEAST_GAP_SHARE = 0.15
GOOD_SIGN = "good sign: "
NO_REASON = "much like the rest of the class"


@dataclass(frozen=True)
class Reasons:
    """[learner, place], the strongest first. An unused place has empty text and behaviour -1."""

    text: np.ndarray
    behaviour: np.ndarray
    """A position in BEHAVIOURS."""
    effect: np.ndarray
    """What the behaviour adds to the score. Below zero it lowers the risk, and the text says so."""


def typical_learners(blocks: Sequence[Matrix], course: np.ndarray) -> Matrix:
    """For each course, the median of each feature among its active learners. `course` is sorted and has no gaps."""
    active = [is_active(block["days_absent"]) for block in blocks]
    values = np.hstack([block.values.compress(kept, axis=1) for block, kept in zip(blocks, active, strict=True)])
    bounds = np.searchsorted(course[np.concatenate(active)], np.arange(course[-1] + 2))
    for low, high in pairwise(bounds):
        values[:, low:high].sort()
    return Matrix(blocks[0].names, values[:, (bounds[:-1] + bounds[1:]) // 2])


def behaviour_effects(model: PlusModel, features: Matrix, typical: Matrix, course: np.ndarray) -> np.ndarray:
    """[behaviour, learner]. They add up to the learner's score less the typical learner's."""
    shares = model.attributions(features, typical, course)
    return np.array([reduce(np.add, map(shares.__getitem__, behaviour.features)) for behaviour in BEHAVIOURS])


def explain(model: PlusModel, features: Matrix, typical: Matrix, course: np.ndarray) -> Reasons:
    """The behaviours that move the score most in the direction that it differs.

    A behaviour is passed over where its numbers would read as the opposite of its effect, as they can when related
    features offset one another.
    """
    effects = behaviour_effects(model, features, typical, course)
    wordings = [(number, wording) for number, behaviour in enumerate(BEHAVIOURS) for wording in behaviour.wordings]
    numbers = [_numbers(wording, features, typical, course) for _, wording in wordings]
    chosen = np.full(effects.shape, -1, np.int8)
    support = np.zeros(effects.shape, np.int8)
    for position, ((number, wording), (own, usual, classmate)) in enumerate(zip(wordings, numbers, strict=True)):
        direction = np.sign(effects[number]) * (1 if wording.more_is_worse else -1)
        by_class, by_past = direction * (own - classmate), direction * (own - usual) * (usual >= 0)
        # 2 where a comparison bears the effect out and none gainsays it; 1 where they differ.
        backing = (np.maximum(by_class, by_past) >= np.maximum(wording.least_gap, LEAST_GAP_SHARE * own)) * (
            1 + ((by_class >= 0) & (by_past >= 0)).view(np.int8)
        )
        np.putmask(chosen[number], backing > support[number], position)
        np.maximum(support[number], backing, out=support[number])

    # Those that agree with the overall direction come first, and the others only make up the minimum.
    agreeing = effects * np.where(effects.sum(0) >= 0, np.float32(1), np.float32(-1))
    strength = np.where(agreeing > 0, 1 + agreeing, -np.tanh(agreeing))
    strength[(chosen < 0) | (abs(effects) < NOTICEABLE)] = 0
    learner = np.arange(len(course))
    shape = (len(course), MOST_REASONS)
    reasons = Reasons(np.full(shape, "", object), np.full(shape, -1, np.int8), np.zeros(shape, np.float32))
    for place in range(MOST_REASONS):
        best = strength.argmax(0)
        rows = np.flatnonzero(strength[best, learner] > (0 if place < FEWEST_REASONS else 1))
        strength[best, learner] = 0
        reasons.behaviour[rows, place], reasons.effect[rows, place] = best[rows], effects[best[rows], rows]
    used = np.where(reasons.behaviour < 0, -1, chosen[reasons.behaviour, learner[:, None]])
    for position, (_, wording) in enumerate(wordings):
        rows, places = np.nonzero(used == position)
        shown = (values[rows] for values in numbers[position])
        reasons.text[rows, places] = _sentences(wording, reasons.effect[rows, places] < 0, *shown)
    reasons.text[reasons.behaviour[:, 0] < 0, 0] = NO_REASON
    return reasons


def _numbers(wording: Wording, features: Matrix, typical: Matrix, course: np.ndarray) -> list[np.ndarray]:
    """The learner's number, their usual one (-1 before they have two weeks' history), and the class's."""
    own = features[wording.feature]
    usual = np.full_like(own, -wording.unit)
    if wording.total:
        weeks = features["tenure"] / WEEK - 1
        np.divide(features[wording.total] - own, weeks, out=usual, where=weeks >= 1)
    return [np.rint(values / wording.unit) for values in (own, usual, typical[wording.feature][course])]


def _sentences(wording: Wording, good: np.ndarray, *numbers: np.ndarray) -> np.ndarray:
    """Each distinct sentence is written once, since most learners share theirs with others."""
    key = good.astype(np.int64)
    for values in numbers:
        key = key * 1_000_003 + values.astype(np.int64)
    distinct, which = np.unique(key, return_inverse=True)
    sample = np.empty(len(distinct), np.intp)
    sample[which] = np.arange(len(which))
    sentences = [
        f"{GOOD_SIGN * lowers}{wording.phrase(own)} "
        f"({f'usually {usual}; ' * (usual >= 0)}class {wording.classmate(classmate)})"
        for lowers, own, usual, classmate in zip(
            *(v[sample].astype(int).tolist() for v in (good, *numbers)), strict=True
        )
    ]
    return np.array(sentences, object)[which]
