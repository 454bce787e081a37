"""Rebuild the starter model from OULAD: python scripts/build_starter.py oulad.zip

The shipped model was learned from the runs AAA-2013J, AAA-2014J and BBB-2013B, so no score on those may use it.
"""

import argparse
from pathlib import Path

import numpy as np

from stopout.activity.history import open_history
from stopout.core.days import WEEK
from stopout.core.options import Options
from stopout.estimators.plus import fit_plus
from stopout.models.model_file import model_json
from stopout.models.plus_model import PlusModel, Subnetwork
from stopout.models.starter import STARTER_FILE
from stopout.targets.examples import gather_examples

CREDIT = (
    "Learned from the Open University Learning Analytics Dataset (CC BY 4.0): "
    "Kuzilek, Hlosta and Zdrahal, Scientific Data 4:170171, 2017."
)
# Only what means the same on every platform: no kinds of event, items, clock times or state of the class.
FEATURES = tuple(
    """
    days_absent gap_before_last_visit days_since_visit_before_last days_late_starting tenure
    active_days active_days_last_week active_days_month active_days_ever active_weeks_month share_of_days
    faded_days_2 faded_days_7 faded_days_21 faded_share_7 faded_share_21 faded_effort_2 faded_effort_7 faded_effort_21
    actions actions_ever actions_against_class actions_ever_against_class
    """.split()  # noqa: SIM905
)
EXAMPLES = 150_000
EARLY_WEEKS, EARLY_EMPHASIS = 3, 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oulad", type=Path)
    parser.add_argument("--out", type=Path, default=STARTER_FILE)
    arguments = parser.parse_args()
    with open_history(arguments.oulad, Options()) as source:
        # Without its schedule the days before a run's official start count too, as they do in most logs.
        source.log.schedules.clear()
        day = source.last_complete_day()
        examples = gather_examples(source.snapshots(day), most=EXAMPLES)

    # The starter matters most when a course is young.
    random = np.random.RandomState(0)
    early = examples.features["course_age"] < EARLY_WEEKS * WEEK
    examples = examples.rows(np.flatnonzero(early | (random.random(len(early)) < 1 / EARLY_EMPHASIS)))
    X, y = examples.features.select(FEATURES), examples["label"].astype(int)
    network, _ = fit_plus(X, y, 2, np.full(len(y), 0.3), random=random, n_trees=2, caution=100)
    arguments.out.write_text(model_json(PlusModel((Subnetwork(FEATURES, network),), False, day, len(y)), credit=CREDIT))


if __name__ == "__main__":
    main()
