"""Time the estimators beside their rivals, and score them on held-out rows: python benchmarks/estimators.py

The defaults of DT-ELM Plus were chosen on tables like those of the suite `tuned`. Of the suite `untuned`, only
"products" and "mixed and skewed" have led to a change: looking among the proven features after a weak round.
"""

import argparse
import contextlib
import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import hpelm
import numpy as np
import rivals
from scipy.special import expit
from sklearn import datasets
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from timing import race, row

import stopout
from stopout.activity.history import open_history
from stopout.core.options import Options
from stopout.targets.examples import gather_examples

Table = list[np.ndarray]
"""X to fit, X to score, y to fit, y to score."""
ROWS_SCORED = 20_000


def drawn(make: Callable[..., tuple[np.ndarray, np.ndarray]], rows: int, *arguments: int, **settings: object) -> Table:
    """So many rows of a generator to fit, and further ones to score."""
    X, y = make(rows + min(max(rows, 5000), ROWS_SCORED), *arguments, **settings)
    return train_test_split(X, np.unique(y, return_inverse=True)[1], train_size=rows, random_state=0)


def by_rule(logits: Callable[[np.ndarray], np.ndarray], rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Normal features, and labels with those log-odds."""
    random = np.random.default_rng(7)
    X = random.normal(size=(rows, columns))
    return X, random.random(rows) < expit(logits(X))


def friedman(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = datasets.make_friedman1(rows, columns, noise=2, random_state=7)
    return X, y > np.median(y)


def mixed(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Long-tailed amounts, counts that are mostly 0, flags, and codes in no order."""
    random = np.random.default_rng(7)
    shape = (rows, columns // 4)
    amounts, counts = random.lognormal(0, 2, shape), random.poisson(0.4, shape)
    flags, codes = random.random(shape) < 0.2, random.integers(0, 20, shape)
    logits = np.log(amounts[:, 0]) * (flags[:, 0] - 0.4) + (amounts[:, 1] > amounts[:, 2]) - counts[:, 0] * counts[:, 1]
    logits += random.normal(size=20)[codes[:, 0]] + 2 * (codes[:, 1] < 5) * (counts[:, 2] > 0)
    return np.hstack([amounts, counts, flags, codes]), random.random(rows) < expit(logits)


def bundled(load: Callable[..., tuple[np.ndarray, np.ndarray]]) -> Table:
    X, y = load(return_X_y=True)
    return train_test_split(X, y, train_size=0.6, stratify=y, random_state=0)


def learners(log: Path, columns: int | None = None) -> Table:
    """Up to 130,000 examples by course and day, so that the scored ones are of other courses or later."""
    with open_history(log, Options()) as history:
        examples = gather_examples(history.snapshots(history.last_complete_day()), most=130_000)
    values = examples.features.values[np.ptp(examples.features.values, axis=1) > 0][:columns]
    order = np.lexsort((examples["day"], examples["course"]))
    X, y = np.ascontiguousarray(values.T[order], float), examples["label"][order].astype(int)
    return train_test_split(X, y, train_size=len(y) * 10 // 13, shuffle=False)


def tuned_tables(data: Path | None) -> dict[str, Callable[[], Table]]:
    clusters = partial(drawn, datasets.make_classification, n_informative=12, flip_y=0.05, random_state=0)
    real = data and {
        "KDD Cup learners": partial(learners, data / "kdd2015-daily/events.csv.gz", 40),
        "Stepik learners": partial(learners, data / "stepik/events.csv.gz", 40),
    }
    return (real or {}) | {
        "clusters": partial(clusters, 100_000, 40),
        "wide": partial(clusters, 10_000, 1000),
        "ten classes": partial(clusters, 50_000, 40, n_classes=10),
        "small": partial(clusters, 500, 20),
    }


def untuned_tables(data: Path | None) -> dict[str, Callable[[], Table]]:
    clusters = partial(drawn, datasets.make_classification, random_state=7)

    def rule(logits: Callable[[np.ndarray], np.ndarray], rows: int, columns: int) -> Callable[[], Table]:
        return partial(drawn, partial(by_rule, logits), rows, columns)

    real = data and {"OULAD learners, four modules": partial(learners, data / "oulad/four_modules.zip")}
    return (real or {}) | {
        "clusters": partial(clusters, 200_000, 30, n_informative=20, n_clusters_per_class=4),
        "wide clusters": partial(clusters, 20_000, 500, n_informative=30, n_redundant=20),
        "ten classes": partial(clusters, 30_000, 60, n_informative=20, n_classes=10, n_clusters_per_class=1),
        "twenty classes": partial(clusters, 20_000, 20, n_informative=10, n_classes=20),
        "a class of 2%": partial(clusters, 80_000, 30, n_informative=10, weights=[0.98], flip_y=0.002),
        "Friedman": partial(drawn, friedman, 60_000, 50),
        "XOR": rule(lambda X: 2 * np.sign(X[:, 0] * X[:, 1]), 50_000, 20),
        "checkerboard": rule(lambda X: 3 * np.sign(np.sin(3 * X[:, 0]) * np.sin(3 * X[:, 1])), 50_000, 6),
        "products": rule(lambda X: X[:, :8].sum(1) / 3 + (X[:, :4] * X[:, 4:8]).sum(1), 100_000, 40),
        "wide products": rule(lambda X: X[:, :6].sum(1) / 2 + (X[:, :3] * X[:, 3:6]).sum(1), 8000, 2000),
        "mixed and skewed": partial(drawn, mixed, 100_000, 40),
        "small Friedman": partial(drawn, friedman, 300, 10),
        "small clusters": partial(clusters, 1000, 25, n_informative=8),
        "breast cancer": partial(bundled, datasets.load_breast_cancer),
        "digits": partial(bundled, datasets.load_digits),
        "wine": partial(bundled, datasets.load_wine),
    }


class Hpelm:
    """hpelm on one thread. It alternates NumPy's BLAS with SciPy's, whose threads would fight."""

    def __init__(self, neurons: int) -> None:
        self.neurons = neurons

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Hpelm":
        self.mean, self.deviation = X.mean(0), X.std(0) + 1e-9
        with contextlib.redirect_stdout(io.StringIO()), threadpool_limits(1):
            self.model = hpelm.ELM(X.shape[1], int(y.max()) + 1, classification="c")
            self.model.add_neurons(self.neurons, "sigm")
            self.model.train((X - self.mean) / self.deviation, np.eye(y.max() + 1)[y], "c")
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict((X - self.mean) / self.deviation)


def plus_and_lightgbm(table: Table) -> tuple:
    return stopout.DTELMPlusClassifier(random_state=0), rivals.lightgbm()


def dtelm_and_hpelm(table: Table) -> tuple:
    model = stopout.DTELMClassifier(random_state=0).fit(*table[::2])
    return model, Hpelm(len(model.tree_.leaves))


def tree_and_scikit_learn(table: Table) -> tuple:
    model = stopout.GainRatioTreeClassifier().fit(*table[::2])
    return model, DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=max(2, len(model.tree_.leaves)))


SUITES = {
    "tuned": (tuned_tables, plus_and_lightgbm),
    "untuned": (untuned_tables, plus_and_lightgbm),
    "dt-elm": (tuned_tables, dtelm_and_hpelm),
    "tree": (tuned_tables, tree_and_scikit_learn),
}


def compare(name: str, table: Table, models: tuple, repeats: int, calibrated: bool) -> None:
    """Print a row with each model's seconds to fit, its AUC and, if it is meant to be calibrated, its log loss."""
    X, unseen, y, truth = table
    times, cells = [], []
    for model in models:
        time.sleep(0.2)  # one library's idle threads would spin through the other's turn
        times.append(race(partial(model.fit, X, y), repeats=repeats)[0][0])
        p = model.predict_proba(unseen)
        auc = roc_auc_score(np.eye(y.max() + 1)[truth], p)
        cells += [f"{times[-1]:.3f}", f"{auc:.4f}", f"{log_loss(truth, p):.3f}" if calibrated else ""]
    row(f"{name}, {len(X):,} x {X.shape[1]:,}", *cells, times[1] / times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--data", type=Path, help="the folder of real logs, for the tables of learners")
    arguments = parser.parse_args()
    for suite in arguments.suites:
        tables, pair = SUITES[suite]
        row(suite, "stopout s", "AUC", "log loss", "rival s", "AUC", "log loss", "rival / stopout")
        for name, make in tables(arguments.data).items():
            table = make()
            compare(name, table, pair(table), arguments.repeats, calibrated=pair is plus_and_lightgbm)
        print()


if __name__ == "__main__":
    main()
