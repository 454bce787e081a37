import sys
from getpass import getpass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from stopout.cli.terminal import Flag, progress_bar, with_flags
from stopout.core.words import printable


def connect(
    platform: Literal["moodle", "canvas", "xapi"],
    url: str,
    /,
    *,
    home: Path | None = None,
    user: str | None = None,
    course: Annotated[list[str], Parameter(negative=(), show_default=False)] = [],  # noqa: B006
    prefix: str | None = None,
    timezone: str | None = None,
    ca_file: Path | None = None,
    unencrypted: Flag = False,
    pull: bool = True,
) -> None:
    """Connect the home to a platform, so that each run pulls from it.

    The password or token is asked for, or taken from STOPOUT_PASSWORD or STOPOUT_TOKEN.

    Parameters
    ----------
    url
        The site, as https://moodle.example.org, or Moodle's database, as postgresql://reader@host/moodle.
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    user
        A teacher's username in Moodle, or an xAPI store's key. Without one, a token is used.
    course
        The platform's id of a course to pull. Repeat it for more (default: all that the account reaches).
    prefix
        The prefix of Moodle's tables, such as mdl_ (default: the one that is found).
    timezone
        The zone in which days are counted, such as Europe/Madrid (default: the home's, or else the platform's).
    ca_file
        The certificate of your school's own authority, if that signed the server's.
    unencrypted
        Allow a connection to another machine without TLS.
    pull
        Make the first pull now.
    """
    from stopout.commands.connect import connect

    with progress_bar() as progress:
        connected = connect(
            platform,
            url,
            home=home,
            user=user,
            course=course,
            prefix=prefix,
            timezone=timezone,
            ca_file=ca_file,
            unencrypted=unencrypted,
            pull=pull,
            ask=lambda secret: getpass(f"{secret.capitalize()}: ") if sys.stdin.isatty() else None,
            progress=progress,
        )
    for note in connected.notes:
        print(with_flags(note))
    print(f"{printable(connected.headline())}. Make the list with stopout run.")
