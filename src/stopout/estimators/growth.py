"""Growing a DT-ELM Plus network: further trees are laid out on what it still gets wrong, while the evidence lasts.

Each row is weighted by the network's error on it. The classes then balance wherever the network is right, so a
gain-ratio tree finds just the regions where it is not.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import block_diag, csr_array

from stopout.estimators import plus
from stopout.estimators.calibration import Calibration, fit_calibration
from stopout.estimators.logistic import first_step, log_loss, sigmoid
from stopout.estimators.network import Network
from stopout.estimators.plus import Slopes, TrainingTable
from stopout.estimators.sampling import weighted_sample
from stopout.estimators.tree import Tree

ROWS_TO_BIN = 64_000
"""The trees draw their rows from this many, so that each sees different ones."""
ROWS_FOR_TREE, ROWS_FOR_SLOPES = 8000, 2000
"""Enough draws to settle a tree, and the choice of its slopes."""
FIRST_TREES, SMALL_TABLE = 4, 3000
"""On a small table no one tree is sure, so there are twice as many first trees, pruned as lightly as later ones."""
PRUNING, FEATURE_SHARE = 0.25, 0.85
"""Freer than in `fit_plus`: weak splits add up, and a round that is no more than luck is dropped whole."""
UNPROVEN_FEATURES = 48
"""A further tree tries this many features besides those that have proved themselves. Among more, some fit by luck."""
MORE_LEAVES = 4 / 3
"""Further trees get more leaves, since the errors that the first trees leave take more splits to find."""
CLASSES_PER_TREE, MOST_TREES_PER_ROUND = 5, 4
"""Every neuron serves all classes, so the classes take turns in getting a tree."""
SHRINKAGE = 0.8
"""A round takes this share of its Newton step, and leaves the rest to other neurons."""
GENTLE, SHARP = Slopes((0.5, 2.5), (0.3, 0.5)), Slopes((30.0, 60.0), (1.0, 1.0))
"""For smooth boundaries, and for rules with hard thresholds."""
LUCK = {GENTLE: 0.45, SHARP: 2.3}
"""The loss, in nats, that a split saves even on noise, since it was chosen on the same rows."""
LEAST_GAIN, PATIENCE = 0.002, 4
"""Growth stops once `PATIENCE` rounds have saved, beyond luck, less than this share of the loss each."""
NO_FEATURES = np.empty(0, int)


def grow_plus(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None,
    *,
    random: np.random.RandomState,
    n_trees: int | None,
    max_leaves: int,
    max_rounds: int,
    caution: float,
) -> tuple[Network, list[Tree], Calibration]:
    """Fit a network as `fit_plus` does, and then add neurons in up to `max_rounds` rounds."""
    table = plus.training_table(X, y, n_classes, weights, ROWS_TO_BIN, random)
    targets, weights = table.targets.astype(table.scaled.dtype), table.weights.astype(table.scaled.dtype)
    usual, pruning = (2 * FIRST_TREES, PRUNING) if weights.sum() <= SMALL_TABLE else (FIRST_TREES, plus.PRUNING)
    trees = plus.first_trees(table, n_trees or usual, max_leaves, random, pruning, FEATURE_SHARE)
    slopes = _better_slopes(table, trees, weights * (targets - np.average(targets, 1, weights)[:, None]), random)
    network, logits = plus.first_network(table, plus.lay_out(trees, table.scaler, slopes, random), caution)

    evidence: list[float] = []
    parts, loss = [network], log_loss(logits, targets, weights)
    luck, narrow = LUCK[slopes] * len(network.features), False
    per_round, leaves = min(-(-len(targets) // CLASSES_PER_TREE), MOST_TREES_PER_ROUND), round(max_leaves * MORE_LEAVES)
    for outputs in np.arange(max_rounds * per_round).reshape(-1, per_round) % len(targets):
        probabilities = sigmoid(logits)
        errors = weights * (targets[outputs] - probabilities[outputs])
        # A pure interaction shows in no single split. A tree is likelier to meet it among few features.
        narrow = not narrow and bool(evidence) and evidence[-1] <= LEAST_GAIN * loss
        new = [_tree_of_errors(table, each, _features(table, trees, narrow, random), leaves, random) for each in errors]
        slopes = _better_slopes(table, new, errors, random)
        part = plus.lay_out(new, table.scaler, slopes, random)
        H, groups = part.neurons(table.scaled, NO_FEATURES), plus.neuron_groups(part, NO_FEATURES)
        beta = SHRINKAGE * first_step(H, targets, probabilities, weights, groups, caution)
        moved = logits + beta.astype(H.dtype) @ H
        after, splits = log_loss(moved, targets, weights), len(part.features)
        evidence.append(max(loss - after - LUCK[slopes] * splits, 0) if splits else 0)
        if evidence[-1]:
            parts.append(plus.with_output_weights(part, NO_FEATURES, beta))
            trees, logits, loss, luck = trees + new, moved, after, luck + LUCK[slopes] * splits
        if len(evidence) >= PATIENCE and np.mean(evidence[-PATIENCE:]) <= LEAST_GAIN * loss:
            break
    # Each split was chosen for one output, and the others gain less by it. A feature's link saves half a nat.
    luck = (luck * np.sqrt(len(targets)) + np.count_nonzero(network.layers(network.beta.T)[1])) / 2
    return _joined(parts), trees, fit_calibration(logits, targets, weights, luck, random)


def _features(table: TrainingTable, trees: list[Tree], narrow: bool, random: np.random.RandomState) -> np.ndarray:
    """The features for a further tree. If `narrow`, only the proven ones, whose splits have beaten chance."""
    n_features = len(table.scaled)
    chance = np.log2(n_features * plus.BINS)
    proven = np.unique(np.concatenate([tree.feature[tree.gain * tree.counts.sum(1) > chance] for tree in trees]))
    if narrow and len(proven) > 1:
        return proven
    if n_features * FEATURE_SHARE <= UNPROVEN_FEATURES:
        return plus.some_features(n_features, FEATURE_SHARE, random)
    return np.union1d(plus.some_features(n_features, UNPROVEN_FEATURES / n_features, random), proven)


def _tree_of_errors(
    table: TrainingTable, errors: np.ndarray, features: np.ndarray, max_leaves: int, random: np.random.RandomState
) -> Tree:
    """A tree that tells the rows whose probability is too low from those where it is too high."""
    errors = errors[table.binned]
    # At twice the error, a split's gain in bits is the evidence for it, as it is with plain counts.
    rows, weights = weighted_sample(2 * abs(errors), ROWS_FOR_TREE, random)
    too_low = (errors[rows] > 0).astype(int)
    return plus.grow_tree(
        table.bins, rows, features, 2, y=too_low, weights=weights, max_leaves=max_leaves, pruning=PRUNING
    )


def _better_slopes(
    table: TrainingTable, trees: list[Tree], errors: np.ndarray, random: np.random.RandomState
) -> Slopes:
    """The slopes with which the trees' neurons explain more of the errors [output, row], beyond luck."""
    sizes = abs(errors).sum(0) + np.finfo(errors.dtype).tiny
    rows, weights = weighted_sample(2 * sizes, ROWS_FOR_SLOPES, random)
    scaled, roots = table.scaled.take(rows, axis=1), np.sqrt(weights).astype(table.scaled.dtype)
    signs = (errors[:, rows] / sizes[rows] * roots).T
    share_of_luck = min(weights.sum() / (2 * sizes.sum()), 1)

    def evidence(slopes: Slopes) -> float:
        network = plus.lay_out(trees, table.scaler, slopes, random)
        H = network.neurons(scaled, NO_FEATURES) * roots
        sums, curvature = H @ signs, H @ H.T + weights.mean() * np.eye(len(H))
        nats = len(errors) * np.vdot(sums, np.linalg.solve(curvature, sums)) / 2
        return nats - share_of_luck * LUCK[slopes] * len(network.features)

    return max(GENTLE, SHARP, key=evidence)


def _joined(parts: list[Network]) -> Network:
    """One network whose log-odds are the sum of the parts'."""
    constants, directs, inputs, hidden = zip(*(part.layers(part.beta.T) for part in parts), strict=True)
    return replace(
        parts[0],
        features=np.concatenate([part.features for part in parts]),
        thresholds=np.concatenate([part.thresholds for part in parts]),
        steepness=np.concatenate([part.steepness for part in parts]),
        weights=csr_array(block_diag([csr_array(part.weights) for part in parts])),
        biases=np.concatenate([part.biases for part in parts]),
        beta=np.vstack([sum(constants), sum(directs), *inputs, *hidden]).T,
    )
