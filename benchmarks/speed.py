"""Time stopout beside its rivals: python benchmarks/speed.py FOLDER [SUITE ...]

FOLDER keeps the generated logs, about 15 GB for all suites.
"""

import argparse
import contextlib
import io
import shlex
import sys
import time
from functools import partial
from pathlib import Path

import generate
import numpy as np
import rivals
from generate import Shape
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from timing import race, row, run

import stopout
from stopout.activity.history import open_history
from stopout.core.options import Options
from stopout.targets.examples import gather_examples

STOPOUT = [Path(sys.executable).with_name("stopout")]
LARGE, CLASS, MILLION = Shape(1000, 4, 63), Shape(30, 14), Shape(1000, 4, 11)


def predict(arguments: argparse.Namespace, log: Path, as_of: str, program: list = (*STOPOUT, "predict")) -> float:
    return run([*program, log, "--as-of", as_of, "--out", arguments.folder / "out"])


def pipeline(arguments: argparse.Namespace) -> None:
    log = partial(generate.log, arguments.folder)
    if arguments.logs:
        csv, edx, huge, moodle, its_events, as_of, class_as_of = arguments.logs
    else:
        csv, edx, huge = log(LARGE), log(Shape(1000, 4, 21), "openedx"), log(Shape(1000, 4, 630))
        moodle, its_events, as_of, class_as_of = log(CLASS, "moodle-report"), log(CLASS), LARGE.as_of, CLASS.as_of
    row("predict", "stopout s", "GiB", "rival s", "GiB", "rival / stopout")
    baseline, itself = shlex.split(arguments.baseline), [*STOPOUT, "predict"]
    for name, ours, theirs, rival, day in (
        ("CSV, against the baseline", csv, csv, baseline, as_of),
        ("Open edX, against the baseline", edx, edx, baseline, as_of),
        ("one Moodle class, against the baseline", moodle, its_events, baseline, class_as_of),
        ("ten times the CSV, against itself on one", huge, csv, itself, as_of),
    ):
        jobs = partial(predict, arguments, ours, day), partial(predict, arguments, theirs, day, rival)
        mine, other = race(*jobs, repeats=arguments.repeats)
        row(name, *mine, *other, other[0] / mine[0])
    row("--help", *race(partial(run, [*STOPOUT, "--help"]), repeats=arguments.repeats)[0])


def learner_table(arguments: argparse.Namespace) -> tuple[np.ndarray, np.ndarray]:
    """130,000 examples of 40 features, by course and day, so that the test rows are of other courses or later."""
    path = arguments.learners or generate.log(arguments.folder, Shape(2500, 12))
    with open_history(path, Options()) as source:
        examples = gather_examples(source.snapshots(source.last_complete_day()), most=130_000)
    values = examples.features.values[np.ptp(examples.features.values, axis=1) > 0][:40]
    order = np.lexsort((examples["day"], examples["course"]))
    return np.ascontiguousarray(values.T[order], float), examples["label"][order].astype(int)


class Hpelm:
    def __init__(self, neurons: int, threads: int | None) -> None:
        self.neurons, self.threads = neurons, threads

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Hpelm":
        import hpelm

        self.mean, self.deviation = X.mean(0), X.std(0) + 1e-9
        # It alternates NumPy's BLAS with SciPy's, whose threads fight: with one thread each it is far quicker.
        with contextlib.redirect_stdout(io.StringIO()), threadpool_limits(self.threads):
            self.model = hpelm.ELM(X.shape[1], int(y.max()) + 1, classification="c")
            self.model.add_neurons(self.neurons, "sigm")
            self.model.train((X - self.mean) / self.deviation, np.eye(y.max() + 1)[y], "c")
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict((X - self.mean) / self.deviation)


