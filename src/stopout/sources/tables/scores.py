"""Scores as people write them: 7,5 or 75% or 15/20 or B+."""

import re

import numpy as np

from stopout.core.tables import coded

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?"
SCORE = re.compile(rf"({NUMBER})\s*(?:(%)|(?:/|out of|of)\s*({NUMBER}))?\s*(?:pts?|points?|marks?)?\s*(?:\(.*\))?")
LETTER = re.compile(r"([a-f])([-+]?)(?:\s*\(.*\))?")
PER_CENT = 100
LETTER_STEP, SIGN_STEP = 10, 3
"""A is 95%, A- is 92% and B is 85%, as on the commonest scale. Only their order within an item matters much."""
TOP_LETTER = 95


def read_score(cell: str | None) -> tuple[float, float]:
    """A score and what it is out of, each NaN where the cell does not say.

    >>> read_score("7,5"), read_score("75 %"), read_score("15/20"), read_score("B+"), read_score("-")
    ((7.5, nan), (75.0, 100), (15.0, 20.0), (88, 100), (nan, nan))
    """
    text = (cell or "").lower()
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
