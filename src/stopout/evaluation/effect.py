"""The effect of putting learners forward, from lists on which a random share was held back.

A draw is one learner on one list, who was held back or not by chance. The groups are compared as they were drawn,
whether or not anyone was contacted, since staff choose whom to contact and chance does not.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from stopout.core.days import WEEK
from stopout.core.tables import Schema, Table, coded, take
from stopout.evaluation.intervals import FEWEST_FOR_INTERVAL, NO_VARIANCE, Z

DRAWS: Schema = {"day": int, "course_id": object, "learner_id": object, "share": float, "held_back": bool}
"""`share` is the chance of being held back that the learner had."""
CLEAR_MARGIN = 0.05
"""An interval that reaches no further than this to either side tells a gain of one learner in ten from none."""
GREATEST_SPREAD = 0.25
"""The variance of a yes or no at even odds, which is assumed until there are outcomes to measure."""


@dataclass(frozen=True)
class Comparison:
    """How often one outcome came about in each group. A figure that cannot be given is NaN."""

    outcome: str
    difference: float
    """The share among those put forward, less the share among those held back."""
    difference_low: float
    difference_high: float
    put_forward: int
    put_forward_yes: int
    held_back: int
    held_back_yes: int
    learners: int
    weeks: int
    more_weeks: float
    """Of lists like these, until the answer is clear."""

    @property
    def measured(self) -> bool:
        """Whether both groups were large enough to compare."""
        return not math.isnan(self.difference)


@dataclass(frozen=True)
class Trial:
    """All that a home's draws show."""

    comparisons: list[Comparison]
    """`returned` first, which alone decides the answer, and then each other outcome that is known of anyone."""
    draws: int
    contacted: Comparison
    """Who really was contacted, among those whose return is known."""


def judge_trial(draws: Table, outcomes: Mapping[str, np.ndarray], contacted: np.ndarray) -> Trial:
    """Compare the groups on each outcome."""
    shown = (name for name, happened in outcomes.items() if name == "returned" or not np.isnan(happened).all())
    contacted = np.where(np.isnan(outcomes["returned"]), np.nan, contacted)
    comparisons = [compare_draws(name, draws, outcomes[name]) for name in shown]
    return Trial(comparisons, len(contacted), compare_draws("contacted", draws, contacted))


def compare_draws(outcome: str, draws: Table, happened: np.ndarray) -> Comparison:
    """Compare the groups on an outcome, which for each draw is 1, 0, or NaN where it is not known."""
    known = take(draws | {"happened": happened}, ~np.isnan(happened))
    held, yes = known["held_back"], known["happened"] == 1
    difference, low, high = _difference(known)
    if math.isnan(difference):
        more_weeks = _weeks_by_plan(draws, _weeks(known))
    elif low > 0 or high < 0:
        more_weeks = 0
    else:
        more_weeks = max(math.ceil(_weeks(known) * (((high - low) / 2 / CLEAR_MARGIN) ** 2 - 1)), 0)
    counts = (int(rows.sum()) for rows in (~held, ~held & yes, held, held & yes))
    put_forward, put_forward_yes, held_back, held_back_yes = counts
    return Comparison(
        outcome,
        difference,
        low,
        high,
        put_forward,
        put_forward_yes,
        held_back,
        held_back_yes,
        learners=len(set(known["learner_id"].tolist())),
        weeks=_weeks(known),
        more_weeks=more_weeks,
    )


def _difference(draws: Table) -> tuple[float, float, float]:
    """The Mantel-Haenszel difference, and Newcombe's interval for as many independent draws as these are worth.

    Draws are compared only with others of the same share. Pooled, a hard week with a large share would count against
    those held back.
    """
    stratum = np.unique(draws["share"], return_inverse=True)[1]
    held, happened = draws["held_back"], draws["happened"]

    def centred(values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(stratum, values) / np.bincount(stratum))[stratum]

    contrast = centred(1.0 - held)
    groups = (contrast > 0, contrast < 0)
    if min(group.sum() for group in groups) < FEWEST_FOR_INTERVAL:
        return math.nan, math.nan, math.nan
    weight = contrast / contrast[groups[0]].sum()  # adds up to 1 in the first group and to -1 in the second
    rates = np.array([np.abs(weight[group]) @ happened[group] for group in groups]).clip(0, 1)
    sizes = np.array([1 / (weight[group] ** 2).sum() for group in groups])
    difference = rates[0] - rates[1]

    # A learner's draws are added up before squaring, so that the same learner twice is not taken for two.
    pull = weight * (centred(happened) - difference * contrast)
    learners, learner = coded(draws["learner_id"])
    variance = (np.bincount(learner, pull) ** 2).sum()
    if_independent = (rates * (1 - rates) / sizes).sum()
    if min(variance, if_independent) > NO_VARIANCE:
        sizes *= if_independent / variance
    if len(learners) < len(learner):  # how alike a learner's draws are is itself in doubt, where learners are few
        sizes *= (Z / stdtrit(max(len(learners) - 1, 1), 0.975)) ** 2
    middle = (rates * sizes + Z**2 / 2) / (sizes + Z**2)
    margin = Z * np.sqrt(rates * (1 - rates) * sizes + Z**2 / 4) / (sizes + Z**2)
    below, above = rates - (middle - margin), middle + margin - rates
    low, high = difference - math.hypot(below[0], above[1]), difference + math.hypot(above[0], below[1])
    return float(difference), float(low), float(high)


def _weeks(draws: Table) -> int:
    """In how many weeks there were draws."""
    days = draws["day"]
    return len(np.unique((days - days.min()) // WEEK)) if len(days) else 0


def _weeks_by_plan(draws: Table, weeks_done: int) -> float:
    """The weeks still needed, from the number and the share of the draws alone. NaN where nobody can be held back."""
    information = (draws["share"] * (1 - draws["share"])).sum()
    if not information:
        return math.nan
    needed = GREATEST_SPREAD * (Z / CLEAR_MARGIN) ** 2
    return max(math.ceil(needed / information * _weeks(draws)) - weeks_done, 1)
