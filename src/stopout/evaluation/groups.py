"""Which group each learner is in, by a column of the roster or of a data set's demographics."""

from datetime import date

import numpy as np

from stopout.core.days import day_number
from stopout.core.errors import StopoutError
from stopout.core.tables import Table, coded
from stopout.people.matching import Matcher
from stopout.people.roster import Roster
from stopout.sources import Log
from stopout.sources.files.preview import plain

NOT_STATED = "not stated"


def find_column(log: Log, wanted: str) -> tuple[Roster, str]:
    """The table that has the column which `fairness` names, and its own spelling of it."""
    tables = [table for table in (log.roster, log.demographics()) if table]
    known = [(table, name) for table in tables for name in table.columns]
    for table, name in known:
        if plain(name) == plain(wanted):
            return table, name
    choices = f"Choose from {', '.join(name for _, name in known)}, or pass" if known else "Pass"
    raise StopoutError(f"`fairness` {wanted}: there is no such column. {choices} a `roster` that has it.")


def groups_of(learners: Table, roster: Roster, column: str, day: date) -> np.ndarray:
    """Each learner's cell in a column of the roster, with one spelling for each group."""
    courses, course = coded(learners["course_id"])
    matcher = Matcher(roster, np.array(courses, object), course, learners["learner_id"], learners["name"])
    everyone = np.ones(len(course), bool)
    cells = np.append(roster.columns[column][matcher.rows_on(day_number(day))], np.array([None]))
    cells = cells[matcher.match(everyone, everyone).entry]
    return one_spelling(np.where(cells.astype(bool), cells, NOT_STATED))


def one_spelling(cells: np.ndarray) -> np.ndarray:
    """Cells that differ only in case or spacing, all in their commonest spelling. Signs count, as in A+ and A-.

    >>> one_spelling(np.array(["female", "Female", " FEMALE", "Female", "A+", "A-"], object)).tolist()
    ['Female', 'Female', 'Female', 'Female', 'A+', 'A-']
    """
    spellings, codes = coded(cells)
    folded = [" ".join(spelling.casefold().split()) for spelling in spellings]
    commonest = {key: spelling for _, spelling, key in sorted(zip(np.bincount(codes), spellings, folded, strict=True))}
    return np.array([commonest[key] for key in folded], object)[codes]
