"""The administrator's page of connections: making one, pulling now, and disconnecting."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from stopout.commands.connect import connect, disconnect
from stopout.commands.pull import pull_all
from stopout.connectors.connector import SECRETS
from stopout.core.errors import StaleError, StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress
from stopout.store.connections import site_of
from stopout.store.home import open_home
from stopout.store.models import Connection
from stopout.store.saving import changing
from stopout.web.access import Request
from stopout.web.forms import ConnectForm, PullForm, latest_choices
from stopout.web.pages import page
from stopout.web.site import Site
from stopout.web.views.adding import make_list


def connections(request: Request) -> HttpResponse:
    """List the connections, and make one."""
    site = request.served
    form = ConnectForm(request.POST or None, initial=site.tried_connection, label_suffix="")
    if form.is_valid():
        site.tried_connection = {name: answer for name, answer in form.cleaned_data.items() if name not in SECRETS}
        return _start(site, "Connecting", partial(_connect, site, form.options()))
    kept = list(Connection.objects.order_by("pk"))
    return page(request, "connect.html", "connect", form=form, kept=kept, pulling=PullForm(kept), notes=site.pull_notes)


def pull_now(request: Request) -> HttpResponse:
    """Pull from every connection, and make the list."""
    passwords = {each.pk: request.POST.get(PullForm.field_name(each), "") for each in Connection.objects.all()}
    return _start(request.served, "Pulling", partial(_pull, request.served, passwords))


def drop(request: Request, id: int) -> HttpResponse:
    """Disconnect. It is a job, since it must wait for a pull that is under way."""
    url, site = get_object_or_404(Connection, pk=id).url, request.served

    def work(progress: Progress) -> str:
        disconnect(url, home=site.home.path)
        site.pull_notes = []
        return reverse("connect")

    return _start(site, "Disconnecting", work)


def _start(site: Site, title: str, work: Callable[[Progress], str]) -> HttpResponse:
    return redirect("job", site.jobs.start(title, reverse("connect"), work).id)


def _connect(site: Site, options: dict[str, Any], progress: Progress) -> str:
    site.pull_notes = connect(home=site.home.path, from_environment=False, progress=progress, **options).notes
    site.tried_connection = {}
    return _list_pulled(site, progress)


def _pull(site: Site, passwords: dict[int, str], progress: Progress) -> str:
    site.pull_notes, failure = [], None
    with open_home(site.home.path) as home, changing(home):
        for connection in Connection.objects.order_by("pk"):
            typed = passwords.get(connection.pk)
            signed_in = site_of(home, connection, typed) if typed else None
            try:
                site.pull_notes += pull_all(home, Options(), progress, (connection, signed_in)).notes
            except StaleError as error:
                failure = error
    if failure:
        raise failure
    return _list_pulled(site, progress)


def _list_pulled(site: Site, progress: Progress) -> str:
    try:
        return make_list(site, latest_choices(), progress)
    except StopoutError as error:
        raise StopoutError(f"The connection and what it pulled are kept. {error}") from error
