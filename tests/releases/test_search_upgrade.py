"""What 0.1.0 stored is indexed afresh, and its hits keep their order."""

from importlib import import_module

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from chatapp.accounts.models import User
from chatapp.chat import index
from chatapp.chat.entry_text import entry_text
from chatapp.chat.models import SearchEntry
from chatapp.chat.search import search
from tests.releases.snapshot import RELEASES
from tests.releases.test_releases import database  # noqa: F401
from tests.support.history import chat

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture(params=["sqlite", "postgres"])
def dump(request):
    return RELEASES / "0.1.0" / request.param


@pytest.fixture
def old_models():
    return MigrationLoader(None).project_state(("chat", "0002_search_index")).apps


def add_old_answer(models, kind, text, terms):
    """To Alice's first chat, with the terms that 0.1.0 made."""
    chats = models.get_model("chat", "Conversation").objects
    conversation = chats.filter(owner__username="alice").earliest("created_at")
    answer = conversation.messages.create(
        role="assistant", status="complete", parts=[{"kind": kind, "text": text}]
    )
    models.get_model("chat", "SearchEntry").objects.create(
        conversation=conversation,
        message=answer,
        terms=f"§{conversation.owner_id} {terms}",
    )
    return answer.id


def test_old_chats_are_found_by_what_they_show(old_models, monkeypatch):
    markdown = add_old_answer(
        old_models, "text", "**深度**学习 Łódź", "深度 度 学习 习 łodz"
    )
    data = add_old_answer(old_models, "data", r'["a\nsecond"]', "a nsecond")
    old = old_models.get_model("chat", "SearchEntry").objects.order_by("id")
    places = list(old.values_list("id", "conversation", "message"))
    words = {word for entry in old for word in entry.terms.split()[1:]} - {"łodz"}
    found_before = {word: index.find(None, word, None) for word in words}

    migration = import_module("chatapp.chat.migrations.0004_search_shown_text")
    monkeypatch.setattr(migration, "BATCH", 7)
    call_command("migrate", verbosity=0)

    entries = SearchEntry.objects.order_by("id")
    assert list(entries.values_list("id", "conversation", "message")) == places
    for word, ids in found_before.items():
        assert set(ids) <= set(index.find(None, word, None)), word
    for entry in entries.filter(message__role="assistant"):
        fresh = entry_text(entry.conversation.owner_id, entry.message.content, True)
        assert (entry.terms, entry.shown) == (fresh.terms, fresh.shown)

    alice = User.objects.get(username="alice")
    for query, id_ in {"深度学习": markdown, "lodz": markdown, "second": data}.items():
        assert search(alice, query).hits[0].message.id == id_
    newest = chat("Question", "Lodz again")
    assert [hit.conversation == newest for hit in search(alice, "łódź").hits] == [
        True,
        False,
    ]
    if connection.vendor == "sqlite":  # raises if the index and its table differ
        connection.cursor().execute(
            "INSERT INTO chat_search (chat_search, rank) VALUES ('integrity-check', 1)"
        )
