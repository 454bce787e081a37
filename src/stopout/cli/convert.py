from pathlib import Path

from stopout.cli.terminal import DEFAULTS, Logs, Shared, progress_bar
from stopout.core.words import printable


def convert(log: Logs, /, *, out: Path, options: Shared = DEFAULTS) -> None:
    """Write the learners' events as the plain event table.

    Parameters
    ----------
    out
        A .parquet, .csv or .csv.gz file.
    """
    from stopout.commands.convert import convert

    with progress_bar() as progress:
        rows = convert(log, out, progress=progress, **vars(options))
    print(f"Wrote {rows:,} rows to {printable(out)}. stopout inspect shows what was left out.")
