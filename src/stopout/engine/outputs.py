"""Writing results: whole or not at all, private, and safe to open in a spreadsheet."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import numpy as np

from stopout.core.errors import StopoutError
from stopout.engine.private_folders import private_folder

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_PER_WRITE = 50_000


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


def earlier_table(path: Path, *first_columns: str) -> list[Path]:
    """`path` if it holds a table from `write_csv` that starts with these columns, and not some file of the user's."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        header = ",".join(first_columns) + ","
        if file.read(len(header)) == header:
            return [path]
    return []


def csv_cell(value: object) -> str:
    """One cell, with an apostrophe before text that a spreadsheet would run.

    >>> csv_cell("=1+1"), csv_cell('a "b", c'), csv_cell(None)
    ("'=1+1", '"a ""b"", c"', '')
    """
    text = "" if value is None else str(value)
    if text.startswith(FORMULA_STARTS) or text.lstrip().startswith(FORMULA_STARTS):
        text = "'" + text
    if '"' in text or "," in text or ";" in text or not text.isprintable():
        return '"' + text.replace('"', '""') + '"'
    return text


def _cells(column: np.ndarray) -> list[str]:
    """Each distinct value is spelled once, since most columns repeat a few."""
    if column.dtype.kind in "OUT":
        values = column.tolist()
        distinct = list(set(values))
        spelled = _text_cells(distinct)
        return (
            values if spelled == distinct else list(map(dict(zip(distinct, spelled, strict=True)).__getitem__, values))
        )
    if column.dtype.kind == "b":
        return np.array(["false", "true"], object)[column.view(np.uint8)].tolist()
    numbers, which = np.unique(column, return_inverse=True)
    if column.dtype.kind == "f":
        words = ["" if value != value else f"{value:.10g}" for value in numbers.tolist()]
    else:
        words = ["" if value is None else str(value) for value in numbers.tolist()]
    return np.array(words, object)[which].tolist()


def _text_cells(values: list[object]) -> list[str]:
    """Nearly always one look at a whole column shows that its cells need no more than quotes, or nothing."""
    if set(map(type, values)) == {str}:
        texts = cast(list[str], values)
        whole, initials = "".join(texts), {text[:1] for text in texts}
        if whole.isprintable() and '"' not in whole and initials.isdisjoint((*FORMULA_STARTS, " ")):
            return [f'"{text}"' if "," in text or ";" in text else text for text in texts]
    return list(map(csv_cell, values))


def write_csv(path: Path, table: Mapping[str, np.ndarray]) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs only where some text is not ASCII."""

    def write(encoding: str) -> None:
        with path.open("w", encoding=encoding, newline="") as file:
            file.write(",".join(map(csv_cell, table)) + "\n")
            for start in range(0, len(next(iter(table.values()))), ROWS_PER_WRITE):
                cells = [_cells(column[start : start + ROWS_PER_WRITE]) for column in table.values()]
                file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")

    try:
        write("ascii")
    except UnicodeEncodeError:
        write("utf-8-sig")
