"""The improved ELM: random weights on the connections that exist, and output weights from one least-squares solve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

CELLS_PER_BLOCK = 1 << 17
# Directions of H this much weaker than its strongest (squared) are rounding noise.
NOISE = 1e-13

Inputs = Callable[[np.ndarray], np.ndarray]
"""From some rows of X to the input neurons."""


@dataclass(frozen=True)
class HiddenLayer:
    weights: np.ndarray
    biases: np.ndarray

    def blocks(self, X: np.ndarray, inputs: Inputs) -> Iterator[tuple[slice, np.ndarray]]:
        """H = sigmoid(inputs(X) W + b), a few rows at a time so that it stays in cache."""
        step = max(CELLS_PER_BLOCK // len(self.biases), 2 * len(self.biases))
        half_weights, half_biases = self.weights / 2, self.biases / 2
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            H = inputs(X[rows]) @ half_weights
            H += half_biases
            np.tanh(H, out=H)
            H += 1
            H *= 0.5
            yield rows, H


def random_hidden_layer(
    mask: np.ndarray, factors: np.ndarray, scale: float, random: np.random.RandomState
) -> HiddenLayer:
    """Uniform weights where `mask` connects, zero elsewhere.

    One bound serves all weights, so enhanced inputs keep their lead. It is set so that the sum entering a typical
    neuron has a standard deviation of `scale`, since the factors would otherwise saturate the sigmoid.
    """
    incoming = np.sqrt((factors**2 @ mask).mean()) or 1
    weights = random.uniform(-1, 1, mask.shape) * mask * (scale * np.sqrt(3) / incoming)
    return HiddenLayer(weights, random.uniform(-1, 1, (int(mask.shape[1]),)))


def output_weights(
    hidden: HiddenLayer, X: np.ndarray, inputs: Inputs, targets: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """pinv(H) T, computed as pinv(H'H) H'T so that H is never held whole."""
    size = len(hidden.biases)
    gram, moment = np.zeros((size, size)), np.zeros((size, targets.shape[1]))
    for rows, H in hidden.blocks(X, inputs):
        T = targets[rows]
        if weights is not None:
            root = np.sqrt(weights[rows, None])
            H, T = H * root, T * root
        gram += H.T @ H
        moment += H.T @ T
    return np.linalg.pinv(gram, NOISE, hermitian=True) @ moment


def outputs(hidden: HiddenLayer, X: np.ndarray, inputs: Inputs, beta: np.ndarray) -> np.ndarray:
    return np.vstack([H @ beta for _, H in hidden.blocks(X, inputs)])
