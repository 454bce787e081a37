"""The model behind a list, and how it is learned."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from stopout.core.days import WEEK
from stopout.estimators.logistic import sigmoid
from stopout.estimators.plus import Network, fit_plus
from stopout.feature_groups.matrix import Matrix
from stopout.targets.examples import Examples, checksums

EVEN_EVIDENCE = 1000
"""With this many independent learner-weeks, the starter counts about half."""
LEAST_DOUBT = 0.08
CAUTION = 400
TOLERATED_ERROR = 0.1
"""A given model's mean risk may be this far off, as it is from week to week even on its own log."""
COURSE_VARIANCE, WEEK_VARIANCE = 0.2, 0.15
"""In log-odds: how much courses differ in ways that the features miss, and how much one course's weeks do."""


@dataclass(frozen=True)
class Part:
    features: tuple[str, ...]
    network: Network

    def logits(self, features: Matrix) -> np.ndarray:
        return self.network.logits(features.select(self.features), np.float32)[:, 0].astype(float)

    def scaled(self, share: float) -> "Part":
        return Part(self.features, replace(self.network, beta=self.network.beta * share))


@dataclass(frozen=True)
class Model:
    """DT-ELM Plus networks whose logits add up. With none, learners are ranked by days absent."""

    parts: tuple[Part, ...]
    gives_risk: bool
    """Whether the scores are probabilities on this log, or only an order."""
    learned_through: int
    examples: int
    course_shifts: dict[int, float] = field(default_factory=dict)
    """What each course, by the checksum of its id, adds to the log-odds. It changes risk and never rank."""
    week_shifts: dict[int, float] = field(default_factory=dict)
    """The same, but for the week after `learned_through` alone."""

    def on(self, day: int) -> "Model":
        return self if day == self.learned_through else replace(self, week_shifts={})

    def knows(self, courses: np.ndarray) -> bool:
        """Whether it learned from all of these courses."""
        return set(checksums(courses).tolist()) <= self.course_shifts.keys()

    def scores(self, features: Matrix) -> np.ndarray:
        """Higher is more at risk. Log-odds of absence where the model gives risk."""
        if not self.parts:
            return features["days_absent"] - features["active_days"] / (WEEK + 1.0)
        return np.sum([part.logits(features) for part in self.parts], axis=0)

    def risk(self, scores: np.ndarray, courses: np.ndarray, which: np.ndarray) -> np.ndarray:
        """For learners of the courses `courses[which]`."""
        if not self.gives_risk:
            return np.full(len(scores), np.nan)
        shifts = np.array(
            [self.course_shifts.get(n, 0) + self.week_shifts.get(n, 0) for n in checksums(courses).tolist()]
        )
        return sigmoid(scores + shifts[which]).clip(0.001, 0.999).round(4)

    def attributions(self, features: Matrix, references: Matrix, which: np.ndarray) -> Matrix:
        """Each feature's share of the difference between a row's score and that of reference number `which`."""
        shares = np.zeros_like(features.values)
        for part in self.parts:
            rows = [features.names.index(name) for name in part.features]
            X, at_rest = features.select(part.features), references.select(part.features)
            shares[rows] += part.network.attributions(X, at_rest, which).T
        if not self.parts:
            for name, weight in (("days_absent", 1), ("active_days", -1 / (WEEK + 1))):
                shares[features.names.index(name)] = weight * (features[name] - references[name][which])
        return Matrix(features.names, shares)


def learn(examples: Examples, as_of: int, starter: Part | None = None, without: Collection[str] = ()) -> Model:
    """A network for what the starter leaves unexplained, on all features that vary but those in `without`.

    As outcomes come in, the network is trusted more and the starter less.
    """
    features = examples.features
    active = features["days_absent"] < WEEK
    telling = examples.absent[active & (features["course_age"] >= WEEK - 1)]
    if telling.all() or not telling.any():
        return Model((starter,) if starter else (), False, as_of, len(telling))

    y, weights = examples.absent.astype(int), np.full(len(examples.absent), examples.weight)
    doubt = 1 / (1 + weights.sum() / EVEN_EVIDENCE)
    share = (doubt - LEAST_DOUBT) / (1 - LEAST_DOUBT)
    parts = (starter.scaled(share),) if starter and share > 0 else ()
    offset = parts[0].logits(features) if parts else np.zeros(len(y))
    varies = features.values.max(1) > features.values.min(1)
    names = tuple(
        name for name, kept in zip(features.names, varies | ~varies.any(), strict=True) if kept and name not in without
    )
    _, course_weeks = np.unique(examples.course << 20 | (as_of - examples.day) // WEEK, return_inverse=True)
    network, _ = fit_plus(
        features.select(names),
        y,
        2,
        weights,
        random=np.random.RandomState(0),
        caution=(CAUTION if starter else CAUTION / 10) * doubt**2,
        offset=offset,
        clusters=course_weeks,
    )
    own = Part(names, network)
    shifts = _course_shifts(examples, np.flatnonzero(active), sigmoid(offset + own.logits(features)))
    return Model((*parts, own), True, as_of, len(y), shifts)


def adapted(model: Model, examples: Examples, courses: np.ndarray) -> tuple[Model, tuple[float, float] | None]:
    """A model from another log, with its level of risk set by this log's past weeks where it is clearly off there.

    Also its mean risk on those weeks and the share who were absent, if it had to be changed. No rank changes.
    """
    foreign = ~np.isin(examples.course, list(model.course_shifts))
    examples = examples.rows(np.flatnonzero(foreign & (examples.features["days_absent"] < WEEK)))
    if not len(examples.absent):
        return model, None
    scores = model.scores(examples.features)
    said, happened, evidence = sigmoid(scores).mean(), examples.absent.mean(), len(scores) * examples.weight
    if abs(said - happened) <= TOLERATED_ERROR + 1 / np.sqrt(evidence):  # at least two standard errors more
        return model, None
    candidates = np.linspace(-8, 8, 161)
    shift = min(candidates, key=lambda shift: abs(sigmoid(scores + shift).mean() - happened))
    shifts = dict.fromkeys(checksums(courses).tolist(), round(float(shift), 1)) | model.course_shifts
    return replace(model, course_shifts=shifts), (said, happened)


def _course_shifts(examples: Examples, rows: np.ndarray, risk: np.ndarray) -> dict[int, float]:
    courses, course = np.unique(examples.course[rows], return_inverse=True)
    weeks = np.bincount(np.unique(course << 20 | examples.day[rows]) >> 20) / WEEK
    luck = WEEK_VARIANCE / np.maximum(weeks, 1)
    shifts = shrunk_excess(examples.absent[rows], risk[rows], course, examples.weight, luck)
    return dict(zip(courses.tolist(), shifts, strict=True))


def shrunk_excess(
    absent: np.ndarray, risk: np.ndarray, group: np.ndarray, weight: float, luck: np.ndarray | float
) -> list[float]:
    """How far each group's log-odds ran above `risk`, shrunk by how few rows show it and by the variance of `luck`."""
    information = np.bincount(group, risk * (1 - risk)) + 1e-9
    excess = np.bincount(group, absent - risk) / information
    noise = 1 / (information * weight) + luck
    return (excess * COURSE_VARIANCE / (COURSE_VARIANCE + noise)).clip(-3, 3).round(4).tolist()
