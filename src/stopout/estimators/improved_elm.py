"""The improved ELM: random weights on the connections that exist, and output weights from one least-squares solve."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stopout.estimators.sampling import row_blocks

NOISE = 1e-13
"""Directions of H this much weaker than its strongest (squared) are rounding noise."""

Inputs = Callable[[np.ndarray], np.ndarray]
"""From some rows of X to the input neurons."""


@dataclass(frozen=True)
class HiddenLayer:
    """The random weights [input, hidden] and biases of an ELM, which are never trained."""

    weights: np.ndarray
    biases: np.ndarray

    def blocks(self, X: np.ndarray, inputs: Inputs) -> Iterator[tuple[slice, np.ndarray]]:
        """The neurons' outputs H = sigmoid(inputs(X) W + b), a few rows at a time so that they stay in cache.

        They are worked out in the precision of the inputs, and returned in double precision.
        """
        for rows in row_blocks(len(X), len(self.biases), fewest=2 * len(self.biases)):
            Z = inputs(X[rows])
            # NumPy is quicker along long rows, so H is [neuron, row] until the end.
            H = -self.weights.T.astype(Z.dtype) @ Z.T
            H -= self.biases.astype(Z.dtype)[:, None]
            with np.errstate(over="ignore"):  # one over infinity is the 0 that is wanted
                np.exp(H, out=H)
            H += 1
            yield rows, np.reciprocal(H, out=H).astype(float, copy=False).T


def random_hidden_layer(
    mask: np.ndarray, factors: np.ndarray, scale: float, random: np.random.RandomState
) -> HiddenLayer:
    """A hidden layer with uniform random weights where `mask` connects, and zero elsewhere.

    One bound serves all weights, so enhanced inputs keep their lead. It is set so that the sum entering a typical
    neuron has a standard deviation of `scale`, since the factors would otherwise saturate the sigmoid.
    """
    incoming = np.sqrt((factors**2 @ mask).mean()) or 1
    weights = random.uniform(-1, 1, mask.shape) * mask * (scale * np.sqrt(3) / incoming)
    return HiddenLayer(weights, random.uniform(-1, 1, (int(mask.shape[1]),)))


def output_weights(
    hidden: HiddenLayer, X: np.ndarray, inputs: Inputs, targets: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The least-squares output weights pinv(H) T, computed as pinv(H'H) H'T so that H is never held whole."""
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
