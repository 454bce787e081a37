"""Results that a home keeps only to save time. Any of them may be lost, and is then worked out again."""

import hashlib
import io
import os
import pickle
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar
from uuid import uuid4

import duckdb
import numpy as np

Result = TypeVar("Result")

FOLDER = "counts"
NAME = re.compile(r"([0-9a-f]{32})\.[0-9a-f]{32}")
"""An entry's file is named by the digests of its subject and of its question."""
PLAIN_DATA = {
    *(("numpy", name) for name in ("ndarray", "dtype")),
    *(("numpy._core.multiarray", name) for name in ("_reconstruct", "scalar")),
    ("numpy._core.numeric", "_frombuffer"),
    *(("datetime", name) for name in ("date", "datetime")),
    ("collections", "Counter"),
}


@dataclass(frozen=True)
class Entries:
    """The answers that are kept about one subject, such as a file of rows."""

    folder: Path
    subject: str

    @classmethod
    def about(cls, folder: Path, subject: object) -> "Entries":
        """Those that this very code worked out. An upgrade may count differently, so it starts afresh."""
        return cls(folder, digest((_code_version(), subject)))

    def _path(self, question: object) -> Path:
        return self.folder / f"{self.subject}.{digest(question)}"

    def remembered(self, question: object, answer: Callable[[], Result]) -> Result:
        """The kept answer to a question, or else a new one, which is kept."""
        kept = self.recall(question, ...)
        return self.keep(question, answer()) if kept is ... else kept

    def recall(self, question: object, otherwise: object = None) -> Any:
        """The kept answer to a question, if there is one."""
        with suppress(Exception), self._path(question).open("rb") as file:  # a damaged entry may raise anything
            return _DataUnpickler(file).load()
        return otherwise

    def keep(self, question: object, answer: Result) -> Result:
        """Keep an answer, if there is room for it, and give it back."""
        unfinished = self.folder / f"{uuid4().hex}.{uuid4().hex}"
        with suppress(OSError):
            self.folder.mkdir(0o700, exist_ok=True)
            unfinished.touch(0o600)
            with unfinished.open("wb") as file:
                pickle.dump(answer, file, pickle.HIGHEST_PROTOCOL)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(self._path(question))
        return answer

    def __len__(self) -> int:
        return len(list(self.folder.glob(f"{self.subject}.*")))

    def has(self, question: object) -> bool:
        """Whether an answer is kept."""
        return self._path(question).exists()


def drop_others(folder: Path, wanted: Collection[Entries]) -> None:
    """Remove the entries about every other subject."""
    subjects = {each.subject for each in wanted}
    for path in folder.glob("*"):
        if (name := NAME.fullmatch(path.name)) and name[1] not in subjects:
            path.unlink()


@contextmanager
def on_trial(folder: Path) -> Iterator[None]:
    """Remove the entries that were made meanwhile, if that fails: they may be of rows that the home then refuses."""
    before = set(folder.glob("*"))
    try:
        yield
    except BaseException:
        for path in set(folder.glob("*")) - before:
            path.unlink()
        raise


def digest(value: object) -> str:
    """A name for a value, which is the same in every process.

    >>> digest({"a": {"x", "y"}, "b": np.arange(3)}) == digest({"a": {"y", "x"}, "b": np.arange(6)[:3]})
    True
    """
    pickler = _ValuePickler(content := io.BytesIO(), 4)
    pickler.fast = True  # or it would also record which parts are the same object
    pickler.dump(value)
    return hashlib.sha256(content.getbuffer()).hexdigest()[:32]


class _ValuePickler(pickle.Pickler):
    """Writes sets in order, and functions, even those without a name, as their place in the code."""

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return value.__module__, value.__qualname__, value.__code__.co_firstlineno
        if isinstance(value, np.ndarray) and value.dtype == object:
            return repr(value.tolist())
        return sorted(value) if isinstance(value, set | frozenset) else None


class _DataUnpickler(pickle.Unpickler):
    """Reads only arrays and our own dataclasses, so that a home from elsewhere cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in PLAIN_DATA:
            return super().find_class(module, name)
        if module.startswith("stopout.") and "__" not in module and "." not in name:
            found = super().find_class(module, name)
            if is_dataclass(found) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


@cache
def _code_version() -> object:
    walk = sorted(os.walk(Path(__file__).parents[1]))
    files = (os.stat(f"{folder}/{name}") for folder, _, names in walk for name in sorted(names) if name.endswith(".py"))  # noqa: PTH116
    return digest(repr([duckdb.__version__, np.__version__, *((each.st_size, each.st_mtime_ns) for each in files)]))
