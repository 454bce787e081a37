"""An LSTM in Keras, which reads the paper's features week by week up to the current one.

JAX compiles a network anew for each shape of batch, which takes far longer than training on one course does. So each
process keeps one compiled network, gives it batches of one size, and resets its weights before each fit.
"""

import os
from functools import cache
from typing import Any

import numpy as np

from stopout.estimators.scaling import fit_scaler
from stopout.paper.fitted import Fitted

UNITS = 16
BATCH = 128
LONGEST_UNROLLED = 8
"""Unrolling more weeks costs more to compile than it saves."""


@cache
def _compiled(shape: tuple[int, ...]) -> tuple[Any, list[np.ndarray]]:
    """A network, and the state of its optimiser before any step."""
    os.environ.setdefault("KERAS_BACKEND", "jax")
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
    os.environ.setdefault("NPROC", "1")  # the size of XLA's thread pool
    import keras

    memory = keras.layers.LSTM(UNITS, unroll=shape[0] <= LONGEST_UNROLLED)
    memory.supports_masking = True  # it obeys a mask either way, but some releases of Keras warn that it does not
    network = keras.Sequential([keras.Input(shape), keras.layers.Masking(), memory, keras.layers.Dense(1)])
    network.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    network.optimizer.build(network.trainable_variables)
    return network, [variable.numpy() for variable in network.optimizer.variables]


def _first_weights(n_features: int, base_rate: float, random: np.random.Generator) -> list[np.ndarray]:
    """Keras's scheme, drawn from our seed: Glorot kernels, an orthogonal recurrence and an open forget gate."""

    def glorot(*shape: int) -> np.ndarray:
        return random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))

    recurrence = np.linalg.qr(random.normal(size=(4 * UNITS, UNITS))).Q.T
    gates = np.repeat([0.0, 1.0, 0.0, 0.0], UNITS)
    return [glorot(n_features, 4 * UNITS), recurrence, gates, glorot(UNITS, 1), np.log([base_rate / (1 - base_rate)])]


def lstm(X: np.ndarray, y: np.ndarray, seed: int, *, steps: int) -> Fitted:
    """Train an LSTM. X is [row, week, feature], with NaN for the weeks before a learner began."""
    scaler = fit_scaler(X[~np.isnan(X[:, :, 0])])

    def inputs(rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(scaler(rows, np.float32))  # weeks of zeros are masked

    network, fresh = _compiled(X.shape[1:])
    random = np.random.default_rng(seed)
    network.set_weights(_first_weights(X.shape[2], y.mean(), random))
    network.optimizer.set_weights(fresh)
    epochs = [random.permutation(len(y)) for _ in range(-(-steps * BATCH // len(y)))]
    order = np.concatenate(epochs)[: steps * BATCH]
    network.fit(inputs(X)[order], y[order].astype(np.float32), batch_size=BATCH, shuffle=False, verbose=0)
    trained = network.get_weights()

    def score(rows: np.ndarray) -> np.ndarray:
        network.set_weights(trained)
        batches = np.resize(inputs(rows), (-(-len(rows) // BATCH), BATCH, *rows.shape[1:]))
        return np.concatenate([network.predict_on_batch(batch) for batch in batches])[: len(rows), 0].astype(float)

    return Fitted(score)
