"""Choosing a file's encoding: Unicode, the one that `encoding` names, or Windows-1252 if every word fits it."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from stopout.core.errors import StopoutError
from stopout.sources.files import limits

ENOUGH_UTF8_LINES = 1000
"""No other encoding gives so many valid lines by chance, so the rest of a large log need not be looked at."""
MOST_LINES_WEIGHED = 200_000
SAMPLE_BYTES = 4096
MIXED_SHARE = 0.1
"""A code page gives valid UTF-8 only by rare chance, so this share of it shows that two files were joined."""
MOST_CONTROL_SHARE = 0.04
"""A tenth of random bytes are control characters, and half of UTF-16's."""
CODE_PAGES = (*(f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949, 850)), "gb18030", "big5", "mac-roman")
"""What spreadsheets save around the world."""

# Any bytes decode as Windows-1252, and chardet cannot tell code pages apart by a few names. But text from another code
# page comes out as words that no Western language could spell, such as Dvoøák, £ukasz or Yýlmaz.
WESTERN_ALPHABETS = ("áéíóúüñ", "àâçéèêëîïôùûüœ", "áàâãçéêíóôõúü", "àçéèíïòóúü", "äöüßé", "åäöéšž", "æøåé", "áéíóúš")
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f])*")
_PUNCTUATION = re.compile(
    r"[\xa0…\u2018\u2019“”„\u2013—•·«»€°§©®™\xb4\xd7]|^[¿¡]|£(?![a-z])|(?<![a-z]{2})[ºª]$|[²½]$|ì$"
)


def check(name: str | None) -> None:
    """Raise if `encoding` names no text encoding."""
    try:
        b"text".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise StopoutError(f"`encoding` {name} is unknown. Pass a name such as utf-8, cp1250 or shift-jis.") from None


def is_binary(start: bytes) -> bool:
    """Whether the start of a file has more control characters than damage to a few lines would explain."""
    controls = len(re.findall(rb"\0+|[\x01-\x08\x0e-\x1f]", start[:SAMPLE_BYTES]))
    return controls > max(limits.FEW_DAMAGED_ROWS, MOST_CONTROL_SHARE * len(start[:SAMPLE_BYTES]))


def utf16_or_32(start: bytes) -> str | None:
    """The form of UTF-16 or UTF-32 that binary-looking bytes are in, if any."""
    name = _likeliest(start, ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8"))
    return name if name and name.startswith(("utf-16", "utf-32")) else None


def choose(accented: Iterable[bytes], label: str, given: str | None) -> tuple[str, list[bytes]]:
    """The encoding of a file with these non-ASCII lines, and the few of them that are not in it.

    `given` holds only for files that are not UTF-8, so a log and its roster need not agree.
    """
    valid: Counter[bytes] = Counter()
    invalid: Counter[bytes] = Counter()
    for weighed, line in enumerate(islice(accented, MOST_LINES_WEIGHED)):
        (valid if line.decode(errors="ignore").encode() == line else invalid)[line] += 1
        if weighed == ENOUGH_UTF8_LINES and valid.total() > invalid.total():
            break
    if valid.total() >= invalid.total():
        return "utf-8", []
    if given and not (name := codecs.lookup(given).name).startswith(("utf-16", "utf-32")):
        return name, []
    odd = valid + Counter({line: count for line, count in invalid.items() if not _is_western(line)})
    if odd.total() <= limits.FEW_DAMAGED_ROWS:
        return "cp1252", list(odd)
    if valid.total() > MIXED_SHARE * invalid.total() and all(map(_is_western, invalid)):
        raise StopoutError(f"{label} mixes UTF-8 with another encoding. Export it again, or pass its parts apart.")
    raise in_doubt(label, list(invalid))


def in_doubt(label: str, lines: list[bytes]) -> StopoutError:
    """The refusal of a file whose `lines` are not UTF-8, with the likeliest `encoding` and a word as that reads it."""
    sample = b"\n".join(lines[:ENOUGH_UTF8_LINES])
    name = _likeliest(sample, CODE_PAGES) or "cp1252"
    words = dict.fromkeys(word[:30] for word in _WORD.findall(sample.decode(name, "ignore")[:SAMPLE_BYTES]))
    return StopoutError(
        f"{label} is not UTF-8, and its encoding is in doubt. If {', '.join(islice(words, 4))} is spelled right, pass "
        f"`encoding` {name}. Otherwise pass the encoding that it has, or save it as UTF-8."
    )


def _likeliest(sample: bytes, among: tuple[str, ...]) -> str | None:
    import chardet  # Slow to load, and most runs never need it.

    name = chardet.detect(sample, include_encodings=among, no_match_encoding=among[-1])["encoding"]
    return name and codecs.lookup(name).name


def _is_western(line: bytes) -> bool:
    return all(map(_is_western_word, _WORD.findall(line[:SAMPLE_BYTES].decode("cp1252", "replace"))))


@lru_cache(maxsize=4096)
def _is_western_word(word: str) -> bool:
    """Whether one Western European alphabet spells the word.

    >>> [_is_western_word(word) for word in ("Conceição", "¿Qué", "Dvoøák", "Wa³êsa", "JosŽ")]
    [True, True, False, False, False]
    """
    # Whole words of accents are other scripts, a last capital is a Mac's accent, and -iæ is -ić.
    if re.search(r"[^\x00-\x7f]{4}|[a-z][À-ÞŠŽŒ]$|iæ$", word):
        return False
    parts = [{letter for letter in part if not letter.isascii()} for part in _PUNCTUATION.split(word.lower())]
    return all(any(letters <= set(alphabet) for alphabet in WESTERN_ALPHABETS) for letters in parts)
