"""Binning features into histograms, whose edges are a tree's candidate thresholds."""

from dataclasses import dataclass

import numpy as np

ROWS_PER_BLOCK = 8192
"""So many rows of one column stay in the processor's cache."""


@dataclass(frozen=True)
class Bins:
    """Each feature's thresholds, and the bin of each value."""

    thresholds: np.ndarray
    """[feature, bin]: a value is in the first bin whose threshold it does not exceed. Unused ones are infinite."""
    codes: np.ndarray
    """[row, feature]"""


def sample_rows(n_rows: int, most: int | None, random: np.random.RandomState) -> slice | np.ndarray:
    """At most `most` random rows: a small tree is settled long before it has seen all of a large table."""
    return slice(None) if most is None or n_rows <= most else np.sort(random.permutation(n_rows)[:most])


def bin_features(X: np.ndarray, max_bins: int) -> Bins:
    """Bin each feature midway between neighbouring values: at all where they are few, else at quantiles."""
    columns = np.ascontiguousarray(X.T)
    found = [_thresholds(column, max_bins) for column in columns]
    thresholds = np.full((len(found), max(map(len, found)) + 1), np.inf)
    codes = np.zeros(columns.shape, np.uint8)
    for feature, (column, cuts) in enumerate(zip(columns, found, strict=True)):
        thresholds[feature, : len(cuts)] = cuts
        # Vectorised comparisons beat a binary search, whose branches cannot be predicted.
        for start in range(0, len(column), ROWS_PER_BLOCK):
            part = slice(start, start + ROWS_PER_BLOCK)
            (column[part] > cuts[:, None]).view(np.uint8).sum(0, np.uint8, out=codes[feature, part])
    return Bins(thresholds, codes.T)


def _thresholds(column: np.ndarray, max_bins: int) -> np.ndarray:
    ordered = np.sort(column)
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) >= max_bins:
        quantiles = np.arange(1, max_bins) * len(ordered) // max_bins
        steps = steps[np.unique(np.searchsorted(steps, quantiles).clip(max=len(steps) - 1))]
    below, above = ordered[steps], ordered[steps + 1]
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below)
