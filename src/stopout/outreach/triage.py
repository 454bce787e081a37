"""What to do about a forecast: whom to contact, who is new to the list or back in the course, and what to try."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopout.core.tables import Table, positions
from stopout.outreach.forecast import Forecast
from stopout.outreach.learner_kinds import LEARNER_KINDS, came_back, kinds_of
from stopout.outreach.shortlist import LEAST_RISK, flag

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
    """The lists of the last weeks."""

    def columns(self) -> Table:
        """As at_risk.csv has them."""
        learners = self.learners
        return {
            "band": np.array(BANDS, object)[learners["band"]],
            **{name: learners[name] for name in ("flagged", "newly_at_risk", "came_back")},
            "kind": np.array(list(LEARNER_KINDS), object)[learners["kind"]],
            "next_step": np.array([self.next_steps[name] for name in LEARNER_KINDS], object)[learners["kind"]],
        }


def triage(forecast: Forecast, past: Table | None, top: int | None, next_steps: Mapping[str, str]) -> Triage:
    learners = forecast.learners
    course = positions(learners["course_id"], forecast.courses["course_id"])
    flagged = flag(learners, course, top)
    table = {
        "course": course,
        "band": bands(learners["risk"]),
        "flagged": flagged,
        "newly_at_risk": _newly_flagged(course, flagged, past),
        "came_back": came_back(learners),
        "kind": kinds_of(learners, course, forecast.courses["unnamed_work"]),
    }
    return Triage(top, next_steps, table, past)


def bands(risk: np.ndarray) -> np.ndarray:
    """Judged on the whole percentage that people see.

    >>> [BANDS[band] for band in bands(np.array([np.nan, 0.09, 0.1, 0.496]))]
    ['', 'low', 'medium', 'high']
    """
    return np.where(np.isnan(risk), 0, np.digitize(risk.round(2), (0, LEAST_RISK, HIGH_RISK)))


def _newly_flagged(course: np.ndarray, flagged: np.ndarray, past: Table | None) -> np.ndarray:
    """Where a course had no list last week, everyone would be new, which tells nothing: nobody is marked."""
    if past is None:
        return np.zeros(len(flagged), bool)
    last_week = past["weeks_ago"] == 1
    newly = flagged & np.isin(course, past["course"][last_week])
    newly[past["row"][last_week & past["flagged"]]] = False
    return newly
