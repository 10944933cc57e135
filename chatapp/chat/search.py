"""Finding a user's chats, with a snippet that shows why each was found."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from chatapp.accounts.models import User
from chatapp.chat import index
from chatapp.chat.models import Conversation, Message, SearchEntry
from chatapp.chat.terms import fold, fold_character
from streaming import limits

_MARKUP = re.compile(r"\*\*|`+|^#+ |^\|[-:| ]+\|$", re.MULTILINE)

Pieces = list[tuple[str, bool]]  # text, and whether it is a match


class Hit(NamedTuple):
    conversation: Conversation
    title: Pieces
    message: Message | None
    snippet: Pieces


class Results(NamedTuple):
    hits: list[Hit]  # one for each chat, the latest match first
    older: int | None  # the `before` of the next page


def search(owner: User | None, query: str, before: int | None = None) -> Results:
    """With no owner it searches everyone's, which only review may do."""
    ids = index.find(owner.id if owner else None, query, before)
    entries = (
        SearchEntry.objects.filter(id__in=ids)
        .select_related("conversation", "message")
        .defer("terms", "conversation__instructions")
        .order_by("-id")
    )
    words = _folded_words(query)
    hits: dict[Conversation, Hit] = {}
    for entry in entries:
        chat, message = entry.conversation, entry.message
        # In SQL, this would make SQLite scan the history.
        if owner and chat.owner_id != owner.id:
            continue
        if chat in hits and (hits[chat].message or not message):
            continue
        text = _MARKUP.sub("", message.text) if message else chat.title
        # The index knows neither punctuation nor the order of terms.
        if all(map(fold(text).__contains__, words)):
            snippet = _marked(text, words) if message else []
            hits[chat] = Hit(chat, _marked(chat.title, words), message, snippet)
    is_full = len(ids) == limits.MATCHES_PER_PAGE
    return Results(list(hits.values()), ids[-1] if is_full else None)


def _folded_words(query: str) -> list[str]:
    words = (
        word.strip("\"“”'‘’,.?!，。") for word in fold(_MARKUP.sub("", query)).split()
    )
    return sorted(filter(None, words), key=len, reverse=True)


def _marked(text: str, words: list[str]) -> Pieces:
    """The text around its first match, or its start if there is none."""
    unfold = _unfolder(text)
    matches = re.finditer("|".join(map(re.escape, words)), fold(text))
    pieces: Pieces = []
    at = stop = 0
    for start, end in (unfold(*match.span()) for match in matches):
        if not pieces:
            at = max(0, start - limits.SNIPPET_CHARS // 4)
            if len(text) <= limits.SNIPPET_CHARS:
                at = 0
            stop = at + limits.SNIPPET_CHARS
            pieces.append(("…" if at else "", False))
        if start >= stop:
            break
        pieces += [(text[at:start], False), (text[max(at, start) : end], True)]
        at = end
    stop = max(stop or limits.SNIPPET_CHARS, at)
    return [*pieces, (text[at:stop] + ("…" if stop < len(text) else ""), False)]


def _unfolder(text: str) -> Callable[[int, int], tuple[int, int]]:
    """From a span of the folded text to the same span of the text: ß folds to ss."""
    if text.isascii():
        return lambda start, end: (start, end)
    ends = list(accumulate(map(len, map(fold_character, text))))
    return lambda start, end: (bisect_right(ends, start), bisect_left(ends, end) + 1)