def estimators(arguments: argparse.Namespace) -> None:
    synthetic = partial(make_classification, n_informative=12, flip_y=0.05, random_state=0)
    tables = {
        "learners, 100,000 x 40": learner_table(arguments),
        "synthetic, 100,000 x 40": synthetic(130_000, 40),
        "wide, 10,000 x 1,000": synthetic(13_000, 1000),
        "ten classes, 50,000 x 40": synthetic(65_000, 40, n_classes=10),
        "small, 500 x 20": synthetic(650, 20),
    }
    row("fit", "stopout s", "AUC", "rival s", "AUC", "rival / stopout")
    for name, (X, y) in tables.items():
        train, test = slice(len(y) * 10 // 13), slice(len(y) * 10 // 13, None)
        tree, dtelm = (
            kind(random_state=0).fit(X[train], y[train])
            for kind in (stopout.GainRatioTreeClassifier, stopout.DTELMClassifier)
        )
        entropy = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=max(2, len(tree.tree_.leaves)))
        for pair, models in {
            "Plus, LightGBM": (stopout.DTELMPlusClassifier(random_state=0), rivals.lightgbm()),
            "DT-ELM, hpelm": (dtelm, Hpelm(len(dtelm.tree_.leaves), None)),
            "DT-ELM, hpelm on one thread": (dtelm, Hpelm(len(dtelm.tree_.leaves), 1)),
            "tree, scikit-learn": (tree, entropy),
        }.items():
            # Each runs alone, since one library's idle threads would spin through the other's turn.
            times = []
            for model in models:
                time.sleep(0.5)
                times.append(race(partial(model.fit, X[train], y[train]), repeats=arguments.repeats)[0][0])
            aucs = [roc_auc_score(np.eye(y.max() + 1)[y[test]], model.predict_proba(X[test])) for model in models]
            figures = (f"{value:.3f}" for each in zip(times, aucs, strict=True) for value in each)
            row(f"{pair}: {name}", *figures, times[1] / times[0])


def readers(arguments: argparse.Namespace) -> None:
    row("inspect, a million events", "s", "GiB", "against plain CSV")
    paths = {form: generate.log(arguments.folder, MILLION, form) for form in generate.FORMATS}
    times = race(*(partial(run, [*STOPOUT, "inspect", path]) for path in paths.values()), repeats=1)
    for form, (seconds, memory) in zip(paths, times, strict=True):
        row(form, seconds, memory, seconds / times[0][0])


def shapes(arguments: argparse.Namespace) -> None:
    log, out = partial(generate.log, arguments.folder), arguments.folder / "out"
    logs = {
        "one class": log(CLASS),
        "63 courses of 1,000": log(LARGE),
        "one course of 500,000": log(Shape(1000, 4, 500, one_course=True, keep_one_in=8)),
        "5,000 courses of 10": log(Shape(10, 6, 5000)),
        "five years": log(Shape(1500, 260)),
        "3,000 gzip files": generate.many_files(arguments.folder, Shape(1000, 4, 9), 3000),
    }
    commands = {
        "predict": out,
        "backtest": out,
        "inspect": None,
        "convert": out / "x.parquet",
        "features": out / "x.csv",
    }
    row("s (GiB)", *commands, "predict from Python")
    for name, path in logs.items():
        lines = ([*STOPOUT, verb, path, *(["--out", to] if to else [])] for verb, to in commands.items())
        *timed, (in_python, _) = race(
            *(partial(run, line) for line in lines), partial(stopout.predict, path), repeats=1
        )
        row(name, *(f"{seconds:.1f} ({memory:.1f})" for seconds, memory in timed), f"{in_python:.1f}")


SUITES = {suite.__name__: suite for suite in (pipeline, estimators, readers, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--baseline", default=shlex.join([sys.executable, str(Path(__file__).with_name("baseline.py"))])
    )
    parser.add_argument(
        "--logs",
        nargs=7,
        metavar=("CSV", "EDX", "CSV_X10", "MOODLE", "MOODLE_AS_CSV", "AS_OF", "MOODLE_AS_OF"),
        help="your own logs for the pipeline suite",
    )
    parser.add_argument("--learners", type=Path, help="your own log for the estimators' table of learners")
    arguments = parser.parse_args()
    for suite in arguments.suites:
        SUITES[suite](arguments)
        print()


if __name__ == "__main__":
    main()
