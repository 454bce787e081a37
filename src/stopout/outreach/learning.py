"""Getting a day's model for each target: learned from the log, or taken from a saved file."""

from dataclasses import dataclass, field, replace

import numpy as np

from stopout.activity.snapshots import Snapshots
from stopout.core.days import day_date
from stopout.models.adapting import adapted
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.outreach.recipe import Recipe
from stopout.targets.dropout import DROPOUT, settled
from stopout.targets.examples import Examples, gather_examples
from stopout.targets.target import ABSENCE, Target

DROPOUT_EXAMPLES = 20_000
"""A learner's days share one label, so more add nothing."""


@dataclass(frozen=True)
class Learned:
    """A target's model, with what should be said of it."""

    model: PlusModel
    meaning: str
    notes: list[str]
    rivals: dict[str, RiskModel] = field(default_factory=dict)


def learn_absence(snapshots: Snapshots, as_of: int, recipe: Recipe, course_ids: np.ndarray) -> Learned:
    """The model behind `risk` and `rank`. A user's own target takes the place of absence."""
    target = ABSENCE if recipe.target is DROPOUT else recipe.target
    if recipe.saved:
        model, notes = _reused(recipe.saved.absence, target, snapshots, as_of, course_ids)
        if model.learned_through > as_of:
            notes.append(
                f"The given model learned from days up to {day_date(model.learned_through)}, so this is no fair test."
            )
        why, rivals = "The given model learned from no outcomes", {}
    else:
        examples = gather_examples(snapshots, target, recipe.groups)
        start = recipe.starters.absence if target is ABSENCE else PlusModel()
        model, notes = _without_extras(start, recipe).fit(examples), []
        rivals = _rivals(recipe, examples) if target is recipe.target else {}
        why = "No week's outcome is known yet"
        if model.examples:
            why = "In the weeks so far everyone stayed, or everyone left, so there is no difference to learn from"
    if not model.gives_risk:
        notes.append(f"{why}. Learners are ranked by {_ranking(model)}, and risk is left empty.")
    return Learned(model, target.meaning, notes, rivals)


def learn_dropout(snapshots: Snapshots, as_of: int, recipe: Recipe, course_ids: np.ndarray) -> Learned:
    """The model behind `dropout_risk` and `dropout_rank`."""
    target, rivals = settled(DROPOUT, snapshots), {}
    meaning, notes = target.meaning, list[str]()
    if recipe.saved and recipe.saved.dropout:
        model, meaning = recipe.saved.dropout, recipe.saved.dropout_means
        if meaning == target.meaning:
            model, notes = _reused(model, target, snapshots, as_of, course_ids, quietly=True)
    elif recipe.saved:
        model = replace(recipe.starters.dropout or PlusModel(), learned_through=as_of)
    else:
        examples = gather_examples(snapshots, target, recipe.groups, DROPOUT_EXAMPLES)
        model = _without_extras(recipe.starters.dropout or PlusModel(), recipe).fit(examples)
        rivals = _rivals(recipe, examples) if recipe.target is DROPOUT else {}
    if not model.gives_risk:
        notes.append(f"Too few cases of dropping out are known to give its risk, so it is ranked by {_ranking(model)}.")
    return Learned(model, meaning, notes, rivals)


def _reused(
    model: PlusModel,
    target: Target,
    snapshots: Snapshots,
    as_of: int,
    course_ids: np.ndarray,
    quietly: bool = False,
) -> tuple[PlusModel, list[str]]:
    """A saved model as it applies here. With `quietly`, only a change to it is noted."""
    model = model.on(as_of)
    if not model.gives_risk or model.knows(course_ids):
        return model, []
    changed, note = adapted(model, gather_examples(snapshots, target), course_ids)
    return changed, [] if quietly and changed is model else [note]


def _without_extras(model: PlusModel, recipe: Recipe) -> PlusModel:
    return replace(model, ignored=[group.name for group in recipe.extra_groups])


def _rivals(recipe: Recipe, examples: Examples) -> dict[str, RiskModel]:
    return {name: rival.fit(examples) for name, rival in recipe.rivals.items()}


def _ranking(model: PlusModel) -> str:
    return "a starter model learned from other courses" if model.networks else "days absent, then by fewest active days"
