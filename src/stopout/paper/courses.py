"""Which courses take part, and which of them count as small or large."""

from collections.abc import Mapping, Sequence

from stopout.core.errors import StopoutError
from stopout.core.words import some

PAPER_COURSES = 10
"""The paper takes the five smallest and the five largest."""


def choose_courses(sizes: Mapping[str, int], asked: Sequence[str]) -> dict[str, str]:
    """The group of each chosen course. `asked` holds course ids, or one number of courses to take from the two ends.

    >>> choose_courses({"a": 50, "b": 900, "c": 200, "d": 70}, ["3"])
    {'a': 'small', 'c': 'large', 'b': 'large'}
    """
    by_size = sorted(sizes, key=lambda name: (sizes[name], name))
    names = [part for value in asked for part in ([value] if value in sizes else map(str.strip, value.split(",")))]
    if not names or (len(names) == 1 and names[0] not in sizes and names[0].isdecimal()):
        count = min(int(names[0]) if names else PAPER_COURSES, len(by_size))
        if not count:
            raise StopoutError("`courses` must be at least 1.")
        chosen = by_size[: count // 2] + by_size[count // 2 - count :]
    else:
        for name in names:
            if name not in sizes:
                known = some(by_size[::-1], PAPER_COURSES)
                raise StopoutError(f"`courses` {name} is neither a file nor a course of this log, which has {known}.")
        chosen = [name for name in by_size if name in names]
    return {name: "small" if place < len(chosen) // 2 else "large" for place, name in enumerate(chosen)}
