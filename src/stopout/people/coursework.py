"""Each course's work as it was known on a day, from the work tables and from the submissions that the log shows."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from stopout.core.days import NEVER, WEEK, day_date
from stopout.core.errors import StopoutError
from stopout.core.tables import Table, conform, groups, stack, take
from stopout.core.words import counted
from stopout.core.work import ENTRIES, ITEMS, Coursework
from stopout.people.census import FROM_THE_START
from stopout.people.checks import quoted
from stopout.people.matching import ABSENT
from stopout.people.register import Register, Roll
from stopout.people.work_matching import MatchedWork
from stopout.people.work_table import WorkTable, item_key, work_rows

MARKING_DAYS = 2 * WEEK
"""A score without a date is taken to be known this long after the work was both due and in."""
CLASS_SHARE = 0.2
"""A due date that this share of a table's learners have is the course's. A resit's belongs to the few who sit it."""


class WorkRecord:
    """All that is known of a log's work. Items are numbered once, and each day's view is cut from the same rows."""

    def __init__(
        self,
        register: Register,
        tables: Sequence[WorkTable],
        unnamed: Mapping[tuple[str, str], int],
        materials: Collection[str],
    ) -> None:
        """`unnamed` has, by course and title, the first day of a submission that names nobody.

        `materials` are the keys of the titles that the log shows to be for reading or watching.
        """
        self.census = register.census
        self.tables = [MatchedWork(table, register) for table in tables]
        self._numbers: dict[tuple[int, str], int] = {}
        self._names: list[str] = []
        self._logged = self._from_log()
        self._given = [self._from_table(matched, materials) for matched in self.tables]
        self._logged_unnamed = self._unnamed_since(unnamed)
        self._course = np.array([course for course, _ in self._numbers], int)
        self._items = self._describe_items()

    def _number(self, course: np.ndarray, item: np.ndarray, keys: Sequence[str], names: Sequence[str]) -> np.ndarray:
        """The number of each row's item, given its position in `keys` and `names`. A later name for an item wins."""
        pairs, pair = np.unique(course * len(keys) + item, return_inverse=True)
        numbers = []
        for home, place in (divmod(each, len(keys)) for each in pairs.tolist()):
            numbers.append(self._numbers.setdefault((home, keys[place]), len(self._numbers)))
            self._names[numbers[-1] : numbers[-1] + 1] = [names[place]]
        return np.array(numbers, int)[pair]

    def _from_log(self) -> Table:
        """The log's rows. An item goes by its title, which tables use too, unless another in its course shares it."""
        work, items = self.census.work, self.census.work_items
        course, item, titles = self.census.people["course"][work["person"]], work["item"], items["title"]
        found = list(zip(items["course_id"], items["id"], strict=True))
        names = [title or id for title, id in zip(titles, items["id"], strict=True)]
        uses = Counter((home, item_key(name)) for name, (home, _) in zip(names, found, strict=True))
        keys = [
            item_key(name) if uses[home, item_key(name)] == 1 else f"{name}\n{id}"
            for name, (home, id) in zip(names, found, strict=True)
        ]
        shown = [f"item {name}" if name.isdigit() else name for name in names]
        numbers = self._number(course, item, keys, shown)
        rows = work_rows(course=course, item=numbers, **{key: work[key] for key in ("person", "submitted", "excused")})
        return rows | {"downloaded": np.full(len(item), NEVER), "titled": titles.astype(bool)[item]}

    def _from_table(self, matched: MatchedWork, materials: Collection[str]) -> Table:
        """A table's rows in the log's courses, each with its place in the table as `row`."""
        table = matched.table
        keys = [item_key(name) for name in table.items]
        is_material = np.array([table.report and key in materials for key in keys], bool)
        kept = np.flatnonzero((matched.course >= 0) & ~is_material[table.rows["item"]])
        rows, course = take(table.rows, kept), matched.course[kept]
        # Of an item's spellings, the same one is shown whatever the order of the rows.
        spelling = dict(sorted(zip(keys, table.items, strict=True), reverse=True))
        item = self._number(course, rows["item"], keys, [spelling[key] for key in keys])
        return rows | {"course": course, "item": item, "row": kept, "downloaded": np.full(len(kept), table.downloaded)}

    def _unnamed_since(self, unnamed: Mapping[tuple[str, str], int]) -> np.ndarray:
        """For each item, the first day on which the log has it handed in by a row that names nobody."""
        homes, first = {course: home for home, course in enumerate(self.census.courses.tolist())}, {}
        for (course, title), day in sorted(unnamed.items(), key=lambda each: -each[1]):
            if course in homes:
                first[homes[course], item_key(title)] = day
                self._number(np.array([homes[course]]), np.zeros(1, int), [item_key(title)], [title])
        keys = ((home, item_key(name)) for (home, _), name in zip(self._numbers, self._names, strict=True))
        return np.array([first.get(key, NEVER) for key in keys], int)

    def _describe_items(self) -> Table:
        size = len(self._names)
        items = {"name": np.array(self._names, object), "weight": np.full(size, np.nan)}
        items |= {"due": np.full(size, NEVER), "unnamed_since": np.full(size, NEVER)}
        for matched, rows in zip(self.tables, self._given, strict=True):
            general = take(rows, ~matched.personal[rows["row"]])
            np.minimum.at(items["unnamed_since"], general["item"], general["submitted"])
            self._set_dates(items["due"], take(general, general["submitted"] == NEVER), matched.table.people.label)
            np.fmax.at(items["weight"], rows["item"], rows["weight"])
        for matched, rows in zip(self.tables, self._given, strict=True):
            _share_dates(items["due"], take(rows, matched.personal[rows["row"]]))
        return items

    def _set_dates(self, due: np.ndarray, rows: Table, label: str) -> None:
        for item, day in zip(rows["item"].tolist(), rows["due"].tolist(), strict=True):
            if NEVER not in (day, due[item]) and day != due[item]:
                raise StopoutError(
                    f"{label} has {quoted(self._names[item])} due on {day_date(day)}, but it is also due on "
                    f"{day_date(due[item])}. Keep one date, give an extension its learner, or name the items apart."
                )
            due[item] = min(day, due[item])

    def on(self, roll: Roll) -> dict[str, Coursework]:
        """The work of each course that has any, with nothing in it that happened after the roll's day."""
        if not self._names:
            return {}
        rows, is_set, from_log = self._rows_on(roll)
        entries = _entries(rows, self._items["due"], roll.day)
        entries = take(entries, np.append(roll.learner, np.ones(len(roll.learner_ids), bool))[entries["learner"]])
        since = np.minimum(self._items["unnamed_since"], np.where(from_log, self._logged_unnamed, NEVER))
        items = conform(self._items | {"unnamed_since": _until(since, roll.day)}, ITEMS)
        begun = (entries["submitted"] < NEVER) | (entries["marked"] < NEVER) | (entries["due"] < NEVER)
        shown = (is_set & (items["due"] < NEVER)) | (np.bincount(entries["item"][begun], minlength=len(is_set)) > 0)
        shown |= items["unnamed_since"] < NEVER
        entries = take(entries, shown[entries["item"]])
        in_order = np.flatnonzero(shown)[np.lexsort((items["name"][shown].astype(str), items["due"][shown]))]
        entries_of, place, work = dict(groups(self._course[entries["item"]])), np.zeros(len(shown), int), {}
        for course, positions in groups(self._course[in_order]):
            own, chosen = take(entries, entries_of.get(course, np.zeros(0, int))), in_order[positions]
            place[chosen] = np.arange(len(chosen))
            learners, learner = np.unique(own["learner"], return_inverse=True)
            own = conform(own | {"learner": learner, "item": place[own["item"]]}, ENTRIES)
            work[self.census.courses[course]] = Coursework(take(items, chosen), roll.learner_ids[learners], own)
        return work

    def _rows_on(self, roll: Roll) -> tuple[Table, np.ndarray, np.ndarray]:
        """The learners' rows that count on the day, and for each item whether a table has it and the log may add to it.

        A table that holds a course's submissions outranks the log. One of due dates alone, or a report, is filled in.
        """
        parts, unknown = [], []
        is_set, outranked, dated = np.zeros(len(self._names), bool), *np.zeros((2, len(self.census.courses)), bool)
        for matched, rows in zip(self.tables, self._given, strict=True):
            learner, people = matched.learners_on(roll)
            is_set[rows["item"]] = True
            own = take(rows | {"person": learner[rows["row"]]}, learner[rows["row"]] != ABSENT)
            handed_in = own["submitted"] <= roll.day
            if matched.table.report:
                dated[own["course"][handed_in]] = True
            else:
                scored = (own["score"] > 0) & (own["submitted"] == NEVER) & (_or_start(own["marked"]) <= roll.day)
                outranked[own["course"][handed_in | scored]] = True
            parts.append(own)
            unknown.append((people, np.unique(rows["item"])))
        log = self._logged | {"submitted": _until(self._logged["submitted"], roll.day)}
        # Without titles, the log's items would stand beside a report's as different ones.
        doubled = dated[log["course"]] & ~log["titled"] & ~is_set[log["item"]]
        log = take(log, ~outranked[log["course"]] & ~doubled)
        is_logged = np.bincount(log["item"][log["submitted"] <= roll.day], minlength=len(is_set)) > 0
        parts += [self._excusing(people, items[~is_logged[items]]) for people, items in unknown]
        columns = ("person", "item", "due", "submitted", "excused", "marked", "score", "downloaded")
        rows = stack([{name: part[name] for name in columns} for part in (*parts, log)])
        return rows, is_set, ~outranked[self._course]

    def _excusing(self, people: np.ndarray, items: np.ndarray) -> Table:
        """Rows that excuse these people from those of the items that are in their course."""
        person, item = np.nonzero(self.census.people["course"][people][:, None] == self._course[items])
        rows = work_rows(person=people[person], item=items[item], excused=np.full(len(item), FROM_THE_START))
        return rows | {"downloaded": np.full(len(item), NEVER)}

    def notes(self, roll: Roll) -> Iterator[str]:
        """What was guessed of each table, and which of its rows and of the log's learners found no match."""
        for matched in self.tables:
            table, (learner, unknown) = matched.table, matched.learners_on(roll)
            label = table.people.label
            if matched.guessed_course:
                yield f"{label} names no course. By its learners it is taken for {quoted(matched.guessed_course)}."
            if (lost := matched.rows_known(roll.day) & (learner == ABSENT)).any():
                people = np.unique(table.rows["person"][lost])
                example = min(next(filter(None, (key[row] for key in table.people.keys))) for row in people.tolist())
                yield (
                    f"Left out the work of {counted(len(people), 'learner')} in {label} ({counted(lost.sum(), 'row')}) "
                    f"whom the log and the roster do not have or cannot tell apart, such as {quoted(example)}."
                )
            if (elsewhere := matched.course < 0).any():
                yield f"Left out {counted(elsewhere.sum(), 'row')} of {label} that name none of the log's courses."
            if count := (roll.learner & roll.seen & ~roll.withdrawn)[unknown].sum():
                yield f"{label} does not show the work of {counted(count, 'learner')}, so it counts none as missed."
            if roll.day < table.downloaded < NEVER:
                yield (
                    f"{label} was downloaded on {day_date(table.downloaded)}, after the list's day. A mark in it "
                    "counts only if the work was handed in two weeks or more before that day."
                )


