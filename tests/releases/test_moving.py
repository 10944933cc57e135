"""A user moves to a fresh installation with the zip, and nothing changes but ids."""

import io
import json
import re
import tarfile
import uuid
import zipfile
from dataclasses import asdict
from pathlib import Path

import pytest
from django.contrib.auth.models import Group
from django.test import override_settings

from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.attachments.reading import read_upload
from chatapp.chat import files, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Call, Conversation, Message
from chatapp.chat.zip_export import everything_as_zip
from streaming import codec
from streaming.deltas import Given, LeftOut, Search
from streaming.portions import Portion
from streaming.reasons import Reason
from tests.releases.snapshot import RELEASES
from tests.support.client import Client, cookies_for
from tests.support.databases import connected_to, migrate, on_both_databases
from tests.support.exports import chatgpt, counts, node, run_command, zipped
from tests.support.files import picture, uploaded

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@pytest.fixture
def old_site(tmp_path):
    """Its zip. The release's dump has branches, calls and every kind of ending."""
    with tarfile.open(RELEASES / "0.1.0" / "sqlite.tar.gz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    migrate(url := f"sqlite:///{tmp_path}/old/holdfast.sqlite3")
    with connected_to(url), override_settings(MEDIA_ROOT=tmp_path / "old" / "uploads"):
        alice = User.objects.get(username="alice")
        settle()
        add_the_rest(alice)
        return b"".join(everything_as_zip(alice))


def settle():
    """What is still to happen does not move, and files get today's reader."""
    for file in Attachment.objects.filter(name__endswith=".pdf"):
        file.passages.all().delete()
        upload = uploaded(Path(file.file.path).read_bytes())
        storing.keep(file, file.name, upload, read_upload(0, file.name, upload))
    for answer in Message.objects.filter(status="streaming"):
        end_answer(answer.id, Reason.SERVER_LOST)
    Call.objects.filter(state__in=["awaiting", "approved"]).update(state="skipped")


def add_the_rest(alice):
    alice.instructions = "Be kind."
    alice.save()
    for name in "b", "C", "a":
        alice.saved_prompts.create(name=name, text="In a line:")
        project = alice.projects.create(name=name, instructions="Port", model="a:b")
    project.group = alice.groups.create(name="Crew")
    project.save()
    own_files = {
        "a.md": b"# Rules",
        "long.png": picture(size=(700, 4000)),
        "polish.csv": "Łódź;żółć;gęś\n".encode("cp1250"),
    }
    for name, data in own_files.items():
        project.files.add(file := files.store_upload(alice, name, uploaded(data), "pl"))

    first = Conversation.objects.order_by("created_at").first()
    first.project, first.pinned, first.parameters = project, True, {"temperature": 0.3}
    first.save()
    answer = first.messages.filter(role="assistant").order_by("id").first()
    given = Portion(str(file.id), file.name, "part", [[1, 1]], [])
    newer = Search("tides\n"), Given((asdict(given),)), LeftOut(("no_tools",))
    answer.parts += [
        *map(codec.encode, newer),
        {"kind": "of-a-later-release", "n": 0.5},
    ]
    answer.save()
    turns.keep(answer)
    keys = {"request_id": uuid.uuid4(), "request_key": uuid.uuid4()}
    first.queued.create(after=answer, text="And then?", refusal="imported", **keys)

    drawn = {"content_type": "image_asset_pointer", "asset_pointer": "a://file-1"}
    page = {"content_references": [{"url": "https://a.example/", "title": "A"}]}
    nodes = {
        "t": node("n0", "tool", drawn),
        "a": node("t", "assistant", "Hi", facts=page),
    }
    of_one_moment = [chatgpt(n, id=n, nodes=nodes) for n in "abcde"]
    run_command(zipped({"conversations.json": of_one_moment, "file-1": picture()}))


def without_ids(data):
    """Each id becomes its place among them, so what points where still counts."""
    places = {}

    def place(id_):
        return str(places.setdefault(id_, len(places)))

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        text = archive.read("holdfast.json").decode()
        export = json.loads(_UUID.sub(lambda it: place(it[0]), text))
        held = {
            place(name.removeprefix("files/")): archive.read(name)
            for name in archive.namelist()[1:]
        }
    for message in (m for chat in export["conversations"] for m in chat["messages"]):
        message.update(id=place(message["id"]), parent=place(message["parent"]))
    return export, held


def as_lines(export):
    return json.dumps(export, indent=1, sort_keys=True)


@on_both_databases
def test_a_second_export_equals_the_first_but_for_ids(old_site, request, database):
    with connected_to(database):
        alice = Client(request.getfixturevalue("server").url, cookies_for("alice"))
        Group.objects.create(name="Crew").user_set.add(User.objects.get())
        export, held = without_ids(old_site)
        total = len(export["conversations"])
        assert len(held) == 7

        assert run_command(old_site) == ["New projects: 3.", counts(total)]
        again = alice.http.get("/export/zip/").content
        export_again, held_again = without_ids(again)
        assert as_lines(export_again) == as_lines(export)
        assert held_again == held
        for message in Message.objects.filter(role="assistant"):
            assert alice.open(message.get_absolute_url()).status == 200

        assert run_command(old_site) == run_command(again) == [counts(there=total)]
        as_json = alice.http.get("/export/").content
        assert run_command(as_json, "bob")[-1] == counts(total)
