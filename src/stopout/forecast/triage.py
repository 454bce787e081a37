"""What to do about a forecast: whom to contact, who is new to the list or back in the course, and what to try."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.activity.days import WEEK
from stopout.forecast.forecast import Forecast
from stopout.forecast.learner_kinds import LEARNER_KINDS, came_back, kinds_of
from stopout.forecast.shortlist import LEAST_RISK, open_to_contact, put_forward
from stopout.outputs import Table
from stopout.tables import positions, take

HIGH_RISK = 0.5
BANDS = ("", "low", "medium", "high")


@dataclass(frozen=True)
class Triage:
    top: int | None
    next_steps: Mapping[str, str]
    learners: Table
    """Row for row with the forecast's. `course`, `band` and `kind` are positions in its courses, BANDS and
    LEARNER_KINDS."""
    past: Table | None
    """The forecast's earlier lists, with `course`, `flagged`, and `list`, which numbers each course's weeks."""

    def columns(self) -> Table:
        """As at_risk.csv has them."""
        learners = self.learners
        return {
            "band": np.array(BANDS, object)[learners["band"]],
            **{name: learners[name] for name in ("flagged", "newly_at_risk", "came_back")},
            "kind": np.array(list(LEARNER_KINDS), object)[learners["kind"]],
            "next_step": np.array([self.next_steps[name] for name in LEARNER_KINDS], object)[learners["kind"]],
        }


def triage(forecast: Forecast, top: int | None, next_steps: Mapping[str, str]) -> Triage:
    learners = forecast.learners
    course = positions(learners["course_id"], forecast.courses["course_id"])
    flagged, past = flag(learners, course, top), _past_lists(forecast, top)
    table = {
        "course": course,
        "band": bands(learners["risk"]),
        "flagged": flagged,
        "newly_at_risk": _newly_flagged(forecast, course, flagged, past),
        "came_back": came_back(learners),
        "kind": kinds_of(learners, course),
    }
    return Triage(top, next_steps, table, past)


def flag(learners: Table, course: np.ndarray, top: int | None) -> np.ndarray:
    """Whom to contact: the first of each course's active learners who have neither finished nor withdrawn."""
    return put_forward(course, learners, (learners["days_absent"] < WEEK) & open_to_contact(learners), top)


def bands(risk: np.ndarray) -> np.ndarray:
    """Judged on the whole percentage that people see.

    >>> [BANDS[band] for band in bands(np.array([np.nan, 0.09, 0.1, 0.496]))]
    ['', 'low', 'medium', 'high']
    """
    return np.where(np.isnan(risk), 0, np.digitize(risk.round(2), (0, LEAST_RISK, HIGH_RISK)))


def _past_lists(forecast: Forecast, top: int | None) -> Table | None:
    past, courses = forecast.past, forecast.courses["course_id"]
    if past is None:
        return None
    course = positions(past["course_id"], courses)
    weeks_ago = (np.datetime64(forecast.as_of) - past["as_of"]).astype(np.int64) // WEEK
    group = (weeks_ago - 1) * len(courses) + course
    return past | {"course": course, "list": group, "flagged": flag(past, group, top)}


def _newly_flagged(forecast: Forecast, course: np.ndarray, flagged: np.ndarray, past: Table | None) -> np.ndarray:
    """Where a course had no list last week, everyone would be new, which tells nothing: nobody is marked."""
    newly = np.zeros(len(flagged), bool)
    if past is not None:
        last_week = past["list"] < len(forecast.courses["course_id"])
        before = take(past, np.flatnonzero(last_week & past["flagged"]))
        known = set(zip(before["course_id"], before["learner_id"], strict=True))
        rows = np.flatnonzero(flagged & np.isin(course, past["course"][last_week]))
        keys = zip(forecast.learners["course_id"][rows], forecast.learners["learner_id"][rows], strict=True)
        newly[rows] = [key not in known for key in keys]
    return newly
