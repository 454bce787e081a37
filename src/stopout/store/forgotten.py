"""What a home has been told to forget, and taking that out of rows and tables, whether kept or newly added."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from uuid import uuid4

import duckdb
import numpy as np

from stopout.core.days import NEVER, day_number
from stopout.core.tables import coded
from stopout.engine.sql import literal
from stopout.people.ids import id_key, name_key
from stopout.people.roster import Roster
from stopout.people.work_table import NOBODY, WorkTable
from stopout.sources.files.preview import plain
from stopout.store.kept_log import COURSES, LOG, WORK, Kept
from stopout.store.models import Forgotten, School
from stopout.store.superseding import keys_by_role, some_people, some_work

ANY = ""
"""In place of a course, every course. In place of a person, the whole course."""
ITEM_COLUMNS = ("object", "work", "title")
"""The columns of event rows that name an item."""


@dataclass
class Erasures:
    """Keyed digests of the forgotten learners and courses, and the day before which all is forgotten."""

    secret: str
    digests: set[str]
    before: date | None

    @classmethod
    def of_home(cls) -> "Erasures":
        """Those of the open home."""
        school = School.objects.get()
        return cls(school.secret, set(Forgotten.objects.values_list("digest", flat=True)), school.forgotten_before)

    def save(self) -> None:
        """Make them the open home's."""
        Forgotten.objects.bulk_create([Forgotten(digest=digest) for digest in self.digests], ignore_conflicts=True)
        School.objects.update(forgotten_before=self.before)

    def _digest(self, course: str, person: str) -> str:
        key = name_key(person) if " " in person else id_key(person)
        return hmac.digest(self.secret.encode(), f"{id_key(course)}\n{key}".encode(), "sha256").hex()

    def add(self, course: str, person: str = ANY) -> None:
        """Forget a course, or someone in it by an id, address or name."""
        self.digests.add(self._digest(course, person))

    def add_row(self, roster: Roster, row: int) -> None:
        """Forget a row of a table of people. That bars no row of a log, whose ids may be another numbering."""
        for mark in _marks(roster, row):
            self.add(roster.course_ids[row] or ANY, mark)

    def add_item(self, name: str) -> None:
        """Forget the name of an item, such as a learner's own page. Others' visits to it stay, under a digest."""
        self.digests.add(self._item_digest(name))

    def _item_digest(self, name: str) -> str:
        return hmac.digest(self.secret.encode(), f"\0{name}".encode(), "sha256").hex()

    def covers(self, course: str | None, person: str | None = None) -> bool:
        """Whether the course is forgotten, or that person in it."""
        asked = ((course or ANY, ANY), (course or ANY, person or ANY), (ANY, person or ANY))
        return bool(self.digests) and any(self._digest(*pair) in self.digests for pair in asked)

    def rows_left(self, db: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        """The event rows that are not forgotten."""
        if self.before:
            rows = rows.filter(f"time >= date '{self.before.isoformat()}'")
        if not self.digests:
            return rows
        who = ("coalesce(course_id, '')", "coalesce(learner_id, name, '')", "coalesce(extended, '')")
        found = rows.project(", ".join(who)).distinct().fetchall()
        gone = [each for each in found if self.covers(*each[:2]) or (each[2] and self.covers(each[0], each[2]))]
        table = f"gone_{uuid4().hex}"
        columns = ", ".join(f"unnest(?::varchar[]) as {name}" for name in "abc")
        db.execute(f"create table {table} as select {columns}", [[each[at] for each in gone] for at in range(3)])
        rows = rows.join(db.table(table), f"a = {who[0]} and b = {who[1]} and c = {who[2]}", "anti")
        names = [name for (name,) in item_names(rows).fetchall() if self._item_digest(name) in self.digests]
        if not names:
            return rows
        barred = ", ".join(map(literal, names))
        cleaned = ", ".join(f"if({each} in ({barred}), md5({each}), {each}) as {each}" for each in ITEM_COLUMNS)
        return rows.project(f"* replace ({cleaned})")

    def people_left(self, roster: Roster) -> np.ndarray:
        """Whether each row of a table of people stays. Names and numbers are shared, so they count only if first."""
        left, covers, first = np.ones(len(roster.staff), bool), cache(self.covers), np.ones(len(roster.staff), bool)
        for role, cells in keys_by_role(roster).items() if self.digests else ():
            for row, (course, cell) in enumerate(zip(roster.course_ids.tolist(), cells.tolist(), strict=True)):
                telling = cell and (first[row] or not (role == "name" or cell.isdigit()))
                left[row] &= not covers(course, cell if telling else None)
            first &= ~cells.astype(bool)
        for row in np.flatnonzero(left).tolist() if self.digests else ():
            left[row] = not any(
                self._digest(roster.course_ids[row] or ANY, m) in self.digests for m in _marks(roster, row)
            )
        return left

    def _work_left(self, table: WorkTable) -> np.ndarray:
        rows = table.rows
        left = np.append(self.people_left(table.people), True)[rows["person"]]
        left &= ~np.array([self.covers(course) for course in table.courses], bool)[rows["course"]]
        if self.before:
            # An item goes whole: without its submissions, everyone would seem to have missed it.
            item = coded(rows["course"] * len(table.items) + rows["item"])[1]
            own = np.where(rows["person"] == NOBODY, NEVER, np.minimum(rows["submitted"], rows["marked"]))
            due, begun = np.full((2, len(item)), NEVER)
            np.minimum.at(due, item, rows["due"])
            np.minimum.at(begun, item, own)
            left &= np.minimum(due, begun)[item] >= day_number(self.before)
            left &= table.downloaded >= day_number(self.before)
        return left

    def applied(self, sources: Sequence[Kept]) -> list[Kept]:
        """The sources without what is forgotten. The rows of a log's file are for `rows_left`."""
        changed = (replace(source, content=self._content_left(source), pk=None) for source in sources)
        return [source for source in changed if source.content]

    def _content_left(self, source: Kept) -> dict:
        content, covers = source.content, cache(self.covers)
        if source.kind in (LOG, COURSES):
            content = content | {"schedules": {k: v for k, v in content["schedules"].items() if not covers(k)}}
        if source.kind == LOG:
            first = day_number(self.before) if self.before else -NEVER
            return content | {
                "course_aliases": {k: v for k, v in content["course_aliases"].items() if not covers(v)},
                "pulled_to": {k: v for k, v in content.get("pulled_to", {}).items() if not covers(k)},
                "courses_named_by_file": [name for name in content["courses_named_by_file"] if not covers(name)],
                "unnamed_work": [each for each in content["unnamed_work"] if not covers(each[1]) and each[3] >= first],
            }
        if source.kind == COURSES:
            listed = [name for name in content["listed"] if not covers(name)]
            return content | {"listed": listed} if listed else {}
        if "names" in content:
            content = content | {"names": {k: v for k, v in content["names"].items() if not covers(v)}}
        table = content["table"]
        left = self._work_left(table) if source.kind == WORK else self.people_left(table)
        if not left.any():
            return {}
        return (
            content
            if left.all()
            else content | {"table": (some_work if source.kind == WORK else some_people)(table, left)}
        )


def item_names(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Each name of an item in some event rows, as the column `item`."""
    columns = ", ".join(ITEM_COLUMNS)
    return (
        rows.project(columns).distinct().project(f"unnest([{columns}]) as item").filter("item is not null").distinct()
    )


def _marks(roster: Roster, row: int) -> list[str]:
    """What tells a row in any table: all its keys together, and each under a heading that says which key it is."""
    keys = {heading: cells[row] for heading, cells in zip(roster.key_headings, roster.keys, strict=True) if cells[row]}
    headed = [f"{plain(heading)}={cell}" for heading, cell in keys.items() if plain(heading) not in ("id", "name")]
    return ["row=" + "=".join(sorted(keys.values())), *headed]
