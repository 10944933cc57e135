"""When a sweep may end the answers of another process, and outages at a start."""

import uuid
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import connections
from django.db.models.functions import Now

from chatapp.accounts.models import User
from chatapp.chat import turns
from chatapp.chat.models import Conversation, Message
from chatapp.live import sweeper
from chatapp.live.database import Database
from tests.support.breakage import writes_failing
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases, on_postgres
from tests.support.waiting import run

LEASE = round(settings.TUNING.lease_seconds)


class Onlooker:
    """A process that sweeps, and another's answer, on a clock that the test moves."""

    def __init__(self, thread):
        owner = User.objects.create(username="alice")
        answer = turns.begin(
            Conversation(owner=owner), turns.Question("Hi"), "m", uuid.uuid4()
        )
        self._answer = Message.objects.filter(id=answer.id)
        self._sweeper = sweeper.Sweeper(thread, own_answers=())
        self.now = 0

    def lease_ends_in(self, seconds):
        self._answer.update(lease_expires_at=Now() + timedelta(seconds=seconds))

    def sweep_for(self, seconds):
        """Gives the answer's status afterwards."""
        for _ in range(seconds):
            self.now += 1
            run(self._sweeper.sweep())
        return self._answer.get().status


@pytest.fixture
def onlooker(database, monkeypatch):
    thread = Database("sweeper")
    process = Onlooker(thread)
    monkeypatch.setattr(sweeper, "time", SimpleNamespace(monotonic=lambda: process.now))
    yield process
    run(thread.run(connections.close_all))


@on_both_databases
@pytest.mark.parametrize("outage", [1, LEASE - 1, LEASE + 1, 2 * LEASE])
def test_the_living_get_a_whole_lease_after_a_full_disk(onlooker, outage):
    # Reads go on working, so only a write can tell that the outage is not over.
    onlooker.lease_ends_in(-1)
    with writes_failing():
        onlooker.sweep_for(outage)
    assert onlooker.sweep_for(LEASE) == "streaming"
    assert onlooker.sweep_for(1) == "interrupted"


@on_both_databases
def test_a_lease_that_lapses_just_as_writes_return_is_spared(onlooker):
    onlooker.lease_ends_in(1)
    with writes_failing():
        onlooker.sweep_for(1)
    onlooker.lease_ends_in(-1)
    assert onlooker.sweep_for(LEASE) == "streaming"


@on_both_databases
def test_with_no_outage_a_lease_is_reaped_as_soon_as_it_lapses(onlooker):
    onlooker.lease_ends_in(LEASE / 2)
    onlooker.sweep_for(1)
    onlooker.lease_ends_in(-1)
    assert onlooker.sweep_for(1) == "interrupted"


@on_both_databases
def test_a_lapse_that_no_sweep_saw_coming_leaves_time_to_renew(onlooker):
    onlooker.lease_ends_in(-1)
    assert onlooker.sweep_for(1) == "streaming"
    assert onlooker.sweep_for(1) == "interrupted"


def test_a_bug_in_ending_one_answer_is_logged_once_and_spares_no_other(
    onlooker, monkeypatch, caplog
):
    bad = Message.objects.get(status="streaming")
    other = turns.answer(bad.conversation, bad.parent_id, "m", uuid.uuid4())
    Message.objects.update(lease_expires_at=Now() - timedelta(seconds=1))
    end_answer = sweeper.end_answer

    def buggy(answer_id, reason):
        return 1 / 0 if answer_id == bad.id else end_answer(answer_id, reason)

    monkeypatch.setattr(sweeper, "end_answer", buggy)
    assert onlooker.sweep_for(4) == "streaming"
    assert Message.objects.get(id=other.id).reason == "server_lost"
    [crash] = [record for record in caplog.records if record.levelname == "ERROR"]
    assert (crash.answer_id, "in buggy" in caplog.text) == (bad.id, True)
    monkeypatch.setattr(sweeper, "end_answer", end_answer)
    assert onlooker.sweep_for(1) == "interrupted"


@on_postgres
def test_an_answer_whose_history_cannot_be_read_at_first_still_runs(
    serve, database_relay, model
):
    steps = []

    def the_reading_of_the_history(sent):
        if b'INSERT INTO "chat_message"' in sent and not steps:
            steps.append("stored")
        elif b'"chat_conversation"."allowed_tools" FROM' in sent and steps == [
            "stored"
        ]:
            steps.append("cut")
            return True
        return False

    database_relay.loses_reply_to = the_reading_of_the_history
    server = serve(DATABASE_URL=database_relay.database_url)
    alice = Client(server.url, cookies_for("alice"))
    page = alice.send("Hi")
    model.next_call().say("Hello").finish()
    assert alice.ended(page).answer.text == "Hello"
    assert steps == ["stored", "cut"]
