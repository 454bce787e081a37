"""Everyone who is enrolled in the running courses, from the scored learners and the roster."""

import numpy as np

from stopout.core.days import is_active
from stopout.core.tables import Table, positions, stack, take
from stopout.outreach.columns import RESERVED, STATUSES
from stopout.outreach.shortlist import open_to_contact
from stopout.people.register import Roll


def list_people(scored: Table, course_ids: np.ndarray, roll: Roll) -> tuple[Table, Table]:
    """The learners in the list's order, and the roster's columns for them.

    Active learners come first, then the lapsed, then those who never came; within those, by course and rank.
    """
    learners = scored | {"withdrawn": roll.withdrawn_among(scored["course_id"], scored["learner_id"])}
    names = learners.pop("name")
    about: Table = {"name": names} if any(names) else {}
    enrolled = roll.columns(scored["course_id"], scored["learner_id"])
    if "name" in about and "name" in enrolled:
        enrolled["name"] = np.where(enrolled["name"].astype(bool), enrolled["name"], names)
    about |= enrolled
    absentees = roll.never_came(course_ids)
    if count := len(absentees["learner_id"]):
        learners = stack([learners, _not_started(learners, absentees)])
        about = stack([about, {name: absentees.get(name, np.full(count, None)) for name in about}])
    status = np.where(
        np.isnan(learners["days_missed"]), STATUSES.index("not_started"), ~is_active(learners["days_missed"])
    )
    learners |= {"course": positions(learners["course_id"], course_ids), "status": np.array(STATUSES, object)[status]}
    course, days_absent = learners["course"], learners["days_absent"]
    learners["rank"] = ranks(course * len(STATUSES) + status, learners.get("score", days_absent), days_absent)
    if "dropout_score" in learners:
        learners |= _dropout_ranking(learners)
    order = np.lexsort((learners["rank"], course, status))
    about = {f"roster_{name}" if name in RESERVED else name: cells for name, cells in about.items()}
    return take(learners, order), take(about, order)


def _not_started(like: Table, absentees: Table) -> Table:
    """Rows for those who never came. They have no scores, and keep their order by id."""
    course = absentees["course_id"]
    table = {
        name: np.full((len(course), *cells.shape[1:]), np.nan if cells.dtype.kind == "f" else 0, cells.dtype)
        for name, cells in like.items()
    }
    table |= {"course_id": course, "learner_id": absentees["learner_id"]}
    return table | {"reasons": np.full(len(course), "enrolled, but not seen in the log", object)}


def _dropout_ranking(learners: Table) -> Table:
    """Someone who has never come is as likely to drop out as any classmate, and gets the course's highest risk.

    Those who have withdrawn or finished are no longer enrolled, and come last.
    """
    course, enrolled, table = learners["course"], open_to_contact(learners), {}
    for name in ("dropout_score", "dropout_risk"):
        highest = np.full(course.max() + 1, np.nan)
        np.fmax.at(highest, course, learners[name])
        table[name] = np.where(np.isnan(learners["days_absent"]), highest[course], learners[name])
    scores = np.where(enrolled, table["dropout_score"], -np.inf)
    return table | {"dropout_rank": ranks(course, scores, np.nan_to_num(learners["days_absent"], nan=np.inf))}


def ranks(group: np.ndarray, scores: np.ndarray, days_absent: np.ndarray) -> np.ndarray:
    """From 1 within each group, the highest score first. Ties go to the longer absent, then to the earlier row."""
    # NumPy sorts narrow integers by their digits, which is quicker.
    order = np.lexsort((-days_absent, -scores, group.astype(np.min_scalar_type(group.max(initial=0)))))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order]) + 1
    return rank
