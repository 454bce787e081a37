"""Keeping a run as the day's list."""

import json
from dataclasses import replace
from datetime import date

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from stopout.core.tables import Table, groups, positions, take
from stopout.evaluation.record import track_record
from stopout.models.model_file import model_json
from stopout.outreach.columns import STATUSES
from stopout.outreach.notes import alarms, notes_on_calendar
from stopout.outreach.run import Run
from stopout.report.page import embedded_json
from stopout.report.summary import summarise
from stopout.store.bulk import insert, select
from stopout.store.choosing import Choice, Policy, choose
from stopout.store.encoding import plain_rows
from stopout.store.learners import current_tutors, keep_learners
from stopout.store.models import Assignment, Entry, IssuedList, Learner, ListPart
from stopout.store.reading import KINDS, MARKS, NUMBERS
from stopout.store.totals import keep_totals

DETAIL = ("reasons", "last_seen", "finished", "withdrawn", "band", "next_step", "recent_weeks", "weeks_shown")


@transaction.atomic
def issue(run: Run, policy: Policy, contacts_until: date) -> tuple[Run, Choice]:
    """Choose whom to put forward, and keep the list in place of any of that day. Gives the run as it was issued."""
    is_latest = not IssuedList.objects.filter(as_of__gt=run.as_of).exists()
    pks = keep_learners(run.learners, run.about, describe=is_latest)
    tutors = current_tutors(run.courses["course_id"].tolist(), pks)
    choice = choose(run, pks, tutors, policy, contacts_until)
    added: Table = {"last_contacted": choice.last_contacted, "held_back": choice.held_back}
    about = added | {f"roster_{name}" if name in added else name: cells for name, cells in run.about.items()}
    if any(tutors):
        about["tutor"] = np.array(["; ".join(names) or None for names in tutors], object)
    judged = {"dropout_score": run.learners["dropout_score"], "shortlisted": run.learners["flagged"]}
    learners = run.learners | {"flagged": choice.flagged, "newly_at_risk": choice.new}
    run = replace(run, learners=learners, about=about, reading=(*run.reading, *choice.notes))

    issued, _ = IssuedList.objects.update_or_create(as_of=run.as_of, defaults=_facts(run, policy, choice))
    Assignment.objects.bulk_create(choice.draws)
    _keep_entries(issued, run, choice, judged, pks, is_latest)
    ListPart.objects.filter(issued=issued).delete()
    ListPart.objects.bulk_create(
        ListPart(issued=issued, name=name, course_id=course, content=json.loads(embedded_json(content)))
        for name, course, content in _parts(run)
    )
    keep_totals(issued)
    if is_latest:
        _keep_work(run, pks)
    return run, choice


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


def _keep_entries(
    issued: IssuedList, run: Run, choice: Choice, judged: Table, pks: np.ndarray, is_latest: bool
) -> None:
    Entry.objects.filter(issued=issued).delete()
    if is_latest and (earlier := IssuedList.objects.filter(as_of__lt=run.as_of).order_by("as_of").last()):
        _thin(earlier)
    shown = summarise(run, run.courses["course_id"], None).learners | {"held_back": choice.held_back}
    table = take({name: shown[name] for name in NUMBERS + MARKS} | judged, choice.order)
    table |= {"issued_id": np.full(len(pks), issued.pk), "learner_id": pks[choice.order]}
    table |= {"position": np.arange(len(pks)), "status": positions(shown["status"], STATUSES)[choice.order]}
    table["kind"] = positions(shown["kind"], KINDS)[choice.order]
    described = choice.order if is_latest else choice.order[: issued.flagged]
    details = plain_rows(take({name: shown[name] for name in DETAIL}, described))
    table["detail"] = np.array([*map(json.dumps, details), *[None] * (len(pks) - len(details))], object)
    insert(Entry, table)


def _thin(issued: IssuedList) -> None:
    """Drop the words about those who were not put forward. An update in place would leave pages half empty."""
    columns = [field.column or "" for field in Entry._meta.concrete_fields if field.name not in ("id", "detail")]
    others = Entry.objects.filter(issued=issued, position__gte=issued.flagged)
    rows = select(others, **{name: (name, object) for name in columns})
    others.delete()
    insert(Entry, rows)


def _parts(run: Run) -> list[tuple[str, str, object]]:
    summary, record = summarise(run, run.courses["course_id"], None), track_record(run.earlier, run.as_of)
    parts: list[tuple[str, str, object]] = [
        ("model", "", json.loads(model_json(run.models))),
        ("results", "", record.results.get("all", {})),
    ]
    weeks, lists = (dict(groups(table["course"])) for table in (summary.weeks, record.lists))
    for number, course_id in enumerate(run.courses["course_id"]):
        course, none = take(run.courses, np.array([number])), np.zeros(0, int)
        tables = {
            "weeks": take(run.weeks, weeks.get(number, none)),
            "record": take(record.lists, lists.get(number, none)),
        }
        content = {name: [row | {"course_id": course_id} for row in plain_rows(each)] for name, each in tables.items()}
        words = {"alarms": alarms(course), "warnings": notes_on_calendar(course), "results": record.results.get(number)}
        parts.append(("course", course_id, content | words))
    return parts


def _keep_work(run: Run, pks: np.ndarray) -> None:
    work: dict[int, list] = {pk: [] for pk in pks.tolist()}
    for row in plain_rows(run.work):
        work[int(pks[row.pop("row")])].append(row)
    with connection.cursor() as cursor:
        update = f"update {Learner._meta.db_table} set work = %s where id = %s"
        cursor.executemany(update, [(json.dumps(rows), pk) for pk, rows in work.items()])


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
