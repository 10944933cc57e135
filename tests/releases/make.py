"""Stores this version's dumps, by using the product: bin/test tests/releases/make.py"""

import base64
import json
import subprocess
import tarfile
from typing import get_args

import pytest

from chatapp import __version__
from chatapp.accounts.models import User
from chatapp.chat.models import Call, CallState, Message, Status
from streaming.deltas import Content, Unknown, WasReasoning
from tests.releases.snapshot import PASSWORD, PROVIDER_KEY, RELEASES, snapshot
from tests.releases.team import belongings, work_as_bob
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.files import pdf, picture
from tests.support.holdfast import manage
from tests.support.notes import TOOLS
from tests.support.services import program
from tests.support.staff import post
from tests.support.waiting import until

RICH = """# Tides

They come **twice** a day[^1], by \\(F = ma\\). 潮汐每天两次。🌊

```python
print("high <water>")
```

| Port | Range |
|---|--:|
| Dover | 5.9 |

[^1]: In most places.
"""
SCHEMA = json.dumps({"type": "object", "properties": {"age": {"minimum": 0}}})
HANG = {"text": "slowly", "then_hang": True}


@pytest.fixture
def server(serve, notes, model):
    running = serve(
        CHAT_MCP_CONFIG=notes.config,
        CHAT_ANTHROPIC_BASE_URL=model.url,
        CHAT_LEASE_SECONDS=3,
    )
    alice = Client(running.url, cookies_for("alice"))
    until(lambda: "write, repeat" in alice.open().html.text)
    return running


