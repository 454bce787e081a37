from pathlib import Path

from stopout.cli.terminal import progress_bar, with_flags
from stopout.core.words import printable


def effect(*, out: Path = Path("stopout-effect"), home: Path | None = None) -> None:
    """Say whether contact helped, from the lists that held some learners back.

    Parameters
    ----------
    out
        The folder for effect.html and effect.csv.
    home
        The folder of the school's data (default: STOPOUT_HOME, or else your data folder).
    """
    from stopout.commands.effect import effect

    with progress_bar() as progress:
        result = effect(out=out, home=home, progress=progress)
    for line in (result.headline(), *result.notes):
        print(with_flags(line))
    print(f"Open {printable(out / 'effect.html')} in a browser.")
