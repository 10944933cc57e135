"""Text without the differences that nobody types into a search box.

Marks go where writers treat them as optional: in Latin, Greek, Cyrillic, Arabic, Hebrew
and Syriac. They stay where they make another word, as in Hindi, Thai and Japanese.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

# Stands where something was dropped that a word may start after, as the noun does
# after the Arabic article's last mark, or after a Persian half space.
SEAM = "\u200c"


def _marks_in(*blocks: range) -> str:
    """For use inside a character class, since `re` knows no Unicode categories."""
    characters = map(chr, chain(*blocks))
    return "".join(c for c in characters if unicodedata.category(c).startswith("M"))


MARKS = _marks_in(range(0x300, 0x10000))

_ACCENTS = re.compile("[\u0300-\u036f]+")
_VOWEL_MARKS = _marks_in(range(0x590, 0x750), range(0x870, 0x900))
_RARE_ACCENTS = "\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
_TATWEEL = "\u0640"
_GLOTTAL_STOPS = "ʻʾʿ"  # as in Hawaiʻi
_INVISIBLE = (
    "\u00ad\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f"
    "\ufeff\U000e0100-\U000e01ef"
)
_OPTIONAL = re.compile(
    f"[{_VOWEL_MARKS}{_RARE_ACCENTS}{_TATWEEL}{_GLOTTAL_STOPS}{_INVISIBLE}]+"
)
# What folding may join to the character before it: half-width voicing marks, and the
# vowels and final consonants of Hangul that is spelled out, among them.
_JOINS = f"[{MARKS}\uff9e\uff9f\u1160-\u11ff]"
_JOINED = re.compile(f"{_JOINS}{{0,30}}")  # the most that Unicode's safe text allows

_VARIANT_NAME = re.compile(
    r"LATIN SMALL LETTER (?:DOTLESS |OPEN )?([A-Z])(?: BAR| WITH .+)?"
)


def _plain_forms() -> Iterator[tuple[str, str]]:
    """Characters that Unicode does not decompose, each with what is typed for it."""
    for character in map(chr, range(0x80, 0x2000)):
        if variant := _VARIANT_NAME.fullmatch(unicodedata.name(character, "")):
            yield character, variant[1].lower()  # ł, ø, đ, ħ, ı, ɗ and their kind
        elif character.isdecimal():
            yield character, str(int(character))
    yield from {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ŋ": "n", "ə": "e"}.items()
    yield from {"ٱ": "ا", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه"}.items()
    yield from {"װ": "וו", "ױ": "וי", "ײ": "יי"}.items()
    for plain, typeset in {"'": "‘’ʼ׳", '"': "“”״", "-": "‐‒–−־"}.items():
        yield from dict.fromkeys(typeset, plain).items()


_PLAIN_FORMS = dict(_plain_forms())
_VARIANT = re.compile(f"[{''.join(_PLAIN_FORMS)}]")


def fold(text: str) -> str:
    """Without letter case, optional marks, typeset punctuation or forms of width."""
    return fold_with_seams(text).replace(SEAM, "")


def fold_with_seams(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_piece, _pieces(text, 0, 1024)))


def _fold_piece(text: str) -> str:
    """A piece at a time, since normalizing a long run of marks is quadratic."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = _VARIANT.sub(lambda variant: _PLAIN_FORMS[variant[0]], text)
    return unicodedata.normalize("NFC", _OPTIONAL.sub(SEAM, text))


def unfold(text: str, offset: int) -> tuple[int, int]:
    """The span of the character, with its marks, that gives `fold(text)[offset]`."""
    if text.isascii():
        return offset, offset + 1
    start, piece = 0, ""
    for size in 1024, 128, 16, 4, 1:  # closing in
        for piece in _pieces(text, start, size):
            length = len(fold(piece))
            if length > offset:
                break
            start, offset = start + len(piece), offset - length
    return start, start + len(piece)


def _pieces(text: str, start: int, size: int) -> Iterator[str]:
    """Stretches of about that size, which fold alone as they do together."""
    while start < len(text):
        joined = _JOINED.match(text, start + size)
        end = joined.end() if joined else start + size
        yield text[start:end]
        start = end
