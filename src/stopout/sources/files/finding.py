"""Finding the files that a user's arguments mean."""

import glob
import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stopout.core.errors import StopoutError

NEVER_LOGS = (".", "~$", "__MACOSX")
"""How the names of hidden files, Office's lock files and macOS's metadata begin."""
PARTITION = re.compile(r"(\w{1,50})=[^/\\:\0]{0,150}")
"""The name of a folder that holds one value of a column, as Hive and Spark write them."""


@dataclass(frozen=True)
class File:
    """One file to read."""

    path: Path
    """Where its bytes are, which for a member of an archive is the scratch folder."""
    label: str
    """What the user calls it."""
    fetched: bool = False
    """Whether it is the copy of a table that an `EventSource` gave, and so has no files beside it."""
    unquoted: bool = False
    """Whether it is known to hold no quote, and so needs no search for stray ones."""

    @property
    def name(self) -> str:
        """The last step of its label."""
        return Path(self.label).name


def find(argument: str | os.PathLike) -> list[File]:
    """The files that a path or glob names, with folders searched to any depth."""
    path = Path(argument).expanduser()
    if not os.fspath(argument):
        raise StopoutError("The name of a file is empty.")
    matches = [path] if path.exists() else [Path(name) for name in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    if not matches:
        raise StopoutError(f"There is no file or folder at {argument}.")
    paths = [found for match in matches for found in (_within(match) if match.is_dir() else [match])]
    if not paths:
        raise StopoutError(f"The folder {argument} holds no files.")
    for found in paths:
        if not found.is_file():
            raise StopoutError(f"{found} is not a regular file. Save the log to a file and pass that.")
    return [File(found.absolute(), str(found)) for found in paths]


def _within(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    paths = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(NEVER_LOGS)]
        paths += [Path(parent, name) for name in names if not name.startswith(NEVER_LOGS)]
    return sorted(path for path in paths if path.is_file())


def scratch_file(scratch: Path, folders: Iterable[str] = ()) -> Path:
    """A new, empty file. Of an archive's `folders` only partitions are made on disk, so none can reach outside."""
    folder = scratch.joinpath(*filter(PARTITION.fullmatch, folders))
    folder.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=folder)
    os.close(handle)
    return Path(name)
