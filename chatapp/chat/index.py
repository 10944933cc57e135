"""The full-text index: FTS5 on SQLite, and a GIN index on PostgreSQL."""

from collections.abc import Sequence

from django.db import connection

from chatapp.chat.models import Conversation, Message, SearchEntry
from chatapp.chat.shown_text import shown_text
from chatapp.chat.terms import joined_terms, owner_term, query_terms
from streaming import limits
from streaming.deltas import Content, text_of

_SQLITE = """
    SELECT rowid FROM chat_search WHERE chat_search MATCH %s AND rowid < %s
    ORDER BY rowid DESC LIMIT %s"""
_POSTGRES = """
    SELECT id FROM chat_searchentry WHERE vector @@ %s::tsquery AND id < %s
    ORDER BY id DESC LIMIT %s"""


def entry(
    conversation: Conversation, message: Message | None, text: str
) -> SearchEntry:
    """For a title or a question, which is shown as it was written."""
    terms = joined_terms(conversation.owner_id, text)
    return SearchEntry(conversation=conversation, message=message, terms=terms)


def answer_entry(answer: Message, content: Sequence[Content]) -> SearchEntry:
    """An answer is found both by what it shows and by its source."""
    chat, source = answer.conversation, text_of(content)
    shown = shown_text((part.kind, part.text) for part in content)
    return SearchEntry(
        conversation=chat,
        message=answer,
        terms=joined_terms(chat.owner_id, source, shown),
        shown=None if shown == source else shown,
    )


def find(owner_id: int | None, query: str, before: int | None) -> list[int]:
    """The newest entries that have a term starting with each of the query's.

    With no owner, they may be anyone's.
    """
    if connection.vendor == "sqlite":
        sql, whole, start, both = _SQLITE, '"{}"', '"{}"*', " AND "
    else:
        sql, whole, start, both = _POSTGRES, "'{}'", "'{}':*", " & "
    # A term holds no quote. One letter, as in "C++", would start most words.
    letters = {letter for letter in query.lower() if letter.isascii()}
    wanted = [
        (whole if term in letters else start).format(term)
        for term in query_terms(query)
    ]
    if not wanted:
        return []
    if owner_id is not None:
        wanted.insert(0, whole.format(owner_term(owner_id)))
    expression = both.join(wanted)
    with connection.cursor() as cursor:
        cursor.execute(sql, [expression, before or 2**63 - 1, limits.MATCHES_PER_PAGE])
        return [id_ for (id_,) in cursor.fetchall()]
