"""A server whose files cannot grow."""

import asyncio
import base64
import errno
import io
import random
import resource
import sys
import uuid
from contextlib import contextmanager
from unittest import mock

import httpx
import pytest
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.handlers.asgi import ASGIHandler
from django.test import override_settings
from django.utils import translation
from PIL import Image
from playwright.sync_api import expect

from chatapp.attachments.models import Attachment, Passage
from chatapp.full_disk import BodyGuard
from tests.support.api import http_for
from tests.support.breakage import writes_failing
from tests.support.client import Client, Page, cookies_for
from tests.support.databases import on_postgres
from tests.support.exports import upload
from tests.support.files import picture
from tests.support.holdfast import MANAGE, manage
from tests.support.waiting import on_a_thread, until

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's prlimit."),
    pytest.mark.logs_tracebacks,
]

ADVICE = "The server's disk is full or failing. Tell an admin."
ROOM = 40_000  # for each file, so that the log can still be written


@contextmanager
def full_disk(server):
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (ROOM, usual[1]))
    yield
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)


def kept(server):
    return [path for path in server.data_dir.glob("*/**/*") if path.is_file()]


def larger_as_a_jpeg():
    noise = Image.frombytes("1", (400, 400), random.Random(0).randbytes(20_000))
    noise.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@pytest.mark.process
def test_an_upload_is_refused_in_words_and_leaves_nothing(server, alice):
    uploads = {
        "its row fails.txt": b"word " * 10,
        "its file fails halfway.png": larger_as_a_jpeg(),
        "its reader gets no copy.txt": b"word " * 15_000,
        "its request cannot be held.txt": b"word " * 600_000,
    }
    assert alice.upload("first.txt", b"word").status_code == 201
    before = kept(server)
    with full_disk(server):
        for name, data in uploads.items():
            reply = alice.upload(name, data)
            assert (name, reply.status_code, kept(server)) == (name, 503, before)
            assert reply.json()["error"] == ADVICE
    assert Attachment.objects.count() == 1
    for name, data in uploads.items():
        assert alice.upload(name, data).status_code == 201


@pytest.mark.process
def test_a_body_that_cannot_be_held_is_refused_in_the_browsers_language(server, alice):
    url, piece = f"/settings/data/imports/{uuid.uuid4()}/", b"[" + b" " * 200_000
    with full_disk(server):
        reply = alice.http.post(
            url, files={"file": ("a.json", piece)}, headers={"Accept-Language": "zh-CN"}
        )
    page = Page(reply)
    with translation.override("zh-hans"):
        assert (page.status, page.error) == (503, translation.gettext(ADVICE))
    assert (page.html.html["lang"], kept(server)) == ("zh-hans", [])


def test_a_body_that_django_cannot_copy_is_refused_too():
    """The server's own copy may have taken the last of the room."""
    transport = httpx.ASGITransport(BodyGuard(ASGIHandler()))
    client = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    no_room = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch("tempfile.SpooledTemporaryFile.rollover", side_effect=no_room):
        posting = client.post("/attachments/", content=bytes(3_000_000))
        reply = on_a_thread(lambda: asyncio.run(posting))
    assert (reply.status_code, reply.json()) == (503, {"error": ADVICE})


def test_a_file_whose_text_finds_no_room_is_taken_back(server, alice):
    no_room = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch.object(Passage.objects, "bulk_create", side_effect=no_room):
        reply = alice.upload("notes.txt", b"word")
    assert (reply.status_code, reply.json()) == (503, {"error": ADVICE})
    assert (Attachment.objects.count(), kept(server)) == (0, [])


def test_half_a_temporary_file_does_not_keep_its_room(server, alice, tmp_path):
    write = mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with (
        override_settings(FILE_UPLOAD_TEMP_DIR=tmp_path),
        mock.patch.object(TemporaryUploadedFile, "write", write),
    ):
        reply = alice.upload("long.txt", b"word " * 600_000)
    assert (reply.status_code, reply.json()) == (503, {"error": ADVICE})
    assert not list(tmp_path.glob("*.upload.txt"))


