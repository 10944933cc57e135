"""The list of chats, long chats, and exports."""

from datetime import timedelta
from unittest.mock import ANY

import pytest
from django.db import connection
from django.test import Client as DjangoClient
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from chatapp import limits
from chatapp.chat.models import Conversation, Message
from chatapp.web import conversations
from streaming.reasons import Reason
from tests.support.client import Client, cookies_for
from tests.support.databases import counting_queries, on_both_databases
from tests.support.history import chat, long_chat
from tests.support.staff import Visitor


def listed(page):
    return [element.text for element in page.html.select("#chats :is(h2, li .row)")]


@on_both_databases
def test_chats_are_grouped_by_date_with_the_pinned_first(alice):
    now = timezone.now()
    for days in (0, 3, 20, 400, 500):
        old = chat(f"{days} days", "Hello")
        Conversation.objects.filter(id=old.id).update(active_at=now - timedelta(days))
    alice.http.post(
        f"{old.get_absolute_url()}options/", data={"pinned": "1", "title": old.title}
    )
    assert listed(alice.open()) == [
        *("Pinned", "500 days", "Today", "0 days", "Previous 7 days", "3 days"),
        *("Previous 30 days", "20 days", f"{now - timedelta(400):%B %Y}", "400 days"),
    ]


@on_both_databases
def test_deleting_a_running_chat_closes_its_upstream(alice, model):
    page = alice.send("Hi", alice.open(long_chat(200).get_absolute_url()))
    call = model.next_call().say("Hello, ")
    alice.showing(page, "Hello")
    assert alice.http.post(f"{page.path}delete/").url.path == "/"
    assert call.hung_up()
    assert (Message.objects.count(), alice.open(page.path).status) == (0, 404)


def test_nobody_else_can_read_or_change_a_chat(server):
    conversation = chat("Secret", "Hidden", reason=Reason.LENGTH)
    url, answer = conversation.get_absolute_url(), Message.objects.latest("id").id
    bob = Client(server.url, cookies_for("bob")).http
    pages = [f"{url}options/", f"{url}delete/", f"/answers/{answer}/retry/"]
    for path in [*pages, f"{url}export/", f"/messages/{answer}/source/"]:
        assert bob.get(path).status_code == 404, path
    for path in [*pages, f"/answers/{answer}/continue/"]:
        assert bob.post(path, data={"title": "Mine"}).status_code == 404, path
    assert bob.get("/export/").json()["conversations"] == []
    assert "Secret" not in bob.get("/search/?q=secret").text


def test_a_query_that_is_no_number_is_a_404(alice):
    url = chat("Hi", "Hello").get_absolute_url()
    for name in ("at", "edit", "from", "before", "page"):
        for value in ("x", "-1", "9" * 30):
            assert alice.open(f"{url}?{name}={value}").status == 404


def test_a_page_that_has_not_changed_costs_a_304(alice, model):
    page = alice.send("Hi")

    def changed():
        nonlocal page
        stamp = {"If-None-Match": page.html.select_one("#thread")["data-stamp"]}
        status = alice.http.get(page.path, headers=stamp).status_code
        page = alice.open(page.path)
        return status != 304

    assert not changed()
    for change in (alice.stop, alice.retry, lambda _: chat("Another", "chat")):
        change(page)
        assert (changed(), changed()) == (True, False)


def test_markdown_export_marks_what_is_incomplete_and_closes_its_fence(alice):
    cut = chat(
        '预算 "a/b"\r\n', "**Yes**", "Code?", "````py\nx = ", reason=Reason.LENGTH
    )
    response = alice.http.get(f"{cut.get_absolute_url()}export/")
    disposition = "attachment; filename*=utf-8''%E9%A2%84%E7%AE%97-ab.md"
    assert response.headers["Content-Disposition"] == disposition
    assert [x for x in response.text.split("\n\n") if not x.startswith("## ")] == [
        '# 预算 "a/b"',
        '预算 "a/b"',
        "**Yes**",
        "Code?",
        "````py\nx =\n````",
        "> **Incomplete** (`length`) "
        "This answer reached its length limit, so it is incomplete.\n",
    ]


@on_both_databases
def test_json_export_has_every_chat_and_every_version(alice, model):
    for number in range(limits.EXPORTED_PER_QUERY):
        chat(f"Chat {number}", "Hello")
    cut = chat("Hi", "Hel", reason=Reason.DEADLINE)
    page = alice.retry(alice.open(cut.get_absolute_url()))
    model.next_call().think("Hm").say("So far, ")
    alice.showing(page, "So far")

    exported = alice.http.get("/export/").json()
    assert len(exported["conversations"]) == limits.EXPORTED_PER_QUERY + 1
    question, *answers = exported["conversations"][-1]["messages"]
    assert {answer["parent"] for answer in answers} == {question["id"]}
    assert [(a["status"], a["reason"], a["parts"]) for a in answers] == [
        ("interrupted", "deadline", [{"kind": "text", "text": "Hel"}]),
        (
            "streaming",
            None,
            [
                {"kind": "reasoning", "text": "Hm", "ms": ANY},
                {"kind": "text", "text": "So far, "},
            ],
        ),
    ]


@on_both_databases
@pytest.mark.usefixtures("database")
@override_settings(ALLOWED_HOSTS=["testserver"])
def test_query_counts_do_not_grow_with_the_history():
    django = DjangoClient()
    django.cookies.load(cookies_for("alice"))

    def counts(conversation):
        url = conversation.get_absolute_url()
        counting_queries(django.get, url)  # renders the answers, once
        return [
            counting_queries(django.get, path)
            for path in (url, "/", "/search/?q=message")
        ]

    small = counts(long_chat(2))
    for _ in range(60):
        long_chat(2)
    assert counts(long_chat(300)) == small == [21, 13, 9]


@on_both_databases
@pytest.mark.usefixtures("database")
def test_a_check_for_changes_is_two_queries_that_read_no_other_users_answers():
    own, visitor = chat("Hi", "Hello"), Visitor(cookies_for("alice"))
    url = own.get_absolute_url()
    stamp = visitor.open(url).html.select_one("#thread")["data-stamp"]
    chat("Hi", "Hello", username="bob").messages.update(status="streaming")

    with CaptureQueriesContext(connection) as queries:
        response = visitor.django.get(url, headers={"If-None-Match": stamp})
    assert response.status_code == 304
    *signing_in, check, projects = [query["sql"] for query in queries]
    assert not any("chat_" in sql for sql in signing_in)
    assert "projects_project" in projects
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            plan = str(cursor.execute(f"EXPLAIN QUERY PLAN {check}").fetchall())
        assert "streaming_in_chat (status=? AND conversation_id=?)" in plan
        assert "SCAN" not in plan


@pytest.mark.usefixtures("database")
def test_a_change_while_a_page_is_made_is_not_missed(monkeypatch):
    url, visitor = chat("Hi", "Hello").get_absolute_url(), Visitor(cookies_for("alice"))
    load = conversations.own_conversation

    def renamed_once_loaded(*arguments):
        loaded = load(*arguments)
        type(loaded).objects.update(title="New")
        return loaded

    monkeypatch.setattr(conversations, "own_conversation", renamed_once_loaded)
    stamp = visitor.open(url).html.select_one("#thread")["data-stamp"]
    assert visitor.django.get(url, headers={"If-None-Match": stamp}).status_code == 200
