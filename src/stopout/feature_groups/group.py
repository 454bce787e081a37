"""A feature group: some features, with the reasons that a teacher would give from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from stopout.core.caching import cached_property
from stopout.feature_groups.handing_in import HandingIn, by_course
from stopout.feature_groups.learner_days import LearnerDays

Features = Iterable[tuple[str, np.ndarray]]
"""Each feature's name, and its value for each row."""


@dataclass(frozen=True)
class Facts:
    """What a reason may look at. `own` and `typical` give a feature's value for each row."""

    rows: LearnerDays
    own: Callable[[str], np.ndarray]
    typical: Callable[[str], np.ndarray]
    """The median among the course's active learners."""

    @cached_property
    def work(self) -> list[tuple[np.ndarray, HandingIn]]:
        """For each course that has work: the positions of its rows, and how they stand with that work."""
        return list(by_course(self.rows))


class Strength(IntEnum):
    """How much a reason says."""

    SLIGHT = auto()
    """It is given only where no stronger one holds."""
    CLEAR = auto()
    FOREMOST = auto()
    """It comes first whenever it holds."""


@dataclass(frozen=True)
class Reason:
    """Something that can be true of a learner, that a teacher can check and would count against them."""

    kind: str
    """The kind of learner that it makes them, which decides the next step."""
    topic: str
    """A learner gets one reason at most on each topic: the first that holds."""
    features: tuple[str, ...]
    """The beginnings of the names of the features whose effect on the score is this reason's."""
    find: Callable[[Facts], tuple[np.ndarray, ...]]
    """For each row: whether it holds, and then each argument of `sentence`."""
    sentence: Callable[..., str]
    strength: Strength = Strength.CLEAR


@dataclass(frozen=True)
class FeatureGroup:
    """Features that are worked out together. None may depend on a day after its row's."""

    name: str
    values: Callable[[LearnerDays], Features]
    reasons: tuple[Reason, ...] = ()
    skips_breaks: bool = False
    """Whether its days are counted with the course's breaks cut out."""
