"""A ridge logistic output layer that sets its own penalties."""

import numpy as np

from stopout.estimators.sampling import draw_by_weight

ROWS_FOR_CURVATURE, ROWS_PER_NEURON = 2000, 20
"""The Hessian only steers the steps, so a sample will do: at least so many rows. The gradient uses every row."""
STALE_CURVATURE = 0.25
"""A sampled Hessian is taken anew once the log-odds have moved this far, in the root mean square."""
MOST_STEPS, TOLERANCE = 12, 1e-3
"""Newton's method has settled after so many steps, or once the loss falls by less than this share."""
PENALTY_RANGE = (0.05, 1e5)
"""From enough to keep separable classes finite, to enough to switch a group off."""
CLUSTER_PENALTY = 5.0
"""One over the variance, in log-odds, of the clusters' random intercepts."""
NEGLIGIBLE_PENALTY, NEGLIGIBLE_STEP, NEGLIGIBLE_VARIANCE = 1e-3, 1e-6, 1e-7


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Probabilities from log-odds, without overflow."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def log_loss(logits: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The logistic loss of all rows together, in nats."""
    each = np.maximum(logits, 0) + np.log(1 + np.exp(-abs(logits))) - y * logits
    return (weights * each).sum(dtype=float)


def logistic_weights(
    H: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    *,
    offset: np.ndarray,
    clusters: np.ndarray | None,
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
    clusters = np.zeros(len(y), int) if clusters is None else clusters
    beta, effects = np.zeros(len(H)), np.zeros(clusters.max() + 1)
    penalties = _first_penalties(groups, weights, caution)
    # Starting from the right share of each class saves a step or two where one is rare.
    seen, expected = (np.log((weights @ p + 1) / (weights @ (1 - p) + 1)) for p in (y, sigmoid(logits)))
    beta[0] = seen - expected
    logits += seen - expected

    def loss(logits: np.ndarray, beta: np.ndarray, effects: np.ndarray) -> float:
        return log_loss(logits, y, weights) + (penalties[groups] @ beta**2 + CLUSTER_PENALTY * effects @ effects) / 2

    curved_at = None
    for _ in range(MOST_STEPS):
        p = sigmoid(logits)
        errors, variances = weights * (y - p), _variances(p, weights)
        if len(y) <= ROWS_FOR_CURVATURE or curved_at is None or _stale(logits - curved_at, variances):
            (curvature, cross, diagonal), curved_at = _clustered_curvature(H, variances, clusters), logits
        effect_pull = (np.bincount(clusters, errors) - CLUSTER_PENALTY * effects) / diagonal
        pull = curvature @ beta + H @ errors - cross @ effect_pull
        penalties, best = _solve_by_evidence(curvature, pull, groups, penalties, caution)

        step = best - beta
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


def first_step(
    H: np.ndarray, y: np.ndarray, p: np.ndarray, weights: np.ndarray, groups: np.ndarray, caution: float
) -> np.ndarray:
    """The first Newton step [output, neuron] of new neurons, from probabilities `p` towards `y` [output, row]."""
    penalties, steps, errors = _first_penalties(groups, weights, caution), [], y - p
    # A squared error is on average the variance. Counting it keeps a few surprising rows from causing a wild step.
    all_variances = (_variances(p, weights) + weights * errors**2) / 2
    for pull, variances in zip((H @ (weights * errors).T).T, all_variances, strict=True):
        rows, roots = _rows_for_curvature(variances, len(H))
        scaled = H.take(rows, axis=1)
        scaled *= roots
        steps.append(_solve_by_evidence(scaled @ scaled.T, pull, groups, penalties, caution)[1])
    return np.array(steps)


def _variances(p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights * (p * (1 - p) + NEGLIGIBLE_VARIANCE)


def _stale(moves: np.ndarray, variances: np.ndarray) -> bool:
    return variances @ moves**2 > STALE_CURVATURE**2 * variances.sum()


def _first_penalties(groups: np.ndarray, weights: np.ndarray, caution: float) -> np.ndarray:
    return np.r_[NEGLIGIBLE_PENALTY, np.full(groups.max(), max(np.sqrt(weights.sum(dtype=float)), caution))]


def _solve_by_evidence(
    curvature: np.ndarray, pull: np.ndarray, groups: np.ndarray, penalties: np.ndarray, caution: float
) -> tuple[np.ndarray, np.ndarray]:
    """Better penalties, and the ridge solution under them.

    MacKay's update is a group's effective number of parameters over its squared weights, both kept above zero.
    """
    covariance = np.linalg.inv(curvature + np.diag(penalties[groups]))
    determined = np.bincount(groups, 1 - penalties[groups] * covariance.diagonal())
    wanted = (determined + 1e-3) / (np.bincount(groups, (covariance @ pull) ** 2) + 1e-6)
    penalties = np.r_[penalties[0], wanted[1:].clip(*np.maximum(PENALTY_RANGE, caution))]
    return penalties, np.linalg.solve(curvature + np.diag(penalties[groups]), pull)


def _rows_for_curvature(variances: np.ndarray, neurons: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows that stand for all in the Hessian, and the root of the variance that each stands for."""
    draws = max(ROWS_FOR_CURVATURE, ROWS_PER_NEURON * neurons)
    if len(variances) <= draws:
        return np.arange(len(variances)), np.sqrt(variances)
    rows, times = np.unique(draw_by_weight(variances, draws, np.random.default_rng(0)), return_counts=True)
    return rows, np.sqrt(times * (variances.sum() / draws)).astype(variances.dtype)


def _clustered_curvature(
    H: np.ndarray, variances: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Hessian's blocks: of the weights, of weights with clusters, and of clusters.

    The last is diagonal, so the clusters' intercepts are eliminated from the first, and never solved for.
    """
    cross = np.zeros((len(H), clusters.max() + 1))
    rows, roots = _rows_for_curvature(variances, sum(cross.shape))
    order = np.argsort(clusters[rows], kind="stable")
    rows, roots = rows[order], roots[order]
    scaled = H.take(rows, axis=1)
    scaled *= roots
    curvature = scaled @ scaled.T
    scaled *= roots
    sampled, starts = np.unique(clusters[rows], return_index=True)
    cross[:, sampled] = np.add.reduceat(scaled, starts, axis=1)
    diagonal = cross[0] + CLUSTER_PENALTY
    return curvature - cross / diagonal @ cross.T, cross, diagonal
