"""Rebuild the starter models from OULAD: python scripts/build_starter.py four_modules.zip

The shipped models were learned from all fourteen runs of AAA, BBB, DDD and FFF. To score one of those modules, build
starters `--without` it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from stopout.activity.history import open_history
from stopout.core.days import WEEK
from stopout.core.options import Options
from stopout.estimators.plus import fit_plus
from stopout.models.dropout_model import DropoutModel
from stopout.models.model_file import Models, model_json
from stopout.models.plus_model import PlusModel, Subnetwork
from stopout.models.starter import STARTER_FILE
from stopout.targets.dropout import NOT_PASSING
from stopout.targets.examples import Examples, gather_examples

CREDIT = (
    "Learned from the Open University Learning Analytics Dataset (CC BY 4.0): "
    "Kuzilek, Hlosta and Zdrahal, Scientific Data 4:170171, 2017."
)
# Only what means the same on every platform: no kinds of event, clock times or state of the class.
ABSENCE_FEATURES = """
    days_absent gap_before_last_visit days_since_visit_before_last days_late_starting tenure
    active_days active_days_last_week active_days_month active_days_ever active_weeks_month share_of_days
    faded_days_2 faded_days_7 faded_days_21 faded_share_7 faded_share_21 faded_effort_2 faded_effort_7 faded_effort_21
    actions actions_ever actions_against_class actions_ever_against_class
""".split()  # noqa: SIM905
DROPOUT_GROUPS = ("keeping up", "work", "attempts")
EXAMPLES = 300_000
EARLY_WEEKS, EARLY_EMPHASIS = 3, 9
WEEKS_TO_HELP = 20
"""Later lists come too late to matter much, and are easy."""
SHARE_WITHOUT = 0.1
"""This share of the examples is shown with no work, and as many with no items, as some logs have none."""


def gather(oulad: Path) -> tuple[Examples, Examples]:
    """The examples of absence, and of not passing."""
    with open_history(oulad, Options()) as history:
        day = history.last_complete_day() + WEEK
        not_passing = gather_examples(history.snapshots(day), NOT_PASSING, most=EXAMPLES)
        # Without its schedule the days before a run's official start count too, as they do in most logs.
        history.log.schedules.clear()
        return gather_examples(history.snapshots(day), most=EXAMPLES), not_passing


def build(absence: Examples, not_passing: Examples, without: str | None = None) -> Models:
    """Both starters, learned from all modules but one."""
    random = np.random.RandomState(0)

    def kept(examples: Examples, wanted: np.ndarray) -> Examples:
        return examples.rows(np.flatnonzero(wanted & [course[:3] != without for course in examples["course_id"]]))

    def network(examples: Examples, names: list[str], weight: float, n_trees: int) -> tuple[Subnetwork]:
        X, y = examples.features.select(names), examples["label"].astype(int)
        runs = np.unique(examples["course"], return_inverse=True)[1] * (examples.target is NOT_PASSING)
        fitted, _ = fit_plus(
            X, y, 2, np.full(len(y), weight), random=random, n_trees=n_trees, caution=100, clusters=runs
        )
        return (Subnetwork(tuple(names), fitted),)

    # The starter of absence matters most when a course is young.
    early = absence.features["course_age"] < EARLY_WEEKS * WEEK
    absence = kept(absence, early | (random.random(len(early)) < 1 / EARLY_EMPHASIS))
    not_passing = kept(not_passing, not_passing.features["course_age"] < WEEKS_TO_HELP * WEEK)
    features = not_passing.features
    values, names = features.values.copy(), np.array(features.names)
    no_work, no_items = random.random((2, len(not_passing))) < SHARE_WITHOUT
    values[np.ix_(np.array(features.groups) == "work", no_work)] = 0
    values[np.ix_(np.char.startswith(names, "relative_items"), no_items)] = 0
    values[np.ix_(np.char.startswith(names, "popular_items"), no_items)] = 0.5
    not_passing = replace(not_passing, features=replace(features, values=values))
    portable = [*names[np.isin(features.groups, DROPOUT_GROUPS)].tolist(), "days_absent", "course_age"]
    return Models(
        PlusModel(network(absence, ABSENCE_FEATURES, 0.3, 2), False, absence.as_of, len(absence)),
        DropoutModel(network(not_passing, portable, 0.1, 4), False, not_passing.as_of, len(not_passing)),
        NOT_PASSING.meaning,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oulad", type=Path)
    parser.add_argument("--without", help="a module to leave out, such as AAA")
    parser.add_argument("--out", type=Path, default=STARTER_FILE)
    arguments = parser.parse_args()
    arguments.out.write_text(model_json(build(*gather(arguments.oulad), arguments.without), credit=CREDIT))


if __name__ == "__main__":
    main()
