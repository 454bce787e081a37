"""Using a saved model on courses that it never learned from."""

from dataclasses import replace

import numpy as np

from stopout.core.days import WEEK, is_active
from stopout.estimators.logistic import sigmoid
from stopout.models.plus_model import PlusModel
from stopout.targets.examples import Examples, checksums

TOLERATED_ERROR = 0.1
"""A model's mean risk may be this far off, as it is from week to week even on its own log."""
DAYS_JUDGED = 2 * WEEK
"""The latest weeks are the most like the coming one."""
SHIFTS_TRIED = np.linspace(-8, 8, 161).round(1)


def adapted(model: PlusModel, examples: Examples, course_ids: np.ndarray) -> tuple[PlusModel, str]:
    """The model with its level of risk set by this log's past weeks, if it is clearly off there, and a note on that."""
    foreign = ~np.isin(examples["course"], list(model.course_shifts))
    lately = examples["day"] > examples["day"].max(initial=0) - DAYS_JUDGED
    examples = examples.rows(np.flatnonzero(foreign & lately & is_active(examples.features["days_absent"])))
    if len(examples):
        scores = model.scores(examples.features)
        said, happened = sigmoid(scores).mean(), examples["label"].mean()
        two_standard_errors = 1 / np.sqrt(len(examples) * examples.weight)
        if abs(said - happened) > TOLERATED_ERROR + two_standard_errors:
            shift = min(SHIFTS_TRIED.tolist(), key=lambda shift: abs(sigmoid(scores + shift).mean() - happened))
            shifts = dict.fromkeys(checksums(course_ids).tolist(), shift) | model.course_shifts
            return replace(model, course_shifts=shifts), (
                f"The given model does not fit this log: on past weeks its mean risk is {said:.0%}, where the truth "
                f"was {happened:.0%}. Its risks were moved to match. Leave out `model` to learn from this log."
            )
    return model, "The given model learned from other courses than these, so its risks may be off."
