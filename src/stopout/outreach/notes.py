"""What a reader of the list should know of how it was made."""

from datetime import date

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table
from stopout.core.words import counted, some

ALARMS_SHOWN = 3
COURSES_NAMED = 30
STALE_DAYS = 2 * WEEK
"""A weekly list that is older than this is no longer about the coming week, or the last."""


def alarms(courses: Table) -> list[str]:
    """The headline, where a class has collapsed."""
    found = [
        f"Most of the class has stopped coming to {name}{alarm}"
        for name, alarm in zip(courses["course_id"], courses["alarm"], strict=True)
        if alarm
    ]
    more = f" So has the class of {counted(len(found) - ALARMS_SHOWN, 'more course')}." * (len(found) > ALARMS_SHOWN)
    advice = " Those days count as absence. If they are a break, or the course is over, give its dates with `courses`."
    return [" ".join(found[:ALARMS_SHOWN]) + more + advice] if found else []


def notes_on_day(as_of: date, later_visits: int) -> list[str]:
    """Stray visits and an old log, for a day that the user did not choose."""
    notes = []
    if later_visits:
        notes.append(f"Not counted: {counted(later_visits, 'stray visit')} dated after the classes' last day.")
    if (age := (date.today() - as_of).days) > STALE_DAYS:
        old = counted(age // 30, "month") if age >= 60 else counted(age // WEEK, "week")
        notes.append(f"The log is {old} old, so this is not the list for this week: export it again for that.")
    return notes


def notes_on_calendar(courses: Table) -> list[str]:
    """Which courses' logs stop early, and whom breaks have excused."""

    def named(rows: np.ndarray, column: str) -> str:
        return some([f"{courses['course_id'][row]} ({courses[column][row]})" for row in np.flatnonzero(rows)])

    notes = []
    if courses["cut_short"].any():
        notes.append(
            f"The log stops early for {named(courses['cut_short'], 'last_seen')}. "
            "If the course or its export ended then, the ranks and risks there are not to be trusted."
        )
    if (inferred := courses["holiday"] != "").any():
        notes.append(
            f"Most of the class was away and then came back in {named(inferred, 'holiday')}. That is taken for a "
            f"holiday, which is no absence, and keeps {counted(courses['excused'][inferred].sum(), 'learner')} active."
        )
    if excused := courses["excused"][~inferred].sum():
        notes.append(f"A declared break is no absence, which keeps {counted(excused, 'learner')} active.")
    return notes


def notes_on_open_courses(courses: Table) -> list[str]:
    """That those who only looked are passed over. It names no course, so that any report can show it."""
    count = courses["open"].sum()
    rule = "those who came on three days or more are put forward first"
    return [f"In {counted(count, 'course')} many only look and leave, so {rule}."] if count else []


def notes_on_left_off(left_off: list[str]) -> list[str]:
    """Which courses are not on the list, and why."""
    return [f"Not running, and so not listed: {some(left_off, COURSES_NAMED)}."] if left_off else []
