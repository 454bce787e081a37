"""The network of DT-ELM Plus: what it computes, and which features its output is owed to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from stopout.estimators.sampling import row_blocks
from stopout.estimators.scaling import Scaler

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEWEST_ROWS_PER_BLOCK = 256
"""With fewer, NumPy's overhead would outweigh what the cache saves."""


@dataclass(frozen=True)
class Network:
    """The scaler and all weights of a DT-ELM Plus network."""

    scaler: Scaler
    features: np.ndarray
    """The feature that each input neuron reads."""
    thresholds: np.ndarray
    """In scaled units."""
    steepness: np.ndarray
    weights: "np.ndarray | csr_array"
    """[hidden, input], zero where the input's node is not on the path to the leaf. Sparse in a grown network."""
    biases: np.ndarray
    beta: np.ndarray
    """[output, neuron]. The neurons are a constant, the features, the input neurons and the hidden ones."""
    ramps: bool = False
    """Whether a neuron clips its sum to -1 and 1. In saved models that do not say so, it takes tanh."""

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        """How many neurons there are of each kind, in the order of `beta`."""
        return 1, len(self.scaler.low), len(self.features), len(self.biases)

    def layers(self, neurons: np.ndarray) -> list[np.ndarray]:
        """An array over all neurons, split by their kind."""
        return np.split(neurons, np.cumsum(self.sizes[:-1]))

    def neurons(self, scaled: np.ndarray, linked: np.ndarray) -> np.ndarray:
        """For training: the neurons [neuron, row] on scaled features [feature, row], of which only those `linked`."""
        first_input, weights = 1 + len(linked), self.weights.astype(scaled.dtype)
        H = np.empty((first_input + len(self.features) + len(self.biases), scaled.shape[1]), scaled.dtype)
        H[0] = 1
        inputs, hidden = np.split(H[first_input:], [len(self.features)])
        for rows in row_blocks(H.shape[1], len(H), FEWEST_ROWS_PER_BLOCK):
            H[1:first_input, rows] = scaled[linked, rows]
            self._fire(scaled[:, rows], weights, inputs[:, rows], hidden[:, rows])
        return H

    def logits(self, X: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """The log-odds, as [row, output]."""
        result = np.empty((len(X), len(self.beta)), dtype)
        for rows, H in self._blocks(X, dtype):
            result[rows] = (self.beta @ H).T
        return result

    def attributions(self, X: np.ndarray, references: np.ndarray, which: np.ndarray) -> np.ndarray:
        """Each feature's share [row, feature] of the first output's difference from that of `references[which]`.

        Each neuron's change is passed back along the straight line between its two states (DeepLIFT's rescale rule).
        """
        single = np.float32
        _, direct_beta, input_beta, hidden_beta = self.layers(self.beta[0, :, None].astype(single))
        at_rest = np.hstack([H for _, H in self._blocks(references, single)])
        shares = np.empty(X.shape[::-1], single)
        for rows, H in self._blocks(X, single):
            H -= at_rest.take(which[rows], axis=1)
            _, direct, inputs, hidden = self.layers(H)
            sums = (self.weights @ inputs).astype(single)
            slopes = hidden * sums / (sums * sums + single(1e-10))
            inputs *= input_beta + (self.weights.T @ (slopes * hidden_beta)).astype(single)
            direct *= direct_beta
            for feature, share in zip(self.features.tolist(), inputs, strict=True):
                direct[feature] += share
            shares[:, rows] = direct
        return shares.T

    def _blocks(self, X: np.ndarray, dtype: DTypeLike) -> Iterator[tuple[slice, np.ndarray]]:
        """The neurons [neuron, row] of a few rows at a time, which stay in cache.

        When predicting, sums are taken in double precision and then rounded. In single precision BLAS's rounding
        depends on a row's place in the block, and a list must not depend on how its learners were split into shards.
        """
        for rows in row_blocks(len(X), sum(self.sizes), FEWEST_ROWS_PER_BLOCK):
            H = np.empty((sum(self.sizes), len(X[rows])), dtype)
            constant, direct, inputs, hidden = self.layers(H)
            constant[:], direct[:] = 1, self.scaler(X[rows], dtype).T
            self._fire(direct, self.weights, inputs, hidden)
            yield rows, H

    def _fire(
        self, scaled: np.ndarray, weights: "np.ndarray | csr_array", inputs: np.ndarray, hidden: np.ndarray
    ) -> None:
        """Fill `inputs` and `hidden` with those neurons' outputs."""
        steps = scaled[self.features]
        steps -= self.thresholds.astype(scaled.dtype)[:, None]
        steps *= self.steepness.astype(scaled.dtype)[:, None]
        self._activate(steps, inputs)
        sums = (weights @ inputs).astype(scaled.dtype, copy=False)
        sums += self.biases.astype(scaled.dtype)[:, None]
        self._activate(sums, hidden)

    def _activate(self, sums: np.ndarray, out: np.ndarray) -> np.ndarray:
        return sums.clip(-1, 1, out=out) if self.ramps else np.tanh(sums, out=out)
