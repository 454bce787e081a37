"""What a list adds up to. A tutor's totals are counted when asked for, and the whole school's are kept with it."""

import json
from typing import Any

import numpy as np
from django.db.models import Count, Q, QuerySet, Sum, TextField
from django.db.models.functions import Cast

from stopout.core.tables import Table, coded
from stopout.outreach.columns import STATUSES
from stopout.store.bulk import select
from stopout.store.encoding import plain_rows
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
    "fresh": "new",
    "back": "came_back",
    **{name: name for name in ("flagged", "active", "lapsed", "eligible")},
}
"""What the table of courses calls each count."""


def keep_totals(issued: IssuedList) -> None:
    """Count the whole school's totals again. Call it whenever a list's entries change."""
    counts = _count_apart(issued, entries(issued))
    for name, content in (("totals", _totals(issued, counts)), ("overview", _overview(issued, counts, False))):
        ListPart.objects.update_or_create(issued=issued, name=name, defaults={"content": content})


def totals(issued: IssuedList, tutor: Tutor | None) -> dict[str, Any]:
    """The counts `views`, `eligible` and `new`, the `courses`, `titles`, `groups`, `kinds`, `alarms` and `warnings`."""
    if tutor:
        return _totals(issued, _count_apart(issued, entries(issued, tutor)))
    return ListPart.objects.get(issued=issued, name="totals").content


def overview_json(issued: IssuedList, tutor: Tutor | None) -> str:
    """The counts of each of the `courses`, with its whole class's `weeks`, track `record` and `results`.

    It is given as text, since a large school's would take longer to parse than all else on its page.
    """
    if tutor:
        return json.dumps(_overview(issued, _count_apart(issued, entries(issued, tutor)), issued.concealing))
    return ListPart.objects.values_list(Cast("content", TextField()), flat=True).get(issued=issued, name="overview")


def titles_in(counted: dict[str, Any]) -> dict[str, str]:
    """What to call each course of some `totals`. The lists of the first homes have no titles."""
    return {course: counted.get("titles", {}).get(course, course) for course in counted["courses"]}


def count_views(rows: QuerySet[Entry]) -> dict[str, int]:
    """How many of these entries are in each of the `VIEWS`."""
    return dict(zip(VIEWS, rows.order_by().aggregate(**_counters(VIEWS)).values(), strict=True))


def count_courses(issued: IssuedList, rows: QuerySet[Entry], secret: bool) -> list[dict[str, Any]]:
    """The table of courses for some of a list's entries. If risks are `secret`, so is the number `expected`."""
    return _by_course(_count_apart(issued, rows), secret)


def _counters(rules: dict[str, Q]) -> dict[str, Count]:
    """Their names differ from the rules', which are also the names of columns."""
    return {f"count_{name}": Count("pk", filter=rule or None) for name, rule in rules.items()}


def _count_apart(issued: IssuedList, rows: QuerySet[Entry]) -> Table:
    """The counts for each `course_id`, `group` and `kind`, from which all others are sums. It takes one pass."""
    eligible = Q(reachable=True) if issued.target == DROPOUT.name else VIEWS["active"]
    rules, apart = VIEWS | {"eligible": eligible, "new": NEW}, ("learner__course_id", "learner__group", "kind")
    expected = Sum("risk", filter=VIEWS["active"], default=0)
    return select(
        rows.order_by(*apart).values(*apart).annotate(**_counters(rules), expected=expected),
        **{field.removeprefix("learner__"): (field, object) for field in apart},
        **{name: (f"count_{name}", int) for name in rules},
        expected=("expected", float),
    )


def _by_course(counts: Table, secret: bool) -> list[dict[str, Any]]:
    course_ids, course = coded(counts["course_id"])
    table = {name: np.bincount(course, counts[rule]).astype(int) for name, rule in BY_COURSE.items()}
    # The sum of a few learners' risks could give one away.
    table["expected"] = np.full(len(course_ids), None) if secret else np.bincount(course, counts["expected"])
    return plain_rows({"course_id": np.array(course_ids, object)} | table)


def _course_parts(issued: IssuedList, courses: list[str]) -> dict[str, Any]:
    parts = ListPart.objects.filter(issued=issued, name="course", course_id__in=courses).order_by("course_id")
    return dict(parts.values_list("course_id", "content"))


def _totals(issued: IssuedList, counts: Table) -> dict[str, Any]:
    courses, groups, kinds = (sorted(set(counts[name])) for name in ("course_id", "group", "kind"))
    parts = _course_parts(issued, courses)
    return {
        "views": {name: int(counts[name].sum()) for name in VIEWS},
        **{name: int(counts[name].sum()) for name in ("eligible", "new")},
        "courses": courses,
        "titles": {course: part["title"] for course, part in parts.items() if "title" in part},
        "groups": groups,
        "kinds": [KINDS[kind] for kind in kinds],
        **{name: [note for part in parts.values() for note in part[name]] for name in ("alarms", "warnings")},
    }


def _overview(issued: IssuedList, counts: Table, secret: bool) -> dict[str, Any]:
    courses = _by_course(counts, secret)
    parts = _course_parts(issued, [each["course_id"] for each in courses])
    results: dict[str, Any] = {
        "courses": {course: part["results"] for course, part in parts.items() if part["results"]}
    }
    if (whole := ListPart.objects.filter(issued=issued, name="results").first()) and whole.content:
        results["all"] = whole.content
    tables = {name: [row for part in parts.values() for row in part[name]] for name in ("weeks", "record")}
    return {"courses": courses, "results": results, **tables}
