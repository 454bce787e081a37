from pathlib import Path

from stopout.core.words import printable


def disconnect(url: str, /, *, home: Path | None = None) -> None:
    """Stop pulling from a platform, and erase its token. What was pulled stays.

    Parameters
    ----------
    url
        The address that was connected.
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    """
    from stopout.commands.connect import disconnect

    disconnect(url, home=home)
    print(f"Disconnected from {printable(url)}")
