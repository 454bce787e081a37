"""Samples of rows, for the steps that are settled long before they have seen all of a large table."""

import numpy as np


def sample_rows(n_rows: int, most: int | None, random: np.random.RandomState) -> slice | np.ndarray:
    """At most `most` random rows, in order."""
    return slice(None) if most is None or n_rows <= most else np.sort(random.permutation(n_rows)[:most])


def spaced_rows(n_rows: int, most: int) -> slice:
    """At most `most` evenly spaced rows."""
    return slice(None, None, -(-n_rows // most))


def draw_by_weight(weights: np.ndarray, draws: int, random: np.random.RandomState) -> np.ndarray:
    """Rows, in order, each drawn in proportion to its weight: one from each equal stretch of their running total."""
    total = weights.cumsum(dtype=float)
    return np.searchsorted(total, (np.arange(draws) + random.random(draws)) * (total[-1] / draws)).clip(
        max=len(total) - 1
    )
