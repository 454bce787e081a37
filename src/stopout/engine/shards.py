"""A job's data in parts that each hold whole courses, and one way to work on them wherever they are."""

import pickle
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from uuid import uuid4

Part = TypeVar("Part", covariant=True)
Item = TypeVar("Item")
Result = TypeVar("Result")


class Shards(ABC, Generic[Part]):
    """A part for which a function returns None is dropped."""

    @abstractmethod
    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "Shards[Result]":
        """`function(part, *arguments)` of each part, left where the part is."""

    @abstractmethod
    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        """`function(part, *arguments)` of each part, brought here."""

    @abstractmethod
    def with_parts(self, parts: Sequence[Item]) -> "Shards[Item]":
        """Other parts, to be worked on in the same place."""

    @property
    def threads_each(self) -> int:
        """How many threads the work on one part may use."""
        return 1


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """NumPy and DuckDB let go of the interpreter's lock, so threads share the work without copying it."""
    items = list(items)
    if min(threads, len(items)) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Local(Shards[Part]):
    """Parts on this machine: in memory, or with `spill`, in that private folder while they are not worked on."""

    parts: Sequence["Part | _Spilled"]
    threads: int = 1
    spill: Path | None = None

    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "Local[Result]":
        def stored(part: Any) -> Any:
            result = function(part, *arguments)
            return result if self.spill is None or result is None else _Spilled(result, self.spill)

        return self.with_parts(self.gather(stored))

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        def run(part: Any) -> Result | None:
            return function(part.load() if isinstance(part, _Spilled) else part, *arguments)

        return [result for result in in_threads(run, self.parts, self.threads) if result is not None]

    def with_parts(self, parts: Sequence[Item]) -> "Local[Item]":
        return Local(parts, self.threads, self.spill)

    @property
    def threads_each(self) -> int:
        return max(1, self.threads // max(1, len(self.parts)))


class _Spilled:
    def __init__(self, part: Any, folder: Path) -> None:
        self._path = folder / uuid4().hex
        with self._path.open("wb") as file:
            pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
        weakref.finalize(self, self._path.unlink, missing_ok=True)

    def load(self) -> Any:
        with self._path.open("rb") as file:
            return pickle.load(file)
