"""Several processes on one PostgreSQL database act as one."""

import signal
from datetime import timedelta

import pytest
from channels_redis.pubsub import RedisPubSubChannelLayer

from chatapp.chat.models import Message
from tests.support.client import Client, cookies_for
from tests.support.databases import on_postgres
from tests.support.waiting import run, until

pytestmark = on_postgres


@pytest.fixture
def cluster(serve):
    """Starts processes together, and returns them with Alice's client for each."""

    def start(count, **settings):
        servers = [serve(wait=False, **settings) for _ in range(count)]
        cookies = cookies_for("alice")
        return servers, [Client(server.ready().url, cookies) for server in servers]

    return start


@pytest.mark.parametrize("with_redis", [True, False], ids=["redis", "alone"])
def test_send_through_one_read_through_another_stop_through_a_third(
    request, cluster, model, with_redis
):
    settings = {}
    if with_redis:
        # With no renewal due and a silent model, only the hint can stop the runner.
        url = request.getfixturevalue("redis").url
        settings = {"REDIS_URL": url, "CHAT_LEASE_SECONDS": 3600}
    _, (sender, reader, stopper) = cluster(3, **settings)
    page, call = sender.send("Hi", reader.open()), model.next_call()
    with reader.stream(page.answer.id) as stream:
        for word in ("one", "two"):
            call.say(f"{word}, ")
            stream.until(word)
        assert stopper.stop(page).answer.text == "one, two,"
        assert stream.end()["payload"]["reason"] == "user_cancel"
    assert call.hung_up()


def test_streams_go_on_while_redis_is_away_and_hints_return_with_it(
    cluster, redis, model
):
    (runs, _), (sender, reader) = cluster(
        2, REDIS_URL=redis.url, CHAT_LEASE_SECONDS=3600
    )
    page, call = sender.send("Hi"), model.next_call()
    with reader.stream(page.answer.id) as stream:
        redis.stop()
        call.say("one, ")
        stream.until("one")
        runs.printed("Redis is away")
        call.finish()
        assert stream.end()["payload"]["status"] == "complete"

    redis.start()

    def stop_gets_through():
        page, call = sender.send("Hi"), model.next_call()
        reader.stop(page)
        return call.hung_up(wait=1)

    until(stop_gets_through)


def test_simultaneous_starts_migrate_once(serve, postgres):
    postgres.execute("CREATE DATABASE unmigrated")
    url = postgres.url("unmigrated")
    for server in [serve(wait=False, DATABASE_URL=url) for _ in range(3)]:
        assert Client(server.ready().url, {}).http.get("/readyz").status_code == 200
    applied = postgres.execute("SELECT app, name FROM django_migrations", "unmigrated")
    assert ("chat", "0001_initial") in applied
    assert len(applied) == len(set(applied))


def test_a_process_that_was_frozen_past_its_lease_adds_nothing(cluster, model):
    (frozen, _), (sender, reader) = cluster(2, CHAT_LEASE_SECONDS=3)
    page, call = sender.send("Hi"), model.next_call()
    with reader.stream(page.answer.id) as stream:
        call.say("before, ")
        stream.until("before")
        frozen.process.send_signal(signal.SIGSTOP)
        call.say("after")
        assert stream.end()["payload"]["reason"] == "server_lost"
    frozen.process.send_signal(signal.SIGCONT)
    assert call.hung_up()
    answer = Message.objects.get(id=page.answer.id)
    assert (answer.text, answer.reason) == ("before, ", "server_lost")


def test_a_silent_model_keeps_its_lease(cluster, model):
    _, (sender, _) = cluster(2, CHAT_LEASE_SECONDS=4)
    page, call = sender.send("Hi"), model.next_call()
    answer = Message.objects.filter(id=page.answer.id)
    first = answer.get().lease_expires_at
    until(lambda: answer.filter(lease_expires_at__gt=first + timedelta(seconds=5)))
    call.say("At last").finish()
    assert sender.ended(page).answer.status == "complete"


def test_a_hint_alone_ends_no_answer(serve, redis, model):
    server = serve(REDIS_URL=redis.url)
    alice = Client(server.url, cookies_for("alice"))
    page, call = alice.send("Hi"), model.next_call()
    answer = Message.objects.filter(id=page.answer.id)
    hint = {"type": "hint", "from": "elsewhere", "moved": [], "ended": [page.answer.id]}
    for _ in range(3):
        lease = answer.get().lease_expires_at
        layer = RedisPubSubChannelLayer([redis.url], prefix="holdfast")
        run(layer.group_send("answers", hint))
        until(lambda lease=lease: answer.get().lease_expires_at != lease)
    call.say("At last").finish()
    assert alice.ended(page).answer.status == "complete"
