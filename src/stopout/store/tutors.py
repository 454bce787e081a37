"""Tutors: telling them apart by name, and whose learners are whose."""

import re
import unicodedata
from collections.abc import Iterable

from django.db import transaction

from stopout.store.models import Learner, Tutor

BETWEEN_TUTORS = re.compile(r"[;|\n]| / | & ")
"""Not a bare comma, which also stands between a family name and a given one."""


def tutor_key(name: str) -> str:
    """What all spellings of a tutor's name share, whatever their case, spacing, stops or order around a comma.

    >>> tutor_key("Silva,  ANA") == tutor_key("ana silva") != tutor_key("Ana Silvas")
    True
    """
    text = unicodedata.normalize("NFKC", name).casefold()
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
        pieces = [" ".join(piece.split()) for piece in part.split(",")]
        names += pieces if all(" " in piece or "@" in piece for piece in pieces) else [" ".join(part.split())]
    return [name for name in names if tutor_key(name)]


def tutor_named(name: str) -> Tutor:
    """The tutor of that name in any spelling, who is added if they are new."""
    return Tutor.objects.get_or_create(key=tutor_key(name), defaults={"name": " ".join(name.split())})[0]


@transaction.atomic
def reassign(learner: Learner, tutors: Iterable[str]) -> None:
    """Give a learner to the tutors with these names, whatever later rosters say."""
    learner.tutors.set([tutor_named(name) for name in tutors if tutor_key(name)])
    learner.reassigned = True
    learner.save(update_fields=["reassigned"])
