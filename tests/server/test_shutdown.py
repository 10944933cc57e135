"""A deploy loses nothing."""

import signal

import pytest

from chatapp.chat.models import Message
from tests.support.databases import on_both_databases
from tests.support.waiting import PATIENCE

pytestmark = on_both_databases


@pytest.mark.settings(CHAT_SHUTDOWN_SECONDS=3600)
@pytest.mark.process
def test_running_answers_finish_while_new_ones_are_refused(server, alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        server.terminate()
        server.printed("shutting down")
        probes = [alice.http.get(path).status_code for path in ("/readyz", "/healthz")]
        assert probes == [503, 200]
        refused = alice.send("My draft")
        assert (refused.status, refused.draft) == (503, "My draft")

        call.say("one, ")
        stream.until("one")
        call.say("two").finish()
        assert stream.end()["payload"]["status"] == "complete"
    assert server.process.wait(PATIENCE) == 0
    assert Message.objects.get(id=page.answer.id).text == "one, two"


@pytest.mark.parametrize(
    "number",
    [
        pytest.param(
            signal.SIGTERM, marks=pytest.mark.settings(CHAT_SHUTDOWN_SECONDS=0.2)
        ),
        pytest.param(
            signal.SIGINT, marks=pytest.mark.settings(CHAT_SHUTDOWN_SECONDS=3600)
        ),
    ],
    ids=["past the grace period", "Ctrl-C"],
)
@pytest.mark.process
def test_what_is_left_is_kept_and_marked(server, alice, model, number):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        call.say("one, ")
        stream.until("one")
        server.process.send_signal(number)
        assert stream.end()["payload"]["reason"] == "server_shutdown"
    assert server.process.wait(PATIENCE) == 0
    answer = Message.objects.get(id=page.answer.id)
    assert (answer.text, answer.status) == ("one, ", "interrupted")
