"""From dropped files to a list: choosing them, seeing what was read, settling doubts, and waiting for the work."""

from functools import partial
from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from stopout.commands.add import add
from stopout.commands.inspect import inspect
from stopout.commands.run import run
from stopout.core.errors import StaleError, StopoutError
from stopout.core.progress import Progress
from stopout.store.models import Connection, IssuedList, Role
from stopout.web.access import Level, Request
from stopout.web.forms import LIMIT, FilesForm, ListForm, ReadingForm, StaffForm
from stopout.web.pages import page
from stopout.web.site import Site
from stopout.web.uploads import LIMIT_BYTES, Upload

ROWS_SHOWN = 50
"""Of a table of courses or work, to keep the page light."""


def choose_files(request: Request) -> HttpResponse:
    """Take files, and start to read them."""
    form = FilesForm(request.POST or None, request.FILES or None, label_suffix="")
    if not form.is_valid():
        offer = request.viewer.level >= Level.ADMINISTRATOR and not Connection.objects.exists()
        return page(request, "add.html", "add", form=form, limit=LIMIT, limit_bytes=LIMIT_BYTES, offer_connect=offer)
    return _start_reading(request.served, request.served.uploads.receive(form.given()))


def review(request: Request, key: str) -> HttpResponse:
    """Show what was read of an upload. Then read it another way, add it, or discard it."""
    site, step = request.served, request.POST.get("step")
    try:
        upload = site.uploads.get(key)
    except StopoutError as error:
        raise Http404(str(error)) from error
    if upload.job and not (upload.job.next_page or upload.job.problem):  # as after a double click
        return redirect("job", upload.job.id)
    if step == "discard":
        site.uploads.discard(key)
        return redirect("add")
    reading = ReadingForm(request.POST if step == "read" else None, upload.answers)
    if reading.is_valid():
        upload.answers = reading.cleaned_data
        return _start_reading(site, upload)
    answers = request.POST if step == "add" else None
    choices, staff = ListForm(answers), StaffForm(upload.inspection, answers) if upload.inspection else None
    if choices.is_valid() and (staff is None or staff.is_valid()):
        work = partial(_add, site, key, staff.changes() if staff else {}, choices.options())
        upload.job = site.jobs.start("Making the list", reverse("new-list"), work)
        return redirect("job", upload.job.id)
    asked = reading.fields_for(upload.problem.options if upload.problem else [])
    return page(
        request,
        "review.html",
        "add",
        upload=upload,
        found=upload.inspection,
        asked=asked,
        reading=reading,
        other_fields=[field for field in reading if field not in asked],
        staff=staff,
        choices=choices,
        rows_shown=ROWS_SHOWN,
    )


def new_list(request: Request) -> HttpResponse:
    """Make a list from what the home holds."""
    form = ListForm(request.POST or None)
    if not form.is_valid():
        return page(request, "new_list.html", "lists", form=form)
    work = partial(make_list, request.served, form.options())
    return redirect("job", request.served.jobs.start("Making the list", reverse("new-list"), work).id)


def job(request: Request, key: str) -> HttpResponse:
    """Show how far long work has come, and then its result."""
    found = request.served.jobs.get(key)
    if found is None:
        raise Http404("This work is no longer known, since stopout was restarted. Whatever it finished is kept.")
    if found.next_page:
        return redirect(found.next_page)
    if found.problem:
        return page(request, "message.html", title=f"{found.title} failed", words=found.problem, back=found.back)
    return page(request, "job.html", job=found)


def _start_reading(site: Site, upload: Upload) -> HttpResponse:
    upload.job = site.jobs.start("Reading the files", reverse("add"), partial(_read, site, upload.id))
    return redirect("job", upload.job.id)


def _options(upload: Upload) -> dict[str, Any]:
    return upload.tables | ReadingForm.options(upload.answers)


def _read(site: Site, key: str, progress: Progress) -> str:
    with site.uploads.using(key) as upload:
        upload.inspection = upload.problem = None
        try:
            if "log" in upload.files:
                upload.inspection = inspect(upload.files["log"], progress=progress, **_options(upload))
                upload.problem = StopoutError(upload.inspection.problem) if upload.inspection.problem else None
        except StopoutError as error:
            upload.problem = error
    return reverse("review", args=[key])


def _add(site: Site, key: str, staff: dict[tuple[str, str], bool], choices: dict[str, Any], progress: Progress) -> str:
    with site.uploads.using(key) as upload:
        try:
            add(upload.files.get("log"), home=site.home.path, progress=progress, **_options(upload))
        except StopoutError as error:
            upload.problem = error
            return reverse("review", args=[key])
    site.uploads.discard(key)
    with transaction.atomic():
        for (course, learner), is_staff in staff.items():
            Role.objects.update_or_create(course_id=course, learner_id=learner, defaults={"staff": is_staff})
    try:
        return make_list(site, choices, progress)
    except StopoutError as error:
        raise StopoutError(f"The files were added and are kept. {error}") from error


def make_list(site: Site, choices: dict[str, Any], progress: Progress) -> str:
    """Make a list, and give its page. A platform is asked only if its data does not reach the list's day."""
    try:
        made = run(home=site.home.path, pull=False, progress=progress, **choices)
    except StaleError:
        made = run(home=site.home.path, progress=progress, **choices)
    return reverse("list", args=[IssuedList.objects.get(as_of=made.as_of).pk])
