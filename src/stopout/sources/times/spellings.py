"""The ways in which people and platforms spell a time: one pattern for its parts, and DuckDB's formats for its date."""

import re

from stopout.engine.sql import literal, lookup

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
    name[:length]: names[:3]
    for names in MONTH_NAMES
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
"""The English abbreviation, which `strptime` reads, for each name or abbreviation without its accents."""

ORDERS = {"dmy": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"}
UNMISTAKABLE = ("%d %b %y", "%b %d %y", "%Y %b %d", "%Y %m %d")
LEAP_YEAR = 2000
"""Stands in for a missing year, so that 29 February is a date."""

_WORD = r"[^\d\s.,/:+年月-]+"
_GAP = r"(?: de |[\s.,/年月-]+)"
PARTS = ("first", "second", "third", "hour", "minute", "seconds", "fraction", "half", "zone", "abbreviation")
PATTERN = (
    rf"^\s*(?:{_WORD}(?:-feira)?[.,\s]+)??"
    rf"(\d{{1,4}}|{_WORD})(?:st|nd|rd|th|er|º)?{_GAP}(\d{{1,2}}|{_WORD})(?:st|nd|rd|th)?(?:{_GAP}(\d{{4}}|\d\d?))?[.日]?"
    r"(?:(?:t|_|[\s,-]+(?:(?:at|às|à|um|a las|alle|om) )?)(\d\d?)[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?"
    r"\s*([ap]\.? ?m\.?)?\s*(?:uhr|h)?\s*"
    r"(?:(z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?)|([a-z]{1,4}t|mes?z|msk|wib|wita))?)?(?: \(.*\))?\s*$"
)
"""Matches lower-case text with ordinary spaces, in Python and in DuckDB. Its groups are `PARTS`."""
_COMPILED = re.compile(PATTERN, re.IGNORECASE)
LONGEST_TIME = 80
"""Letters. Longer text is prose, on which the pattern would be slow."""


def parts(text: str) -> re.Match[str] | None:
    """The `PARTS` of a time, if the text looks like one."""
    return _COMPILED.match(text.replace("\xa0", " ").replace("\u202f", " ")) if len(text) < LONGEST_TIME else None


def split(text: str) -> str:
    """SQL for a struct of the `PARTS` of a time, each empty where it is absent."""
    ordinary = f"replace(replace(lower({text}), chr(160), ' '), chr(8239), ' ')"
    return f"regexp_extract({ordinary}, {literal(PATTERN)}, {literal(PARTS)})"


def day(order: str | None) -> str:
    """SQL for the midnight that the struct `p` of parts names, or null."""
    formats = [ORDERS[order], *UNMISTAKABLE] if order else [*UNMISTAKABLE]
    # %Y would take a year of two digits as it stands, so it comes last.
    formats += [each.replace("%y", "%Y") for each in formats if "%y" in each]
    first, second = (f"if({x} < 'a', {x}, {_in_english(x)})" for x in ("p.first", "p.second"))
    text = f"{first} || ' ' || {second} || ' ' || if(p.third = '', '{LEAP_YEAR}', p.third)"
    return f"try_strptime({text}, {literal(sorted(formats, key=lambda each: '%Y' in each))})"


def _in_english(month: str) -> str:
    return lookup(f"strip_accents({month})", MONTHS)


def month_place(match: re.Match[str]) -> int | None:
    """Which of a time's words, counted from 1, is the name of its month, if that stands between spaces."""
    names = [match[group] for group in (1, 2) if not match[group].isdigit()]
    words = match.string.split(" ")
    return words.index(names[0]) + 1 if len(names) == 1 and names[0] in words else None


def with_english_month(text: str, place: int) -> str:
    """SQL for a time with its `month_place` as `strptime` reads it, or null if that word names no month."""
    month = f"split_part({text}, ' ', {place})"
    return f"replace({text}, {month}, {_in_english(f'lower({month})')})"


def needs_order(first: str, second: str) -> bool:
    """Whether a date starts with two small numbers, which say nothing of which is which."""
    return first.isdigit() and second.isdigit() and len(first) <= 2


def exact_format(match: re.Match[str], order: str | None) -> str | None:
    """The format of a time, by which `strptime` reads its like many times faster than the pattern does.

    >>> exact_format(parts("3/09/24, 8:05 PM"), "dmy"), exact_format(parts("2024-09-03T08:05:00.250-03:30"), None)
    ('%d/%m/%y, %I:%M %p', '%Y-%m-%dT%H:%M:%S.%f-03:30')
    >>> exact_format(parts("3. März 2024, 20:05"), None)
    '%d. %b %Y, %H:%M'
    """
    order = order if needs_order(match[1], match[2]) else "ymd"
    if not match[3] or "%" in match.string:
        return None
    if month_place(match) and len(match[3]) == 4:
        date = ["%d", "%b", "%Y"] if match[1].isdigit() else ["%b", "%d", "%Y"]
    elif order and match[1].isdigit() and match[2].isdigit():
        date = ORDERS[order].replace("y", "Y" if len(match[order.index("y") + 1]) == 4 else "y").split()
    else:
        return None
    codes = [*date, "%I" if match[8] else "%H", "%M", "%S", "%f" if len(match[7] or "") <= 6 else "%n", "%p"]
    format = match.string
    for group in filter(match.group, range(len(codes), 0, -1)):
        format = format[: match.start(group)] + codes[group - 1] + format[match.end(group) :]
    return format
