"""Reading the kept lists: their pages, the JSON behind those, and the export."""

from itertools import islice

import numpy as np
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from stopout.engine.csv_tables import write_csv
from stopout.engine.private_folders import private_folder
from stopout.report.digest import long_date
from stopout.report.teacher import EXPORTED, ListFacts
from stopout.store.connections import stale
from stopout.store.models import Contact, IssuedList
from stopout.store.reading import entries_of, latest_list
from stopout.store.totals import titles_in
from stopout.targets.dropout import DROPOUT
from stopout.web.access import Request, Viewer
from stopout.web.browsing import MOST_ROWS, ListView
from stopout.web.pages import json_answer, list_page, page

DECIMALS = 4
CONTACT_FIELDS = ("id", "date", "by", "how", "result", "note")


def latest(request: Request) -> HttpResponse:
    """Open this week's list, or the way to a first one."""
    if issued := latest_list():
        return redirect("list", issued.pk)
    return redirect("add" if request.viewer.sees_everyone else "lists")


def all_lists(request: Request) -> HttpResponse:
    """Every kept list. A tutor gets no totals, which beside the number of places would tell how many are held back."""
    lists, viewer = IssuedList.objects.order_by("-as_of"), request.viewer
    return page(request, "lists.html", "lists", lists=lists, totals=viewer.sees_everyone, stale=_stale(viewer))


def one_list(request: Request, id: int) -> HttpResponse:
    """A list's page, which then asks for its rows."""
    view, viewer = _view(request, id), request.viewer
    issued, totals = view.issued, viewer.totals(view.issued)
    is_latest = issued == latest_list()
    earlier = [] if is_latest else ["This is an earlier list. It keeps reasons only for those whom it put forward."]
    facts = ListFacts(
        as_of=issued.as_of,
        target=issued.target,
        dropout_means=issued.dropout_means,
        top=issued.top,
        next_steps=issued.next_steps,
        courses=titles_in(totals),
        eligible=totals["eligible"],
        flagged=totals["views"]["flagged"],
        new=totals["new"],
        alarms=totals["alarms"],
        warnings=[*issued.warnings, *totals["warnings"]],
        stale=_stale(viewer),
        notes=issued.reading if viewer.sees_everyone else (),
        notice=" ".join(filter(None, [request.served.notice, *earlier])) or None,
        audience=viewer.tutor.name if viewer.tutor else "",
    )
    return list_page(request, facts, reverse("list", args=[id]), "latest" if is_latest else "lists")


def overview(request: Request, id: int) -> HttpResponse:
    """The figures of each course."""
    return HttpResponse(_view(request, id).overview_json(), content_type="application/json")


def learners(request: Request, id: int) -> HttpResponse:
    """One page of rows."""
    return json_answer(_view(request, id).page(request.GET.dict()))


def learner(request: Request, id: int) -> HttpResponse:
    """One learner's row, work, risk over time and contacts."""
    view, viewer = _view(request, id), request.viewer
    (person,) = viewer.learners([(request.GET.get("course", ""), request.GET.get("id", ""))])
    entries = list(entries_of(person).filter(issued__as_of__lte=view.issued.as_of))
    if not entries or entries[-1].issued != view.issued:
        raise Http404("This learner is not on this list.")
    prefix = "dropout_" if view.issued.target == DROPOUT.name else ""
    risks = [
        {"as_of": entry.issued.as_of, "flagged": entry.flagged, **{n: cells[prefix + n] for n in ("risk", "rank")}}
        for entry, cells in zip(entries, map(viewer.cells, entries), strict=True)
    ]
    contacts = Contact.objects.filter(learner=person).order_by("-date", "-pk").values(*CONTACT_FIELDS)
    (row,) = view.rows(entries[-1:])
    return json_answer({"row": row, "work": person.work, "risks": risks, "contacts": list(contacts)})


def export(request: Request, id: int) -> HttpResponse:
    """The chosen rows as a spreadsheet."""
    view = _view(request, id)
    columns: dict[str, list[object]] = {name: [] for name in (*EXPORTED, "last_contacted")}
    entries = view.chosen(request.GET.dict()).iterator()
    while rows := view.rows(islice(entries, MOST_ROWS)):
        for name, cells in columns.items():
            cells += [row[name] for row in rows]
    with private_folder() as folder:
        write_csv(folder / "list.csv", {name: _column(cells) for name, cells in columns.items()})
        content = (folder / "list.csv").read_bytes()
    disposition = content_disposition_header(True, f"stopout-{view.issued.as_of}.csv")
    return HttpResponse(content, content_type="text/csv", headers={"Content-Disposition": disposition})


def _column(cells: list[object]) -> np.ndarray:
    """Cells with the type by which `write_csv` spells them."""
    types = set(map(type, cells))
    if types == {bool}:
        return np.array(cells, bool)
    return np.array(cells, float).round(DECIMALS) if types & {int, float} else np.array(cells, object)


def _stale(viewer: Viewer) -> list[str]:
    """What someone is told of data that is out of date. The addresses and the causes are not for tutors."""
    sentences = stale()
    if viewer.sees_everyone or not sentences:
        return sentences
    issued = latest_list()
    since = f" The latest list is from {long_date(issued.as_of)}." if issued else ""
    return [f"The data from the learning platform is stale.{since}"]


def _view(request: Request, id: int) -> ListView:
    return ListView(get_object_or_404(IssuedList, pk=id), request.viewer)
