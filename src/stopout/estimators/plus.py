"""DT-ELM Plus: several trees lay out one network, whose output layer alone is trained.

It differs from the paper's network in four ways. An input neuron is a soft step at its node's threshold. A hidden
neuron's weights take their signs from the path to its leaf, so that it fires when the whole path holds. Features and
input neurons also link straight to the output. And the output layer minimises logistic loss, so it gives probabilities.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from stopout.estimators.binning import Bins, bin_features
from stopout.estimators.decision import decision_layer
from stopout.estimators.logistic import logistic_weights
from stopout.estimators.mapping import mapping_layer
from stopout.estimators.sampling import sample_rows
from stopout.estimators.scaling import Scaler, fit_scaler
from stopout.estimators.tree import Tree

ROWS_FOR_TREES, BINS = 16_000, 32
"""The trees only place soft steps, for which a sample and coarse thresholds will do."""
ROWS_PER_BLOCK = 2048
"""The neurons of so many rows stay in the processor's cache."""
PRUNING = 1.0
"""A split must save as many bits as it takes to describe."""
LEAVES_AT_ONCE = 4
"""Splitting a few leaves in one step is quicker than one by one, and lays out as good a network."""
FEATURE_SHARE = 0.6
"""Each tree sees this share of the features, so that the trees lay out different neurons."""
STEEPNESS, LEAF_WEIGHT = (1.5, 25.0), (1.0, 2.0)
"""Input and hidden neurons draw their slopes from these ranges, so that the output has both gentle and sharp ones."""
DOUBLE_PRECISION_ROWS = 1000
"""More rows are fitted in single precision, which is quicker."""


