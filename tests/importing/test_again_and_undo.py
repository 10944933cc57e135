"""A second import adds only what is new, and any import can be taken back."""

import uuid
from pathlib import Path

import pytest
from django.test import override_settings

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import export, turns
from chatapp.chat.files import store_upload
from chatapp.chat.models import Conversation, Message, SearchEntry
from chatapp.chat.search import search
from chatapp.importing import running, storing
from chatapp.importing.models import Import
from chatapp.importing.undoing import undo
from chatapp.projects import files as project_files
from chatapp.projects.models import Project
from tests.support.databases import on_both_databases
from tests.support.exports import (
    as_bytes,
    chatgpt,
    claude,
    counts,
    open_webui,
    run_command,
    showing,
    texts,
)
from tests.support.files import uploaded
from tests.support.history import chat

FIRST, LATER = chatgpt("Q1", "A1"), chatgpt("Q1", "A1", "Q2", "A2")
NOTED = {"text": "Q", "attachments": [{"file_name": "a", "extracted_content": "Hi"}]}


def alice():
    return User.objects.get(username="alice")


def exported():
    return "".join(export.everything_as_json(alice()))


def write_in(conversation):
    leaf = showing(conversation)[-1]
    Conversation.objects.update(kept_answer=None)
    turns.ask(conversation, leaf.id, turns.Question("Mine"), "a:b", uuid.uuid4())


@on_both_databases
def test_a_later_export_adds_its_new_chats_and_messages_and_undoing_it_takes_those():
    run_command([FIRST])
    before = exported()
    assert run_command([FIRST]) == [counts(there=1)]
    assert exported() == before

    assert run_command([LATER, claude("Q", "A")]) == [counts(2)]
    assert texts(Conversation.objects.get(title="Tides")) == ["Q1", "A1", "Q2", "A2"]
    assert Message.objects.count() == 6
    undo(Import.objects.first())
    assert exported() == before


def test_each_user_gets_a_copy_of_their_own():
    run_command([claude(NOTED, "A")])
    assert run_command([claude(NOTED, "A")], "bob") == [counts(1)]
    undo(alice().imports.get())
    assert Conversation.objects.get().owner == Attachment.objects.get().owner != alice()


def test_a_later_export_leaves_what_the_user_has_done_here():
    run_command([FIRST])
    tides = Conversation.objects.get()
    turns.rename(tides, "My title")
    write_in(tides)
    run_command([LATER])
    assert tides.messages.count() == 6
    assert (texts(tides), tides.title) == (["Q1", "A1", "Mine", ""], "My title")


@pytest.mark.parametrize("order", ["created_at", "-created_at"])
def test_two_imports_of_a_chat_can_be_undone_in_either_order(order):
    run_command([FIRST])
    run_command([LATER])
    for run in Import.objects.order_by(order):
        assert Conversation.objects.exists()
        undo(run)
    assert not Conversation.objects.exists()


@on_both_databases
def test_undoing_takes_all_that_came_and_nothing_else():
    chat("My own", "Yes")
    before, entries = exported(), SearchEntry.objects.count()
    chats = [claude(NOTED, "A"), open_webui("Q", "A", folder_id="f")]
    prompts = [{"name": "Sum up", "text": "In a line:"}]
    run_command({"instructions": "Hi", "prompts": prompts, "conversations": chats})
    path = Path(Attachment.objects.get().file.path)
    assert (path.exists(), alice().instructions) == (True, "Hi")

    undo(Import.objects.get())
    assert (exported(), SearchEntry.objects.count()) == (before, entries)
    assert (path.exists(), Attachment.objects.count()) == (False, 0)
    assert not Import.objects.exists()


def test_undoing_leaves_what_the_user_has_built_on():
    chats = [open_webui("Q", "A", id=n, title=n, folder_id=n) for n in "abc"]
    run_command(chats)
    write_in(Conversation.objects.get(title="a"))
    mine = store_upload(alice(), "mine.txt", uploaded(b"Mine"))
    project_files.add(Conversation.objects.get(title="b").project, mine)
    undo(Import.objects.get())
    assert texts(Conversation.objects.get()) == ["Q", "A", "Mine", ""]
    assert [it.name for it in Project.objects.all()] == [
        "Folder of “a”",
        "Folder of “b”",
    ]


def test_an_import_goes_on_in_the_middle_of_a_long_chat(tmp_path, monkeypatch):
    said = [f"Message {n}" for n in range(limits.IMPORTED_PER_WRITE + 10)]
    (path := tmp_path / "a").write_bytes(as_bytes([claude("Q", "A"), chatgpt(*said)]))
    User.objects.create(username="alice").imports.create(state="running")

    def finish(conversation, *rest, real=storing._finish):
        if conversation.title == "Tides":
            raise SystemExit
        real(conversation, *rest)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(storing, "_finish", finish)
        running.run_import(Import.objects.get(), path)
    assert Message.objects.count() == 2 + limits.IMPORTED_PER_WRITE

    running.run_import(run := Import.objects.get(), path)
    assert (run.imported, run.already_there) == (2, 0)
    assert texts(Conversation.objects.get(title="Tides")) == said


def test_a_folder_too_many_is_named_and_its_chat_still_comes(monkeypatch):
    monkeypatch.setattr(limits, "PROJECTS", 1)
    chats = [open_webui("Q", id=n, title=n, folder_id=n) for n in "abb"]
    chats[2]["id"] = "c"
    assert run_command(chats) == [
        "New projects: 1.",
        "Folder of “b”: It did not become a project, since you have too many.",
        counts(3),
    ]


def test_instructions_and_prompts_that_find_no_room_are_named(monkeypatch):
    monkeypatch.setattr(limits, "SAVED_PROMPTS", 2)
    User.objects.create(username="alice", instructions="Mine")
    alice().saved_prompts.create(name="a", text="Hi")
    prompts = [{"name": name, "text": "Hi"} for name in "abc"]

    assert run_command(
        {"instructions": "Old", "prompts": prompts, "conversations": []}
    ) == [
        "Instructions: Yours were kept, and those of the export left out.",
        "c: This prompt was left out, since you have too many.",
        counts(),
    ]
    assert (alice().instructions, alice().saved_prompts.count()) == ("Mine", 2)
    assert run_command({"instructions": "Mine", "conversations": []}) == [counts()]


@override_settings(RETENTION_DAYS=30)
def test_a_site_that_deletes_old_chats_says_so():
    assert run_command([FIRST])[0].endswith("many days without a message: 30.")


@on_both_databases
def test_search_is_in_the_order_of_the_true_dates(monkeypatch):
    monkeypatch.setattr(limits, "MATCHES_PER_PAGE", 2)
    run_command([chatgpt("needle", id=n, title=n, at=int(n) * 99) for n in "204"])
    chat("needle 5", "A")
    run_command(
        [chatgpt("Q", "**needle**", id=n, title=n, at=int(n) * 99) for n in "13"]
    )
    chat("Hay", "needle 6")
    Conversation.objects.filter(title="Hay").update(title="6")

    def found():
        results, titles = search(alice(), "needle"), []
        while True:
            titles += [hit.conversation.title[-1] for hit in results.hits]
            if not results.older:
                return "".join(dict.fromkeys(titles))
            results = search(alice(), "needle", results.older)

    assert found() == "6543210"
    turns.rename(Conversation.objects.get(title="0"), "needle 0")
    assert found() == "0654321"
