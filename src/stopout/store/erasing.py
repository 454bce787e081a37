"""Erasing learners, courses and old days from every part of a home."""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from stopout.core.errors import StopoutError
from stopout.core.tables import coded
from stopout.engine.sql import literal
from stopout.engine.workspace import Workspace
from stopout.people.matching import Matcher
from stopout.store import cache
from stopout.store.forgotten import Erasures, item_names
from stopout.store.home import Home
from stopout.store.kept_log import ROSTER, WORK, Kept, KeptLog, read_rows
from stopout.store.models import Assignment, Connection, Contact, Entry, IssuedList, Learner, ListPart, Role, Tutor
from stopout.store.saving import write_rows
from stopout.store.totals import keep_totals

SHORTEST_TELLING = 4
"""A shorter id, or a number, turns up in other text by chance."""


def bar_in_tables(gone: Sequence[Learner], kept: KeptLog, erasures: Erasures) -> None:
    """Have these learners' rows in rosters and work tables forgotten too, whatever they go by there."""
    everyone, pks = (
        list(Learner.objects.values_list("pk", "course_id", "learner_id", "name")),
        {each.pk for each in gone},
    )
    if not pks:
        return
    pk, course_ids, ids, names = np.array(everyone, object).T
    (courses, course), is_gone, naming = coded(course_ids), np.array([each in pks for each in pk]), kept.naming()
    for source in (each for each in kept.sources if each.kind in (ROSTER, WORK)):
        table = source.content["table"] if source.kind == ROSTER else source.content["table"].people
        named = replace(table, course_ids=np.array(naming.course_ids(table.course_ids.tolist()), object))
        matcher = Matcher(named, np.array(courses, object), course, ids, names)
        entry = matcher.match(course >= 0, names.astype(bool)).entry
        for row in np.flatnonzero(np.isin(matcher.entry, np.setdiff1d(entry[is_gone], entry[~is_gone]))).tolist():
            erasures.add_row(table, row)


def rewrite_logs(kept: KeptLog, erasures: Erasures, words: Iterable[str], workspace: Workspace) -> int:
    """Give each log that has forgotten rows a new file without them, and say how many went.

    An item that has one of the `words` in its name, such as a learner's own page, is given a digest for a name.
    """
    db, erased, sources = workspace.db, 0, []
    pattern = literal(mentions(words))
    for source in kept.sources:
        if source.file:
            rows = read_rows(db, [str(kept.home.events / source.file)])
            mentioned = item_names(rows).filter(f"regexp_matches(item, {pattern})").fetchall()
            for (item,) in mentioned:
                erasures.add_item(item)
            rows = erasures.rows_left(db, rows)
            ((left,),) = rows.aggregate("count(*)").fetchall()
            erased += source.content["rows"] - left
            if left < source.content["rows"] or mentioned:
                file, facts = write_rows(kept.home, db, rows)
                source = Kept(source.kind, source.content | facts, file)
        if not source.file or source.content["rows"]:
            sources.append(source)
    kept.sources = sources
    return erased


def mentions(words: Iterable[str]) -> str:
    """A pattern, for Python and DuckDB alike, that finds any of the words which could hardly be there by chance."""
    telling = sorted({word for word in words if len(word) >= SHORTEST_TELLING and not word.isdigit()}, reverse=True)
    edges = [[r"\b" * (end.isascii() and end.isalnum()) for end in (word[0], word[-1])] for word in telling]
    found = (first + re.escape(word) + last for word, (first, last) in zip(telling, edges, strict=True))
    return f"(?i){'|'.join(found)}" if telling else r"[^\s\S]"


