"""Matching a table of people, such as a roster, to the people of a log.

Each of the log's two keys, id and name, is looked up once in each of the table's keys. Which of those pairings to
believe is then decided for the whole file, from the people who were known on a given day. That step is quick, so a
backtest repeats it for each week and no later day can change a match.
"""

from dataclasses import dataclass

import numpy as np

from stopout.core.caching import cached_property
from stopout.core.tables import Table, coded, look_up, numbered
from stopout.people.courses import find_courses
from stopout.people.ids import id_key, name_key, names_agree
from stopout.people.roster import Roster
from stopout.people.tutors import SEPARATOR, merge_spellings

ABSENT = -1
AMBIGUOUS = -2
ANY_COURSE = -1
OTHER_COURSE = -2
"""A course that the log does not have."""
NUMBER, ADDRESS, TEXT, BLANK = range(4)
"""The sorts of id. Numbers coincide by chance, and e-mail addresses do not."""
ID_WEIGHT = 2
"""An id is surer than a name, so it goes first unless names match so many times more people."""
CHANCE_SHARE = 0.5
"""Numbers that match less of a class than this may be two numberings that overlap."""


def _has_words(text: str) -> bool:
    return "," in text or len(text.split(maxsplit=1)) > 1


class _Key:
    """A column of ids or names, with each distinct value spelled once for comparing."""

    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells
        self.values, self.codes = coded(cells)

    @cached_property
    def folded(self) -> list[str | None]:
        return [value and (name_key(value) if _has_words(value) else id_key(value)) for value in self.values]

    @cached_property
    def sort(self) -> np.ndarray:
        sorts = (BLANK if not v else NUMBER if v.isdigit() else ADDRESS if "@" in v else TEXT for v in self.values)
        return np.fromiter(sorts, np.int8, len(self.values))[self.codes]


@dataclass(frozen=True)
class _Pairing:
    """What each person finds when one of the log's keys is looked up in one of the table's."""

    key: int
    by_name: bool
    entry: np.ndarray
    exact: np.ndarray
    agrees: np.ndarray
    """The two names are one person's."""
    differs: np.ndarray
    """The two names are not."""


@dataclass(frozen=True)
class Match:
    """How the people who were known on one day line up with the table."""

    entry: np.ndarray
    """Each person's entry, or ABSENT."""
    in_doubt: np.ndarray
    """Who is in the table, though it cannot be told under which entry."""
    renamed: np.ndarray
    """Who is matched by id to an entry with another name."""
    swapped: np.ndarray
    """Those of them whose own name is on another entry."""
    heading: str | None
    """The table's column that was matched on."""
    rejected: tuple[tuple[str, int, int], ...]
    """The columns that were not believed, each with a person and the entry that it would have given them."""


