"""The full-text index: FTS5 on SQLite, and a GIN index on PostgreSQL."""

from django.db import connection

from chatapp.chat.models import Conversation, Message, SearchEntry
from chatapp.chat.terms import terms
from streaming import limits

_SQLITE = """
    SELECT rowid FROM chat_search WHERE chat_search MATCH %s AND rowid < %s
    ORDER BY rowid DESC LIMIT %s"""
_POSTGRES = """
    SELECT id FROM chat_searchentry WHERE vector @@ %s::tsquery AND id < %s
    ORDER BY id DESC LIMIT %s"""


def entry(
    conversation: Conversation, message: Message | None, text: str
) -> SearchEntry:
    joined = " ".join([_mark(conversation.owner_id), *terms(text)])
    return SearchEntry(
        conversation=conversation,
        message=message,
        terms=joined.encode()[: limits.INDEX_BYTES].decode(errors="ignore"),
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
    wanted = [
        (whole if len(term) == 1 and term.isascii() else start).format(term)
        for term in terms(query)
    ]
    if not wanted:
        return []
    if owner_id is not None:
        wanted.insert(0, whole.format(_mark(owner_id)))
    expression = both.join(wanted)
    with connection.cursor() as cursor:
        cursor.execute(sql, [expression, before or 2**63 - 1, limits.MATCHES_PER_PAGE])
        return [id_ for (id_,) in cursor.fetchall()]


def _mark(owner_id: int) -> str:
    """A term that no text yields, so that the index itself keeps users apart."""
    return f"§{owner_id}"
