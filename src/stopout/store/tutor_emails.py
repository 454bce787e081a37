"""The email addresses that rosters give for tutors."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

import numpy as np
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from stopout.core.tables import Table
from stopout.people.roster import Roster
from stopout.people.tutors import SEPARATOR, tutor_key, tutor_names
from stopout.sources.files.preview import plain
from stopout.sources.tables.headings import TUTOR

HEADINGS = {plain(f"{tutor} {email}") for tutor in TUTOR for email in ("email", "email address", "mail")}


def email_heading(headings: Iterable[str]) -> str | None:
    """Which of a roster's columns has the tutors' addresses.

    >>> email_heading(["email", "Tutor e-mail"])
    'Tutor e-mail'
    """
    return next((heading for heading in headings if plain(heading) in HEADINGS), None)


def address_in(text: str) -> str | None:
    """The one email address that a text is, alone or in angle brackets after a name.

    >>> address_in(" a@example.org"), address_in("Tutor A <a@example.org>"), address_in("a@example.org, b@example.org")
    ('a@example.org', 'a@example.org', None)
    """
    if not (found := re.fullmatch(r"(?:[^<>@]*<)?([^\s<>\"]+)>?", text.strip())) or not found[1].isascii():
        return None
    try:
        validate_email(found[1])
    except ValidationError:
        return None
    return None if "=?" in found[1] else found[1]  # a mail program would decode it into another


def roster_addresses(roster: Roster, running: Collection[str]) -> dict[str, set[str]]:
    """The addresses that a roster gives for each `tutor_key`.

    An address may have changed, so the rows of those still enrolled in `running` courses outrank the others. The
    cells are taken from the roster itself, since a list has its tutors in another order.
    """
    heading = email_heading(roster.columns)
    if heading is None or "tutor" not in roster.columns:
        return {}
    current = np.array([not course or course in running for course in roster.course_ids.tolist()], bool)
    current &= ~(roster.withdrawn <= np.datetime64(date.today()))
    addresses: dict[str, set[str]] = {}
    for rows in (~current, current):
        found = defaultdict(set)
        for tutors, emails in set(zip(roster.columns["tutor"][rows], roster.columns[heading][rows], strict=True)):
            for name, address in _pairs(tutors, emails):
                found[tutor_key(name)].add(address.lower())
        addresses |= found
    return addresses


def without_former_tutors(merged: Table, older: Roster, newer: Roster) -> Table:
    """Two rosters' merged columns, without the addresses of tutors whom the newer replaced and gave none for."""
    heading = email_heading(older.columns)
    if heading is None or "tutor" not in older.columns or email_heading(newer.columns):
        return merged
    emails = merged[heading].copy()
    for row, (before, after) in enumerate(zip(older.columns["tutor"], merged["tutor"], strict=False)):
        if before != after:
            known = {tutor_key(name): address for name, address in _pairs(before, emails[row])}
            emails[row] = SEPARATOR.join(known.get(tutor_key(name), "") for name in tutor_names(after)) or None
    return merged | {heading: emails}


def _pairs(tutors: str | None, emails: str | None) -> list[tuple[str, str]]:
    """Each tutor of a row with their address. If the cells differ in number, it is unknown which is whose."""
    names, parts = tutor_names(tutors), re.split(r"[;|\n]|(?<=\S),\s*(?=\S+@)", emails or "")
    while len(parts) > len(names) and not parts[-1].strip():
        parts.pop()
    if len(names) != len(parts):
        return []
    return [(name, address) for name, part in zip(names, parts, strict=True) if (address := address_in(part))]