@dataclass(frozen=True)
class Network:
    """The scaler and all weights of a DT-ELM Plus network."""

    scaler: Scaler
    features: np.ndarray
    """The feature that each input neuron reads."""
    thresholds: np.ndarray
    """In scaled units."""
    steepness: np.ndarray
    weights: np.ndarray
    """[hidden, input], zero where the input's node is not on the path to the leaf."""
    biases: np.ndarray
    beta: np.ndarray
    """[output, neuron]. The neurons are a constant, the features, the input neurons and the hidden ones."""

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        """How many neurons there are of each kind, in the order of `beta`."""
        return 1, len(self.scaler.low), len(self.features), len(self.biases)

    def _layers(self, neurons: np.ndarray) -> list[np.ndarray]:
        return np.split(neurons, np.cumsum(self.sizes[:-1]))

    def _fire(self, X: np.ndarray, weights: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Fill `out` [neuron, row]."""
        constant, direct, inputs, hidden = self._layers(out)
        constant[:], direct[:] = 1, self.scaler(X, out.dtype).T
        steps = direct[self.features]
        steps -= self.thresholds.astype(out.dtype)[:, None]
        steps *= self.steepness.astype(out.dtype)[:, None]
        inputs[:] = np.tanh(steps, out=steps)
        sums = (weights @ steps).astype(out.dtype, copy=False)
        sums += self.biases.astype(out.dtype)[:, None]
        np.tanh(sums, out=hidden)
        return out

    def _blocks(self, X: np.ndarray, dtype: DTypeLike) -> Iterator[tuple[slice, np.ndarray]]:
        """The neurons of a few rows at a time, which stay in cache.

        When predicting, sums are taken in double precision and then rounded. In single precision BLAS's rounding
        depends on a row's place in the block, and a list must not depend on how its learners were split into shards.
        """
        for rows in _row_blocks(len(X)):
            yield rows, self._fire(X[rows], self.weights, np.empty((sum(self.sizes), len(X[rows])), dtype))

    def neurons(self, X: np.ndarray, dtype: DTypeLike) -> np.ndarray:
        """The outputs of all neurons, as [neuron, row], for training."""
        H, weights = np.empty((sum(self.sizes), len(X)), dtype), self.weights.astype(dtype)
        for rows in _row_blocks(len(X)):
            self._fire(X[rows], weights, H[:, rows])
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
        _, direct_beta, input_beta, hidden_beta = self._layers(self.beta[0, :, None].astype(single))
        at_rest = np.hstack([H for _, H in self._blocks(references, single)])
        shares = np.empty(X.shape[::-1], single)
        for rows, H in self._blocks(X, single):
            H -= at_rest.take(which[rows], axis=1)
            _, direct, inputs, hidden = self._layers(H)
            sums = (self.weights @ inputs).astype(single)
            slopes = hidden * sums / (sums * sums + single(1e-10))
            inputs *= input_beta + (self.weights.T @ (slopes * hidden_beta)).astype(single)
            direct *= direct_beta
            for feature, share in zip(self.features.tolist(), inputs, strict=True):
                direct[feature] += share
            shares[:, rows] = direct
        return shares.T


def _row_blocks(rows: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_PER_BLOCK) for start in range(0, rows, ROWS_PER_BLOCK))


def fit_plus(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
    *,
    random: np.random.RandomState,
    n_trees: int = 4,
    max_leaves: int = 12,
    caution: float = 0.0,
    offset: np.ndarray | None = None,
    clusters: np.ndarray | None = None,
) -> tuple[Network, list[Tree]]:
    """Fit a DT-ELM Plus network, with one output for two classes and else one for each class.

    `offset` is log-odds that are already known. `clusters` numbers, from 0, the rows that share a random intercept.
    """
    trees = _grow_trees(X, y, n_classes, weights, n_trees, max_leaves, random)
    network = _lay_out(trees, fit_scaler(X, weights), random)
    H = network.neurons(X, np.float64 if len(X) <= DOUBLE_PRECISION_ROWS else np.float32)
    groups = np.repeat(np.arange(4), network.sizes)
    weights = np.ones(len(y)) if weights is None else weights
    offset = np.zeros(len(y)) if offset is None else offset
    outputs = [1] if n_classes == 2 else range(n_classes)
    clusters = np.zeros(len(y), int) if clusters is None else clusters
    fit = partial(logistic_weights, offset=offset, clusters=clusters, caution=caution)
    return replace(network, beta=np.array([fit(H, y == k, weights, groups) for k in outputs])), trees


def _grow_trees(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    n_trees: int,
    max_leaves: int,
    random: np.random.RandomState,
) -> list[Tree]:
    rows = sample_rows(len(X), ROWS_FOR_TREES, random)
    bins, y = bin_features(X[rows], BINS), y[rows]
    weights = np.ones(len(y)) if weights is None else weights[rows]
    # A split that fits noise would fool the output layer too, which sees the same rows.
    limits = {"min_leaf": max(2.0, np.sqrt(weights.sum()) / 2), "pruning": PRUNING}
    if np.ptp(weights) == 0:  # counting is twice as quick as weighing
        limits, weights = {name: limit / weights[0] for name, limit in limits.items()}, None
    trees = []
    for _ in range(n_trees):
        columns = np.sort(random.permutation(X.shape[1])[: max(2, round(FEATURE_SHARE * X.shape[1]))])
        part = Bins(bins.thresholds[columns], bins.codes[:, columns])
        tree = decision_layer(part, y, n_classes, weights, max_leaves=max_leaves, at_once=LEAVES_AT_ONCE, **limits)
        trees.append(replace(tree, feature=np.where(tree.feature < 0, tree.feature, columns[tree.feature])))
    return trees


def _lay_out(trees: list[Tree], scaler: Scaler, random: np.random.RandomState) -> Network:
    layouts = [mapping_layer(tree) for tree in trees]
    features = np.concatenate([layout.features for layout in layouts])
    thresholds = scaler.of(features)(np.concatenate([layout.thresholds for layout in layouts]))
    turns = np.zeros((len(features) + len(trees), len(features)))
    node = 0
    for number, layout in enumerate(layouts):
        nodes, leaves = layout.turns.shape
        turns[node + number : node + number + leaves, node : node + nodes] = layout.turns.T
        node += nodes
    strength = random.uniform(*LEAF_WEIGHT, len(turns))
    steepness = STEEPNESS[0] * (STEEPNESS[1] / STEEPNESS[0]) ** random.random(len(features))
    biases = -strength * (abs(turns).sum(1) - 1)
    return Network(scaler, features, thresholds, steepness, turns * strength[:, None], biases, np.empty((0, 0)))
