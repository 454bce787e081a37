"""DT-ELM Plus: several trees lay out one network, whose output layer alone is trained.

It differs from the paper's network in four ways. An input neuron is a ramp through its node's threshold. A hidden
neuron's weights take their signs from the path to its leaf, so that it fires when the whole path holds. Features and
input neurons also link straight to the output. And the output layer minimises logistic loss, so it gives probabilities.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stopout.estimators.binning import Bins, bin_features
from stopout.estimators.decision import decision_layer
from stopout.estimators.logistic import logistic_weights
from stopout.estimators.mapping import mapping_layer
from stopout.estimators.network import Network
from stopout.estimators.sampling import sample_rows
from stopout.estimators.scaling import Scaler, fit_scaler
from stopout.estimators.tree import Tree

ROWS_FOR_TREES, BINS = 16_000, 32
"""The trees only place ramps, for which a sample and coarse thresholds will do."""
PRUNING = 1.0
"""A split must save as many bits as it takes to describe. One that fits noise would fool the output layer too."""
LEAVES_AT_ONCE = 6
"""Splitting a few leaves in one step is quicker than one by one, and lays out as good a network."""
FEATURE_SHARE = 0.6
"""Each tree sees this share of the features, so that the trees lay out different neurons."""
LEAF_ROOTS = 0.75
"""A leaf holds at least this many times the square root of the number of rows, or gain ratio would cut off slivers."""
WIDE = 200
"""With more features than this, those that add only noise cost much time and accuracy."""
BEYOND_CHANCE = 3
"""By how many standard errors a wide table's untested features must beat chance to be linked to the output."""


@dataclass(frozen=True)
class Slopes:
    """The ranges from which input and hidden neurons draw their slopes."""

    inputs: tuple[float, float]
    hidden: tuple[float, float]


MIXED = Slopes((2.0, 30.0), (1.0, 2.0))
"""Both gentle and sharp inputs. A hidden neuron is silent outside its leaf, which is safer on rows of a new sort."""


@dataclass(frozen=True)
class TrainingTable:
    """Training rows, scaled for the neurons and binned for the trees."""

    y: np.ndarray
    n_classes: int
    weights: np.ndarray
    scaler: Scaler
    scaled: np.ndarray
    """[feature, row]"""
    binned: np.ndarray
    """The rows that are in `bins`."""
    bins: Bins

    @property
    def targets(self) -> np.ndarray:
        """[output, row]: whether the row is of the output's class. Two classes need only one output."""
        return self.y == np.arange(self.n_classes)[int(self.n_classes == 2) :, None]


def training_table(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    rows_to_bin: int,
    random: np.random.RandomState,
) -> TrainingTable:
    """Scale all rows, and bin a sample of them."""
    scaler, rows = fit_scaler(X, weights), sample_rows(len(X), rows_to_bin, random)
    scaled = scaler.by_feature(X)
    weights = np.ones(len(y)) if weights is None else weights
    return TrainingTable(y, n_classes, weights, scaler, scaled, np.arange(len(y))[rows], bin_features(X, BINS, rows))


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
    table = training_table(X, y, n_classes, weights, ROWS_FOR_TREES, random)
    trees = first_trees(table, n_trees, max_leaves, random, PRUNING, FEATURE_SHARE)
    network = lay_out(trees, table.scaler, MIXED, random)
    return first_network(table, network, caution, offset, clusters)[0], trees


def first_trees(
    table: TrainingTable, n_trees: int, max_leaves: int, random: np.random.RandomState, pruning: float, share: float
) -> list[Tree]:
    """Trees that tell the classes apart, each by a random share of the features."""
    sample = np.arange(len(table.binned))[sample_rows(len(table.binned), ROWS_FOR_TREES, random)]
    y, weights = table.y[table.binned[sample]], table.weights[table.binned[sample]]
    grow = partial(grow_tree, table.bins, sample, y=y, weights=weights, max_leaves=max_leaves, pruning=pruning)
    return [grow(some_features(len(table.scaled), share, random), table.n_classes) for _ in range(n_trees)]


