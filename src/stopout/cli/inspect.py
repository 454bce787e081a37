"""`stopout inspect`."""

from collections.abc import Sequence

from stopout.cli.terminal import DEFAULTS, Flag, Logs, Shared, print_table, progress_bar, with_flags
from stopout.core.errors import StopoutError

ROWS_SHOWN = 50


def _span(*days: object) -> str:
    return " to ".join(map(str, days))


def inspect(log: Logs, /, *, full: Flag = False, options: Shared = DEFAULTS) -> None:
    """Show what was read, what was left out, and why.

    Parameters
    ----------
    full
        List every course, item of work and member of staff, however many.
    """
    from stopout.commands.inspect import inspect

    def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        if len(rows) > ROWS_SHOWN and not full:
            title, rows = f"{title} (the first {ROWS_SHOWN} of {len(rows):,}; --full lists all)", rows[:ROWS_SHOWN]
        if rows:
            print_table(title, header, rows)

    with progress_bar() as progress:
        found = inspect(log, progress=progress, **vars(options))
    learners, left_out = sum(course.learners for course in found.courses), sum(group.rows for group in found.left_out)
    print(f"Format: {', '.join(found.formats)}. Files: {found.files:,}. Rows: {found.rows:,}, {left_out:,} left out.")
    print(f"Courses: {len(found.courses):,}. Learners: {learners:,}. Presumed staff: {len(found.staff):,}.\n")
    show(
        "Courses",
        ("Course", "Latest term", "All activity", "Learners", "Events"),
        [
            (c.course_id, _span(*c.term or ()), _span(c.first_day, c.last_day), f"{c.learners:,}", f"{c.events:,}")
            for c in found.courses
        ],
    )
    show("Kinds of event", ("Kind", "Events"), [(kind, f"{count:,}") for kind, count in found.kinds.items()])
    show(
        "Work",
        ("Course", "Item", "Due", "Handed in", "Marked", "Extended or excused"),
        [
            (
                w.course_id,
                w.item,
                w.due or "",
                f"{w.handed_in:,}" + ", and some unnamed" * w.unnamed,
                f"{w.marked:,}",
                f"{w.extensions:,}",
            )
            for w in found.work
        ],
    )
    show(
        "Outcomes",
        ("Course", "Passed", "Failed", "Withdrawn"),
        [(course, *(f"{count:,}" for count in counts.values())) for course, counts in found.outcomes.items()],
    )
    show(
        "Presumed staff",
        ("Course", "Id", "Name", "Since", "Sign"),
        [(s.course_id, s.learner_id, s.name or "", s.since or "", s.sign) for s in found.staff],
    )
    show("Left out", ("Reason", "Rows", "Example"), [(g.reason, f"{g.rows:,}", g.example) for g in found.left_out])
    for note in found.notes:
        print(with_flags(note))
    if found.problem:
        raise StopoutError(found.problem)
