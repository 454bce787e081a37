"""The ways in which people and platforms spell a time, as one pattern that Python and DuckDB both run."""

import re
from dataclasses import dataclass

MONTH_NAMES = (
    "january enero januar janner janvier janeiro gennaio januari gener",
    "february febrero februar fevrier fevereiro febbraio februari febrer",
    "march marzo marz maerz mrz mars marco maart mrt",
    "april abril avril aprile",
    "may mayo mai maio maggio mei maig",
    "june junio juni juin junho giugno juny",
    "july julio juli juillet julho luglio juliol",
    "august agosto aout augustus",
    "september septiembre setiembre septembre setembro settembre setembre",
    "october octubre oktober octobre outubro ottobre",
    "november noviembre novembre novembro",
    "december diciembre dezember decembre dezembro dicembre desembre",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
"""Each month's number, by its name or any abbreviation, without accents."""

_WORD = r"[^\d\s.,/:+年月-]+"
_GAP = r"(?: de |[\s.,/年月-]+)"
PARTS = ("first", "second", "third", "hour", "minute", "seconds", "fraction", "half", "zone")
PATTERN = (
    rf"^\s*(?:{_WORD}(?:-feira)?[.,\s]+)??"
    rf"(\d{{1,4}}|{_WORD})(?:st|nd|rd|th|er|º)?{_GAP}(\d{{1,2}}|{_WORD})(?:st|nd|rd|th)?(?:{_GAP}(\d{{4}}|\d\d?))?[.日]?"
    r"(?:(?:t|_|[\s,-]+(?:(?:at|às|à|um|a las|alle|om) )?)(\d\d?)[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?"
    r"\s*([ap]\.? ?m\.?)?\s*(?:uhr|h)?\s*(z|utc|gmt|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?)?)?(?: \(.*\))?\s*$"
)
"""Matches lower-case text with ordinary spaces."""

_COMPILED = re.compile(PATTERN, re.IGNORECASE)
_CLOCK_CODES = {4: "%H", 5: "%M", 6: "%S"}
_DATE_CODES = {"d": "%d", "m": "%m", "y": "%y"}


@dataclass(frozen=True)
class Spelling:
    """One exact way to write a time, which `strptime` reads many times faster than the pattern does."""

    format: str
    offset: int | None
    """Minutes east of UTC, where the text states a zone."""


def parts(text: str) -> re.Match[str] | None:
    return _COMPILED.match(text.replace("\xa0", " ").replace("\u202f", " ")) if len(text) < 80 else None


def needs_order(match: re.Match[str]) -> bool:
    """Whether the date is all small numbers, which say nothing of which is which."""
    return match[1].isdigit() and match[2].isdigit() and len(match[1]) <= 2


def spelling(match: re.Match[str], order: str | None) -> Spelling | None:
    """How the matched time is written, if `strptime` can read it.

    >>> spelling(parts("3/09/24, 8:05 PM"), "dmy")
    Spelling(format='%d/%m/%y, %I:%M %p', offset=None)
    >>> spelling(parts("2024-09-03T08:05:00.250-03:30"), None)
    Spelling(format='%Y-%m-%dT%H:%M:%S.%f-03:30', offset=-210)
    """
    order = order if needs_order(match) else "ymd"
    if not (order and match[3] and match[1].isdigit() and match[2].isdigit()) or "%" in match.string:
        return None
    codes = {group: _DATE_CODES[letter] for group, letter in enumerate(order, 1)} | _CLOCK_CODES
    if len(match[order.index("y") + 1]) == 4:
        codes[order.index("y") + 1] = "%Y"
    codes |= {7: "%f" if len(match[7] or "") <= 6 else "%n", 8: "%p"} | ({4: "%I"} if match[8] else {})
    format = match.string
    for group in sorted(codes, reverse=True):
        if match[group]:
            format = format[: match.start(group)] + codes[group] + format[match.end(group) :]
    return Spelling(format, _offset(match[9]) if match[9] else None)


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (-1 if "-" in zone else 1) * (int(digits[:2]) * 60 + int(digits[2:]))
