"""A search as it was typed: the words that it asks for, and where a text has them."""

import re
from collections.abc import Iterable, Iterator

from chatapp import limits
from chatapp.fulltext.folding import MARKS, fold, unfold
from chatapp.fulltext.terms import EMOJI, UNSPACED

Pieces = list[tuple[str, bool]]  # text, and whether it is a match

# Punctuation inside a word counts, as in "snake_case" and "1,000". These part words.
_SEPARATOR = re.compile(
    rf"""[\s*`"«»„—、。〈-】〔-〟・،؛;]|~~|\.\.\.|,(?!\d)
      | (?<=[{UNSPACED}])[,:!?()\[\]] | [,:!?()\[\]](?=[{UNSPACED}])""",
    re.VERBOSE,
)
# From the first letter to the last, with the signs of "$5", "100%", "C++" and "C#".
_LETTER = rf"(?:[^\W_]|[{MARKS}{EMOJI}])"
_WORD = re.compile(rf"(?:[$€£¥](?=\d))?{_LETTER}(?:.*{_LETTER})?[%+#]*")
_SENTENCE_PUNCTUATION = "\"',.?!。"


class Query:
    def __init__(self, typed: str) -> None:
        folded = fold(typed)
        found = map(_WORD.search, _SEPARATOR.split(folded))
        self.words = [word[0] for word in found if word]
        # Where a text has the punctuation too, as in "<b>", that is the better match.
        whole = (each.strip(_SENTENCE_PUNCTUATION) for each in folded.split())
        spellings = {*self.words, *filter(_WORD.search, whole)}
        self._anywhere = _any_of(map(re.escape, spellings))
        self._at_word_starts = _any_of(map(_starting_a_word, spellings))

    def missing_from(self, text: str) -> set[str]:
        folded = fold(text)
        return {word for word in self.words if word not in folded}

    def snippet(self, text: str) -> Pieces:
        """The text around its first match, or its start if there is none."""
        start = 0
        if len(text) > limits.SNIPPET_CHARS:
            first, _ = next(self._matches(text), (0, 0))
            start = max(0, first - limits.SNIPPET_CHARS // 4)
        end = start + limits.SNIPPET_CHARS

        # With room for a match that starts inside the snippet and ends after it.
        window = text[start : end + 2 * limits.QUERY_CHARS]
        pieces, at = [("…" if start else "", False)], 0
        for left, right in self._matches(window):
            if left >= limits.SNIPPET_CHARS:
                break
            pieces += [(window[at:left], False), (window[max(at, left) : right], True)]
            at = right
        is_cut = max(end, start + at) < len(text)
        pieces.append((window[at : limits.SNIPPET_CHARS] + "…" * is_cut, False))
        return [piece for piece in pieces if piece[0]]

    def _matches(self, text: str) -> Iterator[tuple[int, int]]:
        folded = fold(text)
        has_starts = self._at_word_starts.search(folded)
        pattern = self._at_word_starts if has_starts else self._anywhere
        for match in pattern.finditer(folded):
            yield unfold(text, match.start())[0], unfold(text, match.end() - 1)[1]


def _starting_a_word(word: str) -> str:
    """So that "cat" is not marked in "concatenate"."""
    pattern = re.escape(word)
    return f"{pattern}(?<![a-z0-9]{pattern})" if re.match("[a-z0-9]", word) else pattern


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(patterns, key=len, reverse=True)) or "(?!)")
