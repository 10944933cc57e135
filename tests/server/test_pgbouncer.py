"""Behind the real PgBouncer, in both of the modes that allow transactions."""

import time
from unittest import mock
from zlib import crc32

import psycopg
import pytest
from django.db import connection, connections, transaction

from chatapp.accounts.models import User
from chatapp.locks import exclusive
from tests.support.client import Client, cookies_for
from tests.support.databases import connected_to, on_postgres
from tests.support.services import PgBouncer
from tests.support.waiting import in_background, until

pytestmark = on_postgres

ADVISORY = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
TIMEOUTS = """SELECT current_setting('lock_timeout'),
    current_setting('idle_in_transaction_session_timeout')"""


@pytest.fixture(params=["session", "transaction"])
def bouncer(request, postgres):
    with PgBouncer(postgres, request.param) as running:
        yield running


@pytest.fixture
def pooled(bouncer, database):
    with connected_to(bouncer.in_front_of(database)):
        yield


def one_row(sql):
    with connection.cursor() as cursor:
        return cursor.execute(sql).fetchone()


def test_two_processes_migrate_at_once_and_serve_a_chat(
    bouncer, postgres, serve, model
):
    name = f"empty_{bouncer.port}"
    postgres.execute(f"CREATE DATABASE {name}")
    url = bouncer.in_front_of(postgres.url(name))
    servers = [serve(wait=False, DATABASE_URL=url) for _ in range(2)]
    addresses = [server.ready().url for server in servers]
    with connected_to(url):
        sender, reader = (Client(it, cookies_for("alice")) for it in addresses)
    page, call = sender.send("Hi"), model.next_call()
    with reader.stream(page.answer.id) as stream:
        call.say("Hello")
        stream.until("Hello")
        assert reader.stop(page).answer.status == "stopped"
    assert call.hung_up()
    assert postgres.execute(ADVISORY) == [(0,)]
    assert not any("Traceback" in server.output for server in servers)


def test_each_transaction_has_its_timeouts(pooled):
    for _ in range(2):
        with transaction.atomic():
            assert one_row(TIMEOUTS) == ("5s", "24min")


def test_with_no_pooler_a_url_can_choose_its_own_timeout(database):
    assert one_row(TIMEOUTS) == ("5s", "24min")
    with connected_to(f"{database}?options=-c%20lock_timeout%3D7s"):
        assert one_row(TIMEOUTS) == ("7s", "24min")


def test_rows_can_be_read_a_few_at_a_time(pooled):
    User.objects.bulk_create(User(username=name) for name in "abc")
    users = User.objects.order_by("username").iterator(chunk_size=1)
    assert [user.username for user in users] == ["a", "b", "c"]


def test_a_lock_outlasts_the_transactions_inside_it(pooled, postgres):
    with exclusive("signup"):
        User.objects.create(username="alice")
        assert postgres.execute(ADVISORY) == [(1,)]
    assert postgres.execute(ADVISORY) == [(0,)]


def test_a_lock_waits_for_another_process(pooled, database):
    events = []

    def enter():
        with exclusive("signup"):
            events.append("second")
        connections.close_all()

    with (
        mock.patch("chatapp.locks.time", wraps=time) as clock,
        psycopg.connect(database) as other,
    ):
        other.execute("SELECT pg_advisory_xact_lock(%s)", [crc32(b"holdfast.signup")])
        entered = in_background(enter)
        # Its sleep between two tries shows that it has been refused.
        until(lambda: clock.sleep.called or events)
        events.append("first")
    entered()
    assert events == ["first", "second"]
