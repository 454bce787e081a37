"""Sethi's entropy net (1990): a tree redrawn as a network, which is then trained.

The first layer has a neuron for each of the tree's tests, the second an AND for each path, and the output an OR of the
leaves. Training may tilt a test towards other features, but a path neuron only ever hears the tests on its path.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from stopout.estimators.classifiers import GainRatioTreeClassifier
from stopout.estimators.logistic import sigmoid
from stopout.estimators.mapping import mapping_layer
from stopout.estimators.scaling import fit_scaler
from stopout.estimators.tree import Tree
from stopout.paper.fitted import Fitted

MOST_STEPS = 60
"""As for the back-propagation network."""


@dataclass(frozen=True)
class EntropyNet:
    """An entropy net before training, with the loss that trains it."""

    start: list[np.ndarray]
    """Weights and biases of the tests, the paths and the output in turn, as the tree sets them."""

    def unpack(self, flat: np.ndarray) -> list[np.ndarray]:
        """The layers' weights and biases, from the optimiser's one vector."""
        parts = np.split(flat, np.cumsum([part.size for part in self.start[:-1]]))
        return [part.reshape(like.shape) for part, like in zip(parts, self.start, strict=True)]

    def loss(self, flat: np.ndarray, Z: np.ndarray, y: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
        """Logistic loss with weight decay, and its gradient by back-propagation."""
        layers = self.unpack(flat)
        tests, paths, logits = forward(layers, Z)
        at_output = sigmoid(logits) - y
        at_paths = np.outer(at_output, layers[4]) * (1 - paths**2)
        at_tests = at_paths @ layers[2].T * (1 - tests**2)
        gradient = [
            Z.T @ at_tests + penalty * layers[0],
            at_tests.sum(0),
            (tests.T @ at_paths + penalty * layers[2]) * (self.start[2] != 0),
            at_paths.sum(0),
            paths.T @ at_output + penalty * layers[4],
            at_output.sum(keepdims=True),
        ]
        decay = penalty / 2 * sum((weights**2).sum() for weights in layers[::2])
        return (np.logaddexp(0, logits) - y * logits).sum() + decay, pack(gradient)


def pack(layers: list[np.ndarray]) -> np.ndarray:
    """The layers' weights and biases as one vector."""
    return np.concatenate(layers, axis=None)


def forward(layers: list[np.ndarray], Z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The outputs of the test neurons and the path neurons, and the log-odds."""
    tests = np.tanh(Z @ layers[0] + layers[1])
    paths = np.tanh(tests @ layers[2] + layers[3])
    return tests, paths, paths @ layers[4] + layers[5]


def from_tree(tree: Tree, n_features: int, steepness: float = 1.0) -> EntropyNet:
    """The network that a tree maps to. The steeper its neurons, the nearer it is to the leaves' log-odds."""
    layout = mapping_layer(tree)
    tests = np.eye(n_features)[:, layout.features]
    counts = tree.counts[tree.leaves] + 1
    half_odds = np.log(counts[:, 1] / counts[:, 0]) / 2
    hidden = [tests, -layout.thresholds, layout.turns, 1 - layout.mask.sum(0)]
    return EntropyNet([*(steepness * part for part in hidden), half_odds, half_odds.sum(keepdims=True)])


def entropy_net(X: np.ndarray, y: np.ndarray, seed: int, *, max_leaves: int, penalty: float) -> Fitted:
    """Grow a tree, map it to a network, and train that by L-BFGS."""
    scaler = fit_scaler(X)
    Z = scaler(X)
    tree = GainRatioTreeClassifier(max_leaves=max_leaves, pruning=0, max_bins=32).fit(Z, y).tree_
    net = from_tree(tree, X.shape[1])
    found = minimize(net.loss, pack(net.start), (Z, y, penalty), "L-BFGS-B", jac=True, options={"maxiter": MOST_STEPS})
    layers = net.unpack(found.x)
    return Fitted(lambda rows: forward(layers, scaler(rows))[2])
