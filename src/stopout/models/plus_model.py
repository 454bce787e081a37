"""stopout's own risk model: DT-ELM Plus networks whose log-odds add up."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from stopout.core.days import WEEK, is_active
from stopout.estimators.logistic import sigmoid
from stopout.estimators.network import Network
from stopout.estimators.plus import fit_plus
from stopout.feature_groups.matrix import Matrix
from stopout.models import shifts
from stopout.models.risk_model import RULE_WEIGHTS, rule_scores
from stopout.targets.examples import Examples, checksums

EVEN_EVIDENCE = 1000
"""With this many independent learner-weeks, the starter counts about half."""
LEAST_DOUBT = 0.08
"""Below this the starter is dropped, so that a large log's model owes nothing to it."""
CAUTION_WITH_STARTER, CAUTION_ALONE = 400, 40
"""The least ridge penalty with no evidence. Beside a starter, the network can afford to learn slowly."""
LEAVES = 16
"""For each tree. Fewer lose accuracy on self-paced courses, where features interact most."""
RISK_RANGE = (0.001, 0.999)


@dataclass(frozen=True)
class Subnetwork:
    """One network of a model, with the names of the features that it reads."""

    features: tuple[str, ...]
    network: Network

    def logits(self, features: Matrix) -> np.ndarray:
        """Its log-odds for each row."""
        return self.network.logits(features.select(self.features), np.float32)[:, 0].astype(float)

    def scaled(self, share: float) -> "Subnetwork":
        """The same network with that share of its say."""
        return Subnetwork(self.features, replace(self.network, beta=self.network.beta * share))


@dataclass(frozen=True)
class PlusModel:
    """A `RiskModel`. Before `fit`, `networks` holds the starter, if any. With none, it ranks by days absent."""

    networks: tuple[Subnetwork, ...] = ()
    gives_risk: bool = False
    """Whether the scores are log-odds on this log, or only an order."""
    learned_through: int = 0
    examples: int = 0
    course_shifts: dict[int, float] = field(default_factory=dict)
    """What each course, by the checksum of its id, adds to the log-odds. It changes risk and never rank."""
    week_shifts: dict[int, float] = field(default_factory=dict)
    """The same, but for the week after `learned_through` alone."""
    ignored: Collection[str] = ()
    """The names of feature groups that `fit` may not use."""
    earlier_runs: shifts.EarlierRuns | None = field(default=None, compare=False)
    """Gives any week's `week_shifts`. A saved model has none."""

    def fit(self, examples: Examples) -> "PlusModel":
        """Learn what the starter leaves unexplained. As labels come in, the starter is trusted less."""
        features, as_of = examples.features, examples.as_of
        telling = examples["label"][is_active(features["days_absent"]) & (features["course_age"] >= WEEK - 1)]
        if telling.all() or not telling.any():
            return PlusModel(self.networks, False, as_of, len(telling))

        doubt = 1 / (1 + len(examples) * examples.weight / EVEN_EVIDENCE)
        share = (doubt - LEAST_DOUBT) / (1 - LEAST_DOUBT)
        starters = tuple(starter.scaled(share) for starter in self.networks if share > 0)
        offset = sum((starter.logits(features) for starter in starters), np.zeros(len(examples)))
        _, course_weeks = np.unique(examples["course"] << 20 | (as_of - examples["day"]) // WEEK, return_inverse=True)
        caution = (CAUTION_WITH_STARTER if self.networks else CAUTION_ALONE) * doubt**2
        own = self.learn_network(examples, offset, caution, course_weeks)
        logits = offset + own.logits(features)
        by_course = shifts.by_course(examples, logits)
        earlier_runs = shifts.EarlierRuns(examples, logits, by_course)
        model = PlusModel((*starters, own), True, as_of, len(examples), by_course, earlier_runs=earlier_runs)
        return model.carried_to(as_of)

    def learn_network(self, examples: Examples, offset: np.ndarray, caution: float, clusters: np.ndarray) -> Subnetwork:
        """A network for what `offset` leaves over, on every feature that varies and is not ignored."""
        features = examples.features
        allowed = ~np.isin(features.groups, list(self.ignored))
        varies = allowed & (np.ptp(features.values, axis=1) > 0)
        names = tuple(np.array(features.names)[varies if varies.any() else allowed].tolist())
        X, y, weights = features.select(names), examples["label"].astype(int), np.full(len(examples), examples.weight)
        random = np.random.RandomState(0)
        network, _ = fit_plus(
            X, y, 2, weights, random=random, max_leaves=LEAVES, caution=caution, offset=offset, clusters=clusters
        )
        return Subnetwork(names, network)

    def scores(self, features: Matrix) -> np.ndarray:
        if not self.networks:
            return rule_scores(features)
        return np.sum([network.logits(features) for network in self.networks], axis=0)

    def risk(self, scores: np.ndarray, course_ids: np.ndarray, course: np.ndarray) -> np.ndarray:
        if not self.gives_risk:
            return np.full(len(scores), np.nan)
        shift = [self.course_shifts.get(n, 0) + self.week_shifts.get(n, 0) for n in checksums(course_ids).tolist()]
        return sigmoid(scores + np.array(shift)[course]).clip(*RISK_RANGE).round(4)

    def attributions(self, features: Matrix, references: Matrix, which: np.ndarray) -> Matrix:
        """Each feature's share of the difference between a row's score and that of reference number `which`."""
        shares = np.zeros_like(features.values)
        for each in self.networks:
            X, at_rest = features.select(each.features), references.select(each.features)
            shares[list(map(features.names.index, each.features))] += each.network.attributions(X, at_rest, which).T
        for name, weight in () if self.networks else RULE_WEIGHTS.items():
            shares[features.names.index(name)] = weight * (features[name] - references[name][which])
        return Matrix(features.names, shares)

    def carried_to(self, day: int) -> "PlusModel":
        """The model of a day on which too little more was known to learn it again."""
        week_shifts = self.earlier_runs.shifts_on(day) if self.earlier_runs else {}
        return replace(self, learned_through=day, week_shifts=week_shifts)

    def on(self, day: int) -> "PlusModel":
        """A saved model as it applies on `day`."""
        return self if day == self.learned_through else replace(self, week_shifts={})

    def knows(self, course_ids: np.ndarray) -> bool:
        """Whether it learned from all of these courses."""
        return set(checksums(course_ids).tolist()) <= self.course_shifts.keys()
