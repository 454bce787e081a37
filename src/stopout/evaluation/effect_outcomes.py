"""What became of each learner after the list on which they were drawn."""

from collections.abc import Mapping

import numpy as np

from stopout.activity.history import History
from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, WEEK
from stopout.core.tables import Table, coded, groups
from stopout.core.work import Coursework
from stopout.people.matching import ABSENT
from stopout.people.register import Roll

FOLLOW_UP_DAYS = 2 * WEEK
"""As long as a learner is held back. After it, both groups may have been contacted."""


def follow_up(history: History, draws: Table, today: int) -> dict[str, np.ndarray]:
    """Each outcome of each draw: 1, 0, or NaN where it is not known. Being known never depends on the group."""
    last_day, returned = history.last_complete_day(), np.full(len(draws["day"]), np.nan)
    draws = draws | {"learner_id": _ids_in_log(history.people_on(last_day), draws)}
    courses, numbers = coded(draws["course_id"])
    rows_of = {courses[number]: rows for number, rows in groups(numbers)}
    for part in history.snapshots(last_day).gather(_returned, draws, rows_of):
        returned = np.fmax(returned, part)
    handed_in, passed = np.full((2, len(returned)), np.nan)
    # Results come after a course's log has ended.
    work, results = history.work_on(last_day), history.results_on(max(today, last_day))
    for course, rows in rows_of.items():
        learner_ids = draws["learner_id"][rows]
        if course in work:
            handed_in[rows] = _handed_in(work[course], learner_ids, draws["day"][rows])
        if course in results and "passed" in results[course]["outcome"]:
            ended = dict(zip(results[course]["learner_id"], results[course]["outcome"], strict=True))
            passed[rows] = [ended[each] == "passed" if ended.get(each) else np.nan for each in learner_ids]
    return {"returned": returned, "handed_in": np.where(np.isnan(returned), np.nan, handed_in), "passed": passed}


def _ids_in_log(roll: Roll, draws: Table) -> np.ndarray:
    """The drawn learners' ids. One who had never come was listed by the roster's key, and the log may use another."""
    matcher, ids = roll.register.matcher, draws["learner_id"]
    if matcher is None or roll.match is None:
        return ids
    matched = roll.match.entry >= 0
    keys = zip(roll.census.course_ids[matched], matcher.label[roll.match.entry[matched]], strict=True)
    in_log = dict(zip(keys, roll.census.people["learner_id"][matched], strict=True))
    renamed = np.array([in_log.get(key, key[1]) for key in zip(draws["course_id"], ids, strict=True)], object)
    return np.where(roll.census.find(draws["course_id"], ids) == ABSENT, renamed, ids)


def _returned(snapshot: Snapshot, draws: Table, rows_of: Mapping[str, np.ndarray]) -> np.ndarray:
    """Whether each was active in the two weeks after their list, where this shard's log covers both in full."""
    activity, timeline = snapshot.activity, snapshot.timeline
    returned = np.full(len(draws["day"]), np.nan)
    starts = np.searchsorted(activity.learners.course, np.arange(len(activity.courses) + 1))
    for course, name in enumerate(activity.courses.tolist()):
        if (rows := rows_of.get(name)) is None:
            continue
        day, covered = draws["day"][rows], np.ones(len(rows), bool)
        for week_before in (day + days for days in range(0, FOLLOW_UP_DAYS, WEEK)):
            slot = timeline.slot(np.full(len(rows), course), week_before)
            covered &= snapshot.calendar.outcome_known[slot] & (timeline.day[slot] == week_before)
        first, stop = starts[course : course + 2]
        learner = first + _places(draws["learner_id"][rows], activity.learners.id[first:stop])
        seen = learner >= first
        learner = np.maximum(learner, first)
        visits = activity.visits_through(learner, day + FOLLOW_UP_DAYS) - activity.visits_through(learner, day)
        returned[rows] = np.where(covered, seen & (visits > 0), np.nan)
    return returned


def _handed_in(work: Coursework, learner_ids: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Whether each handed in anything in the two weeks, of those who still owed work that fell due in them."""
    entries, due = work.entries, work.items["due"]
    # The last row stands for anyone whom the work does not name.
    submitted = np.full((len(work.learner_ids) + 1, len(due)), NEVER)
    submitted[entries["learner"], entries["item"]] = entries["submitted"]
    submitted, day = submitted[_places(learner_ids, work.learner_ids)], days[:, None]
    end = day + FOLLOW_UP_DAYS
    # Where only due dates were given, nobody has a submission, and that says nothing of any learner.
    recorded = np.isin(np.arange(len(due)), entries["item"][entries["submitted"] < NEVER])
    owed = recorded & (day < due) & (due <= end) & (submitted > day) & (work.items["unnamed_since"] > end)
    return np.where(owed.any(1), ((day < submitted) & (submitted <= end)).any(1), np.nan)


def _places(ids: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each id stands among the others, or -1."""
    place = {each: number for number, each in enumerate(among.tolist())}
    return np.array([place.get(each, -1) for each in ids.tolist()], int)
