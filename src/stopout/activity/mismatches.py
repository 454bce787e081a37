"""A roster or a table of courses that spells its ids another way would do nothing, unseen."""

from collections.abc import Collection
from datetime import date

import numpy as np

from stopout.activity.daily import Activity
from stopout.roster import Roster
from stopout.shards import Shards


def mismatches(activity: Shards[Activity], roster: Roster | None, scheduled: Collection[str]) -> list[str]:
    parts = activity.gather(_unlisted, roster)
    unlisted = [learner for _, learners, _ in parts for learner in learners]
    undated = [course for courses, _, _ in parts for course in courses if scheduled and course not in scheduled]
    notes = []
    if unlisted:
        people = sum(count for _, _, count in parts)
        notes.append(f"Not on the roster: {len(unlisted):,} of the log's {people:,} people, such as {min(unlisted)}.")
    if undated:
        notes.append(f"No dates were given for {len(undated):,} of the log's courses, such as {min(undated)}.")
    return notes


def _unlisted(activity: Activity, roster: Roster | None) -> tuple[np.ndarray, np.ndarray, int]:
    """The courses, the learners who are not on the roster, and how many people there are."""
    learners = activity.learners
    unlisted = np.zeros(len(learners.id), bool)
    if roster is not None:
        rows = roster.join(activity.courses[learners.course], learners.id, learners.name, date.max).rows
        unlisted = rows < 0
    return activity.courses, learners.id[unlisted], len(learners.id)
