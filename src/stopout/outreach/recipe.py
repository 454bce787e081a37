"""How a list is to be made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stopout.core.errors import StopoutError
from stopout.feature_groups.group import FeatureGroup
from stopout.feature_groups.matrix import GROUPS
from stopout.models.dropout_model import DropoutModel
from stopout.models.model_file import Models
from stopout.models.plus_model import PlusModel
from stopout.models.risk_model import RiskModel
from stopout.models.starter import starter_models
from stopout.targets.dropout import DROPOUT
from stopout.targets.target import ABSENCE, Target


@dataclass(frozen=True)
class Recipe:
    """The choices behind a list. The same recipe, history and day always give the same list."""

    top: int | None = None
    starter: bool | Models = True
    """Whether to lean on the starter models that ship with stopout, or others to lean on."""
    saved: Models | None = None
    """Models to use as they are, in place of learning."""
    target: Target = DROPOUT
    """What learners are put forward by."""
    extra_groups: Sequence[FeatureGroup] = ()
    """Features that only the rivals see."""
    rivals: Mapping[str, RiskModel] = field(default_factory=dict)
    """Other models, to be learned from the same examples and scored beside ours."""

    def __post_init__(self) -> None:
        if self.top is not None and (not isinstance(self.top, int | np.integer) or self.top < 1):
            raise StopoutError(f"`top` must be a whole number of learners, at least 1, not {self.top}.")
        if len({group.name for group in self.groups}) < len(self.groups):
            raise StopoutError(
                f"Each feature group needs a name of its own, and not {', '.join(g.name for g in GROUPS)}."
            )

    @property
    def groups(self) -> tuple[FeatureGroup, ...]:
        """All the feature groups."""
        return (*GROUPS, *self.extra_groups)

    @property
    def starters(self) -> Models:
        """Our models before they have learned."""
        if isinstance(self.starter, Models):
            return self.starter
        return starter_models() if self.starter else Models(PlusModel(), DropoutModel(), "")

    @property
    def model(self) -> PlusModel:
        """Our model of `target` before it has learned."""
        starters = {DROPOUT.name: self.starters.dropout, ABSENCE.name: self.starters.absence}
        return (self.target in (DROPOUT, ABSENCE) and starters[self.target.name]) or PlusModel()
