"""Words, as the index holds them. Neither database can split Chinese, so we do."""

import re
from collections.abc import Iterator

from chatapp import limits
from chatapp.fulltext.folding import MARKS, SEAM, fold, fold_with_seams

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, for use in a character class.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U0003ffff"
)
EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"

_LETTER = rf"[^\W_{UNSPACED}]"
_MARK = f"[{MARKS}{SEAM}]"
_RUN = re.compile(
    rf"((?:(?=\w)[{UNSPACED}]{_MARK}*+)++)|((?:{_LETTER}++{_MARK}*+)++|[{EMOJI}])"
)
_BETWEEN_MARKS = re.compile(f"[^{MARKS}{SEAM}]+")


def terms(text: str) -> list[str]:
    """What a text is found by, each term once."""
    return _distinct_terms(fold_with_seams(text), with_inner_starts=True)


def query_terms(query: str) -> list[str]:
    """A text that holds the query has a term that starts with each of these."""
    return _distinct_terms(fold(query), with_inner_starts=False)


def joined_terms(owner_id: int, *texts: str) -> str:
    """An index entry's terms, as they are stored."""
    joined = " ".join([owner_term(owner_id), *terms("\n".join(texts))])
    return joined.encode()[: limits.INDEX_BYTES].decode(errors="ignore")


def owner_term(owner_id: int) -> str:
    """A term that no text yields, so that the index itself keeps users apart."""
    return f"§{owner_id}"


def _distinct_terms(folded: str, *, with_inner_starts: bool) -> list[str]:
    found: list[str] = []
    for unspaced, word in dict.fromkeys(_RUN.findall(folded)):
        if unspaced:
            found += _pairs(unspaced.replace(SEAM, ""))
        elif with_inner_starts and not word.isalnum():
            found += _from_each_start(word)
        else:
            found.append(word[: limits.TERM_CHARS])
    return list(dict.fromkeys(found))


def _pairs(run: str) -> Iterator[str]:
    """Where no spaces are written, a term starts at every character."""
    return (run[at : at + 2] for at in range(len(run)))


def _from_each_start(word: str) -> Iterator[str]:
    """A word is also found from after each of its marks, where a prefix may end."""
    for letters in _BETWEEN_MARKS.finditer(word):
        # Each letter may have a seam after it.
        rest = word[letters.start() : letters.start() + 2 * limits.TERM_CHARS]
        yield rest.replace(SEAM, "")[: limits.TERM_CHARS]
        if letters[0].isascii():  # a query of one such letter must match a whole term
            yield letters[0][: limits.TERM_CHARS]
