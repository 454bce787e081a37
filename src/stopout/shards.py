"""A log's daily activity in parts that each hold whole courses, and one way to work on them wherever they are."""

from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

Part = TypeVar("Part", covariant=True)
Result = TypeVar("Result")


class Shards(Protocol[Part]):
    """A part for which a function returns None is dropped."""

    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "Shards[Result]":
        """`function(part, *arguments)` of each part, left where the part is."""

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        """`function(part, *arguments)` of each part, brought here."""


class InMemory(Generic[Part]):
    def __init__(self, parts: list[Part]) -> None:
        self._parts = parts

    def map(self, function: Callable[..., Result | None], *arguments: Any) -> "InMemory[Result]":
        return InMemory(self.gather(function, *arguments))

    def gather(self, function: Callable[..., Result | None], *arguments: Any) -> list[Result]:
        results = (function(part, *arguments) for part in self._parts)
        return [result for result in results if result is not None]