def first_network(
    table: TrainingTable,
    network: Network,
    caution: float,
    offset: np.ndarray | None = None,
    clusters: np.ndarray | None = None,
) -> tuple[Network, np.ndarray]:
    """The network with its output layer fitted, and what it adds to the table's log-odds [output, row]."""
    linked = _linked_features(table, network.features)
    H, groups = network.neurons(table.scaled, linked), neuron_groups(network, linked)
    offset = np.zeros(len(table.y)) if offset is None else offset
    fit = partial(logistic_weights, offset=offset, clusters=clusters, caution=caution)
    beta = np.array([fit(H, y, table.weights, groups) for y in table.targets])
    return with_output_weights(network, linked, beta), beta.astype(H.dtype) @ H


def some_features(n_features: int, share: float, random: np.random.RandomState) -> np.ndarray:
    """A random share of the features, and at least two."""
    return np.sort(random.permutation(n_features)[: max(2, round(share * n_features))])


def grow_tree(
    bins: Bins,
    rows: np.ndarray,
    features: np.ndarray,
    n_classes: int,
    *,
    y: np.ndarray,
    weights: np.ndarray,
    max_leaves: int,
    pruning: float,
) -> Tree:
    """A gain-ratio tree on some rows and features of `bins`. `y` and `weights` are those of the rows."""
    part = Bins(bins.thresholds[features], bins.codes.T[features].take(rows, axis=1).T)
    # Counting is quicker than weighing, so equal weights go into the limits instead.
    unit, weighed = (weights[0], None) if np.ptp(weights) == 0 else (1, weights)
    limits = {"min_leaf": max(2.0, np.sqrt(weights.sum()) * LEAF_ROOTS) / unit, "pruning": pruning / unit}
    tree = decision_layer(part, y, n_classes, weighed, max_leaves=max_leaves, at_once=LEAVES_AT_ONCE, **limits)
    return replace(tree, feature=np.where(tree.feature < 0, tree.feature, features[tree.feature]))


def lay_out(trees: list[Tree], scaler: Scaler, slopes: Slopes, random: np.random.RandomState) -> Network:
    """The network that these trees map to, with random slopes and no output weights yet."""
    layouts = [mapping_layer(tree) for tree in trees]
    features = np.concatenate([layout.features for layout in layouts])
    thresholds = scaler.of(features)(np.concatenate([layout.thresholds for layout in layouts]))
    turns = np.zeros((len(features) + len(trees), len(features)))
    node = 0
    for number, layout in enumerate(layouts):
        nodes, leaves = layout.turns.shape
        turns[node + number : node + number + leaves, node : node + nodes] = layout.turns.T
        node += nodes
    strength = random.uniform(*slopes.hidden, len(turns))
    steepness = slopes.inputs[0] * (slopes.inputs[1] / slopes.inputs[0]) ** random.random(len(features))
    weights, biases = turns * strength[:, None], -strength * (abs(turns).sum(1) - 1)
    return Network(scaler, features, thresholds, steepness, weights, biases, np.empty((0, 0)), ramps=True)


def neuron_groups(network: Network, linked: np.ndarray) -> np.ndarray:
    """For each of `network.neurons`, the number of its kind. Those of a kind share a penalty."""
    return np.repeat(np.arange(4), [1, len(linked), *network.sizes[2:]])


def with_output_weights(network: Network, linked: np.ndarray, beta: np.ndarray) -> Network:
    """The network with the weights that were fitted to `network.neurons`, and none for unlinked features."""
    whole = np.zeros((len(beta), sum(network.sizes)))
    whole[:, np.r_[0, 1 + linked, 1 + network.sizes[1] : whole.shape[1]]] = beta
    return replace(network, beta=whole)


def _linked_features(table: TrainingTable, tested: np.ndarray) -> np.ndarray:
    """The features that link straight to the output.

    Those are all, unless the table is wide and the untested ones together follow the classes no more than by chance.
    """
    everything, weights = np.arange(len(table.scaled)), table.weights
    untested = np.setdiff1d(everything[np.ptp(table.scaled, axis=1) > 0], tested)
    if len(untested) <= WIDE:
        return everything
    errors = table.targets - np.average(table.targets, 1, weights)[:, None]
    sums = table.scaled @ (errors * weights).T.astype(table.scaled.dtype)
    chi_squares = sums[untested] ** 2 / np.maximum(errors**2 @ weights, 1)
    return everything if chi_squares.mean() > 1 + BEYOND_CHANCE * np.sqrt(2 / chi_squares.size) else np.unique(tested)
