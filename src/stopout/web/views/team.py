"""The administrator's page of sign-ins."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from stopout.store.models import Tutor
from stopout.web import accounts
from stopout.web.access import Level, Request, level_of
from stopout.web.pages import page

LONGEST_NAME = 150
"""What Django's users have room for."""


class PersonForm(forms.Form):
    """A new sign-in."""

    name = forms.CharField(label="Name", max_length=LONGEST_NAME, help_text="Shown beside the contacts they record.")
    username = forms.CharField(
        label="Username",
        max_length=LONGEST_NAME,
        validators=[UnicodeUsernameValidator()],
        help_text="Such as their email address.",
    )
    reach = forms.ChoiceField(label="Reaches")
    email = forms.EmailField(
        label="Email", required=False, help_text="For a tutor's digest. If empty, the username's or the roster's."
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        reach: Any = self.fields["reach"]
        reach.choices = [
            ("", "Choose"),
            ("Only the learners of", list(Tutor.objects.order_by("name").values_list("pk", "name"))),
            ("Every learner", [("coordinator", "Coordinator"), ("administrator", "Administrator")]),
        ]

    def clean_username(self) -> str:
        """A name in lower case that nobody has."""
        username = User.normalize_username(self.cleaned_data["username"]).lower()
        if User.objects.filter(username=username).exists():
            raise forms.ValidationError("Someone has this username already.")
        return username


def team(request: Request) -> HttpResponse:
    """List the sign-ins, and make one."""
    form = PersonForm(request.POST or None)
    if not form.is_valid():
        return _page(request, form)
    username, name, reach, email = (form.cleaned_data[field] for field in ("username", "name", "reach", "email"))
    tutor = Tutor.objects.get(pk=reach) if reach.isdigit() else None
    user = accounts.make_account(username, name, email=email, tutor=tutor, administrator=reach == "administrator")
    return _page(request, PersonForm(), user)


def invite_again(request: Request, id: int) -> HttpResponse:
    """Give a new invitation to someone who forgot their password, or was revoked."""
    user = _someone_else(request, id)
    accounts.reset(user, active=True)
    return _page(request, PersonForm(), user)


def revoke(request: Request, id: int) -> HttpResponse:
    """End someone's sign-in and their sessions. The contacts that they recorded stay."""
    accounts.reset(_someone_else(request, id), active=False)
    return redirect("team")


def _someone_else(request: Request, id: int) -> User:
    if id == request.user.pk:
        raise BadRequest("That would lock you out. Ask another administrator.")
    return get_object_or_404(accounts.people(), pk=id)


def _page(request: Request, form: PersonForm, invited: User | None = None) -> HttpResponse:
    address = request.served.address
    return page(
        request,
        "team.html",
        "team",
        form=form,
        people=[(user, _reach(user)) for user in accounts.people()],
        me=request.user.pk,
        invited=invited,
        link=invited and address.origin + accounts.invitation(invited),
        local=address.url is None,
    )


def _reach(user: Any) -> str:
    level = level_of(user.account, user)
    return f"Learners of {user.account.tutor.name}" if level == Level.TUTOR else level.name.capitalize()
