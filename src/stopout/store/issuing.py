"""Keeping a run as the day's list."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from stopout.core.tables import Table, groups, positions, take
from stopout.evaluation.record import track_record
from stopout.models.model_file import model_json
from stopout.outreach.columns import STATUSES
from stopout.outreach.notes import alarms, notes_on_calendar
from stopout.outreach.run import Run
from stopout.report.page import plain_values
from stopout.report.summary import Summary, summarise
from stopout.store.bulk import insert, select
from stopout.store.choosing import Choice, Policy, choose
from stopout.store.encoding import json_rows, plain_rows
from stopout.store.learners import current_tutors, keep_learners
from stopout.store.models import Assignment, Detail, Entry, IssuedList, Learner, ListPart
from stopout.store.reading import DETAILS, KINDS, MARKS, NUMBERS
from stopout.store.totals import keep_totals


@contextmanager
def issuing(run: Run, policy: Policy, contacts_until: date) -> Iterator[tuple[Run, Choice]]:
    """Choose whom to put forward, and give the run as it is issued.

    When the block ends without an error, the list is kept in place of any of that day. What is left for then is
    SQLite's own work, which a thread that the block starts can run beside.
    """
    with transaction.atomic():
        issued, run, choice = _issue(run, policy, contacts_until)
        yield run, choice
        keep_totals(issued)


def _issue(run: Run, policy: Policy, contacts_until: date) -> tuple[IssuedList, Run, Choice]:
    is_latest = not IssuedList.objects.filter(as_of__gt=run.as_of).exists()
    pks = keep_learners(run.learners, run.about, describe=is_latest)
    tutors = current_tutors(run.courses["course_id"].tolist(), pks)
    choice = choose(run, pks, tutors, policy, contacts_until)
    added: Table = {"last_contacted": choice.last_contacted, "held_back": choice.held_back}
    about = added | {f"roster_{name}" if name in added else name: cells for name, cells in run.about.items()}
    if any(tutors):
        about["tutor"] = np.array(["; ".join(names) or None for names in tutors], object)
    judged = {"dropout_score": run.learners["dropout_score"], "shortlisted": run.learners["flagged"]}
    judged["held_back"] = choice.held_back
    learners = run.learners | {"flagged": choice.flagged, "newly_at_risk": choice.new}
    run = replace(run, learners=learners, about=about, reading=(*run.reading, *choice.notes))

    issued, _ = IssuedList.objects.update_or_create(as_of=run.as_of, defaults=_facts(run, policy, choice))
    Assignment.objects.bulk_create(choice.draws)
    summary = summarise(run, run.courses["course_id"], None)
    _keep_entries(issued, summary.learners | judged, choice, pks, is_latest)
    ListPart.objects.filter(issued=issued).delete()
    ListPart.objects.bulk_create(
        ListPart(issued=issued, name=name, course_id=course, content=content)
        for name, course, content in _parts(run, summary)
    )
    if is_latest:
        _keep_work(run, pks)
    return issued, run, choice


def _facts(run: Run, policy: Policy, choice: Choice) -> dict:
    return {
        "issued_at": timezone.now(),
        "target": run.target,
        "dropout_means": run.dropout_means,
        "top": run.top,
        "quota": policy.quota,
        "hold_back": policy.hold_back,
        "concealing": choice.concealing,
        "listed": len(choice.order),
        "flagged": int(choice.flagged.sum()),
        "new": int(choice.new.sum()),
        "next_steps": dict(run.next_steps),
        "warnings": list(run.warnings),
        "reading": list(run.reading),
    }


def _keep_entries(issued: IssuedList, learners: Table, choice: Choice, pks: np.ndarray, is_latest: bool) -> None:
    Entry.objects.filter(issued=issued).delete()
    if is_latest and (earlier := IssuedList.objects.filter(as_of__lt=issued.as_of).order_by("as_of").last()):
        Detail.objects.filter(entry__issued=earlier, entry__position__gte=earlier.flagged).delete()
    position = np.arange(len(pks))
    ids = position + 1 + Entry.objects.aggregate(last=Max("pk", default=0))["last"]
    entries = {name: learners[name] for name in (*NUMBERS, *MARKS, "dropout_score", "shortlisted")}
    entries |= {"status": positions(learners["status"], STATUSES), "kind": positions(learners["kind"], KINDS)}
    entries = take(entries | {"learner_id": pks}, choice.order)
    insert(Entry, entries | {"id": ids, "issued_id": np.full(len(pks), issued.pk), "position": position})
    described = choice.order if is_latest else choice.order[: issued.flagged]
    details = {name: learners[name] for name in DETAILS} | {"recent_weeks": _as_digits(learners["recent_weeks"])}
    insert(Detail, take(details, described) | {"entry_id": ids[: len(described)]})


def _as_digits(numbers: np.ndarray) -> np.ndarray:
    """Each row of one-digit numbers as text.

    >>> _as_digits(np.array([[0, 7, 3], [1, 0, 0]])).tolist()
    ['073', '100']
    """
    return (numbers + ord("0")).astype(np.uint32, order="C").view(f"U{numbers.shape[1]}").ravel()


def _parts(run: Run, summary: Summary) -> list[tuple[str, str, object]]:
    record = track_record(run.earlier, run.as_of)
    parts: list[tuple[str, str, object]] = [
        ("model", "", json.loads(model_json(run.models))),
        ("results", "", plain_values(record.results.get("all", {}))),
    ]
    weeks, lists = (dict(groups(table["course"])) for table in (summary.weeks, record.lists))
    for number, course_id in enumerate(run.courses["course_id"]):
        course, none = take(summary.titled_courses, np.array([number])), np.zeros(0, int)
        tables = {
            "weeks": take(run.weeks, weeks.get(number, none)),
            "record": take(record.lists, lists.get(number, none)),
        }
        content = {name: [row | {"course_id": course_id} for row in plain_rows(each)] for name, each in tables.items()}
        words: dict[str, object] = {
            "alarms": alarms(course),
            "warnings": notes_on_calendar(course),
            "results": record.results.get(number),
        }
        words["title"] = summary.courses["title"][number]
        parts.append(("course", course_id, content | plain_values(words)))
    return parts


def _keep_work(run: Run, pks: np.ndarray) -> None:
    """Write each learner's work where it has changed."""
    with_work = Learner.objects.filter(course_id__in=run.courses["course_id"].tolist()).exclude(work=[])
    kept = select(with_work, pk=("pk", int), work=("work", object))
    before = dict(zip(kept["pk"].tolist(), kept["work"].tolist(), strict=True))
    now = dict.fromkeys(np.intersect1d(kept["pk"], pks, True).tolist(), "[]")
    items = json_rows({name: cells for name, cells in run.work.items() if name != "row"})
    owners, starts = np.unique(run.work["row"], return_index=True)
    for pk, (start, end) in zip(pks[owners].tolist(), pairwise([*starts.tolist(), len(items)]), strict=True):
        now[pk] = f"[{', '.join(items[start:end])}]"
    with connection.cursor() as cursor:
        update = f"update {Learner._meta.db_table} set work = %s where id = %s"
        cursor.executemany(update, [(work, pk) for pk, work in now.items() if work != before.get(pk)])


def concealed(run: Run, choice: Choice) -> Run:
    """The run as tutors may see it: by the rule of `reading.cells`, and in an order that tells nothing."""
    if not choice.concealing:
        return run
    learners = take(run.learners, choice.order)
    learners |= {name: np.zeros(len(choice.order), int) for name in ("rank", "dropout_rank")}
    blanks: dict[str, float | str] = {
        "risk": np.nan,
        "dropout_risk": np.nan,
        "dropout_score": np.nan,
        "band": "",
        "reasons": "",
    }
    learners |= {name: np.where(learners["flagged"], learners[name], blank) for name, blank in blanks.items()}
    work = run.work | {"row": np.argsort(choice.order)[run.work["row"]]}
    return replace(
        run,
        learners=learners,
        about=take({name: cells for name, cells in run.about.items() if name != "held_back"}, choice.order),
        work=take(work, np.argsort(work["row"], kind="stable")),
        earlier=take(run.earlier, choice.order[:0]),
    )
