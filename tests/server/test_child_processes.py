"""Files and schemas are handled in child processes, where they harm nobody else."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Client, cookies_for
from tests.support.files import pdf, picture
from tests.support.holdfast import MANAGE
from tests.support.processes import child_with, has_loaded, is_gone, once_busy
from tests.support.waiting import until

pytestmark = pytest.mark.process

SCHEMA = json.dumps({"type": "string", "pattern": "^(a+)+$"})


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit


def test_a_stuck_reader_holds_up_no_other_user_and_its_death_costs_a_retry(
    server, alice, meanwhile
):
    vast = picture(size=(8900, 8900), mode="1", colour=1)
    alice.upload("first.png", picture())
    reader = child_with(server, "PIL")
    upload = once_busy(reader, lambda: meanwhile(alice.upload, "vast.png", vast))
    reader.suspend()

    bob = Client(server.url, cookies_for("bob"))
    assert bob.upload("a.png", picture()).status_code == 201
    assert not upload.done()
    reader.kill()
    assert upload.result().status_code == 201


def test_the_server_loads_no_reader_and_leaves_none_behind(serve):
    server = serve(command=MANAGE)  # a forked one shares the tests' libraries
    alice = Client(server.url, cookies_for("alice"))
    for name, data in [("a.png", picture()), ("a.pdf", pdf("One")), ("a.txt", b"Hi")]:
        assert alice.upload(name, data).status_code == 201
    assert alice.send("Hi", schema=SCHEMA).status == 200

    libraries = ["PIL", "rpds"]  # the latter is jsonschema's
    children = [child_with(server, library) for library in libraries]
    assert not any(has_loaded(server.usage, library) for library in libraries)
    server.kill()
    until(lambda: all(is_gone(child.pid) for child in children))


def test_endless_schemas_hold_up_only_their_owner(server, alice, model):
    """She has as many as there are processes, and Bob's is checked before either."""
    pages = [alice.send("Hi", schema=SCHEMA) for _ in range(2)]
    calls = [model.next_call() for _ in pages]
    bob = Client(server.url, cookies_for("bob"))
    page, call = bob.send("Hi", schema=SCHEMA), model.next_call()

    endless = json.dumps("a" * 60 + "!")
    checker = child_with(server, "rpds")
    once_busy(checker, lambda: [each.say(endless).finish() for each in calls])
    call.say('"aaa"').finish()
    assert bob.ended(page).answer.status == "complete"
    assert "ran out of time" not in server.output
