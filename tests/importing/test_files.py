"""The forms that an export takes, and what is said of a file that is none."""

import io
import json
import tracemalloc
import zipfile

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Conversation
from chatapp.importing import json_stream, running
from chatapp.importing.models import Import
from chatapp.importing.reading import open_export
from tests.support.databases import on_both_databases
from tests.support.exports import (
    chatgpt,
    claude,
    counts,
    node,
    open_webui,
    run_command,
    texts,
    zipped,
)
from tests.support.files import document, pdf

CHATS = [chatgpt("Q", "A"), claude("Q", "A"), open_webui("Q", "A")]
LINES = [json.dumps(chat) for chat in CHATS]
SHARDS = {f"conversations-00{n}.json": [chat] for n, chat in enumerate(CHATS)}
LINKS = {"data_files": [{"export_url": "http://127.0.0.1:9/a.zip"}]}
FORMS = {
    "array": CHATS,
    "byte order mark": "\ufeff\r\n" + json.dumps(CHATS, indent=2),
    "lines": "\ufeff" + "\r\n\r\n".join(LINES),
    "objects": "\n".join(json.dumps(chat, indent=1) for chat in CHATS),
    "wrapper": {"conversations": CHATS, "count": 3},
    "zip": zipped({"conversations.json": CHATS, "user.json": {}, "chat.html": "<p>"}),
    "shards": zipped(SHARDS | {"shared_conversations.json": [{"title": "Not one"}]}),
    "zipped again": zipped({"a/conversations.json": CHATS, "__MACOSX/._b.json": "?"}),
    "other names": zipped({"chat-export-17.json": CHATS}),
    "zips in a zip": zipped({"report.html": "", "Activity/a-0001.zip": zipped(SHARDS)}),
}


def titles():
    return sorted(Conversation.objects.values_list("title", flat=True))


def locked():
    data = bytearray(FORMS["zip"])
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_chats(form):
    assert run_command(FORMS[form]) == [counts(3)]
    assert titles() == ["Ferries", "Locks", "Tides"]


def test_a_single_chat_and_an_unpacked_folder_come_in(tmp_path):
    assert run_command(json.dumps(CHATS[0], indent=2)) == [counts(1)]
    (folder := tmp_path / "unpacked").mkdir()
    for name, shard in SHARDS.items():
        (folder / name).write_text(json.dumps(shard))
    assert run_command(folder) == [counts(2, there=1)]


@on_both_databases
@pytest.mark.parametrize("form", ["[{}]", "{}\n{{}}"])
def test_odd_characters_and_numbers_stop_nothing(form, monkeypatch):
    monkeypatch.setattr(json_stream, "_PIECE_CHARS", 3)
    kept = ': NaN, "a": NaN, \\u0000, \\, 😀 Infinity'
    numbers = [float("nan"), -float("inf"), 10**30, "HUGE"]
    chat = chatgpt("a\ud83d b\udc00 c\0", kept, title="\0T", numbers=numbers)
    run_command(form.format(json.dumps(chat).replace('"HUGE"', "1e999")))
    stored = Conversation.objects.get(title="\ufffdT")
    assert texts(stored) == ["a\ufffd b\ufffd c\ufffd", kept]


def test_a_bad_chat_is_named_and_the_rest_come_in():
    circle = {"a": node("b", "user", "Q"), "b": node("a", "assistant", "A")}
    export = [
        7,
        chatgpt(id="c", title="Circle\x1b[2J", nodes=circle),
        CHATS[0],
        {"name": "No list", "chat_messages": "oops"},
        claude("", ""),
        chatgpt(id="no mapping", mapping=None),
        *CHATS,
    ]
    assert run_command(export) == [
        "Chats are skipped if they have no words.",
        "export #1: This is not a chat of ChatGPT, Claude, Open WebUI or Holdfast.",
        "Circle[2J: It could not be read as a chat.",
        "No list: It could not be read as a chat.",
        counts(3, there=1, skipped=2, failed=3),
    ]


@pytest.mark.parametrize("place", [0, 1])
def test_a_broken_line_costs_only_its_own_chat(place):
    lines = [*LINES[:place], '{"title": "Cut', *LINES[place:]]
    note, total = run_command("\n".join(lines))
    assert note.startswith(f"export #{place + 1}: ")
    assert total == counts(3, failed=1)


def test_a_damaged_or_missing_shard_is_named_and_the_others_come_in():
    listed = {"conversations.json": {"files": [*SHARDS, "conversations-003.json"]}}
    members = SHARDS | {
        "conversations-000.json": "[{",
        "export_manifest.json": {"logical_files": listed},
        "sites/export_manifest.json": {},
    }
    assert run_command(zipped(members)) == [
        "conversations-000.json: The file is damaged or cut short. Download it again.",
        "conversations-003.json: The export names this file, but does not hold it.",
        counts(2, failed=2),
    ]


