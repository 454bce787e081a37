"""A feature group: some features, with the words in which a reason speaks of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from stopout.feature_groups.learner_days import LearnerDays

Features = Iterable[tuple[str, np.ndarray]]
"""Each feature's name, and its value for each row."""


@dataclass(frozen=True)
class Wording:
    """One number that a teacher can check, and a phrase for it."""

    feature: str
    phrase: Callable[[int], str]
    total: str | None = None
    """The feature that sums this one over all weeks, from which the learner's usual week is found."""
    unit: float = 1
    more_is_worse: bool = False
    least_gap: int = 1
    """A smaller difference from the class or the usual week is not worth a teacher's notice."""
    classmate: Callable[[int], str] = str


@dataclass(frozen=True)
class Behaviour:
    """A topic that a reason can be about: the features whose effects it sums, and the ways to word it."""

    name: str
    features: tuple[str, ...]
    wordings: tuple[Wording, ...]
    """The first whose numbers best bear out the effect is used."""


@dataclass(frozen=True)
class FeatureGroup:
    """Features that are worked out together. None may depend on a day after its row's."""

    name: str
    values: Callable[[LearnerDays], Features]
    behaviours: tuple[Behaviour, ...] = ()
    skips_breaks: bool = False
    """Whether its days are counted with the course's breaks cut out."""
