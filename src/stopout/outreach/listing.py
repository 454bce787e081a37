"""The rows of at_risk.csv, from scored learners and the roster."""

import numpy as np

from stopout.core.days import WEEK
from stopout.core.tables import Table, stack, take
from stopout.people.register import Roll

STATUSES = np.array(["active", "lapsed", "not_started"], object)
RESERVED = (
    *("status", "rank", "risk", "days_absent", "reasons", "last_seen", "finished", "withdrawn"),
    *("band", "flagged", "newly_at_risk", "came_back", "kind", "next_step", "alias", "report"),
)


def list_people(scored: Table, courses: np.ndarray, standing: Roll) -> tuple[Table, Table]:
    """The learners in the list's order, and the roster's columns for them.

    Active learners come first, then the lapsed, then those who never came; within those, by course and rank.
    """
    learners = scored | {
        "status": (scored["days_missed"] >= WEEK).astype(np.int8),
        "days_absent": scored["days_absent"].astype(float),
        "days_missed": scored["days_missed"].astype(float),
        "withdrawn": standing.withdrawn_among(scored["course_id"], scored["learner_id"]),
    }
    names = learners.pop("name")
    about: Table = {"name": names} if any(names) else {}
    enrolled = standing.columns(scored["course_id"], scored["learner_id"])
    if "name" in about and "name" in enrolled:
        enrolled["name"] = np.where(enrolled["name"].astype(bool), enrolled["name"], names)
    about |= enrolled
    absentees = standing.never_came(courses)
    if count := len(absentees["learner_id"]):
        learners = stack([learners, _not_started(learners, absentees)])
        about = stack([about, {name: absentees.get(name, np.full(count, None)) for name in about}])
    place = {course: number for number, course in enumerate(courses)}
    course = np.fromiter(map(place.__getitem__, learners["course_id"].tolist()), np.int64)
    order = np.lexsort((learners["rank"], course, learners["status"]))
    learners = take(learners, order)
    learners["status"] = STATUSES[learners["status"]]
    return learners, {f"roster_{name}" if name in RESERVED else name: cells[order] for name, cells in about.items()}


def _not_started(like: Table, absentees: Table) -> Table:
    """There is nothing to score them on, so they are ranked by id."""
    course = absentees["course_id"]
    table = {name: np.zeros((len(course), *column.shape[1:]), column.dtype) for name, column in like.items()}
    table |= {"course_id": course, "learner_id": absentees["learner_id"]}
    table["rank"] = np.arange(len(course)) - np.searchsorted(course, course) + 1
    table["status"][:] = 2
    table["risk"][:] = table["score"][:] = table["days_absent"][:] = table["days_missed"][:] = np.nan
    if "reason_text" in table:
        table["reason_text"][:] = ""
        table["reason_text"][:, 0] = "enrolled, but not seen in the log"
    return table
