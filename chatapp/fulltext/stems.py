"""Terms for finding a passage by a question, whose words are seldom quite the same."""

import re
from itertools import pairwise

from chatapp import limits
from chatapp.fulltext.terms import UNSPACED, query_terms

_STEM_CHARS = 7
_ENDING = re.compile(r"(?<=..)(ies|ied|ings?|ed|es|[ey]|(?<![su])s)$")

# Files seldom hold the words of asking, so these would pass for rare and telling.
_ASKING = re.compile(
    r"""\b(what|which|who|whose|when|where|why|how|do|does|did|is|are|was|were|can
    |could|would|please|tell|say|says|about|me|my|i|we|our|you|it|the|a|an|of|to|in|and)\b
    |请问|請問|什么|什麼|怎么|怎麼|多少|哪些|是不是""",
    re.IGNORECASE | re.VERBOSE,
)
_ACRONYM = re.compile(r"[A-Z]{2,}")  # such as IT


def stems(text: str) -> list[str]:
    """Each once. Stored passages hold these, so a change needs a migration."""
    return list(dict.fromkeys(map(stem, query_terms(text))))


def question_words(question: str) -> list[str]:
    """Of a long one, those at its start and its end, where it usually asks."""
    ends, half = limits.SEARCHED_CHARS, limits.SEARCHED_WORDS // 2
    if len(question) > 2 * ends:
        question = f"{question[:ends]}\n{question[-ends:]}"
    telling = _ASKING.sub(
        lambda it: it[0] if _ACRONYM.fullmatch(it[0]) else " ", question
    )
    found = query_terms(telling) or query_terms(question)
    # A run of Chinese ends in one character, which its last pair holds already.
    words = [
        word
        for before, word in pairwise(["", *found])
        if not (re.fullmatch(f"[{UNSPACED}]", word) and before.endswith(word))
    ]
    return words[:half] + words[half:][-half:]


def stem(term: str) -> str:
    """Cutting a word short serves most languages. A code or a number stays whole."""
    if not term.isalpha() or len(term) < 3:
        return term
    root = _ENDING.sub("", term)
    root = re.sub(r"(.)\1$", r"\1", root)  # as in "shipping"
    return (root if len(root) > 1 else term)[:_STEM_CHARS]
