"""The several ways in which platforms spell one id, and the one spelling that stopout keeps.

Readers call the `sql_` functions, which take and give SQL. Pass them a column's name: it is used more than once.
Rosters and tables of courses are compared with a log through `id_key`, `name_key` and `names_agree`.
"""

import re
import unicodedata

# Canvas's global id is its shard's number times 10^13 plus the local id, or the two joined by a tilde.
_CANVAS_DIGITS = 13
_CANVAS_GLOBAL = r"^(?:[1-9]\d{0,5}(\d{13})|\d+~(\d{1,13}))$"
_EDX_OLD_COURSE = r"^(?:slashes:)?([^/+:\s]+)[/+]([^/+:\s]+)[/+]([^/+:\s]+)$"
_EDX_BLOCK = r"^(ccx-)?block-v1:([^+]+\+[^+]+\+[^+]+(?:\+ccx@\d+)?).*$"


def sql_canvas_id(text: str) -> str:
    """SQL for Canvas's local id of a user or course: 101 for 21070000000000101, 2107~101 or 101."""
    local = rf"ltrim(regexp_replace({text}, '{_CANVAS_GLOBAL}', '\1\2'), '0')"
    may_be_global = f"(strlen({text}) > {_CANVAS_DIGITS} or contains({text}, '~'))"
    return f"case when {may_be_global} and regexp_matches({text}, '{_CANVAS_GLOBAL}') then {local} else {text} end"


def sql_edx_course(text: str) -> str:
    """SQL for an Open edX course key in today's form, from the old Org/Number/Run or the key of one of its blocks."""
    return rf"""case when prefix({text}, 'course-v1:') then {text}
        when prefix({text}, 'block-v1:') then regexp_replace({text}, '{_EDX_BLOCK}', 'course-v1:\2')
        when prefix({text}, 'ccx-block-v1:') then regexp_replace({text}, '{_EDX_BLOCK}', 'ccx-v1:\2')
        else regexp_replace({text}, '{_EDX_OLD_COURSE}', 'course-v1:\1+\2+\3') end"""


def sql_email(text: str) -> str:
    """SQL for an id that may be an e-mail address: in lower case and without mailto: if it is one, else as it is."""
    return f"case when contains({text}, '@') then replace(lower({text}), 'mailto:', '') else {text} end"


def id_key(text: str) -> str:
    """What all spellings of one id have in common.

    >>> id_key("21070000000000101"), id_key("mailto:Ada@Example.org"), id_key("Loam/CLAY/2024"), id_key("007")
    ('101', 'ada@example.org', 'course-v1:loam+clay+2024', '007')
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if text.isalnum() and len(text) <= _CANVAS_DIGITS:
        return text.casefold()
    if text[-1:].isdigit() and (canvas := re.match(_CANVAS_GLOBAL, text)):
        return str(int(canvas[1] or canvas[2]))
    if "/" in text or "+" in text:
        text = re.sub(_EDX_OLD_COURSE, r"course-v1:\1+\2+\3", text)
    return text.casefold().removeprefix("mailto:")


def name_key(text: str) -> str:
    """What all spellings of one name have in common: its words, in any order, case or accents.

    >>> name_key("Núñez,  ZOË") == name_key("Zoe Nunez")
    True
    """
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).replace("\u2019", "'")
    return " ".join(sorted(text.casefold().replace(",", " ").split()))


def names_agree(one: str, other: str) -> bool:
    """Whether two names can be one person's: each word of the shorter is in the other, or begins one of its words.

    >>> names_agree("Ruiz, A.", "Ana Maria Ruiz"), names_agree("Ana Ruiz", "Bo Ruiz"), names_agree("No 1", "No 12")
    (True, False, False)
    """
    few, many = sorted((re.findall(r"\w+", name_key(name)) for name in (one, other)), key=len)
    for word in sorted(few, key=len, reverse=True):
        alike = [w for w in many if w == word or ((w + word).isalpha() and (w.startswith(word) or word.startswith(w)))]
        if not alike:
            return False
        many.remove(word if word in alike else alike[0])
    return True
