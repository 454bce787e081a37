"""Who is enrolled, and matching them to the learners of a log. Nothing here reaches a model."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from stopout.outputs import Table

ABSENT = -1
AMBIGUOUS = -2


@dataclass(frozen=True, eq=False)
class Roster:
    """Columns of one length, with a row for each enrolment."""

    course_ids: np.ndarray
    """None where a row holds for any course."""
    keys: tuple[np.ndarray, ...]
    """What a learner may go by, the surest first: id, username, email, name."""
    columns: Table
    """What to show beside a learner. `name`, `email`, `tutor` and `group` have those names where they are present."""
    staff: np.ndarray
    enrolled: np.ndarray
    """The day of enrolment, or NaT."""
    withdrawn: np.ndarray
    """The day of withdrawal, or NaT. An undated withdrawal is on the earliest day there is."""
    learner: np.ndarray
    """Whether the row gives a learner's role. A row with no role is neither this nor `staff`."""
    key_headings: tuple[str, ...]
    """What the file calls each of `keys`."""
    label: str
    """The file, for messages."""
    own_ids: bool = False
    """Whether the first key is, by its heading, the platform's own id."""

    def join(self, course_ids: np.ndarray, learner_ids: np.ndarray, names: np.ndarray | None, as_of: date) -> "Joined":
        """Find each learner's row: by the log's id, else by its name; exactly, else whatever the case.

        A key that two people share matches neither, and no row goes to a second learner of one course.
        """
        day = np.datetime64(as_of, "D")
        # Of a person's several rows, the enrolment that stands on the day is the one that counts.
        standing = np.lexsort((self.withdrawn <= day, ~self.staff, self.enrolled > day)).tolist()
        courses, people = course_ids.tolist(), self._people()
        rows = [ABSENT] * len(courses)
        waiting = list(range(len(courses)))
        taken: set[tuple[str, object]] = set()
        by_id = [(learner_ids, column, spell) for spell in (str, _fold) for column in self.keys]
        by_name = [(names, column, _fold) for column in self.keys if names is not None]
        for given, column, spell in by_id + by_name:
            if not waiting:
                break
            index: dict[tuple[str | None, str], int] = {}
            keys, homes = column.tolist(), self.course_ids.tolist()
            for row in standing:
                if keys[row]:
                    key = (homes[row] and homes[row].casefold(), spell(keys[row]))
                    first = index.setdefault(key, row)
                    if first != AMBIGUOUS and people[first] != people[row]:
                        index[key] = AMBIGUOUS
            claims: dict[tuple[str, object], list[tuple[int, int]]] = {}
            for learner, value in zip(waiting, given[waiting].tolist(), strict=True):
                if value:
                    course, text = courses[learner], spell(value)
                    row = index.get((course.casefold(), text), index.get((None, text), ABSENT))
                    if row >= 0 and (course, people[row]) not in taken:
                        claims.setdefault((course, people[row]), []).append((learner, row))
            for (learner, row), *rivals in claims.values():
                rows[learner] = ABSENT if rivals else row
            taken.update(claims)
            waiting = [learner for learner in waiting if rows[learner] == ABSENT]
        return Joined(self, np.array(rows, np.int64), day, standing, taken)

    def _people(self) -> list[str | None]:
        """Each row's surest key."""
        return [next(filter(None, keys), None) for keys in zip(*(column.tolist() for column in self.keys), strict=True)]


def _fold(text: str) -> str:
    """
    >>> _fold("Lovelace,  ADA") == _fold("Ada Lovelace"), _fold("mailto:Ada@example.org")
    (True, 'ada@example.org')
    """
    family, _, given = unicodedata.normalize("NFKC", text).casefold().removeprefix("mailto:").partition(",")
    return " ".join(f"{given} {family}".split())


@dataclass(frozen=True, eq=False)
class Joined:
    """A roster as it stood on one day, lined up with a log's learners."""

    roster: Roster
    rows: np.ndarray
    """Each learner's row in the roster, or -1."""
    _day: np.datetime64
    _standing: list[int]
    _taken: set[tuple[str, object]]

    @property
    def staff(self) -> np.ndarray:
        return np.append(self.roster.staff, False)[self.rows]

    @property
    def withdrawn(self) -> np.ndarray:
        return np.append(self.roster.withdrawn <= self._day, False)[self.rows]

    @property
    def columns(self) -> Table:
        """The roster's columns for each learner, with None for one who is not on it."""
        return {name: np.append(cells, np.array([None]))[self.rows] for name, cells in self.roster.columns.items()}

    def never_came(self, courses: Iterable[str]) -> Table:
        """`course_id`, `learner_id` and the roster's columns for the learners enrolled in `courses` who have no match.

        A row that names no course is listed only if there is just one, since it could belong to any.
        """
        roster, people = self.roster, self.roster._people()
        wanted: dict[str | None, str] = {course.casefold(): course for course in courses}
        if len(wanted) == 1:
            wanted[None] = next(iter(wanted.values()))
        absent = ~(roster.staff | (roster.withdrawn <= self._day) | (roster.enrolled > self._day))
        seen, seen_anywhere = set(self._taken), {person for _, person in self._taken}
        found = []
        for row in self._standing:
            home, person = roster.course_ids[row], people[row]
            course = wanted.get(home and home.casefold())
            if course and person and (course, person) not in seen and (home or person not in seen_anywhere):
                seen.add((course, person))
                if absent[row]:
                    found.append((course, person, row))
        found.sort()
        rows = [row for _, _, row in found]
        ids = {name: np.array([each[place] for each in found], object) for place, name in enumerate(_ID_COLUMNS)}
        return {name: cells[rows] for name, cells in roster.columns.items()} | ids


_ID_COLUMNS = ("course_id", "learner_id")
