"""Finding a user's chats, with a snippet that shows why each was found."""

import heapq
import re
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from django.db import DatabaseError

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat import index
from chatapp.chat.models import Conversation, Message, SearchEntry
from chatapp.chat.query import Pieces, Query

_BOLD_AND_CODE = re.compile(r"\*\*|`")


class Hit(NamedTuple):
    conversation: Conversation
    title: Pieces
    message: Message | None
    snippet: Pieces


class Results(NamedTuple):
    hits: list[Hit]  # one for each chat, the latest match first
    older: index.Cursor | None  # the `before` of the next page


def search(
    owner: User | None, typed: str, before: index.Cursor | None = None
) -> Results:
    """With no owner it searches everyone's, which only review may do."""
    owner_id = owner.id if owner else None
    with suppress(DatabaseError):  # a full disk must not stop people from searching
        index.catch_up(owner_id)
    before = before or index.Cursor()
    ids = index.find(owner_id, typed, before)
    found = (
        SearchEntry.objects.filter(id__in=ids)
        .select_related("conversation", "message")
        .defer("terms", "conversation__instructions")
        .order_by("-id")
    )
    entries = _by_date(list(found))[: limits.MATCHES_PER_PAGE]
    query = Query(typed)
    hits: dict[Conversation, Hit] = {}
    for entry in entries:
        chat, message = entry.conversation, entry.message
        # In SQL, this would make SQLite scan the history.
        if owner and chat.owner_id != owner.id:
            continue
        if chat in hits and (hits[chat].message or not message):
            continue
        if text := _matching_text(entry, query):
            snippet = query.snippet(text) if message else []
            hits[chat] = Hit(chat, query.snippet(chat.title), message, snippet)
    is_full = len(ids) >= limits.MATCHES_PER_PAGE
    older = index.Cursor(
        min((it.id for it in entries if it.id > 0), default=before.own),
        min((it.id for it in entries if it.id < 0), default=before.imported),
    )
    return Results(list(hits.values()), older if is_full else None)


def _by_date(entries: list[SearchEntry]) -> list[SearchEntry]:
    """Our own and the imported ones are each in order already."""
    own, imported = ([it for it in entries if it.id * sign > 0] for sign in (1, -1))
    merged = heapq.merge(_dated(own), _dated(imported), key=itemgetter(0), reverse=True)
    return [entry for _, entry in merged]


def _dated(entries: list[SearchEntry]) -> list[tuple[datetime, SearchEntry]]:
    """None counts as older than the next, though a new title has its chat's date."""
    dates = ((it.message or it.conversation).created_at for it in reversed(entries))
    return list(zip([*accumulate(dates, max)][::-1], entries, strict=True))


def _matching_text(entry: SearchEntry, query: Query) -> str | None:
    """The text to quote, if the entry does match.

    The index knows neither punctuation nor the order of terms. What is shown comes
    first, but only the source has such things as a link's address.
    """
    source = entry.message.text if entry.message else entry.conversation.title
    shown = entry.shown or source
    missing = query.missing_from(shown)
    if not missing:
        return shown
    source = _BOLD_AND_CODE.sub("", source)
    if missing & query.missing_from(source):
        return None
    return source if missing.issuperset(query.words) else shown
