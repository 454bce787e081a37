from pathlib import Path

from stopout.cli.terminal import DEFAULTS, Logs, Shared, progress_bar
from stopout.core.words import printable


def features(log: Logs, /, *, out: Path, idle_minutes: float = 30, options: Shared = DEFAULTS) -> None:
    """Write the paper's weekly features and labels.

    Parameters
    ----------
    out
        A .csv or .parquet file.
    idle_minutes
        The part of a gap between clicks beyond this is not learning time.
    """
    from stopout.commands.features import features

    with progress_bar() as progress:
        frame = features(log, out, idle_minutes=idle_minutes, progress=progress, **vars(options))
    print(f"Wrote {len(frame):,} learner-weeks, {frame['dropout'].count():,} of them labelled, to {printable(out)}")
