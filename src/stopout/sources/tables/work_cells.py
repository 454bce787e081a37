"""The cells of a table of work as people write them: scores such as 7,5 or 15/20, dates, and words for none."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from stopout.core.days import NEVER, day_number
from stopout.core.options import Options
from stopout.core.tables import coded
from stopout.engine.workspace import Workspace
from stopout.people import vocabulary
from stopout.people.census import FROM_THE_START
from stopout.sources.times.cells import read_days

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?"
SCORE = re.compile(rf"({NUMBER})\s*(?:(%)|(?:/|out of|of)\s*({NUMBER}))?\s*(?:pts?|points?|marks?)?\s*(?:\(.*\))?")
LETTER = re.compile(r"([a-f])([-+]?)(?:\s*\(.*\))?")
PER_CENT = 100
LETTER_STEP, SIGN_STEP = 10, 3
"""A is 95%, A- is 92% and B is 85%, as on the commonest scale. Only their order within an item matters much."""
TOP_LETTER = 95
NOTHING = vocabulary.NO | {"missing", "missed", "notsubmitted", "nosubmission", "unsubmitted", "absent", "dns", "ns"}
NOTHING |= {"pending", "ungraded", "notgraded", "notmarked", "tba", "tbc", "tbd", "noduedate"}
"""What a cell may say in place of a date or a score."""
EXCUSED = frozenset(("ex", "excused", "exempt", "exempted", "waived"))


def read_score(cell: str | None) -> tuple[float, float]:
    """A score and what it is out of, each NaN where the cell does not say.

    >>> read_score("7,5"), read_score("75 %"), read_score("15/20"), read_score("B+"), read_score("-")
    ((7.5, nan), (75.0, 100), (15.0, 20.0), (88, 100), (nan, nan))
    """
    text = unicodedata.normalize("NFKC", cell or "").lower()
    if found := SCORE.fullmatch(text):
        out_of = PER_CENT if found[2] else float((found[3] or "nan").replace(",", "."))
        return float(found[1].replace(",", ".")), out_of or np.nan
    if found := LETTER.fullmatch(text):
        return TOP_LETTER - LETTER_STEP * "abcdef".index(found[1]) + SIGN_STEP * int(
            f"{found[2]}1" if found[2] else 0
        ), PER_CENT
    return np.nan, np.nan


def read_scores(cells: np.ndarray, item: np.ndarray) -> np.ndarray:
    """Each cell's score, on one scale within each item. Beside 15/20, a bare 12 is out of 20 too."""
    texts, codes = coded(cells)
    score, out_of = np.array([read_score(text) for text in texts], float).reshape(-1, 2)[codes].T
    scale = np.full(item.max(initial=0) + 1, np.nan)
    np.fmax.at(scale, item, out_of)
    return np.where(np.isnan(out_of) | (out_of == scale[item]), score, score / out_of * scale[item])


def unread_scores(cells: np.ndarray, label: str) -> list[str]:
    """A note, if any is needed, on the scores among `cells` that were not understood."""
    unknown = {
        text
        for text in set(cells.tolist())
        if np.isnan(read_score(text)[0]) and vocabulary.word(text) not in NOTHING | EXCUSED
    }
    return vocabulary.not_understood(unknown, f"Scores in {label}", "They count as not marked: write numbers")


def excused_days(cells: np.ndarray) -> np.ndarray:
    """For each cell, the earliest day there is if it excuses its learner from the item, and else NEVER."""
    texts, codes = coded(cells)
    return np.array([FROM_THE_START if (text or "").lower() in EXCUSED else NEVER for text in texts], int)[codes]


def read_dates(columns: Sequence[np.ndarray], label: str, options: Options, workspace: Workspace) -> list[np.ndarray]:
    """The days in each column, or NEVER. They are read together, since one may show the order of day and month."""
    distinct, no_date = [coded(cells) for cells in columns], NOTHING | EXCUSED
    words = {text: vocabulary.word(text) for texts, _ in distinct for text in texts}
    dated = (text for text, word in words.items() if word.strip("0") and word not in no_date)
    day = {text: day_number(date) for text, date in read_days(dated, label, options, workspace.db).items()}
    return [np.array([day.get(text, NEVER) for text in texts], int)[codes] for texts, codes in distinct]
