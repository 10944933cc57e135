"""Bob's part of a dump: all that a user keeps beside their messages."""

import uuid
from unittest import mock

from django.contrib.auth.models import Group

from chatapp.accounts.models import User
from chatapp.api.models import ApiRequest
from chatapp.catalog import keys
from chatapp.catalog.models import SearchEngine, ToolServer
from chatapp.importing.models import Import, State
from tests.releases.snapshot import PROVIDER_KEY
from tests.support.api import http_for, key_for, responding, sdk_for
from tests.support.client import Client, cookies_for
from tests.support.exports import chatgpt, upload
from tests.support.staff import post
from tests.support.waiting import until

_SECRET = "only-for-the-dump"


def work_as_bob(server, model):
    bob = Client(server.url, cookies_for("bob"))
    crew = Group.objects.create(name="Crew")
    crew.user_set.add(User.objects.get(username="bob"))
    sealed = keys.seal(PROVIDER_KEY)
    ToolServer.objects.create(name="wiki", sealed_headers=sealed, is_enabled=False)
    SearchEngine.objects.create(sealed_key=sealed, is_enabled=False)

    prompt = {"name": "Translate", "text": "译成中文", "audience": crew.id}
    post(bob, f"/settings/prompts/{uuid.uuid4()}/", **prompt)

    project = uuid.uuid4()
    setup = {"name": "Harbour", "instructions": "Be nautical.", "group": crew.id}
    post(bob, "/projects/new/", id=project, **setup)
    files = {"file": ("rules.txt", b"Dues: 40")}
    bob.http.post("/attachments/", files=files, data={"project": str(project)})
    page = bob.send("How much?", bob.open(f"/projects/{project}/"))
    model.next_call().say("Forty, unless")
    page = bob.stop(bob.send("Left waiting", bob.showing(page, "unless")))
    post(bob, f"/messages/{page.answer.id}/share/")

    upload(bob, [chatgpt("From elsewhere", "Brought along")])
    until(Import.objects.filter(state=State.ENDED).exists)

    with mock.patch("secrets.token_hex", return_value=_SECRET):
        reply = responding(sdk_for(server.url, key_for("bob")), model="openai:alpha")
    model.next_call().think("Briefly.").say("By the API").finish()
    reply()


def belongings(server):
    bob = Client(server.url, cookies_for("bob"))
    export = bob.http.get("/export/").json()
    link = bob.open("/settings/links/").html.select_one(".entries a")["href"]
    shared = Client(server.url, cookies_for("alice")).open(link).html
    api = http_for(server.url, f"holdfast-{_SECRET}")
    response_id = f"resp_{ApiRequest.objects.get().id.hex}"
    return {
        "output": [
            [part["text"] for part in item.get("content") or item["summary"]]
            for item in api.get(f"/responses/{response_id}").json()["output"]
        ],
        "prompts": export["prompts"],
        "projects": [
            [it["name"], it["instructions"], it["group"], it["files"][0]["text"]]
            for it in export["projects"]
        ],
        "chats": [[it["title"], it["queued"]] for it in export["conversations"]],
        "shared": [part.text.strip() for part in shared.select("[data-part=text]")],
        "can undo": len(bob.open("/settings/data/").html.select("#imports a")),
        "keys": [
            keys.unseal(ToolServer.objects.get().sealed_headers),
            keys.unseal(SearchEngine.objects.get().sealed_key),
        ],
    }
