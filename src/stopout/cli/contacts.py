from pathlib import Path
from typing import Literal

from stopout.cli.terminal import print_table, with_flags
from stopout.core.words import printable

ROWS_SHOWN = 20


def contacts(
    *,
    home: Path | None = None,
    add: Path | None = None,
    out: Path | None = None,
    encoding: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
) -> None:
    """Record who was contacted, or list the contacts so far.

    Parameters
    ----------
    home
        The folder that keeps the school's data (default: STOPOUT_HOME, or else your data folder).
    add
        A table of course_id, learner_id, date, by, how, note and result. Only the learner and the date are needed.
    out
        A CSV file to write all contacts to.
    encoding
        The encoding of a file that is not UTF-8 or UTF-16, such as cp1250.
    date_order
        The order of day, month and year, where the dates leave it open.
    """
    from stopout.commands.contacts import contacts

    found = contacts(home=home, add=add, out=out, encoding=encoding, date_order=date_order)
    for note in found.notes:
        print(with_flags(note))
    if not (add or out) and len(found.table["date"]):
        latest = (cells[-ROWS_SHOWN:] for cells in found.table.values())
        print_table("The latest contacts", list(found.table), zip(*latest, strict=True))
    print(f"The home has {found.headline()}." + f" Wrote them to {printable(out)}" * bool(out))
