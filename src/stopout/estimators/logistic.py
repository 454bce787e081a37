"""A ridge logistic output layer that sets its own penalties."""

import numpy as np

from stopout.estimators.sampling import draw_by_weight

ROWS_FOR_CURVATURE = 8000
"""The Hessian only steers the steps, so a sample of this size will do. The gradient uses every row."""
STALE_CURVATURE = 0.25
"""The Hessian is taken anew once the log-odds have moved this far, in the root mean square."""
MOST_STEPS, TOLERANCE = 12, 2e-4
"""Newton's method has settled after so many steps, or once the loss falls by less than this share."""
PENALTY_RANGE = (0.05, 1e5)
"""From enough to keep separable classes finite, to enough to switch a group off."""
CLUSTER_PENALTY = 5.0
"""One over the variance, in log-odds, of the clusters' random intercepts."""
NEGLIGIBLE_PENALTY, NEGLIGIBLE_STEP, LEAST_VARIANCE = 1e-3, 1e-6, 1e-7


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Probabilities from log-odds, without overflow."""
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
    """Ridge logistic regression by Newton's method: sigmoid(offset + beta @ H) fits y. H is [neuron, row].

    The neurons of a group share a ridge penalty; group 0 is the intercept and has next to none. Each step also
    moves the penalties to where the data's evidence is greatest (MacKay's update), so no rows are held out to tune
    them. `caution` is a floor under them.

    Each cluster of rows gets a random intercept, which is then thrown away. Without it, the correlated rows of one
    course and week would count as independent evidence for any feature that they have in common.
    """
    y, weights, logits = y.astype(H.dtype), weights.astype(H.dtype), offset.astype(H.dtype)
    beta, effects = np.zeros(len(H)), np.zeros(clusters.max() + 1)
    penalties = np.full(groups.max() + 1, max(np.sqrt(weights.sum(dtype=float)), caution))
    penalties[0] = NEGLIGIBLE_PENALTY

    def loss(logits: np.ndarray, beta: np.ndarray, effects: np.ndarray) -> float:
        each = np.maximum(logits, 0) + np.log(1 + np.exp(-abs(logits))) - y * logits
        return (weights * each).sum(dtype=float) + (
            penalties[groups] @ beta**2 + CLUSTER_PENALTY * effects @ effects
        ) / 2

    curved_at = None
    for _ in range(MOST_STEPS):
        p = sigmoid(logits)
        errors, variances = weights * (y - p), weights * (p * (1 - p) + LEAST_VARIANCE)
        if curved_at is None or variances @ (logits - curved_at) ** 2 > STALE_CURVATURE**2 * variances.sum():
            (curvature, cross, diagonal), curved_at = _curvature(H, variances, clusters), logits
        effect_pull = (np.bincount(clusters, errors) - CLUSTER_PENALTY * effects) / diagonal
        pull = curvature @ beta + H @ errors - cross @ effect_pull

        # MacKay's update: a group's effective number of parameters over its squared weights, both kept above zero.
        covariance = np.linalg.inv(curvature + np.diag(penalties[groups]))
        determined = np.bincount(groups, 1 - penalties[groups] * covariance.diagonal())
        wanted = (determined + 1e-3) / (np.bincount(groups, (covariance @ pull) ** 2) + 1e-6)
        penalties[1:] = wanted.clip(max(PENALTY_RANGE[0], caution), max(PENALTY_RANGE[1], caution))[1:]

        step = np.linalg.solve(curvature + np.diag(penalties[groups]), pull) - beta
        effect_step = effect_pull - step @ cross / diagonal
        move, before = step.astype(H.dtype) @ H + effect_step.astype(H.dtype)[clusters], loss(logits, beta, effects)
        while (after := loss(logits + move, beta + step, effects + effect_step)) > before:
            if abs(step).max() <= NEGLIGIBLE_STEP:
                break
            step, effect_step, move = step / 2, effect_step / 2, move / 2
        beta, effects, logits = beta + step, effects + effect_step, logits + move
        if before - after < TOLERANCE * before:
            break
    return beta


def _curvature(H: np.ndarray, variances: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Hessian's blocks: of the weights, of weights with clusters, and of clusters.

    The last is diagonal, so the clusters' intercepts are eliminated from the first, and never solved for.
    """
    n_clusters, rows = clusters.max() + 1, np.arange(len(variances))
    if len(rows) > ROWS_FOR_CURVATURE:
        drawn = draw_by_weight(variances, ROWS_FOR_CURVATURE, np.random.RandomState(0))
        rows, times = np.unique(drawn, return_counts=True)
        variances = times * (variances.sum() / ROWS_FOR_CURVATURE)
    order = np.argsort(clusters[rows], kind="stable")
    rows, root = rows[order], np.sqrt(variances[order]).astype(H.dtype)
    scaled = H.take(rows, axis=1)
    scaled *= root
    curvature = scaled @ scaled.T
    scaled *= root
    sampled, starts = np.unique(clusters[rows], return_index=True)
    cross = np.zeros((len(H), n_clusters))
    cross[:, sampled] = np.add.reduceat(scaled, starts, axis=1)
    diagonal = cross[0] + CLUSTER_PENALTY
    return curvature - cross / diagonal @ cross.T, cross, diagonal
