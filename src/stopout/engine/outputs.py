"""Putting result files in place: all together or not at all, private, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from stopout.core.errors import StopoutError
from stopout.engine.private_folders import private_folder


@contextmanager
def replacing(folder: Path, inputs: Iterable[Path] = (), stale: Iterable[Path] = ()) -> Iterator[Path]:
    """A staging folder, whose files replace their namesakes in `folder` all together or not at all.

    `stale` are an earlier run's files, which go in the same step unless they are written again. `inputs` are never
    replaced or removed.
    """
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with private_folder(folder, ".stopout-") as private:
            (staging := private / "new").mkdir()
            yield staging
            written = {folder / path.relative_to(staging): path for path in staging.rglob("*") if path.is_file()}
            given = set(filter(None, map(_identity, inputs)))
            for target, path in written.items():
                if target.is_dir():
                    raise StopoutError(f"Cannot write {target}: it is a folder.")
                if _identity(target) in given:
                    raise StopoutError(f"{target} is one of the inputs. Choose another `out`, so that it is not lost.")
                path.chmod(0o600)
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            removed = dict.fromkeys(path for path in stale if _identity(path) not in given)
            try:
                _change_together(removed | written, private)
            finally:
                for subfolder in {path.parent for path in removed | written} - {folder}:
                    with suppress(OSError):  # it is not empty
                        subfolder.rmdir()
    except OSError as error:
        raise StopoutError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def _change_together(changes: Mapping[Path, Path | None], backups: Path) -> None:
    """Put each new file in its target's place, or with None remove the target. Undo it all if one step fails."""
    earlier = {target: backups / str(number) for number, target in enumerate(changes) if os.path.lexists(target)}
    begun = []
    try:
        for target, backup in earlier.items():
            shutil.copy2(target, backup, follow_symlinks=False)
        for target, new in changes.items():
            begun.append(target)
            _put(new, target)
    except BaseException as error:
        for changed in begun:
            with suppress(OSError):  # the file that refused the change refuses this too
                _put(earlier.get(changed), changed)
        if isinstance(error, PermissionError):
            raise StopoutError(
                f"Cannot write {target}: it is protected, or open in another program such as Excel. "
                "Close it and run again. Nothing was changed."
            ) from error
        raise


def _put(file: Path | None, target: Path) -> None:
    if file is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.replace(target)


def _identity(path: Path) -> tuple[int, int] | None:
    """What a file has in common with every link to it and every spelling of its name. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def same_file(one: Path | str | None, other: Path) -> bool:
    """Whether both name one existing file."""
    return one is not None and other.exists() and _identity(Path(one)) == _identity(other)
