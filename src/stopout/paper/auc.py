"""The area under the ROC curve, without the checks that would cost more than the fits that it judges."""

import numpy as np


def auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The share of pairs, one of each class, that the scores put in the right order. A tie counts half."""
    stayed, absent = np.sort(scores[y == 0]), scores[y == 1]
    below = np.searchsorted(stayed, absent, "left") + np.searchsorted(stayed, absent, "right")
    return float(below.mean() / (2 * len(stayed)))