@pytest.mark.parametrize("form", ["{}", '{{"conversations": {}}}'])
def test_what_comes_before_the_damage_stays(form):
    with pytest.raises(CommandError, match="damaged or cut short"):
        run_command(form.format(json.dumps(CHATS))[:-40])
    assert titles() == ["Ferries", "Tides"]


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        (LINKS, "only lists download links"),
        (zipped({"manifest.json": LINKS}), "only lists download links"),
        (b"", "not an export"),
        (pdf("Hi"), "not an export"),
        (document("report.docx"), "not an export"),
        ({"name": "a package"}, "not an export"),
        ([{"id": n} for n in range(500)], "not an export"),
        (zipped({"a.json": [{}], "b.json": "7"}), "not an export"),
        (zipped({"a.zip": zipped({"b.zip": FORMS["zip"]})}), "not an export"),
        (FORMS["zip"][:-30], "damaged"),
        ('[{"title": "Café"}]'.encode("cp1252"), "not in UTF-8"),
        (locked(), "has a password"),
        (zipped(SHARDS, zipfile.ZIP_BZIP2), "unusual compression"),
        ({"version": 2, "conversations": []}, "newer version"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_imported_is_told_why(export, cause):
    with pytest.raises(CommandError, match=cause):
        run_command(export)
    assert titles() == []


@pytest.mark.parametrize("name", ["conversations-009.json", "file-a.dat", "inner.zip"])
def test_a_zip_that_unpacks_too_far_is_refused_unread(name, monkeypatch):
    monkeypatch.setattr(limits, "IMPORTED_CHAT_BYTES", 100_000)
    others = {} if name == "inner.zip" else SHARDS
    bomb = zipped(others | {name: b" " * 2_000_000})
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("it was read"))
    with pytest.raises(CommandError, match="unpacks past the limit"):
        run_command(bomb)


def test_the_limit_is_on_each_chat_and_not_on_the_file(monkeypatch):
    monkeypatch.setattr(limits, "IMPORTED_CHAT_BYTES", 5000)
    monkeypatch.setattr(json_stream, "_PIECE_CHARS", 500)
    chats = [chatgpt("Q", "A", id=str(n)) for n in range(20)]
    assert run_command({"projects": [], "conversations": chats}) == [counts(20)]
    with pytest.raises(CommandError, match="One chat is larger"):
        run_command([chatgpt("Q", "A" * 9000)])


def test_no_path_in_an_export_is_followed(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    attached = {"attachments": [{"id": str(secret), "name": "../../a.txt"}]}
    chat = chatgpt(nodes={"q": node("root", "user", "Q", facts=attached)})
    target = tmp_path / "written.txt"
    members = {"../../conversations.json": [chat], str(target): "x", "..\\a.txt": "x"}

    assert run_command(zipped(members))[-1] == counts(1)
    file = Conversation.objects.get().messages.get().attachments.get()
    assert "did not come with the imported chat" in file.read_text()
    assert file.file.path.startswith(str(settings.DATA_DIR))
    assert not target.exists()


def test_a_file_is_never_held_whole(tmp_path):
    path = tmp_path / "export.zip"
    chats = [chatgpt("Q", "word, " * 5000)] * 200
    path.write_bytes(zipped({"conversations.json": chats}))
    tracemalloc.start()
    with open_export(path, tmp_path) as export:
        assert sum(1 for _ in export.records()) == 200
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(json.dumps(chats)) / 5


def test_the_command_shows_its_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_PROGRESS_SECONDS", 0)
    run_command([])
    (path := tmp_path / "export.zip").write_bytes(zipped(SHARDS))
    call_command("import_chats", path, user="alice", stdout=(printed := io.StringIO()))
    *progress, total = (line.split("%: ") for line in printed.getvalue().splitlines())
    assert [said for _, said in progress] == [counts(1), counts(2), counts(3)]
    assert 0 < int(progress[0][0]) < int(progress[1][0]) < int(progress[2][0]) == 100
    assert total == [counts(3)]


def test_the_command_says_when_it_has_to_wait():
    User.objects.create(username="alice").imports.create(state="running")
    waiting = "Waiting for another import of alice's to end."
    assert run_command(CHATS) == [waiting, counts(3)]


def test_the_command_names_a_missing_user_or_file(tmp_path):
    with pytest.raises(CommandError, match="There is no user named bob"):
        call_command("import_chats", tmp_path, user="bob")
    with pytest.raises(CommandError, match=r"There is no .*gone\.zip"):
        run_command(tmp_path / "gone.zip")


def test_the_command_keeps_its_counts_when_it_is_interrupted(monkeypatch):
    def take(run, *rest, real=running._take):
        if run.position == 2:
            raise KeyboardInterrupt
        real(run, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(running, "_take", take)
        with pytest.raises(CommandError, match="Import the file again"):
            run_command(CHATS)
    run = Import.objects.get()
    assert (run.imported, run.is_working) == (2, False)
    assert run_command(CHATS) == [counts(1, there=2)]
