"""Bringing inputs to one scale, so that no neuron saturates and no output is extrapolated."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from stopout.estimators.sampling import row_blocks, spaced_rows

ROWS_FOR_MOMENTS = 4096
"""A sample of this size gives a mean to about a sixtieth of the spread."""
ROWS_END_TO_END = 64
DOUBLE_PRECISION_ROWS = 1000
"""More rows are fitted in single precision, which is quicker."""
LONG_TAIL_SKEW = 1.0
"""The usual limit beyond which a distribution is called highly skewed."""
LINEAR_SPREADS = 8
"""The unit of other features, in standard deviations: so wide that asinh is nearly a line."""
NO_SPREAD = 1e-9
"""A feature that varies less is constant but for rounding."""
LARGEST_SQUARED = 1e19
"""The square of a larger number overflows single precision."""


@dataclass(frozen=True)
class Scaler:
    """For each feature: clip to the range seen in training, compress the tail, and standardise.

    The compression is asinh((x - origin) / unit), a logarithm for long-tailed features and nearly a line for others.
    """

    low: np.ndarray
    high: np.ndarray
    origin: np.ndarray
    unit: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    def __call__(self, X: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        exact = np.result_type(X, dtype)
        Z = np.maximum(X, self.low.astype(exact))
        np.minimum(Z, self.high.astype(exact), out=Z)
        Z -= self.origin.astype(exact)
        Z /= self.unit.astype(exact)
        Z = _asinh(Z.astype(dtype, copy=False))
        Z -= self.mean.astype(dtype)
        Z /= self.deviation.astype(dtype)
        return Z

    def by_feature(self, X: np.ndarray) -> np.ndarray:
        """The scaled values as [feature, row], in the precision for fitting."""
        Z = np.empty(X.shape[::-1], precision_for(len(X)))
        for rows in row_blocks(*X.shape):
            Z[:, rows] = self(X[rows], Z.dtype).T
        return Z

    def among(self, features: np.ndarray, n_features: int) -> "Scaler":
        """The scaler of a wider table, in which its own columns are `features`. It gives 0 for the others."""
        wider = Scaler(*np.repeat([[0.0], [0], [0], [1], [0], [1]], n_features, axis=1))
        for name, values in vars(self).items():
            getattr(wider, name)[features] = values
        return wider

    def of(self, features: np.ndarray) -> "Scaler":
        """The scaler of these columns alone."""
        return Scaler(*(values[features] for values in vars(self).values()))


def precision_for(n_rows: int) -> DTypeLike:
    """The type in which to fit so many rows."""
    return np.float64 if n_rows <= DOUBLE_PRECISION_ROWS else np.float32


def _asinh(Z: np.ndarray) -> np.ndarray:
    """asinh by its formula, which is several times as quick as `np.arcsinh` on most processors."""
    size = np.abs(Z)
    np.minimum(size, LARGEST_SQUARED, out=size)
    result = size * size
    result += 1
    np.sqrt(result, out=result)
    result += size
    return np.copysign(np.log(result, out=result), Z, out=result)


def _extreme(of: Callable[..., np.ndarray], X: np.ndarray) -> np.ndarray:
    """Each column's minimum or maximum. NumPy is slow along short rows, so many are first laid end to end."""
    whole = len(X) // ROWS_END_TO_END * ROWS_END_TO_END
    if whole and X.size and X.flags.c_contiguous:
        folded = of(X[:whole].reshape(-1, ROWS_END_TO_END * X.shape[1]), axis=0)
        X = np.vstack([folded.reshape(ROWS_END_TO_END, -1), X[whole:]])
    return of(X, axis=0).astype(float)


def fit_scaler(X: np.ndarray, weights: np.ndarray | None = None) -> Scaler:
    """Learn each feature's range, tail and moments."""
    low, high = _extreme(np.min, X), _extreme(np.max, X)
    span = np.where(high > low, high - low, 1)
    rows = spaced_rows(len(X), ROWS_FOR_MOMENTS)
    above = (X[rows] - low) / span
    share = np.ones(len(above)) if weights is None else weights[rows]
    share = share / share.sum()

    centred = above - share @ above
    squares = centred * centred
    spread = np.sqrt(share @ squares)
    long_tailed = share @ (squares * centred) > LONG_TAIL_SKEW * spread**3 + 1e-12
    positive = above > 0
    typical = np.exp(share @ np.log(above + ~positive) / np.maximum(share @ positive, 1e-12))
    origin = np.where(long_tailed, 0, share @ above)
    unit = np.where(long_tailed, typical / 2, np.where(spread > NO_SPREAD, LINEAR_SPREADS * spread, 1))

    compressed = _asinh((above - origin) / unit)
    mean = share @ compressed
    deviation = np.sqrt(share @ (compressed - mean) ** 2)
    return Scaler(low, high, low + origin * span, unit * span, mean, np.where(deviation > NO_SPREAD, deviation, 1))
