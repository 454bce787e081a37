"""The enhancement layer: an input matters as much as the number of leaves that its node governs."""

import numpy as np

from stopout.estimators.tree import Tree


def enhancement_layer(tree: Tree) -> np.ndarray:
    """For each internal node, the number of leaves below it, by which its input is multiplied."""
    return np.count_nonzero(tree.paths(), axis=1)
