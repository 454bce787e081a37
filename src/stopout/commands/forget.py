"""Erasing a learner, a course, or all before a date from a home."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from django.db import transaction

from stopout.core.days import parse_day
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.words import counted, some
from stopout.engine.workspace import open_workspace
from stopout.people.checks import quoted
from stopout.people.courses import find_courses
from stopout.people.ids import id_key, name_key
from stopout.people.register import LAST_DAY
from stopout.store import erasing
from stopout.store.encoding import encoded
from stopout.store.forgotten import ANY, Erasures
from stopout.store.home import open_home
from stopout.store.kept_history import open_kept_history
from stopout.store.kept_log import Kept, KeptLog
from stopout.store.learners import keep_learners, on_roll
from stopout.store.models import Learner
from stopout.store.saving import changing, save_sources


@dataclass(frozen=True)
class Erased:
    """What `forget` erased. A person in two courses is two `learners`."""

    learners: int
    rows: int

    def headline(self) -> str:
        """The result in one line."""
        return f"Erased {counted(self.learners, 'learner')} and {counted(self.rows, 'row')} of logs"


def forget(
    *,
    home: Path | str | None = None,
    learner: str | None = None,
    course: str | None = None,
    before: date | str | None = None,
) -> Erased:
    """Erase for good a `learner` (in one `course`, or in all), a `course`, or all `before` a day.

    A learner is given by id, address or name. Later exports do not bring back what was erased.
    """
    learner, course = (None if each is None else str(each).strip() for each in (learner, course))
    if "" in (learner, course) or bool(before) == bool(learner or course):
        raise StopoutError("Say what to forget: a `learner`, a `course`, or else all `before` a date.")
    day = parse_day(before, "`before`") if before else None
    if day and day > date.today():
        raise StopoutError(f"`before` {day} is in the future. It would erase everything, and bar exports until then.")
    with open_home(home, create=False) as opened:
        with changing(opened), open_workspace() as workspace:
            kept, erasures = KeptLog(opened), Erasures.of_home()
            course = course and _course_meant(course, kept, erasures)
            again, had, tables = erasures.covers(course, learner), kept.courses, _tables(kept.sources)
            gone, words = _bar_learner(learner, course, kept, erasures) if learner else ([], [])
            if day:
                erasures.before = max(day, erasures.before or day)
            elif course and not learner:
                erasures.add(course)
            rows = erasing.rewrite_logs(kept, erasures, words, workspace)
            # These are erased now, but not barred: a course may go on, and its people may come back in another.
            now = replace(erasures, digests=set(erasures.digests))
            if not learner:
                ended = [course] if course else sorted(set(had) - set(kept.courses))
                gone, words = list(Learner.objects.filter(course_id__in=ended)), ended
                for each in ended:
                    now.add(each)
                erasing.bar_in_tables(gone, kept, now)
            kept.sources = now.applied(kept.sources)
            if learner and not (gone or rows or again or tables != _tables(kept.sources)):
                raise StopoutError(f"The home has no learner {quoted(learner)}. Give an id as at_risk.csv has it.")
            erasing.unlabel(kept.sources, words)
            with transaction.atomic():
                pks = {each.pk for each in gone}
                if day:
                    erasing.erase_days(day)
                    pks |= set(erasing.without_traces(kept, workspace).values_list("pk", flat=True))
                erasing.erase_records(erasing.learners_among(pks), now, words)
                save_sources(kept.sources)
                erasures.save()
        with opened.alone():
            erasing.scrub(opened)
    return Erased(len(pks), rows)


def _tables(sources: list[Kept]) -> list:
    return [encoded(source.content.get("table")) for source in sources]


def _course_meant(name: str, kept: KeptLog, erasures: Erasures) -> str:
    courses = sorted({*kept.courses, *kept.courses_in_tables(), *Learner.objects.values_list("course_id", flat=True)})
    if meant := find_courses([name], courses).get(name) or kept.naming().course_aliases.get(name):
        return meant
    if erasures.covers(name):
        return name
    raise StopoutError(f"The home has no course {quoted(name)}. It has {some(courses) or 'none'}.")


def _bar_learner(given: str, course: str | None, kept: KeptLog, erasures: Erasures) -> tuple[list[Learner], list[str]]:
    """Add all that one person goes by to the erasures. Gives their records, and those words."""
    # A pull records nobody, and a list only those of running courses. An address must lead to their ids all the same.
    with suppress(StopoutError), open_kept_history(kept, Options()) as history, transaction.atomic():
        keep_learners(*on_roll(history.people_on(LAST_DAY)), describe=False)
    everyone = list((Learner.objects.filter(course_id=course) if course else Learner.objects).defer("work", "about"))
    ids = {each.learner_id for each in everyone if id_key(each.learner_id) == id_key(given)} or {
        each.learner_id
        for each in everyone
        if id_key(each.email) == id_key(given) or name_key(each.name) == name_key(given)
    }
    gone = [each for each in everyone if each.learner_id in ids]
    if len(ids) > 1 and len({each.email for each in gone if each.email} or ids) > 1:
        raise StopoutError(f"{quoted(given)} may be {some(sorted(ids))}. Give one of those ids.")
    erasing.bar_in_tables(gone, kept, erasures)
    words = [*(ids or [given]), *(each.email for each in gone if each.email)]
    for word in words:
        erasures.add(course or ANY, word)
    # Rows without an id go by a name, which in another course may be someone else's.
    for each in (each for each in gone if each.name):
        erasures.add(each.course_id, each.name)
        words.append(each.name)
    return gone, words
