"""The mapping layer: the shape of the network, read from the tree (the paper's Table 1)."""

from dataclasses import dataclass

import numpy as np

from stopout.estimators.tree import Tree


@dataclass(frozen=True)
class Layout:
    """An input neuron for each internal node, and a hidden neuron for each leaf."""

    features: np.ndarray
    """The feature that each input neuron reads. One that is tested twice feeds two."""
    thresholds: np.ndarray
    turns: np.ndarray
    """[input, hidden]: -1 or 1 where the path to the leaf turns left or right at the node, else 0."""

    @property
    def mask(self) -> np.ndarray:
        """[input, hidden]: whether the two are connected."""
        return self.turns != 0


def mapping_layer(tree: Tree) -> Layout:
    """The layout of the network that a tree maps to."""
    nodes = tree.internal_nodes
    return Layout(tree.feature[nodes], tree.threshold[nodes], tree.paths())
