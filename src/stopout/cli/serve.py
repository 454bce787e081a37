"""`stopout serve`."""

from pathlib import Path

from stopout.cli.terminal import Flag


def serve(
    *,
    port: int | None = None,
    demo: Flag = False,
    home: Path | None = None,
    host: str = "127.0.0.1",
    url: str | None = None,
) -> None:
    """Open the app: add exports, work through the lists and record contacts in a browser.

    Parameters
    ----------
    port
        The port to listen on (default: 8765, or any free one if that is in use).
    demo
        Show a simulated school, and keep nothing.
    home
        The folder of the school's data (default: STOPOUT_HOME, or else your data folder).
    host
        The IP address to listen on. Any but loopback needs --url.
    url
        For a team: the https address at which a proxy with TLS offers the app.
    """
    from stopout.commands.serve import serve

    def announce(link: str) -> None:
        print(f"Open this link to sign in. Keep it to yourself, and press Ctrl-C to stop.\n{link}", flush=True)

    serve(home=home, port=port, demo=demo, host=host, url=url, ready=announce)
