"""What a list adds up to. A tutor's totals are counted when asked for, and the whole school's are kept with it."""

import json
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum, TextField
from django.db.models.functions import Cast

from stopout.outreach.columns import STATUSES
from stopout.store.models import Entry, IssuedList, ListPart, Tutor
from stopout.store.reading import KINDS, entries
from stopout.targets.dropout import DROPOUT

VIEWS = {
    "flagged": Q(flagged=True),
    "active": Q(status=STATUSES.index("active")),
    "lapsed": Q(recently_lapsed=True),
    "not_started": Q(status=STATUSES.index("not_started")),
    "came_back": Q(came_back=True),
    "everyone": Q(),
}
"""The parts of a list that can be looked at."""
NEW = Q(newly_at_risk=True)
BY_COURSE = {
    "fresh": NEW,
    "back": VIEWS["came_back"],
    **{name: VIEWS[name] for name in ("flagged", "active", "lapsed")},
}


def keep_totals(issued: IssuedList) -> None:
    """Count the whole school's totals again. Call it whenever a list's entries change."""
    for name, count in (("totals", _totals), ("overview", _overview)):
        ListPart.objects.update_or_create(issued=issued, name=name, defaults={"content": count(issued, None)})


def totals(issued: IssuedList, tutor: Tutor | None) -> dict[str, Any]:
    """The counts `views`, `eligible` and `new`, the `courses`, `groups` and `kinds`, and `alarms` and `warnings`."""
    return _totals(issued, tutor) if tutor else ListPart.objects.get(issued=issued, name="totals").content


def overview_json(issued: IssuedList, tutor: Tutor | None) -> str:
    """The counts of each of the `courses`, with its whole class's `weeks`, track `record` and `results`.

    It is given as text, since a large school's would take longer to parse than all else on its page.
    """
    if tutor:
        return json.dumps(_overview(issued, tutor))
    return ListPart.objects.values_list(Cast("content", TextField()), flat=True).get(issued=issued, name="overview")


def count_views(rows: QuerySet[Entry]) -> dict[str, int]:
    """How many of these entries are in each of the `VIEWS`."""
    return _count(rows, VIEWS)


def _counters(rules: dict[str, Q]) -> dict[str, Count]:
    """Their names differ from the rules', which are also the names of columns."""
    return {f"count_{name}": Count("pk", filter=rule or None) for name, rule in rules.items()}


def _count(rows: QuerySet[Entry], rules: dict[str, Q]) -> dict[str, int]:
    return dict(zip(rules, rows.order_by().aggregate(**_counters(rules)).values(), strict=True))


def _course_parts(issued: IssuedList, courses: list[str]) -> dict[str, Any]:
    parts = ListPart.objects.filter(issued=issued, name="course", course_id__in=courses).order_by("course_id")
    return dict(parts.values_list("course_id", "content"))


def _totals(issued: IssuedList, tutor: Tutor | None) -> dict[str, Any]:
    rows = entries(issued, tutor).order_by()
    eligible = Q(reachable=True) if issued.target == DROPOUT.name else VIEWS["active"]
    counts = _count(rows, VIEWS | {"eligible": eligible, "new": NEW})
    distinct = list(rows.values_list("learner__course_id", "learner__group", "kind").distinct())
    courses, groups, kinds = (sorted({row[column] for row in distinct}) for column in range(3))
    parts = _course_parts(issued, courses).values()
    return {
        "views": {name: counts.pop(name) for name in VIEWS},
        **counts,
        "courses": courses,
        "groups": groups,
        "kinds": [KINDS[kind] for kind in kinds],
        **{name: [note for part in parts for note in part[name]] for name in ("alarms", "warnings")},
    }


def _overview(issued: IssuedList, tutor: Tutor | None) -> dict[str, Any]:
    rows = entries(issued, tutor).order_by("learner__course_id").values_list("learner__course_id")
    counted = rows.annotate(**_counters(BY_COURSE), expected=Sum("risk", filter=VIEWS["active"], default=0))
    secret = tutor and issued.concealing  # the sum of a few learners' risks could give one away
    courses = [
        {"course_id": course, **dict(zip(BY_COURSE, counts, strict=True)), "expected": None if secret else expected}
        for course, *counts, expected in counted
    ]
    parts = _course_parts(issued, [each["course_id"] for each in courses])
    results: dict[str, Any] = {
        "courses": {course: part["results"] for course, part in parts.items() if part["results"]}
    }
    if (whole := ListPart.objects.filter(issued=issued, name="results").first()) and whole.content:
        results["all"] = whole.content
    tables = {name: [row for part in parts.values() for row in part[name]] for name in ("weeks", "record")}
    return {"courses": courses, "results": results, **tables}
