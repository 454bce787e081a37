"""The risk model for dropping out, which keeps leaning on its starter however much the log holds."""

from dataclasses import dataclass, replace

import numpy as np

from stopout.core.days import WEEK
from stopout.estimators.logistic import logistic_weights
from stopout.models import shifts
from stopout.models.plus_model import PlusModel, Subnetwork
from stopout.targets.dropout import NOT_PASSING
from stopout.targets.examples import Examples

FEWEST_OF_EACH = 10
"""With fewer learners who dropped out, or fewer who did not, the log can neither teach nor calibrate."""
STARTER_SHARE = 0.75
"""Runs differ more than learners do, so other courses' lessons stay useful beside a few runs of one's own."""
CAUTION = 500
"""The least ridge penalty."""
SAY_OF_STAYING_AWAY = 0.35
"""Staying away stands in for failing or withdrawing, which the starter knows. So it only has this share of the say."""
LEAST_SLOPE = 0.1
"""Calibration may flatten the scores, but never turn the order round."""
CLASS_WIDE = ("class", "schedule")
"""These groups would only tell a few runs apart, and the next run is none of them."""


@dataclass(frozen=True)
class DropoutModel(PlusModel):
    """A `RiskModel` of dropping out, in either of its meanings."""

    def fit(self, examples: Examples) -> "DropoutModel":
        """Learn what the starter leaves unexplained, and set the scores' level by the log's own labels."""
        label, features = examples["label"], examples.features
        people = (
            set(zip(examples["course"][rows].tolist(), examples["learner_id"][rows].tolist(), strict=True))
            for rows in (label, ~label)
        )
        if min(map(len, people)) < FEWEST_OF_EACH:
            return DropoutModel(self.networks, False, examples.as_of, len(examples))

        has_outcomes = examples.target is NOT_PASSING
        starters = tuple(starter.scaled(STARTER_SHARE) for starter in self.networks)
        offset = sum((starter.logits(features) for starter in starters), np.zeros(len(examples)))
        month = 0 if has_outcomes else (examples.as_of - examples["day"]) // (4 * WEEK)
        _, clusters = np.unique(examples["course"] << 20 | month, return_inverse=True)
        own = replace(self, ignored=(*self.ignored, *CLASS_WIDE)).learn_network(examples, offset, CAUTION, clusters)
        if starters and not has_outcomes:
            own = own.scaled(SAY_OF_STAYING_AWAY)
        networks, logits = _calibrated((*starters, own), offset + own.logits(features), examples)
        by_course = shifts.by_series(examples, logits) if has_outcomes else shifts.by_course(examples, logits)
        return DropoutModel(networks, True, examples.as_of, len(examples), by_course)


def _calibrated(
    networks: tuple[Subnetwork, ...], logits: np.ndarray, examples: Examples
) -> tuple[tuple[Subnetwork, ...], np.ndarray]:
    """The networks and their logits, scaled and shifted to fit the labels (Platt scaling). The order stays."""
    ones, one_cluster = np.ones(len(logits)), np.zeros(len(logits), int)
    intercept, more_slope = logistic_weights(
        np.array([ones, logits]),
        examples["label"],
        ones * examples.weight,
        np.arange(2),
        offset=logits,
        clusters=one_cluster,
        caution=1,
    )
    slope = max(1 + more_slope, LEAST_SLOPE)
    *others, last = (network.scaled(slope) for network in networks)
    last.network.beta[0, 0] += intercept
    return (*others, last), intercept + slope * logits
