"""The stream as a client meets it, on both databases."""

import socket
from contextlib import ExitStack
from itertools import pairwise

import pytest
from django.contrib.sessions.models import Session

from chatapp.accounts.models import User
from chatapp.chat.models import Chunk, Message
from tests.support.databases import on_both_databases
from tests.support.waiting import until

pytestmark = on_both_databases


def test_envelopes_chain_from_the_cursor_to_the_end(alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        call.say("one ")
        first = next(stream)
        call.say("two").finish()
        envelopes = [first, *stream]

    assert stream.headers["Content-Type"].startswith("text/event-stream")
    assert stream.headers["Cache-Control"] == "no-cache, no-transform"
    assert stream.headers["X-Accel-Buffering"] == "no"
    assert "default-src 'self'" in stream.headers["Content-Security-Policy"]
    assert first | {"payload": None} == {
        "protocolVersion": 1,
        "streamId": str(page.answer.id),
        "after": 0,
        "sequence": 1,
        "kind": "patch",
        "payload": None,
    }
    assert all(a["sequence"] == b["after"] for a, b in pairwise(envelopes))
    assert envelopes[-1]["kind"] == "end"
    assert envelopes[-1]["sequence"] == alice.open(page.path).answer.cursor


def test_an_answer_goes_on_when_its_reader_leaves(alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        call.say("one ")
        next(stream)
    assert not call.hung_up(wait=0.3)
    call.say("two").finish()
    answer = alice.ended(page).answer
    assert (answer.status, answer.text) == ("complete", "one two")


@pytest.mark.settings(CHAT_LEASE_SECONDS=3600)  # so no renewal can be what notices
@pytest.mark.parametrize("said", ["", "some"])
def test_stop_closes_the_socket_of_a_silent_model(alice, model, said):
    page, call = alice.send("Hi"), model.next_call()
    call.say(said)
    alice.showing(page, said)
    answer = alice.stop(page).answer
    assert (answer.status, answer.reason, answer.text) == (
        "stopped",
        "user_cancel",
        said,
    )
    assert call.hung_up()


@pytest.mark.process
def test_stopping_at_any_moment_leaks_no_socket(server, alice, model):
    for _ in range(20):
        alice.stop(alice.send("Hi"))
    until(lambda: model.server_port not in server.peer_ports)
    assert Message.objects.filter(status="stopped").count() == 20


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"cursor": 99}, "unknown_cursor"),
        ({"renderer": "older"}, "renderer_changed"),
        ({"protocol": "0"}, "protocol_changed"),
    ],
)
def test_with_no_way_forward_the_stream_resets(alice, query, cause):
    with alice.stream(alice.send("Hi").answer.id, **query) as stream:
        assert [(e["kind"], e["payload"]) for e in stream] == [
            ("reset", {"cause": cause})
        ]


@pytest.mark.settings(CHAT_REPLAY_SECONDS=0.1)
def test_an_expired_window_resets_and_the_text_stays(alice, model):
    page = alice.send("Hi")
    model.next_call().say("kept").finish()
    alice.ended(page)
    until(lambda: not Chunk.objects.exists())
    for cursor in (0, 1, 2):
        with alice.stream(page.answer.id, cursor) as stream:
            assert [envelope["kind"] for envelope in stream] == ["reset"]
    assert alice.open(page.path).answer.text == "kept"


def test_a_patch_too_large_for_the_browser_is_a_reset(alice, model):
    page = alice.send("Hi")
    model.next_call().say("字" * 200_000).finish()
    alice.ended(page)
    with alice.stream(page.answer.id) as stream:
        assert stream.end()["payload"] == {"cause": "patch_too_large"}


@pytest.mark.settings(CHAT_STREAMS_PER_SESSION=2)
def test_streams_past_the_limit_catch_up_and_poll(alice, model):
    page = alice.send("Hi")
    model.next_call().say("one ")
    alice.showing(page, "one")

    with ExitStack() as held:
        for _ in range(2):
            next(held.enter_context(alice.stream(page.answer.id)))
        with alice.stream(page.answer.id) as stream:
            assert [envelope["kind"] for envelope in stream] == ["patch", "poll"]


@pytest.mark.settings(CHAT_SESSION_CHECK_SECONDS=0.1)
@pytest.mark.parametrize(
    "revoke",
    [
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["signed out", "disabled"],
)
def test_a_stream_closes_when_its_sign_in_ends(alice, model, revoke):
    page = alice.send("Hi")
    with alice.stream(page.answer.id) as stream:
        model.next_call().say("one ")
        next(stream)
        revoke()
        assert list(stream) == []


@pytest.mark.settings(CHAT_STREAMS_PER_SESSION=100, CHAT_METRICS_TOKEN="token")
@pytest.mark.process
def test_open_streams_hold_no_thread_or_connection_and_leaving_frees_them(
    server, alice, model
):
    def counted(number):
        metrics = alice.http.get("/metrics", headers={"Authorization": "Bearer token"})
        return f"holdfast_open_streams {number}.0" in metrics.text

    page = alice.send("Hi")
    model.next_call().say("one ")
    with ExitStack() as held:
        for _ in range(60):
            next(held.enter_context(alice.stream(page.answer.id)))
        assert counted(60)
        until(lambda: server.usage.num_threads() < 30)
        until(lambda: server.usage.num_fds() < 60 + 50)
    until(lambda: counted(0))


@pytest.mark.settings(CHAT_STALLED_READER_SECONDS=0.5)
@pytest.mark.process
def test_a_stalled_reader_is_dropped_and_harms_no_answer(server, alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with socket.socket() as stalled:
        # Small segments and window keep the kernel from buffering the whole answer.
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        stalled.connect(("127.0.0.1", server.port))
        stalled.sendall(
            f"GET /answers/{page.answer.id}/stream/?cursor=0 HTTP/1.1\r\n"
            "Host: localhost\r\n"
            f"Cookie: sessionid={alice.http.cookies['sessionid']}\r\n\r\n".encode()
        )
        assert stalled.recv(12) == b"HTTP/1.1 200"
        with alice.stream(page.answer.id) as stream:
            for n in range(40):
                call.say("字" * 10_000 + f" mark{n} and\n\n")
                stream.until(f"mark{n}")
        until(lambda: stalled.getsockname()[1] not in server.peer_ports)
    call.finish()
    assert alice.ended(page).answer.status == "complete"
