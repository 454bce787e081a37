"""A ridge logistic output layer that sets its own penalties."""

import numpy as np

ROWS_FOR_CURVATURE = 16_000
MOST_STEPS = 12
PENALTY_RANGE = (0.05, 1e5)
CLUSTER_PENALTY = 5.0
"""One over the variance, in log-odds, of the luck that the rows of a cluster share."""


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logistic_weights(
    H: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    *,
    offset: np.ndarray,
    clusters: np.ndarray,
    caution: float,
) -> np.ndarray:
    """The beta for which sigmoid(offset + beta @ H) fits y, by Newton's method. H is [neuron, row].

    The neurons of a group share a ridge penalty; group 0 is the intercept and has next to none. Each step also
    moves the penalties to where the data's evidence is greatest (MacKay's update), so no rows are held out to tune
    them. `caution` is a floor under them.

    Each cluster of rows gets a random intercept, which is then thrown away. Without it, a thousand rows that share
    one week's luck would pass for a thousand proofs of whatever else they share.
    """
    y, weights, logits = y.astype(H.dtype), weights.astype(H.dtype), offset.astype(H.dtype)
    some = np.arange(0, len(y), -(-len(y) // ROWS_FOR_CURVATURE))
    some = some[np.argsort(clusters[some], kind="stable")]
    sampled, starts = np.unique(clusters[some], return_index=True)
    sample, share = H.take(some, axis=1), weights.sum() / weights[some].sum()
    beta, luck = np.zeros(len(H)), np.zeros(clusters.max() + 1)
    penalties = np.full(groups.max() + 1, max(np.sqrt(weights.sum(dtype=float)), caution))
    penalties[0] = 1e-3

    def loss(logits: np.ndarray, beta: np.ndarray, luck: np.ndarray) -> float:
        each = np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits))) - y * logits
        return (weights * each).sum(dtype=float) + (penalties[groups] @ beta**2 + CLUSTER_PENALTY * luck @ luck) / 2

    for _ in range(MOST_STEPS):
        p = sigmoid(logits)
        errors, root = weights * (y - p), np.sqrt(share * weights[some] * p[some] * (1 - p[some]))
        scaled = sample * root
        curvature = (scaled @ scaled.T).astype(float)

        # The clusters' block of the Hessian is diagonal, so their intercepts are eliminated and not solved for.
        scaled *= root
        cross, stiffness = np.zeros((len(H), len(luck))), np.full(len(luck), CLUSTER_PENALTY, float)
        cross[:, sampled] = np.add.reduceat(scaled, starts, axis=1)
        stiffness += cross[0]
        luck_pull = (np.bincount(clusters, errors) - CLUSTER_PENALTY * luck) / stiffness
        curvature -= cross / stiffness @ cross.T
        pull = curvature @ beta + H @ errors - cross @ luck_pull

        covariance = np.linalg.inv(curvature + np.diag(penalties[groups]))
        determined = np.bincount(groups, 1 - penalties[groups] * covariance.diagonal())
        wanted = (determined + 1e-3) / (np.bincount(groups, (covariance @ pull) ** 2) + 1e-6)
        penalties[1:] = wanted.clip(max(PENALTY_RANGE[0], caution), max(PENALTY_RANGE[1], caution))[1:]

        step = np.linalg.solve(curvature + np.diag(penalties[groups]), pull) - beta
        luck_step = luck_pull - step @ cross / stiffness
        move, before = step.astype(H.dtype) @ H + luck_step.astype(H.dtype)[clusters], loss(logits, beta, luck)
        while (after := loss(logits + move, beta + step, luck + luck_step)) > before and abs(step).max() > 1e-6:
            step, luck_step, move = step / 2, luck_step / 2, move / 2
        beta, luck, logits = beta + step, luck + luck_step, logits + move
        if before - after < 2e-4 * before:
            break
    return beta
