"""What the rest of stopout asks of a model, and a scikit-learn classifier in that role."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from stopout.core.days import ACTIVE_WINDOW
from stopout.feature_groups.matrix import Matrix
from stopout.targets.examples import Examples

RULE_WEIGHTS = {"days_absent": 1.0, "active_days": -1 / (ACTIVE_WINDOW + 1)}
"""The ranking with nothing to learn from: by days absent, then by fewest active days."""


class RiskModel(Protocol):
    """A model of one target. One that also has `attributions`, as `PlusModel` does, can give reasons."""

    def fit(self, examples: Examples) -> "RiskModel":
        """A fitted copy."""

    def scores(self, features: Matrix) -> np.ndarray:
        """A number for each row, higher for those more at risk."""

    def risk(self, scores: np.ndarray, course_ids: np.ndarray, course: np.ndarray) -> np.ndarray:
        """The scores as probabilities, or NaN where they are only an order. `course` is a position in `course_ids`."""


def rule_scores(features: Matrix) -> np.ndarray:
    """The scores of a model that has learned nothing."""
    return np.sum([weight * features[name] for name, weight in RULE_WEIGHTS.items()], axis=0)


@dataclass(frozen=True)
class ClassifierModel:
    """Any scikit-learn classifier, on all the features. It ranks by the rule while every label is the same."""

    classifier: Any
    fitted: bool = False

    def fit(self, examples: Examples) -> "ClassifierModel":
        from sklearn.base import clone

        if len(np.unique(examples["label"])) < 2:
            return replace(self, fitted=False)
        return ClassifierModel(clone(self.classifier).fit(examples.features.values.T, examples["label"] * 1), True)

    def scores(self, features: Matrix) -> np.ndarray:
        if not self.fitted:
            return rule_scores(features)
        if hasattr(self.classifier, "predict_proba"):
            return self.classifier.predict_proba(features.values.T)[:, 1]
        return self.classifier.decision_function(features.values.T)

    def risk(self, scores: np.ndarray, course_ids: np.ndarray, course: np.ndarray) -> np.ndarray:
        return scores if self.fitted and hasattr(self.classifier, "predict_proba") else np.full(len(scores), np.nan)
