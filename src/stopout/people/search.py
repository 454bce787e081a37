"""Spelling names so that a search finds them however they are typed."""

import unicodedata

PLAIN_LETTERS = {
    **dict(zip("øłıđðħŧŋəς", "oliddhtneσ", strict=True)),  # noqa: RUF001
    **{"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"},
    **dict.fromkeys("'`\u00b4\u2018\u2019\u02bb\u02bc", ""),  # apostrophes
    **dict.fromkeys("\u2010\u2011\u2013\u2014", "-"),
    **dict.fromkeys(",;", " "),
}
"""What Unicode does not take apart into a letter and an accent. The report's script is given this table too."""
_TRANSLATION = str.maketrans(PLAIN_LETTERS)


def search_text(text: str) -> str:
    """Text without case, accents, apostrophes or commas.

    >>> search_text("Ñandú O'Brien,Søren Yıldız")
    'nandu obrien soren yildiz'
    """  # noqa: RUF002
    plain = unicodedata.normalize("NFD", text).lower().translate(_TRANSLATION)
    if plain.isascii():
        return plain
    return "".join(each for each in unicodedata.normalize("NFKD", plain) if unicodedata.category(each)[0] != "M")
