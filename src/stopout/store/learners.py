"""Keeping the home's learners, and their tutors, in step with the log and the roster."""

import json
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from django.db import connection, models

from stopout.core.tables import Table, stack
from stopout.people.register import Roll
from stopout.people.search import search_text
from stopout.people.tutors import tutor_names
from stopout.store.models import Learner
from stopout.store.tutors import tutor_named

_DESCRIBED = ("name", "email", "group")
Tutoring = Learner.tutors.through


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence], on_conflict: str = "") -> None:
    """Insert many rows. Making a model instance of each would hold up everyone else's writes several times longer."""
    names, marks = ", ".join(f'"{name}"' for name in columns), ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(f"insert into {model._meta.db_table} ({names}) values ({marks}) {on_conflict}", list(rows))


def on_roll(roll: Roll) -> tuple[Table, Table]:
    """The `course_id` and `learner_id` of everyone who is enrolled in any course, and the roster's columns for them."""
    seen, absent = roll.seen & roll.learner, roll.never_came(roll.census.courses.tolist())
    came = {"course_id": roll.census.course_ids[seen], "learner_id": roll.census.people["learner_id"][seen]}
    came |= roll.columns(came["course_id"], came["learner_id"])
    names = came.get("name", np.full(seen.sum(), None))
    came["name"] = np.where(names.astype(bool), names, roll.names[seen])
    about = stack([came, {name: absent.get(name, np.full(len(absent["course_id"]), None)) for name in came}])
    return {name: about.pop(name) for name in ("course_id", "learner_id")}, about


def keep_learners(learners: Table, about: Table, *, describe: bool = True) -> np.ndarray:
    """Each learner's primary key. New ones are added, and with `describe` all get the roster's cells and tutors."""
    keys = list(zip(learners["course_id"].tolist(), learners["learner_id"].tolist(), strict=True))
    known = _primary_keys()
    cells = [{name: column[row] for name, column in about.items() if column[row]} for row in range(len(keys))]
    if describe:
        _follow_new_ids(keys, cells, known)
    rows = [row for row, key in enumerate(keys) if describe or key not in known]
    columns = (*_DESCRIBED, "search", "about")
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in columns)
    insert(
        Learner,
        ("course_id", "learner_id", *columns, "reassigned", "excused", "work"),
        ((*keys[row], *_description(keys[row][1], cells[row]), False, False, "[]") for row in rows),
        f"on conflict (course_id, learner_id) do update set {updates}",
    )
    known = _primary_keys()
    _set_tutors({known[keys[row]]: cells[row].get("tutor") for row in rows})
    return np.array([known[key] for key in keys], np.int64)


def _primary_keys() -> dict[tuple[str, str], int]:
    return {(course, id): pk for pk, course, id in Learner.objects.values_list("pk", "course_id", "learner_id")}


def _description(learner_id: str, cells: dict[str, str]) -> tuple[str, ...]:
    name, email, group = (cells.get(column, "") for column in _DESCRIBED)
    others = {column: cell for column, cell in cells.items() if column not in ("name", "email", "tutor")}
    return name, email, group, search_text(f"{learner_id} {name} {email}"), json.dumps(others)


def _follow_new_ids(
    keys: list[tuple[str, str]], cells: list[dict[str, str]], known: dict[tuple[str, str], int]
) -> None:
    """Someone who went by their address or name until the log showed their id keeps their contacts and lists."""
    vanished = known.keys() - set(keys)
    for (course, learner_id), own in zip(keys, cells, strict=True) if vanished else ():
        former = [(course, own.get(name, "")) for name in ("email", "name") if (course, own.get(name)) in vanished]
        if former and (course, learner_id) not in known:
            vanished.remove(former[0])
            Learner.objects.filter(pk=known[former[0]]).update(learner_id=learner_id)


def _set_tutors(cell_of: dict[int, str | None]) -> None:
    tutors_in = cache(lambda cell: {tutor_named(name).pk for name in tutor_names(cell)})
    following = cell_of.keys() - set(Learner.objects.filter(reassigned=True).values_list("pk", flat=True))
    wanted = {(pk, tutor) for pk, cell in cell_of.items() if pk in following for tutor in tutors_in(cell)}
    held = {(learner, tutor): pk for pk, learner, tutor in Tutoring.objects.values_list("pk", "learner", "tutor")}
    stale = [pk for pair, pk in held.items() if pair[0] in following and pair not in wanted]
    with connection.cursor() as cursor:
        cursor.executemany(f"delete from {Tutoring._meta.db_table} where id = %s", [(pk,) for pk in stale])
    insert(Tutoring, ("learner_id", "tutor_id"), sorted(wanted - held.keys()))


def current_tutors(pks: np.ndarray) -> list[tuple[str, ...]]:
    """The names of each of these learners' tutors."""
    names: dict[int, tuple[str, ...]] = dict.fromkeys(pks.tolist(), ())
    for learner, name in Tutoring.objects.order_by("tutor__key").values_list("learner", "tutor__name"):
        if learner in names:
            names[learner] += (name,)
    return [names[pk] for pk in pks.tolist()]
