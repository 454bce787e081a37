"""Simulated hold-back trials with a known effect, for the tests and for benchmarks/effect.py."""

from typing import NamedTuple

import numpy as np

from stopout.core.tables import stack
from stopout.evaluation.effect import compare_draws


class School(NamedTuple):
    courses: dict[float, int]
    """The usual chance of returning in each course, and how many of its learners are ever at risk."""
    shares: tuple[float, ...]
    """Each week's chance of being held back."""


SCHOOLS = {
    "One class": School({0.5: 25}, (0.3,) * 8),
    "Unlike courses": School({0.2: 150, 0.45: 40, 0.7: 110}, (0.2,) * 12),
    "A share that changes": School({0.2: 150, 0.45: 40, 0.7: 110}, (0.1,) * 4 + (0.25,) * 4 + (0.5,) * 4),
}


def trial(school, planted, random):
    """Draws and whether each returned. Learners differ for good, weeks get harder, and the absent are chosen again."""
    usual = np.repeat(list(school.courses), list(school.courses.values()))
    own = usual + random.choice([-0.3, 0.3], len(usual))
    free_from, was_absent, weeks = np.zeros(len(own)), np.zeros(len(own), bool), []
    for week, share in enumerate(school.shares):
        who = np.flatnonzero((free_from <= week) & (random.random(len(own)) < np.where(was_absent, 0.6, 0.25)))
        held = random.random(len(who)) < share
        chance = (own[who] + 0.15 - 0.3 * week / len(school.shares)).clip(0, 0.9) + planted * ~held
        returned = random.random(len(who)) < chance
        free_from[who], was_absent[who] = week + 2, ~returned
        drawn = {"day": np.full(len(who), 7 * week), "share": np.full(len(who), share), "held_back": held}
        weeks.append(drawn | {"learner_id": who, "returned": returned.astype(float)})
    return stack(weeks)


class Coverage(NamedTuple):
    trials: int
    draws: float
    covered: float
    estimate: float
    gains: float


def coverage(school, planted, trials=500):
    random = np.random.default_rng(0)
    tables = (trial(school, planted, random) for _ in range(trials))
    found = [each for draws in tables if (each := compare_draws("returned", draws, draws["returned"])).measured]
    return Coverage(
        len(found),
        np.mean([each.put_forward + each.held_back for each in found]),
        np.mean([each.difference_low <= planted <= each.difference_high for each in found]),
        np.mean([each.difference for each in found]),
        np.mean([each.difference_low > 0 for each in found]),
    )