def _until(days: np.ndarray, day: int) -> np.ndarray:
    return np.where(days <= day, days, NEVER)


def _or_start(days: np.ndarray) -> np.ndarray:
    return np.where(days < NEVER, days, FROM_THE_START)


def _share_dates(due: np.ndarray, rows: Table) -> None:
    """Give an item that has no row of its own the commonest of its learners' due dates, if enough of them have one."""
    undated = take(rows, (rows["due"] < NEVER) & (due[rows["item"]] == NEVER))
    for item, own in groups(undated["item"]):
        in_class = len(np.unique(rows["person"][rows["course"] == undated["course"][own[0]]]))
        days, counts = np.unique(undated["due"][own], return_counts=True)
        if counts.max() >= CLASS_SHARE * in_class and counts.max() > 1:
            due[item] = days[counts.argmax()]


def _entries(rows: Table, item_due: np.ndarray, day: int) -> Table:
    """One entry for each learner and item: the first submission, the latest due date, and the first score known."""
    keys, entry = np.unique(rows["person"] * len(item_due) + rows["item"], return_inverse=True)
    learner, item = np.divmod(keys, len(item_due))

    def earliest(days: np.ndarray) -> np.ndarray:
        first = np.full(len(keys), NEVER)
        np.minimum.at(first, entry, days)
        return first

    own_due = -earliest(np.where(rows["due"] < NEVER, -rows["due"], NEVER))
    due, submitted = np.where(own_due > -NEVER, own_due, item_due[item]), earliest(rows["submitted"])
    handed_in = np.where(rows["submitted"] < NEVER, rows["submitted"], submitted[entry])
    both = np.maximum(*(np.where(days < NEVER, days, -NEVER) for days in (handed_in, due[entry])))
    has_start = (both > -NEVER) & ((handed_in < NEVER) | (rows["downloaded"] == NEVER))
    usual = np.minimum(np.where(has_start, both + MARKING_DAYS, NEVER), rows["downloaded"])
    known = np.maximum(np.where(rows["marked"] < NEVER, rows["marked"], usual), _or_start(rows["submitted"]))
    known[np.isnan(rows["score"])] = NEVER
    marked, score = _until(earliest(known), day), np.full(len(keys), np.nan)
    first = (known == marked[entry]) & (known < NEVER)
    np.fmax.at(score, entry[first], rows["score"][first])
    # A mark above zero shows that work was handed in, where nothing says when. A zero is often given for none.
    is_dated = np.minimum(rows["marked"], rows["downloaded"]) < NEVER
    implied = earliest(np.where(rows["score"] > 0, np.where(is_dated, known, due[entry]), NEVER))
    entries = {
        "submitted": _until(np.where(submitted < NEVER, submitted, implied), day),
        "due": np.where(due == item_due[item], NEVER, due),
        "excused": _until(earliest(rows["excused"]), day),
        "marked": marked,
    }
    says_anything = np.min(list(entries.values()), axis=0) < NEVER
    return take(entries | {"learner": learner, "item": item, "score": score}, says_anything)
