"""What really happened after each replayed day, as the whole log shows it."""

import numpy as np

from stopout.activity.history import History
from stopout.activity.snapshot import Snapshot
from stopout.core.days import NEVER, WEEK
from stopout.core.tables import Table, coded, learner_keys, stack, take
from stopout.core.work import RESULTS
from stopout.feature_groups.learner_days import LearnerDays
from stopout.people.index import LearnerIndex
from stopout.targets.dropout import AWAY_DAYS, STAYING_AWAY
from stopout.targets.target import Target

UNKNOWN = -1


def days_with_outcomes(snapshot: Snapshot, target: Target) -> list[int]:
    """The days, whole weeks before the snapshot's, on which some course had learners and whose labels are known."""
    timeline = snapshot.timeline
    usable = target.known(snapshot) & (timeline.active > 0) & ((snapshot.as_of - timeline.day) % WEEK == 0)
    return np.unique(timeline.day[usable]).tolist()


def what_happened(history: History, last_day: int, target: Target, days: list[int]) -> Table:
    """A row for each learner, with those who never came last.

    `absent` is the label of `target`, and `away` that of staying away, each as [learner, day]: 1, 0 or UNKNOWN.
    `last_seen` is a day up to the course's end, or -NEVER. `withdrawn` and `outcome` are those of `RESULTS`.
    """
    seen = stack(history.snapshots(last_day).gather(_of_those_seen, target, days))
    courses = coded(seen["course_id"])[0]
    # An export of a finished run often stops on its last day, and outcomes count only from the day after.
    tables = history.results_on(last_day + 1)
    ended = [
        table | {"course_id": np.full(len(table["outcome"]), course, object)}
        for course in courses
        if (table := tables.get(course))
    ]
    results = stack([{name: np.zeros(0, kind) for name, kind in {**RESULTS, "course_id": object}.items()}, *ended])
    index, never_seen = LearnerIndex(seen["course_id"], seen["learner_id"]), set()
    for enrolled in (results, history.people_on(last_day).never_came(courses)):
        never_seen.update(learner_keys(take(enrolled, index.find(enrolled["course_id"], enrolled["learner_id"]) < 0)))
    learners = stack([seen, _never_seen(seen, sorted(never_seen))])
    row = LearnerIndex(results["course_id"], results["learner_id"]).find(learners["course_id"], learners["learner_id"])
    return learners | {
        "withdrawn": np.append(results["withdrawn"], NEVER)[row],
        "outcome": np.append(results["outcome"], "")[row],
    }


def _of_those_seen(snapshot: Snapshot, target: Target, days: list[int]) -> Table:
    activity, learners, timeline = snapshot.activity, snapshot.activity.learners, snapshot.timeline
    first_day, last_day = activity.visits.day[activity.first_visit], timeline.last_day[learners.course]
    absent, away = np.full((2, len(learners.id), len(days)), UNKNOWN, np.int8)
    absence_known, away_known = target.known(snapshot), STAYING_AWAY.known(snapshot)
    for place, day in enumerate(days):
        started = np.flatnonzero((first_day <= day) & (day <= last_day))
        then = LearnerDays(snapshot, started, np.full(len(started), day))
        absent[started, place] = np.where(absence_known[then.slot], target.label(then), UNKNOWN)
        stayed_away, slot = first_day > day + AWAY_DAYS, timeline.slot(learners.course, day)
        stayed_away[started] = STAYING_AWAY.label(then)
        away[:, place] = np.where(away_known[slot] & (timeline.day[slot] == day), stayed_away, UNKNOWN)
    # A look back at a course that is over is no sign of having stayed in it.
    in_time = activity.visits.day <= snapshot.calendar.declared_end[activity.visit_course]
    last_seen = np.maximum.reduceat(np.where(in_time, activity.visits.day, -NEVER), activity.first_visit)
    people = {"course_id": activity.courses[learners.course], "learner_id": learners.id, "name": learners.name}
    return people | {"absent": absent, "away": away, "last_seen": last_seen}


def _never_seen(seen: Table, keys: list[tuple[str, str]]) -> Table:
    """Rows for those who never came. They stayed away after each day for which that is known of their classmates."""
    row_in = {course: row for row, course in enumerate(seen["course_id"].tolist())}
    classmate = np.array([row_in[course] for course, _ in keys], np.int64)
    return {
        "course_id": seen["course_id"][classmate],
        "learner_id": np.array([learner for _, learner in keys], object),
        "name": np.full(len(keys), "", object),
        "absent": np.full_like(seen["absent"][classmate], UNKNOWN),
        "away": np.where(seen["away"][classmate] == UNKNOWN, UNKNOWN, 1).astype(np.int8),
        "last_seen": np.full(len(keys), -NEVER),
    }
