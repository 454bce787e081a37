"""The backtest and the effect: the pages that those commands write, made from the home."""

from collections.abc import Callable

from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from stopout.commands.backtest import backtest
from stopout.commands.effect import effect
from stopout.core.progress import Progress
from stopout.engine.private_folders import private_folder
from stopout.store.kept_log import KeptLog
from stopout.store.models import Contact, Forgotten, IssuedList, Role, School, Source
from stopout.store.reading import latest_list
from stopout.web.access import Request
from stopout.web.pages import offline_page, page
from stopout.web.site import Site


def backtest_page(request: Request) -> HttpResponse:
    """How far to trust the lists."""
    return _shown(request, "backtest", "Replaying past weeks", _backtest)


def effect_page(request: Request) -> HttpResponse:
    """Whether contact helped."""
    return _shown(request, "effect", "Measuring the effect", _effect)


def _shown(request: Request, name: str, title: str, make: Callable[[Site, Progress], str]) -> HttpResponse:
    """The page if it is up to date, or else the offer to make it, which reads the whole log."""
    site = request.served

    def work(progress: Progress) -> str:
        site.made_pages[name] = _state(), make(site, progress)
        return reverse(name)

    if request.method == "POST":
        return redirect("job", site.jobs.start(title, reverse("latest"), work).id)
    state, html = site.made_pages.get(name, (None, ""))
    if state == _state():
        return offline_page(request, html, name)
    site.made_pages.pop(name, None)
    return page(request, f"{name}_offer.html", name)


def _backtest(site: Site, progress: Progress) -> str:
    last = latest_list()
    with site.home.alone(), private_folder() as folder:
        backtest(KeptLog(site.home), out=folder / "out", top=last.top if last else None, progress=progress)
        return (folder / "out/backtest.html").read_text(encoding="utf-8")


def _effect(site: Site, progress: Progress) -> str:
    return effect(home=site.home.path, progress=progress).page()


def _state() -> object:
    """Something that changes whenever anything is added to the home, or erased from it."""
    tables = (Source, Forgotten, Role, Contact)
    return (
        [table.objects.aggregate(Count("pk"), Max("pk")) for table in tables],
        IssuedList.objects.aggregate(Count("pk"), Max("issued_at")),
        School.objects.get().forgotten_before,
    )
