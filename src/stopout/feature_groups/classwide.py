"""How the whole class is doing, and what its schedule holds."""

import numpy as np

from stopout.activity.timeline import lagged
from stopout.core.days import WEEK, day_number
from stopout.feature_groups.group import FeatureGroup, Features
from stopout.feature_groups.habits import MONTH
from stopout.feature_groups.learner_days import LearnerDays


def class_state(rows: LearnerDays) -> Features:
    """The course's age, and the class's activity, retention and trend."""
    timeline, age = rows.snapshot.timeline, rows.snapshot.age
    active, before = timeline.active, lagged(timeline.active, WEEK)
    visits = timeline.trailing(timeline.present, WEEK)
    usual_visits = timeline.trailing(timeline.present, MONTH) / np.clip((age + 1) / WEEK, 1, 4)
    daily = {
        "course_age": age,
        "class_active_share": active / np.maximum(timeline.so_far(timeline.newcomers), 1),
        "class_stayed": (timeline.stayed + 1) / (before + 2),
        "class_stayed_month": (timeline.trailing(timeline.stayed, MONTH) + 1) / (timeline.trailing(before, MONTH) + 2),
        "class_active_days": (visits + 1) / (active + 1),
        "class_trend": np.log((visits + 3) / (usual_visits + 3)),
        "class_last_days": (timeline.trailing(timeline.present, 3) + 1) / (visits + 2),
        "class_newcomers": timeline.trailing(timeline.newcomers, WEEK) / (active + 1),
    }
    for name, values in daily.items():
        yield name, values[rows.slot]


def schedule(rows: LearnerDays) -> Features:
    """Deadlines, breaks and the end of the course. All zero where no schedule is known."""
    timeline = rows.snapshot.timeline
    due, just_due, off, ending = np.zeros((4, len(timeline.day)), np.float32)
    for number, course in enumerate(rows.activity.courses):
        if plan := rows.snapshot.schedules.get(course):
            slots = timeline.slots_of(number)
            day = timeline.day[slots]
            for deadline in map(day_number, set(plan.deadlines)):
                due[slots] = np.maximum(
                    due[slots], (day < deadline) * np.clip((day + 2 * WEEK - deadline) / WEEK, 0, 1)
                )
                just_due[slots] = np.maximum(just_due[slots], (deadline <= day) & (day < deadline + WEEK))
            for first, last in plan.breaks:
                off[slots] += (np.minimum(day + WEEK, day_number(last)) - np.maximum(day, day_number(first) - 1)).clip(
                    0
                )
            if plan.end:
                ending[slots] = (day + MONTH - day_number(plan.end)).clip(0, MONTH)
    yield "slump_days", timeline.trailing(rows.snapshot.breaks.excused, WEEK)[rows.slot]
    yield "deadline_ahead", due[rows.slot]
    yield "deadline_passed", just_due[rows.slot]
    yield "break_days_ahead", off[rows.slot].clip(max=WEEK)
    yield "end_is_near", ending[rows.slot]


CLASS = FeatureGroup("class", class_state, skips_breaks=True)
SCHEDULE = FeatureGroup("schedule", schedule)
