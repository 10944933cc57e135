"""Leases are renewed whatever else is slow, but only while commits work."""

import os
import signal
import threading
from contextlib import contextmanager

import pytest

from chatapp.chat import leases, log
from chatapp.chat.models import Message
from streaming.renderer.client import renderer
from tests.support.waiting import PATIENCE, until

pytestmark = pytest.mark.settings(CHAT_LEASE_SECONDS=1)


def expiry(page):
    return Message.objects.get(id=page.answer.id).lease_expires_at


def wait_for_renewals(page, count):
    seen = set()
    until(lambda: seen.add(expiry(page)) or len(seen) > count)
    assert None not in seen


@contextmanager
def frozen_renderer():
    pid = renderer._keeper.submit(os.getpid).result()
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_neither_leases_nor_commits_wait_for_the_renderer(alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        with frozen_renderer():
            for cursor, word in enumerate(["one ", "two ", "three"], 1):
                call.say(word)
                until(Message.objects.filter(cursor=cursor, role="assistant").exists)
            wait_for_renewals(page, 3)
        assert stream.until("three")["kind"] == "patch"


def test_a_process_whose_commits_hang_lets_its_leases_lapse(alice, model, monkeypatch):
    page, call, released = alice.send("Hi"), model.next_call(), threading.Event()
    append = log.append
    monkeypatch.setattr(log, "append", lambda s: released.wait(PATIENCE) and append(s))
    call.say("Stuck")
    until(lambda: page.answer.id in leases.expired())
    released.set()
    wait_for_renewals(page, 2)
    assert alice.showing(page, "Stuck").answer.status == "streaming"
