"""A ridge logistic output layer that sets its own penalties."""

import numpy as np

ROWS_FOR_CURVATURE = 16_000
MOST_STEPS = 12
PENALTY_RANGE = (0.05, 1e5)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logistic_weights(
    H: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray, offset: np.ndarray, caution: float
) -> np.ndarray:
    """The beta for which sigmoid(offset + beta @ H) fits y, by Newton's method. H is [neuron, row].

    The neurons of a group share a ridge penalty; group 0 is the intercept and has next to none. Each step also
    moves the penalties to where the data's evidence is greatest (MacKay's update), so no rows are held out to tune
    them. `caution` is a floor under the penalties, against the drift that the training rows cannot show.
    """
    y, weights, logits = y.astype(H.dtype), weights.astype(H.dtype), offset.astype(H.dtype)
    some = slice(None, None, -(-len(y) // ROWS_FOR_CURVATURE))
    sample, share = np.ascontiguousarray(H[:, some]), weights.sum() / weights[some].sum()
    beta = np.zeros(len(H))
    penalties = np.full(groups.max() + 1, max(np.sqrt(weights.sum()), caution), float)
    penalties[0] = PENALTY_RANGE[0]

    def loss(logits: np.ndarray, beta: np.ndarray) -> float:
        each = np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits))) - y * logits
        return (weights * each).sum(dtype=float) + penalties[groups] @ beta**2 / 2

    for _ in range(MOST_STEPS):
        p = sigmoid(logits)
        scaled = sample * np.sqrt(share * weights[some] * p[some] * (1 - p[some]))
        curvature = (scaled @ scaled.T).astype(float)
        pull = curvature @ beta + H @ (weights * (y - p))
        for settle in (True, False):
            covariance = np.linalg.inv(curvature + np.diag(penalties[groups]))
            target = covariance @ pull
            if settle:
                determined = np.bincount(groups, 1 - penalties[groups] * covariance.diagonal())
                wanted = (determined + 1e-3) / (np.bincount(groups, target**2) + 1e-6)
                penalties[1:] = wanted.clip(max(PENALTY_RANGE[0], caution), PENALTY_RANGE[1])[1:]
        step = target - beta
        move, before = step.astype(H.dtype) @ H, loss(logits, beta)
        while (after := loss(logits + move, beta + step)) > before and abs(step).max() > 1e-6:
            step, move = step / 2, move / 2
        beta, logits = beta + step, logits + move
        if before - after < 2e-4 * before:
            break
    return beta
