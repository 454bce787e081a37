"""From each class's log-odds against the rest to probabilities that add up to 1."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit, softmax

from stopout.estimators.sampling import sample_rows

ROWS, STEPS = 8000, 5
"""Enough for one power and a shift for each class."""


@dataclass(frozen=True)
class Calibration:
    """Each output's probability p becomes p / (1 - p) ** power, is weighted, and then all are scaled to add up to 1.

    Scaling alone is too timid with many classes: each output was fitted without knowing that the others say no.
    """

    power: float = 0.0
    """From 0, which scales the probabilities, to 1, which scales the odds."""
    shifts: np.ndarray | float = 0.0
    """The logarithm of each class's weight. They keep rare classes from being squeezed out by the power."""

    def __call__(self, logits: np.ndarray) -> np.ndarray:
        """The probabilities [row, class] from log-odds [row, output]. A single output is the second class's."""
        both = np.hstack([-logits, logits]) if logits.shape[1] == 1 else logits
        return softmax(log_expit(both) - self.power * log_expit(-both) + self.shifts, axis=1)


def fit_calibration(
    logits: np.ndarray, targets: np.ndarray, weights: np.ndarray, luck: float, random: np.random.RandomState
) -> Calibration:
    """Fit it to the training rows' log-odds and targets [output, row].

    `luck` is the loss in nats that the network saved on them by chance, which must not make it any surer.
    """
    if len(logits) == 1:
        return Calibration()
    rows = sample_rows(len(weights), ROWS, random)
    luck *= weights[rows].sum() / weights.sum()
    logits, targets, weights = logits[:, rows].T.astype(float), targets[:, rows].T, weights[rows]
    sureness, power, shifts = -log_expit(-logits), 0.0, np.zeros(logits.shape[1])
    for _ in range(STEPS):
        p = Calibration(power, shifts)(logits)
        spread = sureness - (p * sureness).sum(1, keepdims=True)
        pull, curvature = weights @ (targets * spread).sum(1) - luck, weights @ (p * spread**2).sum(1)
        power = np.clip(power + pull / (curvature + 1), 0, 1)
        shifts = shifts + np.log((weights @ targets + 1) / (weights @ Calibration(power, shifts)(logits) + 1))
    return Calibration(power, shifts)
