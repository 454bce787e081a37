"""A newer roster or work table replaces what it restates, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from stopout.core.days import NEVER
from stopout.core.tables import Table, stack, take
from stopout.people.ids import id_key, name_key, names_agree
from stopout.people.roster import Roster
from stopout.people.work_table import NOBODY, WorkTable, item_key
from stopout.sources.files.preview import plain
from stopout.sources.tables import headings
from stopout.store.tutor_emails import without_former_tutors

_ROLES = {plain(name): "email" for name in headings.EMAIL} | {plain(name): "username" for name in headings.USERNAME}
_FACTS = ("course_ids", "staff", "learner", "enrolled", "withdrawn")


def keys_by_role(roster: Roster) -> Table:
    """A roster's keys under headings that do not depend on the file's own: id, username, email, name and any others."""
    keys: Table = {}
    for place, (heading, cells) in enumerate(zip(roster.key_headings, roster.keys, strict=True)):
        role = _ROLES.get(plain(heading)) or (heading if place or heading == "name" else "id")
        keys[role if role not in keys else f"other {role}"] = cells
    return keys


def some_people(roster: Roster, rows: np.ndarray) -> Roster:
    """Some rows of a roster."""
    return replace(
        roster,
        **{name: getattr(roster, name)[rows] for name in _FACTS},
        keys=tuple(cells[rows] for cells in roster.keys),
        columns=take(roster.columns, rows),
        outcome=None if roster.outcome is None else roster.outcome[rows],
    )


def stacked_rosters(rosters: Sequence[Roster]) -> Roster:
    """Rosters that have no row in common and no outcomes, as one."""

    def stacked(tables: list[Table]) -> Table:
        blanks = [np.full(len(roster.staff), None) for roster in rosters]
        names = dict.fromkeys(name for table in tables for name in table)
        return stack(
            [{name: table.get(name, blank) for name in names} for table, blank in zip(tables, blanks, strict=True)]
        )

    keys = stacked([keys_by_role(roster) for roster in rosters])
    return replace(
        rosters[0],
        **{name: np.concatenate([getattr(roster, name) for roster in rosters]) for name in _FACTS},  # type: ignore[arg-type]
        keys=tuple(keys.values()),
        key_headings=tuple(keys),
        columns=stacked([roster.columns for roster in rosters]),
        label="the platform's roster",
        states_withdrawals=True,
    )


def restated(older: Roster, newer: Roster) -> np.ndarray:
    """For each older row, the newer row about the same person in the same course or in any, or -1."""
    index = defaultdict(list)
    new_people, course_key = list(_people(newer)), cache(lambda course: course and id_key(course))
    for row, (course, person) in enumerate(zip(newer.course_ids.tolist(), new_people, strict=True)):
        for key in person.items():
            index[course_key(course), key].append(row)
    found = np.full(len(older.staff), -1)
    for row, (course, person) in enumerate(zip(older.course_ids.tolist(), _people(older), strict=True)):
        for home, key in ((home, key) for home in (course_key(course), None) for key in person.items()):
            alike = [other for other in index.get((home, key), ()) if _may_be_one(person, new_people[other], key[0])]
            if len(alike) == 1 or (alike and key[0] != "name"):
                found[row] = alike[0]
                break
    return found


def _people(roster: Roster) -> Iterator[dict[str, str]]:
    keys = keys_by_role(roster)
    for row in range(len(roster.staff)):
        yield {role: (name_key if role == "name" else id_key)(cells[row]) for role, cells in keys.items() if cells[row]}


def _may_be_one(one: dict[str, str], other: dict[str, str], shared: str) -> bool:
    """People change names and addresses, but not ids. Yet two numberings can have an id in common."""
    same = [one[role] == other[role] for role in one.keys() & other.keys() - {"name"}]
    if shared == "name":
        return all(same)
    if shared != "id":
        return "id" not in one or one["id"] == other.get("id", one["id"]) or one.get("name") == other.get("name", "")
    names = one.get("name"), other.get("name")
    return sum(same) > 1 or not (names[0] and names[1]) or names_agree(names[0], names[1]) or not one["id"].isdigit()


def merged_rosters(older: Roster, newer: Roster) -> Roster:
    """Both as one. A restated row has the newer cells, and keeps its own in the columns that the newer roster lacks."""
    later = restated(older, newer)
    again = later >= 0
    # A row for any course also holds for courses to come, so it stays beside the rows that it brings up to date.
    absorbed = later[again][older.course_ids[again].astype(bool) == newer.course_ids[later[again]].astype(bool)]
    added = np.setdiff1d(np.arange(len(newer.staff)), absorbed)

    def joined(old: np.ndarray | None, new: np.ndarray | None, stated: bool = True, blank: object = None) -> np.ndarray:
        cells = np.full(len(later), blank, object) if old is None else old.copy()
        if new is not None and stated:
            cells[again] = new[later[again]]
        return np.append(cells, np.full(len(added), blank, object) if new is None else new[added])

    old_keys, new_keys = keys_by_role(older), keys_by_role(newer)
    roles = sorted(old_keys | new_keys, key=lambda role: (role == "name", role != "id"))
    spelled = {plain(name): name for name in older.columns}
    columns = {spelled.get(plain(name), name): cells for name, cells in newer.columns.items()}
    cells = {name: joined(older.columns.get(name), columns.get(name)) for name in older.columns | columns}
    gives_roles, has_outcomes = (newer.staff | newer.learner).any(), (older.outcome, newer.outcome)
    return Roster(
        course_ids=joined(older.course_ids, newer.course_ids, stated=False),
        keys=tuple(joined(old_keys.get(role), new_keys.get(role)) for role in roles),
        columns=without_former_tutors(cells, older, newer),
        staff=joined(older.staff, newer.staff, gives_roles),
        learner=joined(older.learner, newer.learner, gives_roles),
        enrolled=joined(older.enrolled, newer.enrolled, not np.isnat(newer.enrolled).all()),
        withdrawn=joined(older.withdrawn, newer.withdrawn, newer.states_withdrawals),
        key_headings=tuple(roles),
        label=newer.label if again.all() else "the home's roster",
        own_ids=older.own_ids or newer.own_ids,
        outcome=None if all(each is None for each in has_outcomes) else joined(*has_outcomes, blank=""),
        states_withdrawals=older.states_withdrawals or newer.states_withdrawals,
    )


def some_work(table: WorkTable, rows: np.ndarray) -> WorkTable:
    """Some rows of a work table, without the people, items and courses that only the other rows had."""
    kept, lists = take(table.rows, rows), {}
    for name, values in (("course", table.courses), ("item", table.items)):
        used, kept[name] = np.unique(kept[name], return_inverse=True)
        lists[name] = [values[place] for place in used.tolist()]
    people = np.setdiff1d(kept["person"], [NOBODY])
    kept["person"] = np.where(kept["person"] == NOBODY, NOBODY, np.searchsorted(people, kept["person"]))
    return replace(
        table, courses=lists["course"], items=lists["item"], people=some_people(table.people, people), rows=kept
    )


def superseded_work(older: WorkTable, newer: WorkTable) -> tuple[WorkTable, WorkTable]:
    """The older table without the rows that the newer restates, and the newer with their cells in columns it lacks."""
    if older.report != newer.report:
        return older, newer
    # Either table may have a person twice, so each goes by the first of the newer rows that is theirs.
    selves = restated(newer.people, newer.people)
    person = restated(older.people, newer.people)
    place = {key: row for row, key in enumerate(_row_keys(newer, selves))}
    old_keys = _row_keys(older, np.where(person < 0, NOBODY - 1, person))
    later = np.array([place.get(key, -1) for key in old_keys], int)
    again, rows = later >= 0, dict(newer.rows)
    personal = rows["person"] != NOBODY
    for name in ("due", "submitted", "marked", "weight", "score"):
        is_blank = np.isnan(rows[name]) | (rows[name] == NEVER)
        lacking = np.where(personal, is_blank[personal].all(), is_blank)
        rows[name] = rows[name].copy()
        carried = np.flatnonzero(again & lacking[later])[::-1] if again.any() else later[:0]
        rows[name][later[carried]] = older.rows[name][carried]
    return some_work(older, ~again), replace(newer, rows=rows)


def _row_keys(table: WorkTable, person: np.ndarray) -> Iterator[tuple]:
    courses = np.array([course and id_key(course) for course in table.courses], object)[table.rows["course"]]
    items = np.array([item_key(item) for item in table.items], object)[table.rows["item"]]
    return zip(courses, items, np.append(person, NOBODY)[table.rows["person"]].tolist(), strict=True)
