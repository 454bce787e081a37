"""Pulling what is new from the platforms that a home is connected to."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stopout.connectors.connector import Site
from stopout.core.errors import StaleError, StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress, silent
from stopout.core.results import Result
from stopout.core.tables import as_frame
from stopout.core.words import counted
from stopout.store.connections import stale
from stopout.store.home import Home, open_home
from stopout.store.intake import Intake
from stopout.store.kept_log import KeptLog
from stopout.store.models import Connection
from stopout.store.pulling import pull_into
from stopout.store.saving import changing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Pulled(Result):
    """What a pull took in."""

    home: Path
    urls: list[str]
    new_rows: int
    notes: list[str]

    def headline(self) -> str:
        return f"Pulled {counted(self.new_rows, 'new row')} from {', '.join(self.urls)}"

    def to_pandas(self) -> "pd.DataFrame":
        return as_frame({"url": np.array(self.urls, object)})


def pull(
    *,
    home: Path | str | None = None,
    memory: str | None = None,
    threads: int | None = None,
    scratch: Path | None = None,
    progress: Progress = silent,
) -> Pulled:
    """Pull from each connected platform, as `run` does, but make no list. A failure raises `StaleError`."""
    with open_home(home, create=False) as opened, changing(opened):
        if not Connection.objects.exists():
            raise StopoutError(f"The home in {opened.path} is connected to no platform. See stopout connect.")
        return pull_all(opened, Options(memory=memory, threads=threads, scratch=scratch), progress)


def pull_all(
    home: Home, limits: Options, progress: Progress, only: tuple[Connection, Site | None] | None = None
) -> Pulled:
    """Pull from all connections, or `only` one, inside `changing`. One that fails does not stop the others."""
    sites = [only] if only else [(each, None) for each in Connection.objects.order_by("pk")]
    total, failed = Intake(), False
    for connection, site in sites:
        try:
            total += pull_into(KeptLog(home), connection, site, limits, progress)
        except StopoutError:
            failed = True
    if failed:
        raise StaleError(f"{' '.join(stale())} The next pull goes on from there, and the last list stays until then.")
    return Pulled(home.path, [each.url for each, _ in sites], total.new_rows, list(dict.fromkeys(total.notes)))
