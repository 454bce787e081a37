"""GA-ELM: a genetic algorithm selects the features of a plain ELM."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from stopout.estimators import improved_elm
from stopout.estimators.classifiers import ELMClassifier
from stopout.estimators.scaling import fit_scaler
from stopout.paper.fitted import Fitted

POPULATION = 12
GENERATIONS = 8
ELITE = 2


def evolve(error: Callable[[np.ndarray], float], n_genes: int, random: np.random.Generator) -> np.ndarray:
    """The mask with the least error found by tournaments, uniform crossover and mutation. None is empty."""
    known = cache(lambda genes: error(np.array(genes)) if any(genes) else np.inf)

    def ranked(population: np.ndarray) -> np.ndarray:
        return population[np.argsort([known(tuple(genes)) for genes in population.tolist()], kind="stable")]

    shape = (POPULATION - ELITE, n_genes)
    population = ranked(np.vstack([np.ones(n_genes, bool), random.random((POPULATION - 1, n_genes)) < 0.5]))
    for _ in range(GENERATIONS):
        mothers, fathers = population[random.integers(POPULATION, size=(2, 2, shape[0])).min(0)]
        children = np.where(random.random(shape) < 0.5, mothers, fathers) ^ (random.random(shape) < 1 / n_genes)
        population = ranked(np.vstack([population[:ELITE], children]))
    return population[0]


def leave_one_out_error(H: np.ndarray, y: np.ndarray) -> float:
    """Allen's PRESS: the squared error of least squares on each row when fitted to the others, from one solve."""
    spread = H @ np.linalg.pinv(H.T @ H, improved_elm.NOISE, hermitian=True)
    leverage = (spread * H).sum(1)
    # A row with a leverage of 1 cannot be predicted from the rest, and counts as one whole miss.
    return float(np.minimum(((y - spread @ (H.T @ y)) / np.maximum(1 - leverage, 1e-9)) ** 2, 1).mean())


def ga_elm(X: np.ndarray, y: np.ndarray, seed: int, *, n_hidden: int, weight_scale: float) -> Fitted:
    Z = fit_scaler(X)(X)

    def error(mask: np.ndarray) -> float:
        connections = np.ones((mask.sum(), n_hidden), bool)
        hidden = improved_elm.random_hidden_layer(
            connections, np.ones(mask.sum()), weight_scale, np.random.RandomState(seed)
        )
        return leave_one_out_error(np.vstack([H for _, H in hidden.blocks(Z[:, mask])]), y)

    selected = np.flatnonzero(evolve(error, X.shape[1], np.random.default_rng(seed)))
    model: Any = ELMClassifier(n_hidden=n_hidden, weight_scale=weight_scale, random_state=seed).fit(X[:, selected], y)
    return Fitted(lambda rows: model.predict_proba(rows[:, selected])[:, 1], selected)
