"""The top of a list: how long it should be, and who is in it. `group` numbers the lists, such as one a course."""

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.outreach.columns import BANDS

LEAST_RISK, HIGH_RISK = 0.1, 0.5
"""Where the medium and the high band begin. By default nobody below the first is put forward."""
CAP_SHARE, SMALLEST_CAP, LARGEST_CAP = 0.2, 5, 50
"""The default list is at most this share of a course, within these numbers: what one tutor can write to."""
SHARE_WITHOUT_RISK = 0.1
REACH_DAYS = 4 * WEEK
"""A message seldom brings back someone who has been gone for longer."""
DAYS_OF_A_REGULAR = 3
"""Someone who has come on fewer days has only looked."""


def bands(risk: np.ndarray) -> np.ndarray:
    """Each risk's band, judged on the whole percentage that people see.

    >>> bands(np.array([np.nan, 0.09, 0.1, 0.496])).tolist()
    ['', 'low', 'medium', 'high']
    """
    return np.array(BANDS, object)[np.where(np.isnan(risk), 0, np.digitize(risk.round(2), (0, LEAST_RISK, HIGH_RISK)))]


def open_to_contact(learners: Table) -> np.ndarray:
    """Who has neither finished nor withdrawn."""
    return ~(learners["finished"] | learners["withdrawn"])


def quotas(group: np.ndarray, risk: np.ndarray, top: int | None) -> np.ndarray:
    """How many to put forward from each list: `top`, or else as many as are expected to meet the target.

    A fixed level of risk would name nobody in a steady class and most of a MOOC. The expected number suits the first,
    and a cap on it keeps the second to what staff can do.
    """
    size = np.bincount(group)
    if top is not None:
        return np.minimum(size, min(top, len(group)))
    expected = np.bincount(group, np.nan_to_num(risk, nan=SHARE_WITHOUT_RISK))
    worth_it = np.bincount(group, ~(risk.round(2) < LEAST_RISK))
    cap = np.ceil(size * CAP_SHARE).clip(SMALLEST_CAP, LARGEST_CAP)
    return np.min([np.ceil(expected.round(6)), worth_it, cap], axis=0).astype(np.int64)


def ahead_and_level(
    group: np.ndarray, order: np.ndarray, counted: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """How many of the `counted` rows of its list come before each row, and how many tie with it, itself included.

    `order` holds whole numbers, and the lowest comes first.

    >>> ahead_and_level(np.array([0, 0, 0, 1]), np.array([5, 2, 2, 9]))
    (array([2, 0, 0, 0]), array([1, 2, 2, 1]))
    """
    keys, cell = np.unique((group << 32) + (order - order.min(initial=0)), return_inverse=True)
    level = np.bincount(cell, counted, len(keys))
    before = np.cumsum(level) - level
    return (before - before[np.searchsorted(keys, keys >> 32 << 32)])[cell], level[cell]


def share_in_top(group: np.ndarray, order: np.ndarray, quota: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """1 for the first `quota` eligible rows of each list and 0 for others. Those who tie share the last places."""
    ahead, level = ahead_and_level(group[eligible], order[eligible])
    share = np.zeros(len(group))
    share[eligible] = ((quota[group[eligible]] - ahead) / level).clip(0, 1)
    return share


def reachable(learners: Table, course_age: np.ndarray) -> np.ndarray:
    """Who is open to contact, and was seen lately or is in a young course. A long break keeps the active in reach."""
    seen_lately = (learners["days_absent"] < REACH_DAYS) | (learners["status"] == "active")
    return open_to_contact(learners) & (seen_lately | (course_age < REACH_DAYS))


def flag_for_absence(learners: Table, top: int | None) -> np.ndarray:
    """The first by `rank` of each course's active learners who are open to contact."""
    eligible = (learners["status"] == "active") & open_to_contact(learners)
    return _first(learners["course"], learners["rank"], learners["risk"], eligible, top)


def only_looked(learners: Table, in_open_course: np.ndarray) -> np.ndarray:
    """Who has come to an open course on too few days to be taken for a regular."""
    return in_open_course & (learners["days_came"] < DAYS_OF_A_REGULAR)


def flag_for_dropout(learners: Table, in_open_course: np.ndarray, top: int | None) -> np.ndarray:
    """The first by `dropout_rank` of each course's reachable. In an open course, those who only looked come last."""
    order = learners["dropout_rank"] + len(in_open_course) * only_looked(learners, in_open_course)
    return _first(learners["course"], order, learners["dropout_risk"], learners["reachable"], top)


def _first(
    course: np.ndarray, order: np.ndarray, risk: np.ndarray, eligible: np.ndarray, top: int | None
) -> np.ndarray:
    return share_in_top(course, order, quotas(course[eligible], risk[eligible], top), eligible) > 0
