"""One algorithm on one cell: split the learners, tune on the training ones, fit, and score the rest."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.model_selection import StratifiedKFold

from stopout.evaluation.auc import auc
from stopout.paper.algorithms import Algorithm
from stopout.paper.cells import Cell

TEST_SHARE, FOLDS = 0.3, 3
"""The usual share to hold out, and as many folds for tuning as a small course can fill."""
FEWEST_OF_A_CLASS = FOLDS + 1
"""One for each fold, and one to test on."""
METRICS = ("accuracy", "auc", "f1")


@dataclass(frozen=True)
class Trial:
    """The scores of one algorithm on one cell with one seed."""

    row: dict[str, Any]
    """Of results.csv."""
    importances: np.ndarray | None


def can_be_scored(cell: Cell) -> bool:
    """Whether the cell has enough learners of each class to tune and test on."""
    return bool(np.bincount(cell.absent, minlength=2).min() >= FEWEST_OF_A_CLASS)


def cell_seed(cell: Cell, seed: int) -> int:
    """A seed of the cell's own, so that it draws the same however the run is narrowed."""
    return crc32(f"{seed} {cell.week} {cell.course}".encode())


def held_out(absent: np.ndarray, seed: int) -> np.ndarray:
    """Which learners are tested on: the same share of each class."""
    random, test = np.random.default_rng(seed), np.zeros(len(absent), bool)
    for label in (0, 1):
        members = random.permutation(np.flatnonzero(absent == label))
        test[members[: round(TEST_SHARE * len(members))]] = True
    return test


def tune(algorithm: Algorithm, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[Mapping[str, Any], float]:
    """The setting with the best cross-validated AUC, and the most accurate threshold on its held-out scores."""
    folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(y, y))
    scores = np.empty((len(algorithm.settings), len(y)))
    for number, setting in enumerate(algorithm.settings):
        for learn, check in folds:
            scores[number, check] = algorithm.train(X[learn], y[learn], seed, **setting).score(X[check])
    best = int(np.argmax([sum(auc(y[check], each[check]) for _, check in folds) for each in scores]))
    return algorithm.settings[best], most_accurate_threshold(y, scores[best])


def most_accurate_threshold(y: np.ndarray, scores: np.ndarray) -> float:
    """The score above which to predict absence for the best accuracy. Of equally good ones, the middle one.

    >>> most_accurate_threshold(np.array([0, 0, 1, 0, 1, 1]), np.array([1, 2, 4, 4, 4, 9]))
    3.0
    """
    values, which = np.unique(scores, return_inverse=True)
    thresholds = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    gained = np.append(0, np.bincount(which, 1 - 2 * y).cumsum())
    best = np.flatnonzero(gained == gained.max())
    return float(thresholds[best[len(best) // 2]])


def measure(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    """Accuracy, AUC and F1 of absence. All are missing unless both classes occur, so that their means agree."""
    if y.all() or not y.any():
        return dict.fromkeys(METRICS, np.nan)
    flagged = scores > threshold
    f1 = 2 * (flagged & (y == 1)).sum() / (flagged.sum() + y.sum())
    return {"accuracy": (flagged == y).mean(), "auc": auc(y, scores), "f1": f1}


def run_trial(algorithm: Algorithm, cell: Cell, seed: int) -> Trial:
    """Tune, fit and score one algorithm on one cell. Times are the processor's, which other work hardly moves."""
    draw = cell_seed(cell, seed)
    test = held_out(cell.absent, draw)
    X, y = cell.inputs[algorithm.inputs][~test], cell.absent[~test]
    began = time.process_time()
    setting, threshold = tune(algorithm, X, y, draw)
    tuned_at = time.process_time()
    fitted = algorithm.train(X, y, draw, **setting)
    seconds = time.process_time() - tuned_at

    scores, absent, active = fitted.score(cell.inputs[algorithm.inputs][test]), cell.absent[test], cell.active[test]
    among_active = measure(absent[active], scores[active], threshold)
    row = {
        "algorithm": algorithm.name,
        "course_id": cell.course,
        "week": cell.week,
        **measure(absent, scores, threshold),
        "seconds": seconds,
        "tuning_seconds": tuned_at - began,
        "seed": seed,
        **{f"active_{name}": value for name, value in among_active.items()},
        "group": cell.group,
        "label": cell.label,
        "train_learners": len(y),
        "test_learners": len(absent),
        "active_test_learners": int(active.sum()),
        "test_dropout_rate": absent.mean(),
        "features": X.shape[-1],
        "selected_features": np.nan if fitted.selected is None else len(fitted.selected),
        "setting": " ".join(f"{name}={value}" for name, value in setting.items()),
    }
    return Trial(row, fitted.importances)
