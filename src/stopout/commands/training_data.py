"""The features and labels that `predict` learns from."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd

from stopout.activity.history import open_history
from stopout.core.days import day_number, parse_day
from stopout.core.errors import StopoutError
from stopout.core.keywords import options_from
from stopout.core.progress import Progress, silent
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.matrix import GROUPS
from stopout.targets.dropout import find_target, settled
from stopout.targets.examples import MOST_EXAMPLES, gather_examples
from stopout.targets.target import Target


def training_data(
    log: Any,
    *,
    target: Target | str = "absence",
    as_of: date | str | None = None,
    feature_groups: Sequence[FeatureGroup] = (),
    most: int = MOST_EXAMPLES,
    progress: Progress = silent,
    **options: Any,
) -> tuple[pd.DataFrame, pd.Series]:
    """The features X and labels y of the examples known on `as_of`, indexed by `course_id`, `learner_id` and `day`.

    A log with over `most` examples gives the fixed sample that `predict` takes on a day on which it learns.
    `feature_groups` adds columns.
    """
    settings, question = options_from(options, training_data), find_target(target)
    day = None if as_of is None else parse_day(as_of, "`as_of`")
    with open_history(log, settings, day, progress) as history:
        snapshots = history.snapshots(history.last_complete_day() if day is None else day_number(day))
        if not snapshots.gather(bool):
            raise StopoutError(f"The log has no learner activity on or before {day}: pass a later `as_of`.")
        examples = gather_examples(snapshots, settled(question, snapshots), (*GROUPS, *feature_groups), most)
    keys = (examples["course_id"], examples["learner_id"], examples["day"].astype("datetime64[D]"))
    index = pd.MultiIndex.from_arrays(keys, names=("course_id", "learner_id", "day"))
    X = pd.DataFrame(examples.features.values.T, index, list(examples.features.names))
    return X.sort_index(), pd.Series(examples["label"].astype(int), index, name=question.name).sort_index()
