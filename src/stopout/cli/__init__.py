"""The command line. Each verb is a module that imports its work only when it runs, so that help comes at once."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App

from stopout.core.errors import StopoutError

VERBS = (
    "predict",
    "add",
    "connect",
    "run",
    "mail",
    "serve",
    "contacts",
    "effect",
    "forget",
    "pull",
    "disconnect",
    "demo",
    "backtest",
    "inspect",
    "convert",
    "features",
    "experiment",
)
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def _version() -> str:
    from importlib.metadata import version

    return version("stopout")


def build_app(verbs: Sequence[str] = VERBS) -> App:
    """The command line with these verbs."""
    app = App(
        name="stopout",
        help="Reads what a learning platform records, and says whom to contact this week, why, and whether it helped.",
        help_format="plaintext",
        version=_version,
        result_action="return_value",
    )
    for position, verb in enumerate(verbs):
        app.command(getattr(import_module(f"stopout.cli.{verb}"), verb), sort_key=position)
    return app


def _stop(number: int, frame: object) -> None:
    """Unwind as Ctrl-C does, so that scratch files are removed.

    A closing terminal sends its signal twice, and the second must not cut the removal short.
    """
    for each in STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn its `StopoutError` into one line and a failing exit status."""
    for each in STOP_SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:  # under nohup, a hang-up is no reason to stop
            signal.signal(each, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a cron job's locale may have no letter for a learner's name
        sys.stdout.reconfigure(errors="replace")
    words = sys.argv[1:] if arguments is None else arguments
    try:
        # A verb that is called starts sooner without the others.
        build_app(words[:1] if words and words[0] in VERBS else VERBS)(words)
        sys.stdout.flush()
    except BrokenPipeError:  # the output went to `head`, which has read enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except StopoutError as error:
        from stopout.cli.terminal import with_flags

        sys.exit(f"stopout: {with_flags(error)}")
