"""Words, as search sees them. Neither database can split Chinese, so we do."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from streaming import limits
from streaming.markdown.characters import CJK

_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_RUN = re.compile(rf"((?:(?=\w)[{CJK}])+)|([^\W_{CJK}]+|[{_EMOJI}])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


@cache
def fold_character(character: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", character).casefold())
    return unicodedata.normalize("NFC", bare).translate(_QUOTES)


def fold(text: str) -> str:
    """Without letter case, accents, curly quotes or full-width forms."""
    return text.lower() if text.isascii() else "".join(map(fold_character, text))


def terms(text: str) -> list[str]:
    """Each word once. Where no spaces are written, a term starts at every character."""
    return list(dict.fromkeys(_terms(text)))


def _terms(text: str) -> Iterator[str]:
    for unspaced, word in _RUN.findall(fold(text)):
        if word:
            yield word[: limits.TERM_CHARS]
        yield from (unspaced[at : at + 2] for at in range(len(unspaced)))
