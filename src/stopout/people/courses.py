"""Which of a log's courses another table means."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from stopout.core.schedule import Schedule
from stopout.people.ids import id_key


def find_courses(names: Iterable[str], courses: Iterable[str]) -> dict[str, str]:
    """For each name that means one of `courses`, that course: the same text, or else the only other spelling of it."""
    exact, spellings = set(courses), defaultdict(list)
    for course in exact:
        spellings[id_key(course)].append(course)
    found = {name: [name] if name in exact else spellings.get(id_key(name), []) for name in names}
    return {name: meant[0] for name, meant in found.items() if len(meant) == 1}


def respelled(
    schedules: Mapping[str, Schedule], listed: Collection[str], courses: Iterable[str]
) -> dict[str, Schedule]:
    """The schedules, with those of the `listed` courses also under the log's spelling of their ids."""
    result = dict(schedules)
    for name, course in find_courses(listed, courses).items():
        if name != course and name in schedules:
            result[course] = overlaid(result.get(course), schedules[name])
    return result


def overlaid(under: Schedule | None, over: Schedule) -> Schedule:
    """A schedule with what `over` says, and what `under` says wherever `over` is blank."""
    return replace(under or over, **{key: value for key, value in vars(over).items() if value})
