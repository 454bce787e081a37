"""The app, served from a home."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from stopout.commands.demo_school import fill_demo_home
from stopout.commands.simulated_school import NOTICE
from stopout.core.errors import StopoutError
from stopout.engine.private_folders import private_folder
from stopout.store.home import open_home
from stopout.web.address import LOOPBACK, Address
from stopout.web.server import serve_home

DEMO_NOTICE = f"{NOTICE} Nothing that you do here is kept."


def serve(
    *,
    home: Path | str | None = None,
    port: int | None = None,
    demo: bool = False,
    host: str = LOOPBACK,
    url: str | None = None,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the app until interrupted, and give `ready` the link that signs in its administrator.

    With no `port`, it takes 8765, or any free one if that is in use. `demo` serves a simulated school from a
    temporary home. For a team, `url` is the https address of the proxy in front, which any `host` but loopback needs.
    """
    address = Address(host, port, url)
    if demo and home is not None:
        raise StopoutError("`demo` has a temporary home of its own: leave out `home`.")
    with ExitStack() as stack:
        if demo:
            home = stack.enter_context(private_folder()) / "home"
            fill_demo_home(home)
        serve_home(open_home(home), address, DEMO_NOTICE if demo else None, ready)
