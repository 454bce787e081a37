"""Keeping the home's learners, and their tutors, in step with the log and the roster."""

import json
from collections.abc import Collection
from functools import cache
from itertools import repeat

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from stopout.core.tables import Table, coded, groups, look_up, numbered, stack, take
from stopout.people.register import Roll
from stopout.people.search import search_text
from stopout.people.tutors import tutor_names
from stopout.store.bulk import insert, select
from stopout.store.models import Learner
from stopout.store.tutors import tutor_named

Tutoring = Learner.tutors.through


def on_roll(roll: Roll, courses: Collection[str] | None = None) -> tuple[Table, Table]:
    """The `course_id` and `learner_id` of those enrolled in `courses` (default: all), and their roster's columns."""
    # A roster's row that names no course belongs to the home's only course, and not to the only one asked for.
    seen, absent = roll.seen & roll.learner, roll.never_came(roll.census.courses.tolist())
    if courses is not None:
        is_wanted = set(courses).__contains__
        seen &= np.fromiter(map(is_wanted, roll.census.courses), bool)[roll.census.people["course"]]
        absent = take(absent, np.fromiter(map(is_wanted, absent["course_id"]), bool))
    came = {"course_id": roll.census.course_ids[seen], "learner_id": roll.census.people["learner_id"][seen]}
    came |= roll.columns(came["course_id"], came["learner_id"])
    names = came.get("name", np.full(seen.sum(), None))
    came["name"] = np.where(names.astype(bool), names, roll.names[seen])
    about = stack([came, {name: absent.get(name, np.full(len(absent["course_id"]), None)) for name in came}])
    return {name: about.pop(name) for name in ("course_id", "learner_id")}, about


def keep_learners(learners: Table, about: Table, *, describe: bool = True) -> np.ndarray:
    """Each learner's primary key. New ones are added, and with `describe` all get the roster's cells and tutors.

    Give whole courses. No other course is read, and only rows that have changed are written.
    """
    pks, described = np.zeros(len(learners["course_id"]), np.int64), np.zeros(len(learners["course_id"]), bool)
    course_ids, course = coded(learners["course_id"])
    for number, rows in groups(course):
        wanted = {"learner_id": learners["learner_id"][rows]} | _descriptions(take(about, rows), len(rows))
        pks[rows], described[rows] = _keep_course(course_ids[number], wanted, describe)
    tutor_cells = about.get("tutor", np.full(len(pks), None))
    _set_tutors(Learner.objects.filter(course_id__in=course_ids), pks[described], tutor_cells[described])
    return pks


def _descriptions(about: Table, count: int) -> Table:
    """The roster's cells as the columns of `Learner`."""
    table = {name: about.get(name, np.full(count, None)) for name in ("name", "email", "group")}
    table = {name: np.where(cells.astype(bool), cells, "") for name, cells in table.items()}
    others = {name: cells.tolist() for name, cells in about.items() if name not in ("name", "email", "tutor")}
    as_json = cache(lambda *cells: json.dumps({name: cell for name, cell in zip(others, cells, strict=True) if cell}))
    return table | {"about": np.array(list(map(as_json, *others.values())) if others else ["{}"] * count, object)}


def _keep_course(course_id: str, wanted: Table, describe: bool) -> tuple[np.ndarray, np.ndarray]:
    """The primary keys of one course's learners, and which of them are now as `wanted`."""
    in_course = Learner.objects.filter(course_id=course_id)
    kept = select(in_course, pk=("pk", int), **{name: (name, object) for name in wanted})
    row = look_up(wanted["learner_id"], numbered(kept["learner_id"]))
    if describe:
        _follow_new_ids(wanted, kept, row)
    known, changed, pks = row >= 0, row < 0, np.append(kept["pk"], 0)[row]
    if describe:
        changed[known] = np.any([wanted[name][known] != kept[name][row[known]] for name in wanted], axis=0)
    _write(course_id, take(wanted, changed))
    if not known.all():
        added = select(in_course.filter(pk__gt=kept["pk"].max(initial=0)), pk=("pk", int), id=("learner_id", object))
        pks[~known] = added["pk"][look_up(wanted["learner_id"][~known], numbered(added["id"]))]
    return pks, describe | ~known


def _follow_new_ids(wanted: Table, kept: Table, row: np.ndarray) -> None:
    """Someone who went by their address or name until the log showed their id keeps their `row`, contacts and lists."""
    vanished = {kept["learner_id"][each]: each for each in np.setdiff1d(np.arange(len(kept["pk"])), row, True)}
    for new in np.flatnonzero(row < 0) if vanished else ():
        if former := [wanted[name][new] for name in ("email", "name") if wanted[name][new] in vanished]:
            row[new] = vanished.pop(former[0])
            Learner.objects.filter(pk=kept["pk"][row[new]]).update(learner_id=wanted["learner_id"][new])


def _write(course_id: str, learners: Table) -> None:
    """Add these learners, or describe them afresh."""
    texts = map("{} {} {}".format, learners["learner_id"], learners["name"], learners["email"])
    learners = learners | {"search": np.array(list(map(search_text, texts)), object)}
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in learners if name != "learner_id")
    at_first = {"course_id": course_id, "reassigned": 0, "excused": 0, "work": "[]"}
    learners |= {name: np.full(len(learners["search"]), cell, object) for name, cell in at_first.items()}
    insert(Learner, learners, f"on conflict (course_id, learner_id) do update set {updates}")


def _set_tutors(in_courses: QuerySet[Learner], pks: np.ndarray, cells: np.ndarray) -> None:
    """Give learners the tutors in the roster's `cells`, unless a person has chosen theirs."""
    if not cells.any() and not Tutoring.objects.exists():
        return
    tutors_in = cache(lambda cell: {tutor_named(name).pk for name in tutor_names(cell)})
    following = set(pks.tolist()) - set(in_courses.filter(reassigned=True).values_list("pk", flat=True))
    pairs = zip(pks.tolist(), cells.tolist(), strict=True)
    wanted = {(pk, tutor) for pk, cell in pairs if pk in following for tutor in tutors_in(cell)}
    links = Tutoring.objects.filter(learner__in=in_courses).values_list("pk", "learner", "tutor")
    held = {(learner, tutor): pk for pk, learner, tutor in links}
    stale = [pk for pair, pk in held.items() if pair[0] in following and pair not in wanted]
    with connection.cursor() as cursor:
        cursor.executemany(f"delete from {Tutoring._meta.db_table} where id = %s", [(pk,) for pk in stale])
    learner, tutor = np.array(sorted(wanted - held.keys()), np.int64).reshape(-1, 2).T
    insert(Tutoring, {"learner_id": learner, "tutor_id": tutor})


def current_tutors(course_ids: list[str], pks: np.ndarray) -> list[tuple[str, ...]]:
    """The names of the tutors of each of these learners, who are in these courses."""
    names: dict[int, tuple[str, ...]] = {}
    links = Tutoring.objects.filter(learner__course_id__in=course_ids).order_by("tutor__key")
    for learner, name in links.values_list("learner", "tutor__name"):
        names[learner] = (*names.get(learner, ()), name)
    return list(map(names.get, pks.tolist(), repeat(())))