def erase_records(gone: QuerySet[Learner], erasures: Erasures, words: Sequence[str]) -> None:
    """Erase these learners and all else that is forgotten from the database. Call it in a transaction."""
    changed = set(Entry.objects.filter(learner__in=gone).values_list("issued", flat=True).distinct())
    gone.delete()
    Role.objects.filter(
        pk__in=[r.pk for r in Role.objects.all() if erasures.covers(r.course_id, r.learner_id)]
    ).delete()
    Tutor.objects.filter(learners=None, accounts=None).delete()
    courses = [each for each in set(ListPart.objects.values_list("course_id", flat=True)) if erasures.covers(each)]
    changed |= set(ListPart.objects.filter(course_id__in=courses).values_list("issued", flat=True))
    ListPart.objects.filter(course_id__in=courses).delete()
    Connection.objects.exclude(failure="").update(failure="Its latest pull failed.")  # the cause may quote a row
    pattern = re.compile(mentions(words))
    for contact in Contact.objects.filter(note__regex=pattern.pattern):
        Contact.objects.filter(pk=contact.pk).update(note=pattern.sub("[forgotten]", contact.note))
    for issued in IssuedList.objects.all():
        issued.reading, issued.warnings = [], [each for each in issued.warnings if not any(c in each for c in courses)]
        issued.save()
        if issued.pk in changed:
            _recount(issued)


def _recount(issued: IssuedList) -> None:
    entries = Entry.objects.filter(issued=issued)
    flagged = entries.filter(position__lt=issued.flagged).order_by("position")
    rows = list(flagged.values_list("pk", "position", "newly_at_risk"))
    moved = [(position, pk) for position, (pk, was, _) in enumerate(rows) if was != position]
    with connection.cursor() as cursor:
        cursor.executemany(f"update {Entry._meta.db_table} set position = %s where id = %s", moved)
    issued.listed, issued.flagged, issued.new = entries.count(), len(rows), sum(is_new for *_, is_new in rows)
    issued.save()
    keep_totals(issued)
    if not issued.listed:
        issued.delete()


def erase_days(before: date) -> None:
    """Erase the lists, contacts, draws and work of the days before one. Call it in a transaction."""
    IssuedList.objects.filter(as_of__lt=before).delete()
    Contact.objects.filter(date__lt=before).delete()
    Assignment.objects.filter(day__lt=before).delete()
    for pk, work in Learner.objects.exclude(work=[]).values_list("pk", "work"):
        left = [row for row in work if min(row["due"] or "9", row["submitted"] or "9") >= before.isoformat()]
        if len(left) < len(work):
            Learner.objects.filter(pk=pk).update(work=left)


def without_traces(kept: KeptLog, workspace: Workspace) -> QuerySet[Learner]:
    """The learners who are on no list, and have no contact and no row in the log."""
    rows = read_rows(workspace.db, kept.files) if kept.files else None
    seen = set(rows.project("course_id, coalesce(learner_id, name)").distinct().fetchall()) if rows else set()
    idle = Learner.objects.filter(entries=None, contacts=None).values_list("pk", "course_id", "learner_id")
    return learners_among(pk for pk, *key in idle if tuple(key) not in seen)


def learners_among(pks: Iterable[int]) -> QuerySet[Learner]:
    """These learners, who may be more than a query has parameters."""
    return Learner.objects.filter(pk__in=RawSQL("select value from json_each(%s)", [json.dumps(list(pks))]))


def unlabel(sources: Sequence[Kept], words: Iterable[str]) -> None:
    """Take the file's name off each table where it has one of the words."""
    folded = [word.casefold() for word in words if word]
    for source in (each for each in sources if each.kind in (ROSTER, WORK)):
        table = source.content["table"]
        people = table if source.kind == ROSTER else table.people
        if any(word in people.label.casefold() for word in folded):
            people = replace(people, label=f"a {source.kind} table")
            source.content |= {"table": people if source.kind == ROSTER else replace(table, people=people)}


def scrub(home: Home) -> None:
    """Leave no erased byte in the home: not in its results or counts, nor in the database's free pages or log."""
    if home.results.exists():
        shutil.rmtree(home.results)
    cache.drop_others(home.path / cache.FOLDER, ())
    with connection.cursor() as cursor:
        cursor.execute("vacuum")
        cursor.execute("pragma wal_checkpoint(truncate)")
        if cursor.fetchone()[0]:
            raise StopoutError("Another program is reading the home, so traces remain. Close it, and forget again.")
