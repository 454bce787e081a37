from pathlib import Path

from stopout.cli.terminal import progress_bar, with_flags
from stopout.core.words import printable


def pull(*, home: Path | None = None, memory: str | None = None, scratch: Path | None = None) -> None:
    """Pull what is new from the connected platforms, as run does, but make no list.

    Parameters
    ----------
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    memory
        The most memory to use, such as 2GB.
    scratch
        Where to make the private scratch folder (default: the system's temporary folder).
    """
    from stopout.commands.pull import pull

    with progress_bar() as progress:
        pulled = pull(home=home, memory=memory, scratch=scratch, progress=progress)
    for note in pulled.notes:
        print(with_flags(note))
    print(printable(pulled.headline()))
