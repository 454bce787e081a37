"""Joining the daily activity that was counted before to that of later days, so that no day is counted twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stopout.activity.aggregate import IDLE_SECONDS
from stopout.activity.daily import Activity, Visits, rows_of
from stopout.activity.sorting import pair_key, run_starts
from stopout.core.tables import stack
from stopout.people.index import LearnerIndex


def continued(earlier: Sequence[Activity], later: Activity, day: int) -> Activity:
    """The visits of `earlier` before `day`, and those of `later` from then on, as if they had been counted together.

    `later` has every learner, and was counted from the day before `day`. `earlier` may have other courses too.
    """
    index = LearnerIndex(*_keys(later))
    pieces = [_renumbered_part(each, index.find(*_keys(each)), each.visits.day < day) for each in earlier]
    visits, items = _renumbered_part(later, np.arange(len(later.learners.id)), later.visits.day >= day)

    # `later` gives no lead-in to a learner's first visit in it. If they came earlier still, the gap was a full one.
    came_before = np.zeros(len(later.learners.id), bool)
    for before, _ in pieces:
        came_before[before.learner] = True
    is_back = run_starts(later.visits.learner)[later.visits.day >= day] & came_before[visits.learner]
    lead_in = np.where(is_back & (visits.last_second > 0), IDLE_SECONDS, visits.lead_in)

    # An item is new only to a learner who did not open it before `day`.
    visit, is_new = np.repeat(np.arange(len(visits.day)), visits.new_items), np.ones(len(items), bool)
    for before, opened in pieces:
        is_new &= ~_was_opened(pair_key(visits.learner[visit], items), before, opened)
    new_items = np.bincount(visit[is_new], minlength=len(visits.day)).astype(visits.new_items.dtype)
    pieces.append((replace(visits, lead_in=lead_in, new_items=new_items), items[is_new]))

    visits, items = Visits(**stack([vars(each) for each, _ in pieces])), np.concatenate([each for _, each in pieces])
    items = items[np.argsort(visits.learner.repeat(visits.new_items), kind="stable")]
    return replace(later, visits=rows_of(visits, np.argsort(visits.learner, kind="stable")), items=items)


def _keys(activity: Activity) -> tuple[np.ndarray, np.ndarray]:
    """Each learner's course and id."""
    return activity.courses[activity.learners.course], activity.learners.id


def _renumbered_part(activity: Activity, number: np.ndarray, kept: np.ndarray) -> tuple[Visits, np.ndarray]:
    """The marked visits of the learners who have a `number`, under that number, and their new items."""
    kept = kept & (number[activity.visits.learner] >= 0)
    visits = rows_of(activity.visits, np.flatnonzero(kept))
    items = activity.items[kept.repeat(activity.visits.new_items)]
    return replace(visits, learner=number[visits.learner].astype(np.int32)), items


def _was_opened(pairs: np.ndarray, visits: Visits, items: np.ndarray) -> np.ndarray:
    """Whether each `pair_key` of a learner and an item is among those of some visits."""
    known = np.sort(pair_key(visits.learner.repeat(visits.new_items), items))
    return np.searchsorted(known, pairs, "right") > np.searchsorted(known, pairs)
