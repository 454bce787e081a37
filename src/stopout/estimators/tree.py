"""A grown tree, and what can be read from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """A decision tree, as arrays over its nodes in depth-first order. Values up to a threshold go left."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    counts: np.ndarray
    """[node, class]: the weight of the training rows that reach the node."""
    gain: np.ndarray
    """In bits a row."""
    gain_ratio: np.ndarray

    @property
    def internal_nodes(self) -> np.ndarray:
        """The nodes that test a feature."""
        return np.flatnonzero(self.left != LEAF)

    @property
    def leaves(self) -> np.ndarray:
        """The nodes without children."""
        return np.flatnonzero(self.left == LEAF)

    def paths(self) -> np.ndarray:
        """The turns [internal node, leaf]: -1 or 1 where the path to the leaf goes left or right, else 0."""
        inner = self.internal_nodes
        turns = np.zeros((len(self.left), len(inner)), np.int8)
        for position, node in enumerate(inner):
            for child, turn in ((self.left[node], -1), (self.right[node], 1)):
                turns[child] = turns[node]
                turns[child, position] = turn
        return turns[self.leaves].T

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches."""
        node = np.zeros(len(X), np.intp)
        moving = np.flatnonzero(self.left[node] != LEAF)
        while len(moving):
            at = node[moving]
            goes_left = X[moving, self.feature[at]] <= self.threshold[at]
            node[moving] = np.where(goes_left, self.left[at], self.right[at])
            moving = moving[self.left[node[moving]] != LEAF]
        return node

    def importances(self, n_features: int) -> np.ndarray:
        """Each feature's share of the information that the tree gains."""
        inner = self.internal_nodes
        bits = np.bincount(self.feature[inner], self.gain[inner] * self.counts[inner].sum(1), n_features)
        return bits / (bits.sum() or 1)

    def rules(self, feature_names: Sequence[str], class_names: Sequence[str]) -> str:
        """The tree as text, with a line for each leaf."""
        inner, lines = self.internal_nodes, []
        for leaf, turns in zip(self.leaves, self.paths().T, strict=True):
            tests = [
                f"{feature_names[self.feature[node]]} {'<=' if turn < 0 else '>'} {self.threshold[node]:.6g}"
                for node, turn in zip(inner[turns != 0], turns[turns != 0], strict=True)
            ]
            counts = self.counts[leaf]
            outcome = f"{class_names[counts.argmax()]} ({counts.max() / counts.sum():.0%} of {counts.sum():.6g})"
            lines.append(f"if {' and '.join(tests)}: {outcome}" if tests else f"always: {outcome}")
        return "\n".join(lines)
