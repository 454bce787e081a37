"""Refusing files that contradict each other, or that have nothing in common."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from stopout.core.errors import StopoutError
from stopout.people.census import Census
from stopout.people.courses import find_courses
from stopout.people.ids import names_agree
from stopout.people.matching import OTHER_COURSE
from stopout.people.register import Roll

LETTERS_QUOTED = 80


def quoted(text: object) -> str:
    """A user's id or name, short enough for a message."""
    return f'"{str(text)[:LETTERS_QUOTED]}"'


def renamed_between_files(census: Census) -> list[tuple[str, str, list[str]]]:
    """The course, id and names of those whose names in two files cannot be one person's."""
    return [each for each in census.names_by_file if not all(names_agree(each[2][0], name) for name in each[2][1:])]


def check_people(roll: Roll, listed_courses: Collection[str]) -> None:
    """Raise if the log's files, the roster and the table of courses cannot be about the same people and courses."""
    census = roll.census
    if not roll.seen.any():
        return
    _check_files(census)
    if listed_courses and not find_courses(listed_courses, census.courses.tolist()):
        raise StopoutError(
            f"The table of courses matches no course: it has {quoted(min(listed_courses))}, and the log has "
            f"{quoted(census.courses.min())}. Use the ids that stopout inspect shows."
        )
    _check_roster(roll)


def _check_files(census: Census) -> None:
    """One person can change their name. When most of a class does, the files are about different people."""
    renamed = renamed_between_files(census)
    counts = Counter(course for course, _, _ in renamed)
    for course, learner_id, names in renamed:
        if counts[course] > max(1, census.shared_by_files[course] / 2):
            raise StopoutError(
                f"The files give the same ids to different people: {counts[course]:,} in the course {quoted(course)}, "
                f"such as {quoted(learner_id)}, who is both {quoted(names[0])} and {quoted(names[-1])}. If they are "
                "different courses, give each file a column course_id, or run them one at a time."
            )


def _check_roster(roll: Roll) -> None:
    matcher, match, census = roll.register.matcher, roll.match, roll.census
    if matcher is None or match is None:
        return
    roster, ids = matcher.table, census.people["learner_id"]

    def contradiction(person: int, entry: int) -> StopoutError:
        listed_as = roster.columns["name"][matcher.first_row[entry]]
        return StopoutError(
            f"{roster.label} and the log give the same id to different people: {quoted(ids[person])} is "
            f"{quoted(roll.names[person])} in the log and {quoted(listed_as)} "
            "on the roster. Check that the roster is this course's, and that its columns are in line."
        )

    if "name" in roster.columns:
        for person in np.flatnonzero(match.swapped).tolist():
            raise contradiction(person, match.entry[person])
    if roll.listed.any():
        return
    for heading, person, entry in match.rejected:
        if roll.names[person] and "name" in roster.columns:
            raise contradiction(person, entry)
        raise StopoutError(
            f"{roster.label} matches too few of the log's people by its column {heading} to rule out chance, and there "
            "are no names to check. If that column holds the log's own ids, call it learner_id."
        )
    if len(matcher.home) and (matcher.home == OTHER_COURSE).all():
        raise StopoutError(
            f"{roster.label} matches nobody, since it has none of the log's courses: it has "
            f"{quoted(roster.course_ids[0])}, and the log has {quoted(census.courses.min())}. Use the ids that stopout "
            "inspect shows, or remove the roster's column of courses."
        )
    person = int(roll.seen.argmax())
    name = f"and names such as {quoted(roll.names[person])}" if roll.names[person] else "and no names"
    raise StopoutError(
        f"{roster.label} matches nobody in the log. The log has ids such as {quoted(ids[person])}, {name}; the roster "
        f"has {', '.join(roster.key_headings)}. Give the roster a column learner_id with the log's ids."
    )
