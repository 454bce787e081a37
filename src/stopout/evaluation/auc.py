"""The area under the ROC curve: the chance that an absentee is ranked above one who stayed, with half for a tie."""

import numpy as np

from stopout.evaluation.intervals import Ratio


def auc(absent: np.ndarray, scores: np.ndarray) -> float:
    """The AUC of one list, in which a higher score means more at risk. Both outcomes must occur.

    >>> auc(np.array([0, 0, 1, 1]), np.array([0.1, 0.5, 0.5, 0.9]))
    0.875
    """
    stayers = scores[absent == 0]
    return float(_count_below(scores[absent == 1], stayers).mean() / len(stayers))


def mean_auc(lists: np.ndarray, scores: np.ndarray, absent: np.ndarray) -> Ratio:
    """The mean AUC of many lists, as a ratio to which each row brings its share of the pairs in the right order.

    `lists` numbers the list of each row. A list with one outcome only counts for nothing.
    """
    is_absent = absent == 1
    # One scale for all, on which each list lies wholly above the lists before it.
    places = lists * len(scores) + np.unique(scores, return_inverse=True)[1]
    absentees, stayers = np.bincount(lists, is_absent), np.bincount(lists, ~is_absent)
    right = np.empty(len(lists))
    stayers_in_earlier_lists, absentees_so_far = stayers.cumsum() - stayers, absentees.cumsum()
    right[is_absent] = _count_below(places[is_absent], places[~is_absent]) - stayers_in_earlier_lists[lists[is_absent]]
    right[~is_absent] = absentees_so_far[lists[~is_absent]] - _count_below(places[~is_absent], places[is_absent])
    pairs = absentees * stayers
    weight = ((pairs > 0) / pairs.clip(1))[lists]
    own_pairs = np.where(is_absent, stayers[lists], absentees[lists])
    has_rarer_outcome = is_absent == (absentees <= stayers)[lists]
    return Ratio(right * weight, own_pairs * weight, has_rarer_outcome, sides=2)


def _count_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, how many of the `others` are lower. An equal one counts half."""
    others = np.sort(others)
    return (np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")) / 2
