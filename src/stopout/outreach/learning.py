"""Getting a day's model for each target: learned from the log, or taken from a saved file."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from threading import Lock

import numpy as np

from stopout.activity.history import History
from stopout.activity.snapshots import Snapshots
from stopout.core.days import day_date
from stopout.models.adapting import adapted
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.outreach.recipe import Recipe
from stopout.targets.dropout import DROPOUT, NOT_PASSING, STAYING_AWAY, settled
from stopout.targets.examples import MOST_EXAMPLES, gather_examples
from stopout.targets.learning_days import Evidence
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


@dataclass(frozen=True)
class _Lesson:
    """What was learned of one target on a learning day."""

    evidence: Mapping[str, int]
    """How much of it each course had."""
    model: PlusModel
    rivals: dict[str, RiskModel]


class Learning:
    """The models of one history and recipe. Days that have the same learning day share one fit."""

    def __init__(self, history: History, recipe: Recipe) -> None:
        self.history, self.recipe = history, recipe
        self._lessons: dict[tuple[str, str, int], _Lesson] = {}
        self._locks = defaultdict[tuple[str, str, int], Lock](Lock)

    def absence(self, snapshots: Snapshots, course_ids: np.ndarray) -> Learned:
        """The model behind `risk` and `rank`. A user's own target takes the place of absence."""
        recipe = self.recipe
        target = ABSENCE if recipe.target is DROPOUT else recipe.target
        if recipe.saved:
            model, notes = _reused(recipe.saved.absence, target, snapshots, course_ids)
            if model.learned_through > snapshots.as_of:
                through = day_date(model.learned_through)
                notes.append(f"The given model learned from days up to {through}, so this is no fair test.")
            why, rivals = "The given model learned from no outcomes", dict[str, RiskModel]()
        else:
            (model, rivals), notes = self._models(target, snapshots), []
            why = "No week's outcome is known yet"
            if model.examples:
                why = "In the weeks so far everyone stayed, or everyone left, so there is no difference to learn from"
        if not model.gives_risk:
            notes.append(f"{why}. Learners are ranked by {_ranking(model)}, and risk is left empty.")
        return Learned(model, target.meaning, notes, rivals)

    def dropout(self, snapshots: Snapshots, course_ids: np.ndarray) -> Learned:
        """The model behind `dropout_risk` and `dropout_rank`."""
        recipe, target, rivals = self.recipe, settled(DROPOUT, snapshots), dict[str, RiskModel]()
        meaning, notes = target.meaning, list[str]()
        if recipe.saved and recipe.saved.dropout:
            model, meaning = recipe.saved.dropout, recipe.saved.dropout_means
            if meaning == target.meaning:
                model, notes = _reused(model, target, snapshots, course_ids, quietly=True)
        elif recipe.saved:
            model = replace(recipe.starters.dropout or PlusModel(), learned_through=snapshots.as_of)
        else:
            model, rivals = self._models(target, snapshots)
        if not model.gives_risk:
            ranking = _ranking(model)
            notes.append(f"Too few cases of dropping out are known to give its risk, so it is ranked by {ranking}.")
        return Learned(model, meaning, notes, rivals)

    def _models(self, target: Target, today: Snapshots) -> tuple[PlusModel, dict[str, RiskModel]]:
        """Our model and the rivals, from what was known on the learning day."""
        evidence = Evidence(today, target)
        lesson = self._lesson(target, evidence.learning_day(), today)
        # That day is judged in hindsight, and less may have been known on it than now appears.
        if evidence.has_outgrown(lesson.evidence) or not lesson.model.gives_risk:
            lesson = self._lesson(target, today.as_of, today)
        rivals = {
            name: rival.carried_to(today.as_of) if isinstance(rival, PlusModel) else rival
            for name, rival in lesson.rivals.items()
        }
        return lesson.model.carried_to(today.as_of), rivals

    def _lesson(self, target: Target, day: int, today: Snapshots) -> _Lesson:
        key = (target.name, target.meaning, day)
        with self._locks[key]:
            if key not in self._lessons:
                snapshots = today if day == today.as_of else self.history.snapshots(day)
                self._lessons[key] = _learn(target, snapshots, self.recipe)
            return self._lessons[key]


def _learn(target: Target, snapshots: Snapshots, recipe: Recipe) -> _Lesson:
    start, most, decides = (
        recipe.starters.absence if target is ABSENCE else None,
        MOST_EXAMPLES,
        target is recipe.target,
    )
    if target in (STAYING_AWAY, NOT_PASSING):
        start, most, decides = recipe.starters.dropout, DROPOUT_EXAMPLES, recipe.target is DROPOUT
    examples = gather_examples(snapshots, target, recipe.groups, most)
    model = replace(start or PlusModel(), ignored=[group.name for group in recipe.extra_groups]).fit(examples)
    rivals = {name: rival.fit(examples) for name, rival in recipe.rivals.items() if decides}
    return _Lesson(Evidence(snapshots, target).by_course, model, rivals)


def _reused(
    model: PlusModel, target: Target, snapshots: Snapshots, course_ids: np.ndarray, quietly: bool = False
) -> tuple[PlusModel, list[str]]:
    """A saved model as it applies here. With `quietly`, only a change to it is noted."""
    model = model.on(snapshots.as_of)
    if not model.gives_risk or model.knows(course_ids):
        return model, []
    changed, note = adapted(model, gather_examples(snapshots, target), course_ids)
    return changed, [] if quietly and changed is model else [note]


def _ranking(model: PlusModel) -> str:
    return "a starter model learned from other courses" if model.networks else "days absent, then by fewest active days"
