"""Forward-in-time accuracy on real logs: python benchmarks/accuracy.py DATA [--ablation]

docs/accuracy.md says what DATA holds and how the figures are made.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rivals
from sklearn.metrics import roc_auc_score

from stopout.activity.daily import Activity
from stopout.activity.history import open_history
from stopout.activity.snapshot import Snapshot, snapshot_on
from stopout.activity.snapshots import Snapshots
from stopout.core.days import NEVER, WEEK
from stopout.core.options import Options
from stopout.engine.shards import Local
from stopout.feature_groups.learner_days import LearnerDays
from stopout.feature_groups.matrix import GROUPS, Matrix, feature_matrix
from stopout.models.plus_model import PlusModel
from stopout.models.starter import starter_models
from stopout.targets.examples import Examples, gather_examples


@dataclass
class Cut:
    """The active learners of one day, what could be learned by then, and what they did next."""

    snapshot: Snapshot
    examples: Examples
    then: LearnerDays
    features: Matrix
    absent: np.ndarray


Scorer = Callable[[Cut], tuple[np.ndarray, np.ndarray]]


def load(path: Path) -> tuple[Activity, dict]:
    with open_history(path, Options(threads=1)) as source:
        (activity,) = source.activity.gather(Activity.until, NEVER - 1)
        return activity, source.log.schedules


def cuts(activity: Activity, schedules: dict, days: range, youngest: int = WEEK, fewest: int = 5) -> Iterator[Cut]:
    """A course counts if the log has it from `youngest` days before to a week after, with `fewest` of each outcome."""
    visits = activity.visits
    for day in days:
        last = np.flatnonzero((visits.day <= day) & (visits.day > day - WEEK) & (activity.next_day > day))
        course, absent = activity.visit_course[last], activity.next_day[last] > day + WEEK
        counted = [
            number
            for number in np.unique(course)
            if (span := visits.day[activity.visit_course == number]).min() <= day - youngest
            and span.max() >= day + WEEK
            and np.bincount(absent[course == number], minlength=2).min() >= fewest
        ]
        if counted:
            kept = np.isin(course, counted)
            snapshot = snapshot_on(activity, day, schedules)
            learner = (np.cumsum(visits.day[activity.first_visit] <= day) - 1)[visits.learner[last[kept]]]
            then = LearnerDays(snapshot, learner, np.full(len(learner), day))
            examples = gather_examples(Snapshots(snapshot.as_of, snapshot.schedules, Local([snapshot])))
            yield Cut(snapshot, examples, then, feature_matrix(then), absent[kept])


def stopout(starter: bool, without: str | None = None) -> Scorer:
    def score(cut: Cut) -> tuple[np.ndarray, np.ndarray]:
        model = replace(starter_models().absence if starter else PlusModel(), ignored=[without]).fit(cut.examples)
        scores = model.scores(cut.features)
        return scores, model.risk(scores, cut.snapshot.activity.courses, cut.then.course)

    return score


def rule(cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    return cut.then.days_absent, np.full(len(cut.absent), np.nan)


def rival(make: Callable) -> Scorer:
    """On stopout's own features and examples, or by the rule where there is nothing to learn from."""

    def score(cut: Cut) -> tuple[np.ndarray, np.ndarray]:
        if len(np.unique(cut.examples["label"])) < 2:
            return rule(cut)
        model = make().fit(cut.examples.features.values.T, cut.examples["label"])
        risk = model.predict_proba(cut.features.values.T)[:, 1]
        return risk, risk

    return score


def trials(data: Path) -> Iterator[tuple[str, bool, list[Cut]]]:
    """Each trial's name, whether the starter model may be used on it, and its cuts."""
    for name, file, every in (
        ("KDD", "kdd2015-daily/events.csv.gz", 7),
        ("OULAD", "oulad/events.csv.gz", 28),
        ("OULAD with its schedule", "oulad/oulad.zip", 28),
        ("Stepik", "stepik/events.csv.gz", 42),
        ("Stepik, every week", "stepik/events.csv.gz", 7),
    ):
        activity, schedules = load(data / file)
        days = range(activity.visits.day.min() + 2 * WEEK, activity.visits.day.max() + 1, every)
        yield name, "OULAD" not in name, list(cuts(activity, schedules if file.endswith("zip") else {}, days))
        if name == "KDD":
            courses = [activity.only(activity.learners.course == number) for number in range(len(activity.courses))]
            seventh = [(course, course.visits.day.min() + WEEK - 1) for course in courses]
            yield "KDD, first week alone", True, [c for a, d in seventh for c in cuts(a, {}, range(d, d + 1), WEEK - 1)]
    classes = []
    for path in sorted(data.glob("moodle/logs_*.csv")):
        activity, _ = load(path)
        term = snapshot_on(activity, int(activity.visits.day.max()), {}).calendar
        classes += cuts(activity, {}, range(term.start[0] + WEEK - 1, term.end[0] - WEEK + 1, WEEK), WEEK - 1, 1)
    yield "Moodle, each class alone", True, classes


def measure(scorer: Scorer, some: list[Cut]) -> str:
    """Mean AUC and Brier score over course-weeks."""
    figures = defaultdict(list)
    for cut in some:
        scores, risk = scorer(cut)
        for course in np.unique(cut.then.course):
            rows = cut.then.course == course
            figures["auc"].append(roc_auc_score(cut.absent[rows], scores[rows]))
            if not np.isnan(risk).any():
                figures["brier"].append(np.mean((risk - cut.absent)[rows] ** 2))
    return f"{np.mean(figures['auc']):.4f}" + (f" / {np.mean(figures['brier']):.4f}" if figures["brier"] else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ablation", action="store_true", help="leave out each group of features in turn")
    arguments = parser.parse_args()
    for position, (name, starter, some) in enumerate(trials(arguments.data)):
        if arguments.ablation:
            if "," in name:
                continue
            scorers = {"all": stopout(False)} | {
                f"without {group.name}": stopout(False, group.name) for group in GROUPS
            }
        else:
            scorers = {"rule": rule, "logistic regression": rival(rivals.logistic_regression)}
            scorers |= {"LightGBM": rival(rivals.lightgbm), "no starter": stopout(False), "stopout": stopout(starter)}
        if not position:
            print("| AUC / Brier | course-weeks |", " | ".join(scorers), "|")
        weeks = sum(len(np.unique(cut.then.course)) for cut in some)
        print(
            f"| {name} | {weeks} |", " | ".join(measure(scorer, some) for scorer in scorers.values()), "|", flush=True
        )


if __name__ == "__main__":
    main()