@on_both_databases
def test_the_dump_has_every_kind(request, server, alice, admin, model, notes, database):
    set_up_provider(admin, model)
    branches_and_endings(alice, admin, model)
    files_and_json(alice, model)
    sources_and_pictures(alice, model)
    tool_calls(alice, model, notes)
    work_as_bob(server, model)
    crash(server, alice, model, notes)
    running = alice.send("Still running")
    model.next_call().think("Not done").say("These words were **shown")
    alice.showing(running, "shown")
    alice_row = User.objects.get(username="alice")
    alice_row.set_password(PASSWORD)
    alice_row.save()

    parts = {part.kind for m in Message.objects.all() for part in m.content}
    never_stored = {WasReasoning, Unknown}
    assert parts == {kind.kind for kind in {*get_args(Content)} - never_stored}
    assert {m.status for m in Message.objects.all()} == set(Status)
    passing = {CallState.RUNNING}  # the restart has made it unknown
    assert {call.state for call in Call.objects.all()} == set(CallState) - passing

    folder = RELEASES / __version__
    folder.mkdir(exist_ok=True)
    archive = folder / f"{request.node.callspec.id}.tar.gz"
    dump(server, database, archive)
    server.kill()
    shown = snapshot(Client(server.start().url, cookies_for("alice")))
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in shown)
    (folder / "shown.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    kept = json.dumps(belongings(server), indent=1, ensure_ascii=False)
    (folder / "kept.json").write_text(f"{kept}\n", encoding="utf-8")


def set_up_provider(admin, model):
    form = {"name": "own", "protocol": "openai", "base_url": f"{model.url}/v1"}
    form |= {"key": PROVIDER_KEY, "is_enabled": "on", "offers_all": "on"}
    post(admin, "/admin/catalog/provider/add/", **form)


def branches_and_endings(alice, admin, model):
    page = alice.send("Why tides?", instructions="Be brief.", model="own:alpha")
    model.next_call().think("The *moon*.").say(RICH).finish()
    page = alice.ended(page)
    post(alice, f"/answers/{page.answer.id}/rate/good/")

    page = alice.retry(page)
    model.next_call().say("Stopped in `mid")
    page = alice.go_on(alice.stop(alice.showing(page, "mid")))
    model.next_call().say("dle`, and too long").finish("length")
    page = alice.ended(page)
    post(alice, f"/answers/{page.answer.id}/report/", note="It never ends.")
    marks = {"case": page.answer.id, "state": "resolved", "note": "Limit raised."}
    post(admin, "/admin/review/", **marks)
    admin.open(f"/admin/review/answers/{page.answer.id}/")

    page = alice.edit(page, "Why <b>waves</b>?\n第二行")
    model.next_call().say("Wind, and").drop()
    page = alice.send("And then?", alice.ended(page))
    model.next_call().refuse(400, '{"error": {"code": "context_length_exceeded"}}')
    model.next_call().say("Foam.").finish()
    page = alice.send("Refused", alice.ended(page))
    model.next_call().refuse(401, '{"error": {"message": "Wrong key"}}')
    alice.ended(page)


def files_and_json(alice, model):
    files = {"a.png": picture(), "b.pdf": pdf("Page one"), "c.csv": "é;中\n".encode()}
    ids = [
        alice.upload(name, data).json()["file"]["id"] for name, data in files.items()
    ]
    page = alice.send("How old?", attachment=ids, schema=SCHEMA)
    model.next_call().say('{"age": 41}').finish()
    page = alice.retry(alice.ended(page))
    model.next_call().say('{"age": -1}').finish()
    alice.ended(page)


def sources_and_pictures(alice, model):
    page = alice.send("Draw it", tools="search")  # which nothing here can do
    cited = {"url": "https://a.example/", "title": "Tariff", "end_index": 6}
    drawn = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    more = {
        "annotations": [{"type": "url_citation", "url_citation": cited}],
        "images": [{"image_url": {"url": drawn}}],
    }
    model.next_call().say("By law.").data(choices=[{"delta": more}]).finish()
    alice.ended(page)

    page = alice.send("Look it up", model="anthropic:alpha")
    search = {"type": "server_tool_use", "id": "s", "name": "web_search"}
    search["input"] = {"query": "tides"}
    call = model.next_call().event("content_block_start", index=7, content_block=search)
    call.event("content_block_stop", index=7).say("Found.").finish()
    alice.ended(page)


def tool_calls(alice, model, notes):
    page = alice.send("Calculate", tools=TOOLS, model="anthropic:alpha")
    call = model.next_call().think("Multiply.")
    signature = {"type": "signature_delta", "signature": "signed-ab12"}
    call.event("content_block_delta", index=0, delta=signature)
    call.use("calculator", {"expression": "6*7"}).use("notes__fail", {}, 1)
    call.finish("tool_use")
    model.next_call().say("It is 42.").finish()
    alice.when(page, lambda a: (a.text, a.status) == ("It is 42.", "complete"))

    page = _awaiting(alice, model, "Left undecided", {"text": "a"}, {"text": "b"})
    _decide(alice, page, 0, "allow")

    page = _awaiting(alice, model, "Stopped in a call", HANG, {"text": "c"})
    _decide(alice, page, 1, "deny")
    page = _decide(alice, page, 0, "allow")
    until(lambda: notes.written)
    alice.stop(page)


def crash(server, alice, model, notes):
    page = _awaiting(alice, model, "Crashed in a call", HANG, {"text": "d"})
    _decide(alice, page, 1, "allow")
    page = _decide(alice, page, 0, "allow")
    until(lambda: len(notes.written) == 2)
    server.kill()
    server.start()
    alice.ended(page)


def _awaiting(alice, model, question, *notes_to_write):
    page, call = alice.send(question, tools=TOOLS), model.next_call()
    for index, arguments in enumerate(notes_to_write):
        call.use("notes__write", arguments, index)
    call.finish("tool_calls")
    return alice.ended(page)


def _decide(alice, page, number, word):
    path = f"/answers/{page.answer.id}/calls/{number}/{word}/"
    return post(alice, path, request_id=page.field("request_id"))


def dump(server, database, archive):
    """As the deployment guide says to back up. A release's dump is never replaced."""
    if database.startswith("sqlite"):
        folder = server.data_dir.parent
        manage(folder, "backup", archive, DATABASE_URL=database).check_returncode()
        return
    options = ["--no-owner", "--file", server.data_dir / "postgres.sql", database]
    subprocess.run([program("pg_dump", "postgresql"), *options], check=True)
    with tarfile.open(archive, "x:gz") as packed:
        packed.add(server.data_dir, ".")
