"""A job's data in shards, which each hold whole courses, and one way to work on them wherever they are."""

import pickle
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from uuid import uuid4

Shard = TypeVar("Shard", covariant=True)
Item = TypeVar("Item")
Result = TypeVar("Result")


class Shards(ABC, Generic[Shard]):
    """The shards of a job, on this machine or a cluster. One for which a function returns None is dropped."""

    shards: Sequence[Any]

    @abstractmethod
    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "Shards[Result]":
        """`function(shard, *arguments)` of each shard, left where the shard is."""

    @abstractmethod
    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        """`function(shard, *arguments)` of each shard, brought here."""

    @abstractmethod
    def with_shards(self, shards: Sequence[Item]) -> "Shards[Item]":
        """Other shards, to be worked on in the same place."""

    def and_also(self, more: Sequence[Any]) -> "Shards[Shard]":
        """These shards and some more."""
        return self.with_shards([*self.shards, *more]) if more else self

    @property
    def threads_each(self) -> int:
        """How many threads the work on one shard may use."""
        return 1


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """`function` of each item, in order. Threads suffice, since NumPy and DuckDB let go of the interpreter's lock."""
    items = list(items)
    if min(threads, len(items)) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Local(Shards[Shard]):
    """Shards on this machine: in memory, or with `spill`, in that private folder while they are not worked on."""

    shards: Sequence["Shard | _Spilled"]
    threads: int = 1
    spill: Path | None = None

    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "Local[Result]":
        def stored(shard: Any) -> Any:
            result = function(shard, *arguments)
            return result if self.spill is None or result is None else _Spilled(result, self.spill)

        return self.with_shards(self.gather(stored))

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        def run(shard: Any) -> Result | None:
            return function(shard.load() if isinstance(shard, _Spilled) else shard, *arguments)

        return [result for result in in_threads(run, self.shards, self.threads) if result is not None]

    def with_shards(self, shards: Sequence[Item]) -> "Local[Item]":
        return Local(shards, self.threads, self.spill)

    @property
    def threads_each(self) -> int:
        return max(1, self.threads // max(1, len(self.shards)))


class _Spilled:
    """A shard that waits in a file, which goes when this object does."""

    def __init__(self, shard: Any, folder: Path) -> None:
        self._path = folder / uuid4().hex
        with self._path.open("wb") as file:
            pickle.dump(shard, file, pickle.HIGHEST_PROTOCOL)
        weakref.finalize(self, self._path.unlink, missing_ok=True)

    def load(self) -> Any:
        with self._path.open("rb") as file:
            return pickle.load(file)
