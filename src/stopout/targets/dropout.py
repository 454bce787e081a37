"""Dropping out: failing or withdrawing where finished runs have outcomes, and else staying away for four weeks."""

import numpy as np

from stopout.activity.calendar import LONGEST_BREAK
from stopout.activity.snapshot import Snapshot
from stopout.activity.snapshots import Snapshots
from stopout.core.days import NEVER, WEEK
from stopout.core.errors import StopoutError
from stopout.core.tables import groups, look_up, numbered
from stopout.core.work import RESULTS
from stopout.feature_groups.learner_days import LearnerDays
from stopout.targets.target import ABSENCE, Target

AWAY_DAYS = 4 * WEEK
FEWEST_DAYS_TO_THE_END = 2 * WEEK
"""Nearer to the end than this, staying away may just be having finished."""
UNDATED = 0
FEWEST_OF_EACH_OUTCOME = 5
"""With fewer who passed, or fewer who did not, outcomes can teach nothing."""
ACTIVE_OR_LAPSED = dict.fromkeys((*range(2 * WEEK), *range(2 * WEEK, AWAY_DAYS, 2), *range(AWAY_DAYS, 300, WEEK)), 1.0)
EARLY_DAYS, LATE_STRIDE = 16 * WEEK, 4
"""Early lists help most and are hardest, so after these days only every so many give examples."""
DAYS_SHARING_AN_OUTCOME = 60
"""A learner has one outcome, but what is known of them changes: about this many of their days tell as much as one."""


def _stays_away(rows: LearnerDays) -> np.ndarray:
    return rows.days_to_next_visit > np.minimum(AWAY_DAYS, rows.snapshot.calendar.declared_end[rows.course] - rows.day)


def _four_weeks_known(snapshot: Snapshot) -> np.ndarray:
    """Each of the four weeks is covered and no break, or reaches past a declared end that has come."""
    timeline, known = snapshot.timeline, snapshot.ordinary_week_follows.copy()
    end = snapshot.calendar.declared_end[timeline.course]
    known &= timeline.day + FEWEST_DAYS_TO_THE_END <= end
    known &= np.minimum(timeline.day + AWAY_DAYS, end) <= timeline.last_day[timeline.course]
    for days in range(WEEK, AWAY_DAYS, WEEK):
        last_whole_week = np.minimum(timeline.day + days, end - WEEK)
        known &= snapshot.ordinary_week_follows[timeline.slot(timeline.course, last_whole_week)]
    return known


def _result(rows: LearnerDays, column: str, blank: int | str) -> np.ndarray:
    """A column of each row's `RESULTS`."""
    cells, results = np.full(len(rows.day), blank, RESULTS[column]), rows.snapshot.results
    for course, theirs in groups(rows.course) if results else ():
        if (table := results.get(rows.activity.courses[course])) is not None:
            row = look_up(rows.activity.learners.id[rows.learner[theirs]], numbered(table["learner_id"]))
            cells[theirs] = np.append(table[column], blank)[row]
    return cells


def _still_enrolled(rows: LearnerDays) -> np.ndarray:
    """Someone whose withdrawal has no date is taken to have left once they have stayed away."""
    withdrawn = _result(rows, "withdrawn", NEVER)
    return np.where(withdrawn == UNDATED, rows.days_absent < AWAY_DAYS, withdrawn > rows.day)


def _outcomes_known(snapshot: Snapshot) -> np.ndarray:
    """The days of finished runs that have outcomes. Late ones are thinned out."""
    timeline, calendar, results = snapshot.timeline, snapshot.calendar, snapshot.results
    has_outcomes = np.array(
        [course in results and any(results[course]["outcome"]) for course in snapshot.activity.courses]
    )
    begun = calendar.in_term & (timeline.day >= calendar.declared_start[timeline.course])
    return has_outcomes[timeline.course] & begun & ((snapshot.age < EARLY_DAYS) | (timeline.day % LATE_STRIDE == 0))


def _day_after_the_end(snapshot: Snapshot) -> np.ndarray:
    """For each slot, the first day on which its course counts as over."""
    calendar = snapshot.calendar
    end = np.where(calendar.declared_end < NEVER, calendar.declared_end, calendar.end + LONGEST_BREAK)
    return end[snapshot.timeline.course] + 1


STAYING_AWAY = Target(
    "dropout",
    _stays_away,
    _four_weeks_known,
    meaning="staying away for four weeks",
    days_absent=ACTIVE_OR_LAPSED,
    eligible=_still_enrolled,
    days_sharing_a_label=AWAY_DAYS,
)
NOT_PASSING = Target(
    "dropout",
    lambda rows: _result(rows, "outcome", "") != "passed",
    _outcomes_known,
    meaning="failing or withdrawing",
    days_absent=ACTIVE_OR_LAPSED,
    eligible=lambda rows: _still_enrolled(rows) & (_result(rows, "outcome", "") != ""),
    days_sharing_a_label=DAYS_SHARING_AN_OUTCOME,
    known_since=_day_after_the_end,
)
DROPOUT = STAYING_AWAY
"""Dropping out, before `settled` has seen whether there are outcomes."""
TARGETS = {target.name: target for target in (DROPOUT, ABSENCE)}


def find_target(target: Target | str) -> Target:
    """The target that a user named, or their own."""
    if isinstance(target, Target):
        return target
    if (name := str(target).lower()) not in TARGETS:
        raise StopoutError(f"`target` {target} is unknown. Choose from {', '.join(TARGETS)}.")
    return TARGETS[name]


def settled(target: Target, snapshots: Snapshots) -> Target:
    """The target itself, except that dropping out is not passing where finished runs have outcomes."""
    if target is not DROPOUT:
        return target
    passed, not_passed = np.sum([(0, 0), *snapshots.gather(_count_outcomes)], axis=0)
    return NOT_PASSING if min(passed, not_passed) >= FEWEST_OF_EACH_OUTCOME else STAYING_AWAY


def _count_outcomes(snapshot: Snapshot) -> tuple[int, int]:
    tables = (snapshot.results[course] for course in snapshot.activity.courses if course in snapshot.results)
    outcomes = np.concatenate([np.zeros(0, object), *(results["outcome"] for results in tables)])
    return (outcomes == "passed").sum(), ((outcomes != "passed") & (outcomes != "")).sum()
