"""Parts of a table. Many steps are settled long before they have seen all the rows of a large one."""

from collections.abc import Iterator

import numpy as np

FEW_ROWS = 2000
"""Up to this many rows, using all with their weights is as quick as drawing a sample, and has no noise."""
CELLS_PER_BLOCK = 2**17
"""This many stay in the processor's cache."""


def sample_rows(n_rows: int, most: int | None, random: np.random.RandomState) -> slice | np.ndarray:
    """At most `most` random rows, in order."""
    return slice(None) if most is None or n_rows <= most else np.sort(random.permutation(n_rows)[:most])


def spaced_rows(n_rows: int, most: int) -> slice:
    """At most `most` evenly spaced rows."""
    return slice(None, None, -(-n_rows // most))


def draw_by_weight(weights: np.ndarray, draws: int, random: np.random.RandomState | np.random.Generator) -> np.ndarray:
    """Rows, in order, each drawn in proportion to its weight: one from each equal stretch of their running total."""
    total = weights.cumsum(dtype=float)
    points = (np.arange(draws) + random.random(draws)) * (total[-1] / draws)
    return np.searchsorted(total, points).clip(max=len(total) - 1)


def weighted_sample(weights: np.ndarray, most: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their weights. A few rows are all kept as they are.

    Of more, about as many are drawn as their weights add up to, but at most `most`, and each draw weighs 1.
    """
    if len(weights) <= FEW_ROWS:
        return np.arange(len(weights)), weights.astype(float)
    rows = draw_by_weight(weights, int(min(most, np.ceil(weights.sum()) + 1)), random)
    return rows, np.ones(len(rows))


def row_blocks(n_rows: int, n_columns: int, fewest: int = 1) -> Iterator[slice]:
    """The rows in blocks that stay in cache, but of at least `fewest`."""
    step = max(CELLS_PER_BLOCK // max(n_columns, 1), fewest)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def columns_of(X: np.ndarray, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A copy of those columns, with each in one piece: NumPy is slow along short rows."""
    result = np.empty((len(X), X[:0, columns].shape[1]), X.dtype, "F")
    for rows in row_blocks(*X.shape):
        result[rows] = X[rows, columns]
    return result
