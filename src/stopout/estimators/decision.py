"""The decision layer: a tree grown by C4.5's gain ratio, on histograms."""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np

from stopout.estimators.binning import Bins
from stopout.estimators.tree import LEAF, Tree

CELLS_PER_BLOCK = 2**17
"""So many stay in the processor's cache."""
TIE = 1e-9
"""Gains closer than this differ only by rounding."""


@dataclass
class _Node:
    counts: np.ndarray
    feature: int = LEAF
    bin: int = 0
    gain: float = 0.0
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
) -> Tree:
    """Grow a tree, always splitting next the leaf whose split gains most bits, and then prune it.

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

    frontier: list[tuple[float, int, _Node, np.ndarray, np.ndarray, int]] = []
    arrival = count()

    def consider(rows: list[np.ndarray], histograms: np.ndarray, depth: int) -> tuple[_Node, ...]:
        nodes = _best_splits(histograms, min_leaf)
        for node, its_rows, histogram in zip(nodes, rows, histograms, strict=True):
            if node.feature != LEAF and depth != max_depth:
                bits = round(node.gain * node.counts.sum(), 6)
                heapq.heappush(frontier, (-bits, next(arrival), node, its_rows, histogram, depth))
        return nodes

    everyone = np.arange(len(y))
    (root,) = consider([everyone], _histogram(cells, everyone, weights, shape)[None], 0)
    for _ in range(max_leaves - 1):
        if not frontier:
            break
        *_, node, rows, histogram, depth = heapq.heappop(frontier)
        goes_left = bins.codes[:, node.feature].take(rows) <= node.bin
        sides = [rows.compress(goes_left), rows.compress(~goes_left)]
        smaller = int(len(sides[1]) < len(sides[0]))
        # Only the smaller child is counted: the other's histogram is the rest of their parent's.
        pair = np.empty((2, *shape))
        pair[smaller] = _histogram(cells, sides[smaller], weights, shape)
        np.maximum(histogram - pair[smaller], 0, out=pair[1 - smaller])
        node.children = consider(sides, pair, depth + 1)
    if pruning:
        _prune(root, pruning)
    return _as_tree(root, bins.thresholds)


def _histogram(cells: np.ndarray, rows: np.ndarray, weights: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """[class, bin, feature]"""
    total = np.zeros(shape[0] * shape[1] * shape[2])
    step = max(CELLS_PER_BLOCK, 4 * len(total)) // shape[2]
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        repeated = None if weights is None else np.repeat(weights[block], shape[2])
        total += np.bincount(cells.take(block, axis=0).ravel(), repeated, len(total))
    return total.reshape(shape)


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1e-300))


def _best_splits(histograms: np.ndarray, min_leaf: float) -> tuple[_Node, ...]:
    """C4.5's choice for each node: a feature's threshold by gain, then the best ratio of those with average gain.

    With f(n) = n log2 n, a set of n rows holds n Info = f(n) - sum f(rows of a class) bits.
    """
    left = histograms.cumsum(2)
    right = left[:, :, -1:] - left
    n_left, n_right = left.sum(1), right.sum(1)
    sides = _n_log_n(n_left) + _n_log_n(n_right)
    bits_after = sides - (_n_log_n(left) + _n_log_n(right)).sum(1)
    least = max(min_leaf, 2 * TIE) - TIE
    allowed = (n_left >= least) & (n_right >= least) & (histograms.sum(1) > TIE)
    bits_after[~allowed] = np.inf
    best_bins = (bits_after <= bits_after.min(1, keepdims=True) + TIE).argmax(1)

    nodes = []
    features = np.arange(histograms.shape[3])
    for i, best in enumerate(best_bins):
        counts = left[i, :, -1, 0].copy()
        whole = float(_n_log_n(counts.sum()))
        gain = (whole - _n_log_n(counts).sum() - bits_after[i, best, features]) / counts.sum()
        usable = np.flatnonzero(gain > TIE)
        if not len(usable):
            nodes.append(_Node(counts))
            continue
        # Many thresholds buy some gain by chance. Features with no more than that would water the average down.
        telling = usable[gain[usable] * counts.sum() > np.log2(allowed[i].sum(0)[usable])]
        usable = telling if len(telling) else usable
        usable = usable[gain[usable] >= gain[usable].mean() - TIE]
        ratio = gain[usable] * counts.sum() / (whole - sides[i, best[usable], usable])
        pick = (ratio >= ratio.max() - TIE).argmax()
        feature = int(usable[pick])
        nodes.append(_Node(counts, feature, best[feature], gain[feature], ratio[pick], int(allowed[i].sum())))
    return tuple(nodes)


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
            own = node.gain * node.counts.sum() - strength * np.log2(node.candidates)
            saved[id(node)] = max(own + sum(saved.get(id(child), 0) for child in node.children), 0)
            if not saved[id(node)]:
                node.children = ()


def _as_tree(root: _Node, thresholds: np.ndarray) -> Tree:
    nodes = _depth_first(root)
    place = {id(node): i for i, node in enumerate(nodes)}
    rows = [
        (n.feature, thresholds[n.feature, n.bin], *(place[id(child)] for child in n.children), n.gain, n.gain_ratio)
        if n.children
        else (LEAF, np.nan, LEAF, LEAF, 0.0, 0.0)
        for n in nodes
    ]
    feature, threshold, left, right, gain, ratio = map(np.array, zip(*rows, strict=True))
    return Tree(feature, threshold, left, right, np.array([node.counts for node in nodes]), gain, ratio)
