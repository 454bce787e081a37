"""GA-ELM: a genetic algorithm selects the features of a plain ELM."""

from collections.abc import Callable
from functools import cache

import numpy as np

from stopout.estimators import improved_elm
from stopout.estimators.classifiers import ELMClassifier
from stopout.estimators.scaling import fit_scaler
from stopout.evaluation.auc import auc
from stopout.paper.fitted import Fitted

POPULATION, GENERATIONS, ELITE = 12, 6, 2
"""A small search, since it is run again for every fold and setting. The elite pass on unchanged."""


def evolve(fitness: Callable[[np.ndarray], float], n_genes: int, random: np.random.Generator) -> np.ndarray:
    """The fittest mask found by tournaments, uniform crossover and mutation. It is never empty."""
    known = cache(lambda genes: fitness(np.array(genes)) if any(genes) else -np.inf)

    def ranked(population: np.ndarray) -> np.ndarray:
        return population[np.argsort([-known(tuple(genes)) for genes in population.tolist()], kind="stable")]

    shape = (POPULATION - ELITE, n_genes)
    population = ranked(np.vstack([np.ones(n_genes, bool), random.random((POPULATION - 1, n_genes)) < 0.5]))
    for _ in range(GENERATIONS):
        mothers, fathers = population[random.integers(POPULATION, size=(2, 2, shape[0])).min(0)]
        children = np.where(random.random(shape) < 0.5, mothers, fathers) ^ (random.random(shape) < 1 / n_genes)
        population = ranked(np.vstack([population[:ELITE], children]))
    return population[0]


def held_out_auc(H: np.ndarray, y: np.ndarray) -> float:
    """The AUC of output weights solved on one half of each class and tried on the other, both ways round."""
    by_class = np.argsort(y, kind="stable")
    halves = by_class[::2], by_class[1::2]
    total = 0.0
    for learn, check in (halves, halves[::-1]):
        part = H[learn]
        beta = np.linalg.pinv(part.T @ part, improved_elm.NOISE, hermitian=True) @ (part.T @ y[learn])
        total += auc(y[check], H[check] @ beta)
    return total / 2


def ga_elm(X: np.ndarray, y: np.ndarray, seed: int, *, n_hidden: int, weight_scale: float) -> Fitted:
    """Train an ELM on the features whose held-out AUC the genetic algorithm finds best."""
    Z = fit_scaler(X)(X)

    def fitness(mask: np.ndarray) -> float:
        connections = np.ones((mask.sum(), n_hidden), bool)
        hidden = improved_elm.random_hidden_layer(
            connections, np.ones(mask.sum()), weight_scale, np.random.RandomState(seed)
        )
        return held_out_auc(np.vstack([H for _, H in hidden.blocks(Z, lambda rows: rows[:, mask])]), y)

    selected = np.flatnonzero(evolve(fitness, X.shape[1], np.random.default_rng(seed)))
    model = ELMClassifier(n_hidden=n_hidden, weight_scale=weight_scale, random_state=seed).fit(X[:, selected], y)
    return Fitted(lambda rows: model.predict_proba(rows[:, selected])[:, 1], selected)
