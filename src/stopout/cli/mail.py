import os
import sys
from getpass import getpass
from pathlib import Path

from stopout.cli.terminal import Flag
from stopout.core.words import printable


def mail(
    url: str | None = None,
    /,
    *,
    user: str | None = None,
    sender: str | None = None,
    app_url: str | None = None,
    name_learners: Flag = False,
    ca_file: Path | None = None,
    unencrypted: Flag = False,
    off: Flag = False,
    home: Path | None = None,
) -> None:
    """Set the mail server through which run sends each tutor a weekly digest. With no server, show the settings.

    Parameters
    ----------
    url
        The server, like smtp://mail.example.edu:587 or smtps://mail.example.edu:465.
    user
        Who signs in there. The password comes from STOPOUT_MAIL_PASSWORD, or else a prompt.
    sender
        The address that digests come from.
    app_url
        Where tutors reach the app, like https://stopout.example.edu.
    name_learners
        Name the learners to contact in each tutor's digest.
    ca_file
        The certificate of the authority that signed the server's, if that is your school's own.
    unencrypted
        Use no TLS, on a network of your own.
    off
        Send no more digests, and forget the settings and the password.
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    """
    from stopout.commands.mail import PASSWORD_VARIABLE, mail

    must_ask = url and user and not os.environ.get(PASSWORD_VARIABLE) and sys.stdin.isatty()
    kept = mail(
        url,
        home=home,
        user=user,
        password=getpass("Password for the mail server: ") if must_ask else None,
        sender=sender,
        app_url=app_url,
        name_learners=name_learners,
        ca_file=ca_file,
        unencrypted=unencrypted,
        off=off,
    )
    print(f"{kept.headline()}.")
    for name, value in kept.settings.items():
        if value and name != "url":
            print(f"  --{name.replace('_', '-')} {'' if value is True else printable(value)}".rstrip())
