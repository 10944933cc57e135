"""What a search entry holds for a message. With no Django, so a child can run it."""

from collections.abc import Sequence
from typing import NamedTuple

from chatapp.chat.shown_text import shown_text
from chatapp.fulltext.terms import joined_terms
from streaming.deltas import Content, text_of


class EntryText(NamedTuple):
    terms: str
    shown: str | None = None  # None if that is the source


def entry_text(owner_id: int, content: Sequence[Content], is_answer: bool) -> EntryText:
    """A question is shown as it was written. An answer is found by both its forms."""
    source = text_of(content)
    shown = (
        shown_text((part.kind, part.text) for part in content) if is_answer else source
    )
    if shown == source:
        return EntryText(joined_terms(owner_id, source))
    return EntryText(joined_terms(owner_id, source, shown), shown)