class Matcher:
    """A table's entries, lined up with a log's people. An entry is one person in one course, or in any."""

    def __init__(self, table: Roster, courses: np.ndarray, course: np.ndarray, ids: np.ndarray, names: np.ndarray):
        """`course` is each person's position in `courses`, and a name is "" where there is none."""
        self.table, self._course, self._ids, self._names = table, course, _Key(ids), _Key(names)
        self._keys = [_Key(cells) for cells in table.keys]
        self._table_names = table.columns.get("name", np.full(len(table.staff), None))
        given, places = coded(table.course_ids)
        meant = find_courses(filter(None, given), courses.tolist())
        number = {name: place for place, name in enumerate(courses.tolist())}
        homes = [number.get(meant.get(name), OTHER_COURSE) if name else ANY_COURSE for name in given]
        self._homes = np.array(homes, np.int64)[places]
        self._surest = np.full(len(table.staff), None)
        for cells in reversed(table.keys):
            self._surest = np.where(cells.astype(bool), cells, self._surest)
        self.entry, self.first_row = self._entries()
        self.home = self._homes[self.first_row]
        """Each entry's position among the log's courses, or ANY_COURSE or OTHER_COURSE."""
        self.label = self._surest[self.first_row]
        """Each entry's surest key, which stands for the id of someone whom the log does not have."""
        self._pairings = self._pair()

    def _entries(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's entry, and each entry's first row. Rows with one id under different names are different people."""
        values, person = coded(self._surest)
        _, first, entry = np.unique(self._homes * len(values) + person, return_index=True, return_inverse=True)
        names, others = self._table_names, dict[tuple[int, str], int]()
        for row in np.flatnonzero(names != names[first[entry]]).tolist():
            name, original = names[row], names[first[entry[row]]]
            if name and original and not names_agree(name, original):
                entry[row] = others.setdefault((entry[row], name_key(name)), len(first) + len(others))
        return entry, np.unique(entry, return_index=True)[1]

    def _pair(self) -> list[_Pairing]:
        found = []
        for place, key in enumerate(self._keys):
            for given in (each for each in (self._ids, self._names) if any(each.values)):
                entry = self._find(given.values, given.codes, key.values, key.codes)
                exact = entry != ABSENT
                if not exact.all():
                    entry = np.where(exact, entry, self._find(given.folded, given.codes, key.folded, key.codes))
                if (entry != ABSENT).any():
                    found.append((place, given is self._names, entry, exact))
        self._by_name = np.max([np.full(len(self._course), ABSENT), *(each[2] for each in found if each[1])], axis=0)
        return [_Pairing(*each, *self._compare_names(each[2], each[1])) for each in found]

    def _find(self, given: list, given_codes: np.ndarray, listed: list, listed_codes: np.ndarray) -> np.ndarray:
        """Each person's entry, by the value that both have. One in their own course goes before one for any."""
        numbers, found = numbered(given), np.full(len(given_codes), ABSENT)
        for blank in (None, ""):
            numbers.pop(blank, None)
        theirs = look_up(listed, numbers)[listed_codes]
        if not (shared := theirs >= 0).any():
            return found
        keys, entry = (self._homes * len(given) + theirs)[shared], self.entry[shared]
        keys, first, group = np.unique(keys, return_index=True, return_inverse=True)
        entries = entry[first]
        entries[group[entry != entries[group]]] = AMBIGUOUS
        ours = look_up(given, numbers)[given_codes]
        for home in (ANY_COURSE, self._course):
            wanted = home * len(given) + ours
            at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            found = np.where((ours >= 0) & (keys[at] == wanted), entries[at], found)
        return found

    def _compare_names(self, entry: np.ndarray, by_name: bool) -> tuple[np.ndarray, np.ndarray]:
        agrees, differs = np.zeros((2, len(entry)), bool)
        if by_name or not any(self._names.values):
            return agrees, differs
        ours, theirs = self._names.cells, np.append(self._table_names[self.first_row], [None, None])[entry]
        both = ours.astype(bool) & theirs.astype(bool)
        agrees[both] = ours[both] == theirs[both]
        for person in np.flatnonzero(both & ~agrees).tolist():
            agrees[person] = names_agree(ours[person], theirs[person])
            # One word may be a username, which says nothing of the full name.
            differs[person] = not agrees[person] and _has_words(ours[person]) and _has_words(theirs[person])
        return agrees, differs | (~agrees & (entry >= 0) & (self._by_name >= 0) & (self._by_name != entry))

    def match(self, known: np.ndarray, named: np.ndarray) -> Match:
        """Match the people marked in `known`, of whom those in `named` have a name so far."""
        named = named & known
        believed, rejected = [], []
        for pairing in self._pairings:
            entry = np.where(named if pairing.by_name else known, pairing.entry, ABSENT)
            if not pairing.by_name and (doubt := self._objection(pairing, entry >= 0, known, named)) is not None:
                rejected.append((self.table.key_headings[pairing.key], doubt, int(entry[doubt])))
            elif (entry != ABSENT).any():
                believed.append((pairing, entry))
        believed.sort(key=lambda each: -(each[1] != ABSENT).sum() * (1 if each[0].by_name else ID_WEIGHT))

        matched, (in_doubt, renamed) = np.full(len(known), ABSENT), np.zeros((2, len(known)), bool)
        taken = np.zeros(0, np.int64)
        for pairing, entry in believed:
            if pairing is not believed[0][0]:
                barred = self._barred(pairing, believed[0][0], named)
                in_doubt |= barred & (entry >= 0) & (self._ids.sort == ADDRESS)
                entry[barred] = ABSENT
            in_doubt |= entry == AMBIGUOUS
            for spelled in (pairing.exact, ~pairing.exact):
                claimants = np.flatnonzero((entry >= 0) & spelled & (matched == ABSENT))
                if not len(claimants):
                    continue
                claims = self._course[claimants] * len(self.home) + entry[claimants]
                wanted, claim, rivals = np.unique(claims, return_inverse=True, return_counts=True)
                free = ~np.isin(wanted, taken)[claim]
                in_doubt[claimants[free & (rivals[claim] > 1)]] = True
                winners = claimants[free & (rivals[claim] == 1)]
                matched[winners], renamed[winners] = entry[winners], (pairing.differs & named)[winners]
                taken = np.append(taken, wanted)
        swapped = renamed & (self._by_name >= 0) & (self._ids.sort != ADDRESS)
        heading = self.table.key_headings[believed[0][0].key] if believed else None
        return Match(matched, in_doubt & (matched == ABSENT), renamed, swapped, heading, tuple(rejected))

    def _objection(self, pairing: _Pairing, hits: np.ndarray, known: np.ndarray, named: np.ndarray) -> int | None:
        """A person who shows why a pairing of ids is not to be believed, or None if it is."""
        agree, differ = hits & named & pairing.agrees, hits & named & pairing.differs & (self._ids.sort != ADDRESS)
        if differ.sum() > agree.sum():
            return int(differ.argmax())
        is_own_id = self.table.own_ids and pairing.key == 0
        few = 0 < hits.sum() < CHANCE_SHARE * min(known.sum(), (self.home != OTHER_COURSE).sum())
        by_chance = few and not is_own_id and not agree.any() and (self._ids.sort[hits] == NUMBER).all()
        return int(hits.argmax()) if by_chance else None

    def _barred(self, pairing: _Pairing, best: _Pairing, named: np.ndarray) -> np.ndarray:
        """Whom a lesser pairing may not match, since the best one has already told them apart from that entry."""
        if not pairing.by_name:
            return (self._ids.sort == NUMBER) & ~(pairing.agrees & named)
        if best.by_name:
            return np.zeros(len(named), bool)
        their_id = np.append(self._keys[best.key].sort[self.first_row], [BLANK, BLANK])[pairing.entry]
        return (their_id == self._ids.sort) & (best.entry != AMBIGUOUS) & (self._ids.cells != self._names.cells)

    def rows_on(self, day: int) -> np.ndarray:
        """Each entry's row. Of several, it is the enrolment that stands on `day`, and a staff role before another."""
        if len(self.first_row) == len(self.entry):
            return self.first_row
        table, today = self.table, np.datetime64(day, "D")
        order = np.lexsort((table.withdrawn <= today, ~table.staff, table.enrolled > today))
        return order[np.unique(self.entry[order], return_index=True)[1]]

    def columns_on(self, day: int) -> Table:
        """The table's columns, in which each entry's row names the tutors of all its rows that stand on `day`."""
        table, today = self.table, np.datetime64(day, "D")
        if "tutor" not in table.columns:
            return table.columns
        tutors, chosen = table.columns["tutor"].copy(), self.rows_on(day)[self.entry]
        standing = ~((table.withdrawn <= today) | (table.enrolled > today))
        for row in np.flatnonzero(standing & (tutors != tutors[chosen])).tolist():
            tutors[chosen[row]] = SEPARATOR.join(filter(None, (tutors[chosen[row]], tutors[row])))
        return table.columns | {"tutor": merge_spellings(tutors)}

    def unclaimed(self, match: Match) -> np.ndarray:
        """For each entry, whether it is certain that nobody in the log is that person."""
        free = self.label.astype(bool)
        free[match.entry[match.entry >= 0]] = False
        if match.in_doubt.any():
            people = np.flatnonzero(match.in_doubt)
            claims = {
                (home, given.folded[code])
                for given in (self._ids, self._names)
                for course, code in zip(self._course[people].tolist(), given.codes[people].tolist(), strict=True)
                for home in (course, ANY_COURSE)
                if given.folded[code]
            }
            for entry in np.flatnonzero(free).tolist():
                row, home = self.first_row[entry], int(self.home[entry])
                free[entry] = not any((home, key.folded[key.codes[row]]) in claims for key in self._keys)
        return free