def test_the_page_says_why_an_upload_and_stop_must_wait(serve, open_tab, model):
    server = serve()
    tab = open_tab(server.url)
    tab.send("Hi")
    call = model.next_call().say("Shown")
    tab.shows("Shown")
    with full_disk(server):
        file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"word " * 10**6}
        tab.page.locator("#composer [type=file]").set_input_files(file)
        expect(tab.page.locator("#files")).to_contain_text(ADVICE)
        tab.button("Stop").click()
        expect(tab.error).to_contain_text("as soon as")
        assert call.hung_up()
    tab.ends("stopped", "user_cancel")
    expect(tab.error).to_be_empty()


@pytest.mark.process
def test_the_api_refuses_an_image_in_its_own_shape(server, key, model):
    def ask(data):
        url = f"data:image/png;base64,{base64.b64encode(data).decode()}"
        content = [{"type": "image_url", "image_url": {"url": url}}]
        body = {"model": "alpha", "messages": [{"role": "user", "content": content}]}
        return api.post("/chat/completions", json=body)

    api = http_for(server.url, key)
    assert api.get("/models").status_code == 200
    with full_disk(server):
        for data in picture(), larger_as_a_jpeg(), picture() + bytes(200_000):
            reply = ask(data)
            assert (reply.status_code, kept(server)) == (503, [])
            assert reply.json()["error"]["code"] == "disk_full"
    assert (Attachment.objects.count(), model.calls) == (0, [])


@pytest.mark.process
def test_stop_closes_the_models_socket_and_is_saved_later(server, alice, model):
    page, call = alice.send("Hi"), model.next_call()
    call.say("Shown")
    alice.showing(page, "Shown")
    with full_disk(server):
        call.say(", and more")
        server.printed("writes are failing")
        reply = alice.stop(page)
        assert (reply.status, "as soon as" in reply.error) == (503, True)
        assert call.hung_up()
    answer = alice.ended(page).answer
    assert (answer.status, answer.reason) == ("stopped", "user_cancel")
    assert answer.text.startswith("Shown")


@pytest.mark.process
def test_so_does_a_cancel_through_the_api(server, api, model):
    body = {"model": "alpha", "input": "Hi", "background": True}
    path = f"/responses/{api.post('/responses', json=body).json()['id']}"
    call = model.next_call()
    with full_disk(server):
        assert api.post(f"{path}/cancel").status_code == 503
        assert call.hung_up()
    until(lambda: api.get(path).json()["status"] == "cancelled")


@pytest.mark.process
def test_an_export_that_fills_the_disk_gives_its_room_back(server, alice):
    form_id, size, piece = uuid.uuid4(), 4 * ROOM, b"[" + b" " * (ROOM - 100)
    assert upload(alice, piece, form_id=form_id, size=size).status_code == 204
    assert kept(server)
    with full_disk(server):
        reply = upload(alice, piece, form_id=form_id, size=size, offset=len(piece))
    assert "could not store the file" in reply.text
    assert not kept(server)


@on_postgres
def test_another_process_says_that_stop_must_wait_and_keeps_it(serve, model):
    servers = [serve(wait=False, CHAT_LEASE_SECONDS=5) for _ in range(2)]
    sender, stopper = (Client(s.ready().url, cookies_for("alice")) for s in servers)
    page, call = sender.send("Hi"), model.next_call()
    with writes_failing():
        reply = stopper.stop(page)
        assert (reply.status, "as soon as" in reply.error) == (503, True)
    assert call.hung_up()
    assert sender.ended(page).answer.reason == "user_cancel"


@pytest.mark.parametrize("room", [0, ROOM], ids=["for the secret", "for the database"])
def test_a_start_names_the_full_disk(tmp_path, room):
    limited = ["prlimit", f"--fsize={room}", *MANAGE]
    result = manage(tmp_path, "serve", "--port", "0", command=limited)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert f"The disk that holds {tmp_path / 'data'}" in result.stderr
    assert "is full" in result.stderr
    assert "DATABASE_URL" not in result.stderr
