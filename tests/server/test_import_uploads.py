"""Uploading an export, and the job that imports it in a child process."""

import uuid
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from filelock import FileLock

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Conversation, Message
from chatapp.importing import uploads
from chatapp.importing.models import Import
from chatapp.jobs.models import Job
from tests.support.client import Client, Page, cookies_for
from tests.support.databases import on_both_databases
from tests.support.exports import as_bytes, chatgpt, claude, counts, upload
from tests.support.files import pdf
from tests.support.staff import post
from tests.support.waiting import until

EXPORT = as_bytes([chatgpt("Q", "A")])


@pytest.fixture
def no_jobs(server, monkeypatch):
    """An upload then waits as it was handed over."""
    monkeypatch.setattr(uploads.queue, "add", lambda *_: None)


def piece(client, form_id, offset, length, name="a.json"):
    data = EXPORT[offset : offset + length]
    return upload(client, data, name, form_id, offset=offset, size=len(EXPORT))


def refusal(response):
    assert response.status_code == 400
    return Page(response).html.select_one("#error").text


def listed(client):
    return client.open("/settings/data/").html.select_one("#imports")


def test_pieces_that_come_twice_make_one_import(alice, no_jobs):
    form_id = uuid.uuid4()
    pieces = [(0, 9), (0, 9), (9, 9), (9, 9), (18, 9999), (18, 9999), (0, 9)]
    statuses = [piece(alice, form_id, *it).status_code for it in pieces]
    assert statuses == [204] * 4 + [200] * 3
    run = Import.objects.get()
    assert (run.state, run.name, run.upload.read_bytes()) == (
        "running",
        "a.json",
        EXPORT,
    )
    assert "Wait until" in refusal(upload(alice, EXPORT))


def test_an_upload_is_listed_while_it_comes_and_when_it_has_broken_off(alice, no_jobs):
    piece(alice, uuid.uuid4(), 0, len(EXPORT) // 2 + 1)
    row = listed(alice).li
    assert (row.p.text, row.progress["value"]) == ("Uploading", "50")

    silence = timedelta(seconds=limits.JOB_LEASE_SECONDS)
    Import.objects.update(changed_at=F("changed_at") - silence)
    row = listed(alice).li
    assert "The upload stopped early" in row.text
    assert not row.select("progress, a")


def test_an_old_form_takes_another_file(alice, no_jobs):
    upload(alice, EXPORT, form_id=(form_id := uuid.uuid4()))
    Import.objects.update(state="ended")
    upload(alice, [claude("Q", "A")], form_id=form_id)
    assert b"Ferries" in Import.objects.get(state="running").upload.read_bytes()


def test_an_upload_that_another_tab_has_replaced_is_told_so(alice, no_jobs):
    piece(alice, first := uuid.uuid4(), 0, 9)
    replaced = Import.objects.get().upload
    piece(alice, second := uuid.uuid4(), 0, 9)
    assert "Start it again" in refusal(piece(alice, first, 9, 9))
    assert "Start it again" in refusal(piece(alice, second, 18, 9))  # after a gap
    assert piece(alice, second, 9, 9).status_code == 204
    assert not replaced.exists()


def test_a_wrong_file_is_refused_at_its_first_piece(alice):
    assert "not an export" in refusal(upload(alice, pdf("Hi"), size=10**9))
    assert "not an export" in refusal(upload(alice, b""))
    too_large = upload(alice, EXPORT, size=limits.IMPORT_UPLOAD_BYTES + 1)
    assert "import_chats" in refusal(too_large)
    assert not Import.objects.exists()


def test_an_import_is_its_owners_alone(server, alice, no_jobs):
    bob, form_id = Client(server.url, cookies_for("bob")), uuid.uuid4()
    piece(alice, form_id, 0, 9)
    assert piece(bob, form_id, 9, 9999).status_code == 400
    piece(alice, form_id, 9, 9999)
    undo = f"/settings/data/imports/{Import.objects.get().id}/undo/"
    assert (bob.open(undo).status, post(bob, undo).status) == (404, 404)
    assert ("a.json" in listed(alice).text, listed(bob).text) == (True, "")


def test_an_abandoned_upload_does_not_stay_on_the_disk(server, alice, no_jobs):
    upload(alice, EXPORT)
    piece(Client(server.url, cookies_for("bob")), uuid.uuid4(), 0, 9)
    paths = [run.upload for run in Import.objects.all()]
    uploads.drop_abandoned()
    assert [path.exists() for path in paths] == [True, True]

    silence = timedelta(seconds=limits.IMPORT_ABANDONED_SECONDS)
    Import.objects.update(changed_at=F("changed_at") - silence)
    uploads.drop_abandoned()
    assert [path.exists() for path in paths] == [False, False]
    assert "It stopped early" in listed(alice).text


@on_both_databases
def test_an_import_outlasts_a_killed_server_and_is_undone(serve):
    server, total = serve(), 60
    alice = Client(server.url, cookies_for("alice"))
    upload(alice, [chatgpt("Q", "A", id=str(n)) for n in range(total)])
    until(Conversation.objects.exists)
    server.kill()
    # The child has gone with its server once its turn is free.
    lock = server.data_dir / "imports" / f"{User.objects.get().id}.lock"
    with FileLock(lock):
        assert Conversation.objects.count() < total
    Job.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))

    server.start()
    until(lambda: not Job.objects.exists())
    assert counts(total) in listed(alice).text
    assert Message.objects.count() == 2 * total
    assert [path.name for path in lock.parent.iterdir() if path != lock] == []

    undo = listed(alice).select_one("a")["href"]
    assert [post(alice, undo).status for _ in range(2)] == [200, 200]
    until(lambda: not Import.objects.exists())
    assert (Conversation.objects.count(), post(alice, undo).status) == (0, 200)
    assert "Traceback" not in server.output
