"""The days-absent rule, which every list is set beside: put the longest unseen first."""

import numpy as np

from stopout.core.days import NEVER
from stopout.core.tables import Table
from stopout.outreach.shortlist import open_to_contact, share_in_top


def days_unseen(learners: Table) -> np.ndarray:
    """The rule's score, in whole days. Those who never came have been unseen the longest."""
    return np.nan_to_num(learners["days_absent"], nan=NEVER).astype(np.int64)


def put_forward_by_rule(
    lists: np.ndarray, learners: Table, flagged: np.ndarray, lots: np.ndarray | None = None
) -> np.ndarray:
    """Each learner's share of a place in a list as long as `flagged` that is made of the longest unseen.

    Those who tie share the last places, unless each has a whole number in `lots`, of which the lowest wins.
    """
    order = -days_unseen(learners)
    if lots is not None:
        order = np.unique((order << 32) + lots, return_inverse=True)[1]
    return share_in_top(lists, order, np.bincount(lists, flagged), open_to_contact(learners))
