"""How long work says what it is doing, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Called with the step under way and, where it is known, the share of that step that is done."""


def silent(step: str, done: float | None) -> None:
    """Report nothing, which is what Python callers get by default."""
