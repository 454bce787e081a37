"""One person's view of a kept list: filtered, searched, sorted, counted, and as rows for the front end."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import Case, F, Max, Q, QuerySet, TextField, Value, When, prefetch_related_objects
from django.db.models.functions import Length, Replace, Substr

from stopout.people.search import search_text
from stopout.report.summary import phone_heading
from stopout.store.models import Contact, Entry, IssuedList, Learner, Tutor
from stopout.store.reading import KINDS
from stopout.store.totals import NEW, VIEWS, count_courses, count_views
from stopout.targets.dropout import DROPOUT
from stopout.web.access import Viewer

MOST_ROWS = 500
"""In one answer, or one change."""
NO_DETAIL = {"reasons": "", "band": "", "next_step": "", "last_seen": None, "finished": False, "withdrawn": False}
NO_WEEKS = {"recent_weeks": [], "weeks_shown": 0}
"""An earlier list keeps words and weeks only for those whom it put forward."""
SORTED_NAME = Case(
    When(learner__name="", then="learner__search"),
    default=Substr("learner__search", Length(Replace("learner__learner_id", Value("'"))) + 2),
    output_field=TextField(),
)
"""The name, or else the id, without case or accents: the search text has the id, a separator, and then the name."""


def checked(given: Mapping[str, Any], /, **fields: forms.Field) -> dict[str, Any]:
    """The values of those fields. A bad one refuses the request, and says why."""
    form = forms.Form(dict(given))
    form.fields = fields
    for name, (reason, *_) in form.errors.items():
        raise BadRequest(f"{name.capitalize()}: {reason}")
    return form.cleaned_data


@dataclass(frozen=True)
class ListView:
    """A list as one person may see it."""

    issued: IssuedList
    viewer: Viewer

    def page(self, query: Mapping[str, str]) -> dict[str, Any]:
        """The rows that a query asks for, with how many each view has under its filters, and each course too."""
        span = checked(
            query,
            start=forms.IntegerField(min_value=0, max_value=2**31, required=False),
            count=forms.IntegerField(min_value=1, max_value=MOST_ROWS, required=False),
        )
        start, filters = span["start"] or 0, _filters(query) + _narrowings(query)
        rows = self.rows(self.chosen(query)[start : start + (span["count"] or MOST_ROWS)])
        everyone = self.viewer.entries(self.issued)
        counts = count_views(everyone.filter(*filters)) if filters else self.viewer.totals(self.issued)["views"]
        secret = not self.viewer.sees_risks(self.issued)
        courses = count_courses(self.issued, everyone.filter(*_filters(query)), secret) if _filters(query) else None
        return {"total": counts[query.get("view") or "flagged"], "counts": counts, "rows": rows, "courses": courses}

    def chosen(self, query: Mapping[str, str]) -> QuerySet[Entry]:
        """All the entries that a query asks for, in its order."""
        view, sort = query.get("view") or "flagged", query.get("sort") or "risk"
        orders = self._orders()
        if view not in VIEWS or sort not in orders:
            raise BadRequest("There is no such view or order.")
        entries = self.viewer.entries(self.issued, flagged=view == "flagged").filter(VIEWS[view])
        entries = entries.filter(*_filters(query), *_narrowings(query))
        if sort == "risk" and (view == "flagged" or not self.viewer.sees_risks(self.issued)):
            return entries.reverse() if query.get("way") == "-1" else entries  # the list's own order
        keys = [(F(key.lstrip("-")), key.startswith("-") != (query.get("way") == "-1")) for key in orders[sort]]
        by = [key.desc(nulls_last=True) if falling else key.asc(nulls_last=True) for key, falling in keys]
        return entries.alias(shown_name=SORTED_NAME).order_by(*by, "position")

    def rows(self, chosen: Iterable[Entry]) -> list[dict[str, Any]]:
        """Entries as the front end and the export show them."""
        entries = list(chosen)
        learners = [entry.learner for entry in entries]
        prefetch_related_objects(learners, "tutors")
        contacts = Contact.objects.filter(learner__in=learners).values_list("learner")
        last_contacted = dict(contacts.annotate(Max("date")))
        return [
            NO_DETAIL
            | NO_WEEKS
            | {
                name: cell
                for name, cell in self.viewer.cells(entry).items()
                if cell is not None or name not in NO_DETAIL
            }
            | {name: getattr(learner, name) for name in ("course_id", "learner_id", "name", "email", "group")}
            | {
                "tutor": "; ".join(tutor.name for tutor in learner.tutors.all()),
                "phone": learner.about.get(phone_heading(learner.about), ""),
                "last_contacted": last_contacted.get(learner.pk),
                "snoozed_until": learner.snoozed_until,
                "excused": learner.excused,
            }
            for entry, learner in zip(entries, learners, strict=True)
        ]

    def overview_json(self) -> str:
        """The figures of each course, with what they can filter by and whom they can give a learner to."""
        totals, names = self.viewer.totals(self.issued), Tutor.objects.order_by("name").values_list("name", flat=True)
        tutors = list(names) if self.viewer.sees_everyone else []
        filters = {"tutor": tutors and ["", *tutors], "group": totals["groups"], "kind": totals["kinds"]}
        choices = json.dumps({"filters": filters, "tutors": tutors})
        return f"{choices[:-1]},{self.viewer.overview_json(self.issued)[1:]}"  # two objects as one

    def _orders(self) -> dict[str, tuple[str, ...]]:
        by_dropout = self.issued.target == DROPOUT.name
        risk = ("-reachable", "-dropout_risk", "dropout_rank") if by_dropout else ("status", "-risk", "rank")
        return {"risk": risk, "seen": ("days_absent",), "name": ("shown_name",)}


def _narrowings(query: Mapping[str, str]) -> list[Q]:
    """The search and "New only", which leave the counts of the courses as they are."""
    text = checked(query, q=forms.CharField(max_length=200, required=False))["q"]
    return _of_learners([Q(search__contains=word) for word in search_text(text).split()]) + [NEW] * ("new" in query)


def _filters(query: Mapping[str, str]) -> list[Q]:
    """A filter that is absent is off, and an empty one asks for those who have none."""
    learners = []
    if query.get("course"):
        learners.append(Q(course_id=query["course"]))
    if "group" in query:
        learners.append(Q(group=query["group"]))
    if "tutor" in query:
        named = Tutor.objects.filter(name=query["tutor"])
        learners.append(Q(tutors__in=named) if query["tutor"] else Q(tutors=None))
    kinds = [Q(kind=KINDS.index(query["kind"]) if query["kind"] in KINDS else -1)] if "kind" in query else []
    return _of_learners(learners) + kinds


def _of_learners(rules: list[Q]) -> list[Q]:
    """Rules on learners as one on their entries. SQLite then finds the learners first, and walks no whole list."""
    return [Q(learner__in=Learner.objects.filter(*rules))] if rules else []
