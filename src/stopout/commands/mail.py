"""Setting up the mail server through which `run` sends tutors their digests."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, urlsplit

import numpy as np
from django.forms.models import model_to_dict

from stopout.connectors.connector import Site
from stopout.connectors.mail_server import PORTS, mail_session, start_message
from stopout.core.errors import StopoutError
from stopout.core.results import Result
from stopout.core.tables import as_frame
from stopout.store.credentials import keep_secrets
from stopout.store.home import Home, open_home
from stopout.store.models import MailSettings
from stopout.store.tutor_emails import address_in

if TYPE_CHECKING:
    import pandas as pd

PASSWORD_VARIABLE = "STOPOUT_MAIL_PASSWORD"


@dataclass(frozen=True, repr=False)
class Mail(Result):
    """A home's settings for digests."""

    settings: dict[str, Any]
    """By the keywords of `mail`, without the password. It is empty while digests are off."""

    def headline(self) -> str:
        if not self.settings:
            return "Digests are off"
        naming = "name the tutor's learners" if self.settings["name_learners"] else "name no learner"
        return f"Digests go through {self.settings['url']}, and {naming}"

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame({name: np.array([value], object) for name, value in self.settings.items()})


def mail(
    url: str | None = None,
    *,
    home: Path | str | None = None,
    user: str | None = None,
    password: str | None = None,
    sender: str | None = None,
    app_url: str | None = None,
    name_learners: bool = False,
    ca_file: Path | str | None = None,
    unencrypted: bool = False,
    off: bool = False,
) -> Mail:
    """Try a mail server, and keep its settings in place of any others. With no `url`, give those that are kept.

    `sender` is the address that digests come from, and `app_url` where tutors reach the app. A `user`'s `password`
    defaults to STOPOUT_MAIL_PASSWORD. `off` forgets the settings and the password.
    """
    if off and url is not None:
        raise StopoutError("`off` switches digests off, so it takes no server. Leave out one of the two.")
    if url is None:
        if any((user, password, sender, app_url, name_learners, ca_file, unencrypted)):
            raise StopoutError("Give the mail server too, like smtp://mail.example.edu:587, with all its settings.")
        with open_home(home, create=False) as opened:
            if off:
                _forget_others(opened, None)
            return _shown()
    server = _server(url)
    settings = MailSettings(
        pk=1,
        url=f"{server.scheme}://{server.netloc.lower()}",
        user=user or "",
        sender=_sender(sender),
        app_url=_app_url(app_url),
        name_learners=name_learners,
        ca_file=str(Path(ca_file).expanduser().resolve()) if ca_file else "",
        unencrypted=unencrypted,
    )
    password = _password(user, password)
    with mail_session(mail_site(settings, password)) as session:
        start_message(session, settings.sender)
    with open_home(home) as opened:
        # Kept under its server's address, a password can never be sent to another.
        keep_secrets(opened, settings.url, {"password": password} if password else {})
        _forget_others(opened, settings.url)
        settings.save()
        return _shown()


def mail_site(settings: MailSettings, password: str | None) -> Site:
    """The mail server's address, and how to sign in there."""
    return Site(
        "mail",
        settings.url,
        settings.user,
        password,
        ca_file=settings.ca_file or None,
        unencrypted=settings.unencrypted,
    )


def _forget_others(home: Home, url: str | None) -> None:
    for other in MailSettings.objects.exclude(url=url or ""):
        other.delete()
        keep_secrets(home, other.url, {})


def _shown() -> Mail:
    settings = MailSettings.objects.first()
    return Mail(model_to_dict(settings, exclude=["id"]) if settings else {})


def _origin(url: str, schemes: tuple[str, ...]) -> SplitResult | None:
    """The parts of an address that has one of these schemes, a host, perhaps a port, and no more."""
    if not re.fullmatch(r"[a-z]+://([\w-]{1,63}(\.[\w-]{1,63})*|\[[\da-f:]+\])(:\d+)?/?", url, re.I | re.A):
        return None
    try:
        parts = urlsplit(url)
        return parts if parts.scheme in schemes and parts.port != 0 else None
    except ValueError:
        return None


def _server(url: str) -> SplitResult:
    """No message repeats the address, in which someone may have typed a password."""
    if "@" in url:
        raise StopoutError(
            "The mail server's address must hold no user or password, since others can read a command's arguments. "
            f"Pass `user`, and give the password at the prompt or in {PASSWORD_VARIABLE}."
        )
    if not (parts := _origin(url.strip(), tuple(PORTS))):
        raise StopoutError(
            "The mail server's address must be like smtp://mail.example.edu:587, or start with smtps://."
        )
    return parts


def _sender(sender: str | None) -> str:
    if not (address := address_in(sender or "")):
        raise StopoutError("`sender` must be the one address that digests come from, like stopout@example.edu.")
    return address


def _app_url(url: str | None) -> str:
    if not (parts := _origin((url or "").strip(), ("https", "http"))):
        raise StopoutError("`app_url` must be where tutors reach the app, like https://stopout.example.edu.")
    return f"{parts.scheme}://{parts.netloc}"


def _password(user: str | None, password: str | None) -> str | None:
    if not user:
        if password:
            raise StopoutError("A password needs its `user`.")
        return None
    password = os.environ.get(PASSWORD_VARIABLE) if password is None else password
    if not password:
        raise StopoutError(f"`user` needs a password. Give it at the prompt, or in {PASSWORD_VARIABLE}.")
    if not (user + password).isascii():
        raise StopoutError("The mail server's `user` and password can have only ASCII letters, digits and signs.")
    return password
