"""The full-text index of chats.

An index gives its matches by id, so ids must follow time. Those of entries that were
written here count up from 1. An imported one's is negative, and is made from its date.
"""

import logging
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from chatapp import limits
from chatapp.chat.entry_text import EntryText, entry_text
from chatapp.chat.models import Conversation, Message, Role, SearchEntry
from chatapp.connections import release_connection
from chatapp.fulltext import matching
from chatapp.fulltext.terms import joined_terms, owner_term, query_terms
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError
from streaming.deltas import Content, text_of

logger = logging.getLogger(__name__)

_SQLITE = """
    SELECT * FROM (SELECT rowid FROM chat_search WHERE chat_search MATCH %s
    AND rowid > %s AND rowid < %s ORDER BY rowid DESC LIMIT %s)"""
_POSTGRES = """
    (SELECT id FROM chat_searchentry WHERE vector @@ %s::tsquery
    AND id > %s AND id < %s ORDER BY id DESC LIMIT %s)"""

_IMPORTED_IN_1970 = -(2**62)
_IDS_IN_A_MILLISECOND = 10**6


class Cursor(NamedTuple):
    """The ids before which a search goes on."""

    own: int = 2**63 - 1
    imported: int = 0

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        match = re.fullmatch(r"(?:([0-9]{1,19})(-[0-9]{1,19})?)?", text)
        cursor = match and cls(int(match[1] or cls().own), int(match[2] or 0))
        return cursor if cursor and max(map(abs, cursor)) <= cls().own else None

    def as_text(self) -> str:
        return f"{self.own}{self.imported or ''}"


_children = Pool("indexer", Bounds(seconds=60, megabytes=1024))


def add_title(conversation: Conversation) -> None:
    terms = joined_terms(conversation.owner_id, conversation.title)
    SearchEntry.objects.create(conversation=conversation, terms=terms)


def add_message(message: Message, content: Sequence[Content]) -> None:
    """Call it in the transaction that finishes the message, which must stay short.

    So a long message gets only its place in the order, and waits for `catch_up`.
    """
    chat, text = message.conversation, EntryText(terms="")
    if len(text_of(content)) <= limits.INDEXED_AT_ONCE_CHARS:
        text = entry_text(chat.owner_id, content, message.role == Role.ASSISTANT)
    SearchEntry.objects.create(conversation=chat, message=message, **text._asdict())


def add_imported(
    chat: Conversation, texts: Sequence[tuple[Message, EntryText]], *, with_title: bool
) -> None:
    entries = [
        SearchEntry(
            id=_id_at(m.created_at, 2 * m.id),
            conversation=chat,
            message=m,
            **text._asdict(),
        )
        for m, text in texts
    ]
    if with_title:
        id_ = _id_at(chat.created_at, 2 * texts[0][0].id - 1)
        terms = joined_terms(chat.owner_id, chat.title)
        entries.append(SearchEntry(id=id_, conversation=chat, terms=terms))
    # In order, or SQLite writes its index out for each one.
    SearchEntry.objects.bulk_create(sorted(entries, key=lambda entry: entry.id))


def _id_at(moment: datetime, serial: int) -> int:
    start = int(moment.timestamp() * 1000) * _IDS_IN_A_MILLISECOND
    return _IMPORTED_IN_1970 + start + serial % _IDS_IN_A_MILLISECOND


def waiting(owner_id: int | None = None) -> QuerySet[SearchEntry]:
    entries = SearchEntry.objects.filter(terms="")
    # Not a join, which SQLite might start from the owner's whole history.
    theirs = Conversation.objects.filter(id=OuterRef("conversation"), owner=owner_id)
    return entries.filter(Exists(theirs)) if owner_id else entries


def catch_up(owner_id: int | None = None) -> None:
    """Index the long messages that wait. Any number of callers may do so at once."""
    for entry_id in list(waiting(owner_id).values_list("id", flat=True)):
        rows = waiting().filter(id=entry_id)
        if entry := rows.select_related("conversation", "message").first():
            entry.terms, entry.shown = _text_from_a_child(entry)
            with transaction.atomic():
                # SQLite's index follows inserts and deletes only.
                if rows.delete()[0]:
                    entry.save(force_insert=True)


def _text_from_a_child(entry: SearchEntry) -> EntryText:
    assert entry.message  # a title never waits
    owner_id, message = entry.conversation.owner_id, entry.message
    arguments = (owner_id, message.content, message.role == Role.ASSISTANT)
    release_connection()
    try:
        return _children.submit(owner_id, entry_text, *arguments).result()
    except ChildError as error:
        facts = {"message_id": message.id, "error": error.cause}
        logger.error("only the start of a message was indexed", extra=facts)
        start = message.text[: limits.INDEXED_AT_ONCE_CHARS]
        return EntryText(joined_terms(owner_id, start))


def find(owner_id: int | None, query: str, before: Cursor | None) -> list[int]:
    """The newest entries that have a term starting with each of the query's.

    It gives a page of each kind. With no owner, they may be anyone's.
    """
    # One letter, as in "C++", would start most words.
    letters = {letter for letter in query.lower() if letter.isascii()}
    wanted = [
        matching.whole(term) if term in letters else matching.starting_with(term)
        for term in query_terms(query)
    ]
    if not wanted:
        return []
    if owner_id is not None:
        wanted.insert(0, matching.whole(owner_term(owner_id)))
    before = before or Cursor()
    match, most = matching.all_of(wanted), limits.MATCHES_PER_PAGE
    return matching.ids_from(
        f"{_SQLITE} UNION ALL {_SQLITE}",
        f"{_POSTGRES} UNION ALL {_POSTGRES}",
        [match, 0, before.own, most, match, _IMPORTED_IN_1970, before.imported, most],
    )
