"""While the renderer is stuck, others are served, and streams stay open."""

from contextlib import contextmanager, suppress

import httpx
import pytest

from chatapp import limits
from tests.support.client import Client, cookies_for
from tests.support.history import chat
from tests.support.processes import child_with

pytestmark = pytest.mark.process


@contextmanager
def stuck_renderer(server):
    child = child_with(server, "math_core")
    child.suspend()
    yield
    child.resume()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_abandoned_reloads_take_no_connection_from_others(server, alice):
    alice.open(chat("Warm", "$x$").get_absolute_url())
    path = chat("One", "First").get_absolute_url()
    with stuck_renderer(server):
        for _ in range(limits.POSTGRES_CONNECTIONS + 2):
            with suppress(httpx.TimeoutException):
                alice.http.get(path, timeout=0.1)
        assert Client(server.url, cookies_for("bob")).open().status == 200


@pytest.mark.settings(CHAT_HEARTBEAT_SECONDS="0.05")
def test_a_stream_has_heartbeats_while_it_waits_for_a_patch(server, alice, model):
    page, call = alice.send("Hi"), model.next_call().say("$x$ one ")
    page = alice.showing(page, "one")
    with stuck_renderer(server), alice.stream(page.answer.id) as stream:
        assert [next(stream.records) for _ in range(3)] == [b":"] * 3
    call.finish()
