"""The decision layer: a tree grown by C4.5's gain ratio, on histograms."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from stopout.estimators.binning import Bins
from stopout.estimators.sampling import row_blocks
from stopout.estimators.tree import LEAF, Tree

TIE = 1e-9
"""Gains closer than this differ only by rounding."""


@dataclass
class _Node:
    counts: np.ndarray
    feature: int = LEAF
    bin: int = 0
    bits: float = 0.0
    gain_ratio: float = 0.0
    candidates: int = 1
    children: tuple["_Node", ...] = ()


def decision_layer(
    bins: Bins,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
    *,
    max_leaves: int,
    min_leaf: float,
    max_depth: int | None = None,
    pruning: float = 0.0,
    at_once: int = 1,
) -> Tree:
    """Grow a tree, always splitting next the `at_once` leaves whose splits gain most bits, and then prune it.

    A weight counts as that many rows. A subtree is pruned unless it saves `pruning` times the bits
    that it takes to say which splits it chose.
    """
    n_features, n_bins = bins.thresholds.shape
    shape = (n_classes, n_bins, n_features)
    # Each value becomes its flat position in the histogram, so that one bincount fills all of it.
    index = np.min_scalar_type(n_classes * n_bins * n_features)
    cells = bins.codes.astype(index, order="C")
    cells += (y * n_bins).astype(index)[:, None]
    cells *= index.type(n_features)
    cells += np.arange(n_features, dtype=index)
    # Whole counts are looked up, which is quicker than taking logarithms.
    n_log_n = _n_log_n(np.arange(len(y) + 1.0)).take if weights is None else _n_log_n

    frontier: list[tuple[float, int, _Node, np.ndarray, np.ndarray, int]] = []
    arrival = count()

    def consider(rows: list[np.ndarray], histograms: np.ndarray, depths: list[int]) -> list[_Node]:
        nodes = _best_splits(histograms, min_leaf, n_log_n)
        for node, its_rows, histogram, depth in zip(nodes, rows, histograms, depths, strict=True):
            if node.feature != LEAF and depth != max_depth:
                heapq.heappush(frontier, (-round(node.bits, 6), next(arrival), node, its_rows, histogram, depth))
        return nodes

    everyone = np.arange(len(y))
    (root,) = consider([everyone], _histogram(cells, everyone, weights, shape)[None], [0])
    leaves = 1
    while parents := [heapq.heappop(frontier) for _ in range(min(at_once, len(frontier), max_leaves - leaves))]:
        leaves += len(parents)
        sides, depths, pairs = [], [], np.empty((len(parents), 2, *shape), root.counts.dtype)
        for (*_, node, rows, histogram, depth), pair in zip(parents, pairs, strict=True):
            goes_left = bins.codes[:, node.feature].take(rows) <= node.bin
            both = [rows.compress(goes_left), rows.compress(~goes_left)]
            smaller = int(len(both[1]) < len(both[0]))
            # Only the smaller child is counted: the other's histogram is the rest of their parent's.
            pair[smaller] = _histogram(cells, both[smaller], weights, shape)
            np.subtract(histogram, pair[smaller], out=pair[1 - smaller])
            sides += both
            depths += [depth + 1] * 2
        children = iter(consider(sides, pairs.reshape(-1, *shape), depths))
        for _, _, node, *_ in parents:
            node.children = next(children), next(children)
    if pruning:
        _prune(root, pruning)
    return _as_tree(root, bins.thresholds)


def _histogram(cells: np.ndarray, rows: np.ndarray, weights: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """[class, bin, feature]: the rows in that bin or a lower one, which a split there sends left."""
    total = np.zeros(shape[0] * shape[1] * shape[2], int if weights is None else float)
    for part in row_blocks(len(rows), shape[2], fewest=4 * shape[0] * shape[1]):
        block = rows[part]
        repeated = None if weights is None else np.repeat(weights[block], shape[2])
        total += np.bincount(cells.take(block, axis=0).ravel(), repeated, len(total))
    return total.reshape(shape).cumsum(1)


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1e-300))


def _best_splits(left: np.ndarray, min_leaf: float, n_log_n: Callable[[np.ndarray], np.ndarray]) -> list[_Node]:
    """C4.5's choice for each node: a feature's threshold by gain, then the best ratio of those with average gain.

    `left` is the nodes' histograms. A set of n rows holds n Info = n log n - sum (n log n of each class) bits.
    """
    counts = left[:, :, -1, 0].copy()
    total, n_left = counts.sum(1), left.sum(1)
    n_right = total[:, None, None] - n_left
    sides = n_log_n(n_left) + n_log_n(n_right)
    bits_after = sides.copy()
    for of_class, whole_class in zip(left.swapaxes(0, 1), counts.T, strict=True):
        bits_after -= n_log_n(of_class)
        bits_after -= n_log_n(whole_class[:, None, None] - of_class)
    allowed = np.minimum(n_left, n_right) >= max(min_leaf, 2 * TIE) - TIE
    allowed[:, 1:] &= n_left[:, 1:] - n_left[:, :-1] > TIE
    np.putmask(bits_after, ~allowed, np.inf)
    least, candidates = bits_after.min(1), allowed.sum(1)

    # From here on, arrays are [node, feature].
    best = (bits_after <= least[:, None] + TIE).argmax(1)
    nodes, whole, tie = np.arange(len(left)), n_log_n(total)[:, None], TIE * total[:, None]
    bits = np.maximum(whole - n_log_n(counts).sum(1, keepdims=True) - least, 0)
    usable = bits > tie
    # Many thresholds buy some gain by chance. Features with no more than that would water the average down.
    telling = usable & (bits > np.log2(np.maximum(candidates, 1)))
    usable = np.where(telling.any(1, keepdims=True), telling, usable)
    usable &= bits >= (bits * usable).sum(1, keepdims=True) / np.maximum(usable.sum(1, keepdims=True), 1) - tie
    split_bits = whole - sides[nodes[:, None], best, np.arange(left.shape[3])]
    ratio = np.divide(bits, split_bits, out=np.full(bits.shape, -1.0), where=usable)
    picks = (ratio >= ratio.max(1, keepdims=True) - TIE).argmax(1)
    found = (values[nodes, picks].tolist() for values in (best, bits, ratio))
    return [
        _Node(its_counts, *split) if splits else _Node(its_counts)
        for its_counts, splits, *split in zip(
            counts, usable.any(1), picks.tolist(), *found, candidates.sum(1).tolist(), strict=True
        )
    ]


def _depth_first(root: _Node) -> list[_Node]:
    order, waiting = [], [root]
    while waiting:
        order.append(waiting.pop())
        waiting += reversed(order[-1].children)
    return order


def _prune(root: _Node, strength: float) -> None:
    saved: dict[int, float] = {}
    for node in reversed(_depth_first(root)):
        if node.children:
            own = node.bits - strength * np.log2(node.candidates)
            saved[id(node)] = max(own + sum(saved.get(id(child), 0) for child in node.children), 0)
            if not saved[id(node)]:
                node.children = ()


def _as_tree(root: _Node, thresholds: np.ndarray) -> Tree:
    nodes = _depth_first(root)
    place = {id(node): i for i, node in enumerate(nodes)}
    rows = [
        (n.feature, thresholds[n.feature, n.bin], *(place[id(child)] for child in n.children), n.bits, n.gain_ratio)
        if n.children
        else (LEAF, np.nan, LEAF, LEAF, 0.0, 0.0)
        for n in nodes
    ]
    feature, threshold, left, right, bits, ratio = map(np.array, zip(*rows, strict=True))
    counts = np.array([node.counts for node in nodes], float).clip(0)
    return Tree(feature, threshold, left, right, counts, bits / counts.sum(1), ratio)
