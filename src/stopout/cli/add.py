from pathlib import Path

from stopout.cli.terminal import DEFAULTS, Logs, Shared, progress_bar, with_flags
from stopout.core.words import printable


def add(log: Logs = [], /, *, home: Path | None = None, options: Shared = DEFAULTS) -> None:  # noqa: B006
    """Keep exports, a roster, courses or work in the home. Overlaps count once.

    Parameters
    ----------
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    """
    from stopout.commands.add import add

    with progress_bar() as progress:
        added = add(log, home=home, progress=progress, **vars(options))
    for note in added.notes:
        print(with_flags(note))
    print(f"{added.headline()}, in {printable(added.home)}")
