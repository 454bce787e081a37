"""Signing in and out: by the printed link, or with one's own password."""

import threading
from typing import Any

from django.contrib import auth
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme

from stopout.web import accounts
from stopout.web.access import Request
from stopout.web.pages import page
from stopout.web.views.errors import refusal

MOST_TRIES = 10
PAUSE_MINUTES = 15
"""A name gets `MOST_TRIES` wrong passwords in this time, which makes guessing hopeless."""

_counting = threading.Lock()


class SignInForm(AuthenticationForm):
    """Django's form, with names in any letter case and a limit on tries."""

    def clean_username(self) -> str:
        """Names are kept in lower case."""
        return self.cleaned_data["username"].lower()

    def clean(self) -> dict[str, Any]:
        """Count the try, and then check the password."""
        key = f"tries-{hash(self.cleaned_data.get('username'))}"
        with _counting:
            cache.add(key, 0, PAUSE_MINUTES * 60)
            if cache.incr(key) > MOST_TRIES:
                raise ValidationError(f"There were too many wrong passwords. Try again in {PAUSE_MINUTES} minutes.")
        answers = super().clean()
        if self.get_user():
            cache.delete(key)
        return answers


def enter(request: Request, token: str) -> HttpResponse:
    """Sign in whoever has the link that the server printed."""
    site = request.served
    if site.token is None or not constant_time_compare(token, site.token):
        return refusal(request, 403, "This link no longer works", "stopout serve prints a new one whenever it starts.")
    if site.address.url:  # a team's server prints into a log that others may read
        site.token = None
    auth.login(request, accounts.owner())
    return redirect("latest")


def sign_in(request: Request) -> HttpResponse:
    """Sign in with a name and a password."""
    form = SignInForm(request, request.POST or None, label_suffix="")
    if not form.is_valid():
        return page(request, "sign_in.html", form=form, team=accounts.people().exists())
    auth.login(request, form.get_user())
    wanted = request.GET.get("next", "")
    return redirect(wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "latest")


def invitation(request: Request, id: int, token: str) -> HttpResponse:
    """Let an invited person choose their password."""
    user = accounts.people().filter(pk=id, is_active=True).first()
    if user is None or not default_token_generator.check_token(user, token):
        return refusal(request, 403, "This link no longer works", "Ask your administrator for a new one.")
    form = SetPasswordForm(user, request.POST or None, label_suffix="")
    if not form.is_valid():
        return page(request, "invitation.html", form=form, person=user)
    auth.login(request, form.save())
    return redirect("latest")


def account(request: Request) -> HttpResponse:
    """Show who is signed in, and change their password."""
    user: Any = request.user
    form = PasswordChangeForm(user, request.POST or None, label_suffix="")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if changed := form.is_valid():
        auth.update_session_auth_hash(request, form.save())
    offered = form if user.has_usable_password() else None
    return page(request, "account.html", "account", form=offered, viewer=request.viewer, changed=changed)


def sign_out(request: Request) -> HttpResponse:
    """End this session."""
    auth.logout(request)
    return redirect("sign-in")
