"""The full-text index of chats."""

import logging
from collections.abc import Sequence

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
    SELECT rowid FROM chat_search WHERE chat_search MATCH %s AND rowid < %s
    ORDER BY rowid DESC LIMIT %s"""
_POSTGRES = """
    SELECT id FROM chat_searchentry WHERE vector @@ %s::tsquery AND id < %s
    ORDER BY id DESC LIMIT %s"""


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


def find(owner_id: int | None, query: str, before: int | None) -> list[int]:
    """The newest entries that have a term starting with each of the query's.

    With no owner, they may be anyone's.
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
    bounds = before or 2**63 - 1, limits.MATCHES_PER_PAGE
    return matching.ids_from(_SQLITE, _POSTGRES, [matching.all_of(wanted), *bounds])
