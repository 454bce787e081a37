"""Small logs for tests."""

import pandas as pd

from stopout.activity.history import open_history
from stopout.commands import simulation
from stopout.core.days import day_number
from stopout.core.options import Options

START = pd.Timestamp("2024-01-01")
DAY_0 = day_number(START.date())


def school(sizes=(40, 25), weeks=6, seed=0):
    """Simulated courses c0, c1, ... that start on START."""
    frame = pd.DataFrame(simulation.simulate({f"c{n}": size for n, size in enumerate(sizes)}, weeks, seed))
    return frame.assign(time=frame.time - pd.Timestamp(simulation.FIRST_DAY) + START)


def visits(days_of, course="c"):
    """One bare-dated event for each learner and day, with days counted from START."""
    rows = [(course, str(learner), day(n), "access") for learner, days in days_of.items() for n in days]
    return pd.DataFrame(rows, columns=["course_id", "learner_id", "time", "event"])


def everyone(days, size=20, course="c"):
    return visits({f"{course}{learner:02}": days for learner in range(size)}, course)


def day(number):
    return (START + pd.Timedelta(days=number)).date().isoformat()


def activity_of(log, **options):
    with open_history(log, Options(threads=1, **options)) as source:
        (activity,) = source.activity.gather(lambda activity: activity)
        return activity
