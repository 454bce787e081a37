"""The files that a command was given, which none of its outputs may replace."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.sources import Log
from stopout.sources.files import finding
from stopout.sources.tables.companions import COMPANIONS


def input_files(log: Any, opened: Log, options: Options, *others: Any) -> list[Path]:
    """The files behind the argument `log`, the tables that `options` name, and `others` such as a model.

    A log's folder may also hold last week's results, so of its files only those that were read count, with the
    other tables of a data set. Data frames, mappings and None stand for no file.
    """
    named = log if isinstance(log, list | tuple) else [log]
    paths = [*opened.paths, *(Path(each).expanduser() for each in named if isinstance(each, str | os.PathLike))]
    for folder in {path.parent for path in paths}:
        paths += [path for path in folder.glob("*") if COMPANIONS.fullmatch(path.name)]
    for table in (*options.tables, *others):
        if isinstance(table, str | os.PathLike):
            with suppress(StopoutError):  # what is not there cannot be lost
                paths += [file.path for file in finding.find(table)]
    return paths
