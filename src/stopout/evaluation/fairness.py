"""Whether the lists serve some groups of learners worse than others."""

from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table, positions, take
from stopout.outreach.shortlist import ahead_and_level

FEWEST_LEARNERS = 20
FEWEST_WITH_EACH_OUTCOME = 10
"""A smaller group is hidden: its figures would be noise, and could give away a person's outcome."""
MEASURES = ("missed_rate", "calibration_gap", "abroca")
STEPS = 200
"""ROC curves are drawn through this many places of a list."""
MOST_SHUFFLES, FEWEST_SHUFFLES, ROWS_TO_SHUFFLE = 999, 199, 10**8
"""Large logs get fewer shuffles, to bound the time. The fewest still give p-values down to 0.005."""
CLEAR, BORDERLINE = 0.02, 0.1
"""A gap is clear below the first p-value, and borderline below the second. One line at 0.05 would turn an alarm into an
all-clear on the luck of the shuffles."""
MOST_ROUNDS, SETTLED = 8, 3
"""The shuffles are repeated until every p-value is this many standard errors from both lines, or so many times."""
_FALSE_ALARM_RATES = (np.arange(STEPS) + 0.5) / STEPS


@dataclass(frozen=True)
class Fairness:
    """The comparison of the groups in one column of the roster, and how many were too small to show."""

    column: str
    table: Table
    """A row for each group that is large enough to show. It has none unless two are."""
    hidden: int
    auc: np.ndarray
    """For each group, its AUC and that of the others. ABROCA alone does not say which is ranked worse."""


def compare_groups(rows: Table, group_of_learner: np.ndarray, column: str, seed: int = 0) -> Fairness:
    """Test whether any group is served worse, in scored `rows`. Hidden groups play no part in the others' figures.

    A p-value is the share of shuffles in which any group stood out as far on any measure, so it already allows for the
    number of comparisons. Whole learners are shuffled, and only within their course, so the expected figure is
    what the group's size and mix of courses alone would give.
    """
    names = sorted(set(group_of_learner[rows["learner"]].tolist()))
    rows = rows | {"group": positions(group_of_learner[rows["learner"]], names), "step": _steps(rows)}
    learners, cases, stayers = (_learners_with(rows, which, len(names)) for which in ((0, 1), 1, 0))
    large = (learners >= FEWEST_LEARNERS) & (np.minimum(cases, stayers) >= FEWEST_WITH_EACH_OUTCOME)
    shown = np.flatnonzero(large & (large.sum() > 1))
    # Exact counts would let a reader work out a hidden group's figures from the overall ones.
    table = {"group": np.array(names, object)[shown], "learners": learners[shown].round(-1)}
    results, auc = np.zeros((3, len(MEASURES), 0)), np.zeros((0, 2))
    if len(shown):
        rows = take(rows, np.flatnonzero(large[rows["group"]]))
        results, auc = _permutation_test(rows | {"group": np.searchsorted(shown, rows["group"])}, len(shown), seed)
    for name, value, expected, p in zip(MEASURES, *results.round(3) + 0, strict=True):
        table |= {name: value, f"{name}_expected": expected, f"{name}_p": p}
    return Fairness(column, {"column": np.full(len(shown), column, object)} | table, int((~large).sum()), auc)


def abroca(counts: np.ndarray, others: np.ndarray) -> float:
    """The area between two ROC curves, each from counts as [step from the top of the list, stayed or not].

    >>> perfect, blind = np.array([[0, 5], [5, 0]]), np.array([[5, 5], [5, 5]])
    >>> round(abroca(perfect, blind), 3)
    0.5
    """
    return float(abs(_roc(counts) - _roc(others)).mean())


def _roc(counts: np.ndarray) -> np.ndarray:
    rates = np.vstack([(0, 0), counts.cumsum(0) / counts.sum(0).clip(1)])
    return np.interp(_FALSE_ALARM_RATES, *rates.T)


def _steps(rows: Table) -> np.ndarray:
    """How far down its own list each row is. Staff act on that, and it means the same in every course and week."""
    ahead, level = ahead_and_level(rows["list"], rows["order"])
    return (STEPS * (ahead + level / 2) / np.bincount(rows["list"])[rows["list"]]).astype(np.int64)


def _learners_with(rows: Table, outcomes: int | tuple[int, ...], groups: int) -> np.ndarray:
    """How many different learners of each group ever had one of `outcomes`."""
    having = np.isin(rows["label"], outcomes)
    first = np.unique(rows["learner"][having], return_index=True)[1]
    return np.bincount(rows["group"][having][first], minlength=groups)


def _permutation_test(rows: Table, groups: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The observed figures, their means over shuffles and their p-values, each as [measure, group], and the AUCs."""
    # In the order of course and id, so that the shuffles do not depend on how the log was divided into parts.
    _, first, learner = np.unique((rows["course"] << 32) + rows["learner"], return_index=True, return_inverse=True)
    group, course, label = rows["group"][first], rows["course"][first], rows["label"]
    cell = 2 * rows["step"] + label.astype(np.int64)
    error = rows["risk"] - label
    ratios = ((label * ~rows["flagged"], label), (np.nan_to_num(error), ~np.isnan(error)))
    sums = [[np.bincount(learner, each) for each in ratio] for ratio in ratios]

    def curves(labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        counts = np.bincount((labels * 2 * STEPS)[learner] + cell, minlength=groups * 2 * STEPS).reshape(groups, -1, 2)
        return list(zip(counts, counts.sum(0) - counts, strict=True))

    def measured(labels: np.ndarray) -> np.ndarray:
        rates = [np.bincount(labels, above) / np.bincount(labels, below).clip(1) for above, below in sums]
        return np.array([*rates, [abroca(*pair) for pair in curves(labels)]])

    random, figures = np.random.default_rng(seed), [measured(group)]
    shuffles = np.clip(ROWS_TO_SHUFFLE // len(cell), FEWEST_SHUFFLES, MOST_SHUFFLES)
    lines = np.array([CLEAR, BORDERLINE])
    for _ in range(MOST_ROUNDS):
        figures += [measured(group[np.argsort(course + random.random(len(group)))]) for _ in range(shuffles)]
        p_values = _p_values(np.array(figures))
        if (abs(p_values[..., None] - lines) > SETTLED * np.sqrt(lines * (1 - lines) / len(figures))).all():
            break
    results = np.array([figures[0], np.mean(figures, 0), p_values])
    results[:, MEASURES.index("calibration_gap"), np.bincount(group, sums[1][1]) == 0] = np.nan
    return results, np.array([[_roc(counts).mean() for counts in pair] for pair in curves(group)])


def _p_values(figures: np.ndarray) -> np.ndarray:
    """The share of [shuffle, measure, group] in which any figure strayed as far as each of the first, the real ones."""
    standard = ((figures - figures.mean(0)) / figures.std(0).clip(1e-6)).round(6)
    standard[:, :-1] = abs(standard[:, :-1])  # a rate stands out in either direction, and an area only by being large
    return (standard.max((1, 2))[:, None, None] >= standard[0]).mean(0)
