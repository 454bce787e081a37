"""Binning features into histograms, whose edges are a tree's candidate thresholds."""

from dataclasses import dataclass

import numpy as np

from stopout.estimators.sampling import columns_of, row_blocks, spaced_rows

ROWS_PER_BIN = 128
"""Quantiles from a sample with so many rows a bin fill the bins evenly, to about a tenth."""


@dataclass(frozen=True)
class Bins:
    """Each feature's thresholds, and the bin of each value."""

    thresholds: np.ndarray
    """[feature, bin]: a value is in the first bin whose threshold it does not exceed. Unused ones are infinite."""
    codes: np.ndarray
    """[row, feature]"""


def bin_features(X: np.ndarray, max_bins: int, rows: slice | np.ndarray = slice(None)) -> Bins:
    """Bin the features of `rows` midway between neighbouring values: at all where they are few, else at quantiles."""
    columns = (column[rows] for column in X.T) if X.flags.f_contiguous else columns_of(X[rows]).T
    thresholds, codes = np.full((X.shape[1], max_bins), np.inf), np.zeros((X.shape[1], len(X[rows, 0])), np.uint8)
    quantiles = np.arange(1, max_bins)
    for feature, column in enumerate(columns):
        ordered = np.sort(column[spaced_rows(len(column), ROWS_PER_BIN * max_bins)])
        steps = _steps(ordered)
        if len(steps) < max_bins and len(ordered) < len(column):  # a rare value may be missing from the sample
            ordered = np.sort(column)
            steps = _steps(ordered)
        if len(steps) >= max_bins:
            steps = steps[np.minimum(steps.searchsorted(quantiles * len(ordered) // max_bins), len(steps) - 1)]
            steps = np.concatenate([steps[_steps(steps)], steps[-1:]])
        below, above = ordered[steps], ordered[steps + 1]
        middle = below / 2 + above / 2
        thresholds[feature, : len(steps)] = cuts = np.where(middle < above, middle, below)
        # Vectorised comparisons beat a binary search, whose branches cannot be predicted.
        for part in row_blocks(len(column), len(cuts) // column.itemsize):
            (column[part] > cuts[:, None]).view(np.uint8).sum(0, np.uint8, out=codes[feature, part])
    return Bins(thresholds[:, : np.isfinite(thresholds).sum(1).max() + 1], codes.T)


def _steps(ordered: np.ndarray) -> np.ndarray:
    """The positions after which the value changes."""
    return (ordered[1:] != ordered[:-1]).nonzero()[0]
