from datetime import date, timedelta

import numpy as np
import pandas as pd

from stopout.activity.history import open_history
from stopout.core.days import day_number
from stopout.core.options import Options
from stopout.evaluation.effect_outcomes import follow_up

NAN = np.nan


def on(day):
    return date(2024, 1, 1) + timedelta(day)


def course(name, days, **visits):
    """A class that comes on each of the days, and some learners who come on days of their own."""
    visits |= {f"steady-{number}": days for number in range(15)}
    rows = [(name, learner, str(on(day))) for learner, own in visits.items() for day in own]
    return pd.DataFrame(rows, columns=["course_id", "learner_id", "time"])


def outcomes(log, drawn, **options):
    courses, learners, days = zip(*drawn, strict=True)
    draws = {"course_id": np.array(courses, object), "learner_id": np.array(learners, object)}
    with open_history(log, Options(**options)) as history:
        return follow_up(history, draws | {"day": np.array([day_number(on(day)) for day in days])}, day_number(on(70)))


def test_returning_is_being_active_in_that_course_on_one_of_the_next_fourteen_days():
    log = pd.concat(
        [course("a", range(60), same=[20], first=[21], last=[34], late=[35]), course("b", range(60), b=[25])]
    )
    drawn = [("a", learner, 20) for learner in ("same", "first", "last", "late", "b", "never")]
    np.testing.assert_equal(outcomes(log, drawn)["returned"], [0, 1, 1, 0, 0, 0])


def test_two_weeks_that_the_log_does_not_cover_are_unknown_even_for_those_who_came():
    log = pd.concat([course("a", range(90)), course("short", range(30)), course("hole", [*range(25), *range(40, 90)])])
    drawn = [("a", 74), ("a", 76), ("a", 200), ("short", 10), ("short", 20), ("hole", 20), ("hole", 60), ("gone", 5)]
    found = outcomes(log, [(name, "steady-0", day) for name, day in drawn])
    np.testing.assert_equal(found["returned"], [1, NAN, NAN, 1, NAN, NAN, 1, NAN])


def test_someone_listed_by_the_rosters_key_is_found_under_the_logs():
    log = course("a", range(60), newcomer=[25])
    people = log.learner_id.unique()
    roster = pd.DataFrame({"learner_id": [f"R{number}" for number in range(len(people))], "username": people})
    with open_history(log, Options(roster=roster), on(20)) as history:
        (listed_as,) = history.people_on(day_number(on(20))).never_came(["a"])["learner_id"]
    assert outcomes(log, [("a", listed_as, 20)], roster=roster)["returned"] == [1]


def test_work_counts_for_those_who_owed_some_and_passing_once_the_course_has_ended():
    log = course("a", range(60), early=[3], timely=[3], late=[3], never=[3])
    people = ["early", "timely", "late", "never"]
    handed = {"learner_id": ["", *people[:3]], "submitted": ["", *(str(on(day)) for day in (19, 30, 40))]}
    work = pd.DataFrame(handed | {"item": "Essay", "due": str(on(30))})
    roster = pd.DataFrame({"learner_id": people, "outcome": ["passed", "failed", "withdrawn", ""]})
    roster = pd.concat([roster, pd.DataFrame({"learner_id": [f"steady-{n}" for n in range(15)], "outcome": "passed"})])
    drawn = [*(("a", learner, 20) for learner in people), ("a", "never", 5)]
    for end, passed in ((59, [1, 0, 0, NAN, NAN]), (80, [NAN] * 5)):
        courses = pd.DataFrame({"course_id": ["a"], "end": [str(on(end))]})
        found = outcomes(log, drawn, work=work, roster=roster, courses=courses)
        np.testing.assert_equal(found["handed_in"], [NAN, 1, 0, 0, NAN])
        np.testing.assert_equal(found["passed"], passed)
