"""The model behind a list, and how it is learned."""

from dataclasses import dataclass

import numpy as np

from stopout.activity.days import WEEK
from stopout.behaviour.matrix import Matrix
from stopout.estimators.logistic import sigmoid
from stopout.estimators.plus import Network, fit_plus
from stopout.forecast.examples import Examples


@dataclass(frozen=True)
class Part:
    features: tuple[str, ...]
    network: Network


@dataclass(frozen=True)
class Model:
    """DT-ELM Plus networks whose logits add up. With none, learners are ranked by days absent."""

    parts: tuple[Part, ...]
    gives_risk: bool
    """Whether the scores are probabilities on this log, or only an order."""
    learned_through: int
    examples: int

    def scores(self, features: Matrix) -> np.ndarray:
        """Higher is more at risk. Log-odds of absence where the model gives risk."""
        if not self.parts:
            return features["days_absent"] - features["active_days"] / (WEEK + 1.0)
        return np.sum([part.network.logits(features.select(part.features))[:, 0] for part in self.parts], axis=0)

    def risk(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(scores).clip(0.001, 0.999).round(4) if self.gives_risk else np.full(len(scores), np.nan)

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


def learn(examples: Examples, as_of: int, starter: Part | None = None) -> Model:
    features = examples.features
    telling = examples.absent[(features["days_absent"] < WEEK) & (features["course_age"] >= WEEK - 1)]
    parts = (starter,) if starter else ()
    if telling.all() or not telling.any():
        return Model(parts, False, as_of, len(telling))
    varies = features.values.max(1) > features.values.min(1)
    names = tuple(name for name, kept in zip(features.names, varies, strict=True) if kept)
    weights = np.full(len(examples.absent), examples.weight)
    y = examples.absent.astype(int)
    network, _ = fit_plus(features.select(names), y, 2, weights, random=np.random.RandomState(0))
    return Model((Part(names, network),), True, as_of, len(y))
