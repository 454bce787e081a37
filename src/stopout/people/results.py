"""How each course's learners ended, as far as the roster, a data set or the log says."""

import numpy as np

from stopout.core.days import NEVER
from stopout.core.signs import Sign
from stopout.core.tables import Table, conform, groups, take
from stopout.core.work import RESULTS
from stopout.people.census import FROM_THE_START
from stopout.people.register import Roll


def results_of(roll: Roll) -> dict[str, Table]:
    """The table `RESULTS` of each course, for all who had enrolled by the roll's day, whether or not they came.

    It has every outcome that was given, so use `without_outcomes` on a course that had not ended.
    """
    register, census, today = roll.register, roll.census, np.datetime64(roll.day, "D")
    course, rows = census.people["course"], roll.rows
    withdrawn, outcome = np.minimum(_days(register.withdrawn), _unenrolled(roll)), register.outcome
    enrolled = roll.learner & (roll.seen | (roll.listed | register.registered) & ~roll.not_yet)
    if register.matcher:
        roster = register.matcher.table
        home, absent = roll.unseen_entries(np.ones(len(census.courses), bool))
        course, rows = np.append(course, home), np.append(rows, roll.entry_rows)
        enrolled = np.append(enrolled, absent & ~(roster.staff | (roster.enrolled > today))[roll.entry_rows])
        withdrawn = np.append(withdrawn, np.full(len(home), NEVER))
        withdrawn = np.minimum(withdrawn, np.append(_days(roster.withdrawn), NEVER)[rows])
        outcome = np.append(outcome, np.full(len(home), "", object))
        if roster.outcome is not None:
            given = np.append(roster.outcome, "")[rows]
            outcome = np.where(given.astype(bool), given, outcome)
    withdrawn = np.where(withdrawn <= roll.day, withdrawn, NEVER)
    # Where a course has outcomes, a withdrawal is one. Alone, withdrawals would say nothing of who passed.
    has_outcomes = np.isin(course, course[enrolled & outcome.astype(bool)])
    outcome = np.where(has_outcomes & (withdrawn < NEVER) & ~outcome.astype(bool), "withdrawn", outcome)
    table = conform({"learner_id": roll.learner_ids, "withdrawn": withdrawn, "outcome": outcome}, RESULTS)
    people = np.flatnonzero(enrolled)
    return {census.courses[number]: take(table, people[own]) for number, own in groups(course[people])}


def without_outcomes(results: Table) -> Table:
    """A course's results as they stood before it ended."""
    return results | {"outcome": np.full(len(results["outcome"]), "", object)}


def _days(dates: np.ndarray) -> np.ndarray:
    return np.where(np.isnat(dates), NEVER, dates.astype(int).clip(FROM_THE_START))


def _unenrolled(roll: Roll) -> np.ndarray:
    """The day of the unenrolment that the log shows to stand, or NEVER."""
    signs, last = roll.census.signs, np.zeros(len(roll.census), int)
    shown = (signs["sign"] == Sign.WITHDRAWN) & (signs["day"] <= roll.day)
    np.maximum.at(last, signs["person"][shown], signs["day"][shown])
    return np.where(roll.roles.withdrawn, last, NEVER)
