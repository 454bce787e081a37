"""Temporary folders for learners' data: private, removed on the way out, and swept up after a run that was killed."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

LOCK = ".stopout-lock"
"""Held for as long as the folder is in use. The system lets go of it however the process ends."""
MACHINE = ".stopout-machine"
"""Names the machine that holds the lock, since some shared storage does not show one machine's locks to another."""


@contextmanager
def private_folder(parent: Path | None = None, prefix: str = "stopout-") -> Iterator[Path]:
    """A new folder in `parent` (default: the system's temporary folder) that only its owner can read."""
    parent = parent or Path(tempfile.gettempdir())
    for earlier in parent.glob(f"{prefix}*"):
        _remove_if_abandoned(earlier)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with FileLock(folder / LOCK):
            # Written under the lock, so that no other run takes a folder for abandoned while it is being made.
            (folder / MACHINE).write_text(platform.node(), "utf-8")
            yield folder
    finally:
        _remove(folder)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(OSError, UnicodeError):  # it is in use, another user's, or not made by stopout
        if not folder.is_symlink() and (folder / MACHINE).read_text("utf-8") == platform.node():
            with FileLock(folder / LOCK, blocking=False):
                pass
            _remove(folder)


def _remove(folder: Path) -> None:
    """The data goes before the mark, so that the next run finishes a removal that was cut short."""
    with suppress(OSError):
        for path in list(folder.iterdir()):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name != MACHINE:
                path.unlink()
        if [path.name for path in folder.iterdir()] in ([], [MACHINE]):
            shutil.rmtree(folder)
