"""The algorithms that are scikit-learn classifiers, ours among them, and the days-absent rule."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from stopout.estimators.scaling import fit_scaler
from stopout.paper.fitted import Fitted


def classifier(kind: type, X: np.ndarray, y: np.ndarray, seed: int, **settings: Any) -> Fitted:
    """Train a classifier that scales its own inputs, or needs no scaling."""
    model = kind(random_state=seed, **settings).fit(X, y)
    return Fitted(
        lambda rows: model.predict_proba(rows)[:, 1],
        getattr(model, "selected_features_", None),
        getattr(model, "feature_importances_", None),
    )


def _on_scaled_inputs(model: Any, X: np.ndarray, y: np.ndarray) -> Fitted:
    """With the scaling that DT-ELM gives itself, so that it has no such head start."""
    scaler = fit_scaler(X)
    model.fit(scaler(X), y)
    if hasattr(model, "decision_function"):
        return Fitted(lambda rows: model.decision_function(scaler(rows)))
    return Fitted(lambda rows: model.predict_proba(scaler(rows))[:, 1])


def logistic_regression(X: np.ndarray, y: np.ndarray, seed: int, **settings: Any) -> Fitted:
    """Train a ridge logistic regression."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # newer releases rename C
        return _on_scaled_inputs(LogisticRegression(max_iter=1000, **settings), X, y)


def support_vector_machine(X: np.ndarray, y: np.ndarray, seed: int, **settings: Any) -> Fitted:
    """Train LIBSVM with balanced classes, or hinge loss would give up on the rare one and rank at random."""
    return _on_scaled_inputs(SVC(class_weight="balanced", **settings), X, y)


def back_propagation(X: np.ndarray, y: np.ndarray, seed: int, **settings: Any) -> Fitted:
    """Train a network with one hidden layer."""
    network = MLPClassifier((16,), "tanh", solver="lbfgs", max_iter=60, random_state=seed, **settings)
    # Stopping early is part of the regularisation.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _on_scaled_inputs(network, X, y)


def boosted_trees(X: np.ndarray, y: np.ndarray, seed: int, **settings: Any) -> Fitted:
    """Train LightGBM."""
    import lightgbm

    fixed = {
        "objective": "binary",
        "learning_rate": 0.06,
        "feature_fraction": 0.4,
        "min_data_in_leaf": int(np.clip(len(y) // 20, 2, 20)),
        "extra_trees": True,  # random thresholds overfit less on a course's worth of rows
        "lambda_l2": 5,
        "max_bin": 63,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
        "seed": seed,
    }
    booster = lightgbm.train(fixed | settings, lightgbm.Dataset(X, y))
    return Fitted(lambda rows: np.asarray(booster.predict(rows, num_threads=1)))


def days_absent(X: np.ndarray, y: np.ndarray, seed: int) -> Fitted:
    """The rule that the longer away, the likelier to stay away. All that it learns is the threshold."""
    return Fitted(lambda rows: rows[:, 0])
