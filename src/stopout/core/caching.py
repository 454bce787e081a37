"""A cached property for objects that threads share."""

import functools
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

Value = TypeVar("Value")


class _CachedProperty:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function, self._locks = function, dict[int, Lock]()
        self.__doc__ = function.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        name, known = self._function.__name__, vars(instance)
        try:
            with self._locks.setdefault(id(instance), Lock()):
                if name not in known:
                    known[name] = self._function(instance)
        finally:
            self._locks.pop(id(instance), None)
        return known[name]


def cached_property(function: Callable[[Any], Value]) -> "functools.cached_property[Value]":
    """As `functools.cached_property`, with a lock for each object.

    Python 3.11's has one lock for all of a class's objects, so that shards would wait for each other. Later ones have
    none, so that every thread of one shard would work out the same large arrays.
    """
    return _CachedProperty(function)  # type: ignore[return-value]
