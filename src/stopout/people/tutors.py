"""Tutors' names: several in one cell, and several spellings of one."""

import re
import unicodedata
from collections import Counter

import numpy as np

from stopout.core.tables import coded

SEPARATOR = "; "
"""Between a learner's tutors, wherever stopout writes them."""
BETWEEN_TUTORS = re.compile(r"[;|\n]| / | & ")
BETWEEN_FULL_NAMES = re.compile(r"[,/]| and ")
"""These also stand within one name, as in "Silva, Ana", so they part only full names and addresses."""


def tutor_key(name: str) -> str:
    """What all spellings of a tutor's name share, whatever their case, spacing, stops or order around a comma.

    >>> tutor_key("Silva,  ANA") == tutor_key("ana silva") != tutor_key("Ana Silvas")
    True
    """
    text = unicodedata.normalize("NFKC", name).casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if "@" in text:
        return text.strip()
    return " ".join(" ".join(reversed(text.split(","))).replace(".", " ").split())


def tutor_names(cell: str | None) -> list[str]:
    """The tutors that one cell of a roster names.

    >>> tutor_names("Silva, Ana; Tutor B"), tutor_names("Tutor A, Tutor B")
    (['Silva, Ana', 'Tutor B'], ['Tutor A', 'Tutor B'])
    """
    names = []
    for part in BETWEEN_TUTORS.split(cell or ""):
        pieces = [" ".join(piece.split()) for piece in BETWEEN_FULL_NAMES.split(part)]
        names += pieces if all(" " in piece or "@" in piece for piece in pieces) else [" ".join(part.split())]
    return [name for name in names if tutor_key(name)]


def merge_spellings(cells: np.ndarray) -> np.ndarray:
    """A column of tutors with one spelling for each: the commonest of those with both capitals and small letters.

    >>> merge_spellings(np.array(["tutor a", "Tutor B & Tutor A", None], object)).tolist()
    ['Tutor A', 'Tutor A; Tutor B', None]
    """
    values, codes = coded(cells)
    named, uses = [tutor_names(value) for value in values], Counter[str]()
    for names, count in zip(named, np.bincount(codes).tolist(), strict=True):
        uses.update(dict.fromkeys(names, count))
    best_last = sorted(uses, key=lambda name: (not (name.islower() or name.isupper()), uses[name], name))
    spelling = {tutor_key(name): name for name in best_last}
    merged = [SEPARATOR.join(spelling[key] for key in sorted(set(map(tutor_key, names)))) or None for names in named]
    return np.array(merged, object)[codes]
