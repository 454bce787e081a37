"""What the front end writes: contacts, their results, snoozes, excuses, new tutors and message templates."""

import json
from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse

from stopout.outreach.learner_kinds import LEARNER_KINDS
from stopout.store import casework, tutors
from stopout.store.models import Learner, MessageTemplate
from stopout.web.access import Request
from stopout.web.browsing import MOST_ROWS, checked
from stopout.web.pages import json_answer

LONGEST_TEXT = 10_000
LONGEST_LINE = 300
WAYS = ("email", "phone", "message", "meeting", "other")
RESULTS = ("replied", "no_reply", "will_continue", "needs_support", "leaving")
TEMPLATE_KINDS = (*LEARNER_KINDS, "many")


def _one_of(names: tuple[str, ...], required: bool = True) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(name, name) for name in names], required=required)


def _day(required: bool = True) -> forms.DateField:
    return forms.DateField(input_formats=["%Y-%m-%d"], required=required)


@transaction.atomic
def contacts(request: Request, id: int) -> HttpResponse:
    """Record a contact with each of some learners."""
    note = forms.CharField(max_length=LONGEST_TEXT, required=False)
    learners = _learners(request)
    contact = _fields(request, date=_day(), how=_one_of(WAYS), result=_one_of(RESULTS, False), note=note)
    if contact["date"] > date.today() + timedelta(1):  # the browser's day may be one ahead of the server's
        raise BadRequest("A contact cannot be dated in the future.")
    for learner in learners:
        casework.record_contact(learner, by=request.viewer.name, **contact)
    return json_answer({})


@transaction.atomic
def result(request: Request, id: int) -> HttpResponse:
    """Record what came of an earlier contact."""
    given = _fields(request, id=forms.IntegerField(), result=_one_of(RESULTS, False))
    contact = request.viewer.contact(given["id"])
    contact.result = given["result"]
    contact.save(update_fields=["result"])
    return json_answer({})


@transaction.atomic
def snooze(request: Request, id: int) -> HttpResponse:
    """Keep learners off the lists until a day, or end that."""
    until = _fields(request, until=_day(required=False))["until"]
    for learner in _learners(request):
        casework.snooze(learner, until)
    return json_answer({})


@transaction.atomic
def excuse(request: Request, id: int) -> HttpResponse:
    """Keep learners off all further lists, or end that."""
    excused = _fields(request, excused=forms.BooleanField(required=False))["excused"]
    for learner in _learners(request):
        casework.excuse(learner, excused)
    return json_answer({})


@transaction.atomic
def reassign(request: Request, id: int) -> HttpResponse:
    """Give learners to another tutor."""
    tutor = _fields(request, tutor=forms.CharField(max_length=LONGEST_LINE, required=False))["tutor"]
    for learner in _learners(request):
        tutors.reassign(learner, [tutor])
    return json_answer({})


def templates(request: Request, id: int) -> HttpResponse:
    """Give or change the edited templates. A tutor's edits are theirs alone, and anyone else's are the school's."""
    own = "" if request.viewer.sees_everyone else f"{request.user.pk}:"
    if request.method == "GET":
        names = [prefix + kind for prefix in ("", own) for kind in TEMPLATE_KINDS]
        kept = sorted(MessageTemplate.objects.filter(name__in=names), key=lambda each: names.index(each.name))
        return json_answer({each.name.removeprefix(own): {"subject": each.subject, "body": each.body} for each in kept})
    words = _fields(
        request,
        kind=_one_of(TEMPLATE_KINDS),
        subject=forms.CharField(max_length=LONGEST_LINE, required=False),
        body=forms.CharField(max_length=LONGEST_TEXT, required=False, strip=False),
    )
    name = own + words.pop("kind")
    if words["body"]:
        MessageTemplate.objects.update_or_create(name=name, defaults=words)
    else:
        MessageTemplate.objects.filter(name=name).delete()
    return json_answer({})


def _body(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(request.body)
        json.dumps(body, ensure_ascii=False).encode()  # half of an emoji is valid JSON, but cannot be kept
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise BadRequest("The request is not a JSON object of valid text.")
    return body


def _fields(request: Request, /, **fields: forms.Field) -> dict[str, Any]:
    body = _body(request)
    return checked({name: str(body[name]) for name in fields if body.get(name) is not None}, **fields)


def _learners(request: Request) -> list[Learner]:
    try:
        ids = [(str(each["course_id"]), str(each["learner_id"])) for each in _body(request)["learners"]]
    except (KeyError, TypeError):
        ids = []
    if not 0 < len(ids) <= MOST_ROWS:
        raise BadRequest(f"Choose from 1 to {MOST_ROWS} learners.")
    return request.viewer.learners(ids)
