"""Saying what was read, and each inference that removed, merged or excused somebody, with its count."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from stopout.core.events import LeftOut, Tally, combined
from stopout.core.words import counted
from stopout.people.checks import LETTERS_QUOTED, quoted, renamed_between_files
from stopout.people.register import Roll
from stopout.people.roles import STAFF_REASONS

REASONS_SHOWN = 3


def full_tally(tally: Tally, roll: Roll) -> Tally:
    """The readers' tally, with the rows that were left out afterwards: repeats, and those of staff and visitors."""
    census, groups = roll.census, list(roll.census.left_out)
    for reason, marked in (("other activity of staff", roll.staff), ("activity of visitors", roll.visitor)):
        if rows := int(census.people["rows"][marked].sum()):
            groups.append(LeftOut(reason, rows, _example(roll, marked & roll.seen)))
    return combined([replace(tally, left_out=(*tally.left_out, *groups))])


def rows_note(tally: Tally, files: int, formats: Collection[str]) -> str:
    """One line on the rows that were read and left out."""
    line = f"Read {tally.rows:,} rows from {counted(files, 'file')} ({', '.join(formats)})."
    if not tally.left_out:
        return line
    more = ", and more" * (len(tally.left_out) > REASONS_SHOWN)
    return f"{line} Left out {tally.rows_left_out:,}: {tally.reasons(REASONS_SHOWN)}{more}. See stopout inspect."


def people_notes(roll: Roll, dated: Collection[str] | None, courses: Collection[str] | None = None) -> list[str]:
    """The notes on who is who. `dated` are the courses with a schedule, if the user gave a table of courses.

    What the roster and that table lack is counted only in `courses`, or by default in all.
    """
    census = roll.census
    learners = roll.seen & roll.learner
    wanted = None if courses is None else set(courses)
    shown = np.array([wanted is None or course in wanted for course in census.courses.tolist()], bool)
    in_view = learners & shown[census.people["course"]]
    notes = [*_on_roles(roll), *_on_names(roll, learners), *_on_roster(roll, in_view)]
    if dated is not None:
        started = census.courses[np.unique(census.people["course"][in_view])]
        if undated := [course for course in started.tolist() if course not in dated]:
            notes.append(f"No dates were given for {len(undated):,} of the log's courses, such as {min(undated)}.")
    return notes


def later_staff_notes(then: Roll, in_the_end: Roll) -> list[str]:
    """A note where `inspect`, which reads to the end of the log, counts other staff than the list's day had."""
    if (count := in_the_end.staff.sum()) == then.staff.sum():
        return []
    return [f"With the rows after the list's day, stopout inspect takes {_people(count)} for staff."]


def _people(count: int) -> str:
    return f"{count:,} {'person' if count == 1 else 'people'}"


def _example(roll: Roll, marked: np.ndarray) -> str:
    """The same one of the marked people, however the log was divided into parts."""
    census = roll.census
    course, learner_id = min(zip(census.course_ids[marked], census.people["learner_id"][marked], strict=True))
    return f"{quoted(learner_id)} in {quoted(course)}"


def _on_roles(roll: Roll) -> Iterator[str]:
    if roll.staff.any():
        counts = np.bincount(roll.roles.staff_reason)
        reasons = ", ".join(
            f"{STAFF_REASONS[reason]} ({count:,})" for reason, count in enumerate(counts) if reason and count
        )
        yield f"Left out {_people(roll.staff.sum())} as staff: {reasons}. A role on a `roster` overrules the log."
    if (visitors := roll.visitor).any():
        yield (
            f"Left out {_people(visitors.sum())} who only visited and never enrolled, such as "
            f"{_example(roll, visitors)}."
        )
    if (gone := roll.withdrawn & roll.roles.withdrawn & (roll.seen | roll.listed)).any():
        yield f"The log records the unenrolment of {_people(gone.sum())}. They count as withdrawn."


def _on_names(roll: Roll, learners: np.ndarray) -> Iterator[str]:
    census = roll.census
    named = np.flatnonzero(learners & roll.names.astype(bool))
    names, ids = roll.names[named], census.people["learner_id"][named]
    # A name without a space is a username, which no two people share.
    if nameless := sum(" " in name for name in names[names == ids].tolist()):
        yield (
            f"Names are the only identity of {_people(nameless)}, since the log gives them no id. "
            "Any two with the same name count as one."
        )
    if census.found_by_name:
        yield f"Rows with a name and no id went to the one id with that name, for {_people(census.found_by_name)}."
    counts = Counter(zip(census.people["course"][named].tolist(), names.tolist(), strict=True))
    if shared := {key: count for key, count in counts.items() if count > 1}:
        yield (
            f"{_people(sum(shared.values()))} share a name with another id in their course, such as "
            f"{quoted(min(name for _, name in shared))}. They are kept apart; if one person's id has changed, "
            "the old id will look lapsed."
        )
    if renamed := renamed_between_files(census):
        yield (
            f"The files give different names to {_people(len(renamed))}, such as {quoted(renamed[0][1])}. "
            "Each id is taken for one person."
        )


def _on_roster(roll: Roll, learners: np.ndarray) -> Iterator[str]:
    match = roll.match
    if match is None:
        return
    for heading, _, _ in match.rejected if match.heading else ():
        yield f"The roster's {heading} does not hold the log's ids, so people were matched by its {match.heading}."
    if (renamed := match.renamed & learners).any():
        yield (
            f"The roster has another name than the log for {_people(renamed.sum())}, such as "
            f"{_example(roll, renamed)}. They were matched by id."
        )
    if (in_doubt := match.in_doubt & learners).any():
        yield (
            f"The roster cannot tell apart {_people(in_doubt.sum())}, such as {_example(roll, in_doubt)}, from "
            "others with the same name or key. They get none of its columns, and its rows for them are not listed as "
            "not started. A column learner_id would settle it."
        )
    if (unlisted := learners & ~roll.listed).any():
        example = min(roll.census.people["learner_id"][unlisted])[:LETTERS_QUOTED]
        yield f"Not on the roster: {unlisted.sum():,} of the log's {learners.sum():,} learners, such as {example}."
