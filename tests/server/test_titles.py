"""Titles that a model writes, and the jobs that carry them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from chatapp import limits
from chatapp.chat import titles
from chatapp.chat.models import Conversation
from chatapp.jobs import queue
from chatapp.jobs.models import Job
from chatapp.spending.models import Allowance, UsageRecord
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.waiting import until

pytestmark = pytest.mark.settings(CHAT_TITLE_MODEL=None)


def first_answer(alice, model, /, question="Why are there tides?", **fields):
    page = alice.send(question, **fields)
    model.next_call().say("The moon.").finish()
    return alice.ended(page)


def settled_title():
    until(lambda: not Job.objects.exists())
    return Conversation.objects.get().title


@on_both_databases
def test_the_chats_model_writes_one_title_which_is_counted(alice, model):
    model.listing = (
        200,
        [{"id": "beta", "reasoning": {"supported_efforts": ["high", "low"]}}],
    )
    question = "Why are there tides? " + "word " * 5000
    page = first_answer(alice, model, question, model="openai:beta", tools="calculator")
    call = model.next_call()
    ((_, request),) = call.turns
    assert ("tides" in request, "The moon." in request, len(request) < 2500) == (
        True,
    ) * 3
    assert (call.body["model"], call.body["reasoning_effort"]) == ("beta", "low")
    assert "tools" not in call.body
    call.think("Hm.").say('"Ocean tides."\n').finish()
    assert settled_title() == "Ocean tides"
    assert "Ocean tides" in alice.open("/search/?q=ocean").html.select_one("main").text
    record = UsageRecord.objects.get(is_title=True)
    assert (record.user.username, record.output_tokens) == ("alice", 3)

    Allowance.objects.update(messages_per_minute=2)  # a title is no message
    page = alice.send("More", page)
    model.next_call().say("The sun.").finish()
    alice.ended(page)
    assert (settled_title(), len(model.calls)) == ("Ocean tides", 3)


@pytest.mark.parametrize("named", ["beta", "openai:beta"])
def test_a_setting_names_the_model_that_writes_titles(start_server, model, named):
    alice = Client(start_server(CHAT_TITLE_MODEL=named).url, cookies_for("alice"))
    first_answer(alice, model)
    assert model.next_call().body["model"] == "beta"


def test_a_title_that_the_user_gives_meanwhile_stays(alice, model):
    page, call = first_answer(alice, model), model.next_call()
    alice.http.post(f"{page.path}options/", data={"title": "Mine"})
    call.say("Theirs").finish()
    assert settled_title() == "Mine"


def test_options_that_were_opened_earlier_do_not_undo_the_title(alice, model):
    page = first_answer(alice, model)
    form = alice.open(f"{page.path}options/").html
    fields = {
        field["name"]: field["value"] for field in form.select("input[name$=title]")
    }
    model.next_call().say("Tides").finish()
    assert settled_title() == "Tides"
    alice.http.post(f"{page.path}options/", data=fields | {"pinned": "1"})
    assert settled_title() == "Tides"


@pytest.mark.parametrize(
    "fail",
    [
        lambda call: call.refuse(401),
        lambda call: call.say("Tid").finish("length"),
        lambda call: call.say("Sure! Here are some:\n1. Tides").finish(),
    ],
)
def test_after_a_failure_the_opening_stays(alice, model, fail):
    first_answer(alice, model)
    fail(model.next_call())
    assert settled_title() == "Why are there tides?"
    assert Conversation.objects.get().is_titled


def test_no_title_is_asked_past_a_budget(alice, model):
    Allowance.objects.update(daily_tokens=5)
    first_answer(alice, model)
    assert (settled_title(), len(model.calls)) == ("Why are there tides?", 1)


def test_a_chat_may_be_deleted_while_its_title_is_written(alice, model):
    page, call = first_answer(alice, model), model.next_call()
    alice.http.post(f"{page.path}delete/")
    call.say("Tides").finish()
    until(lambda: not Job.objects.exists())
    assert UsageRecord.objects.filter(is_title=True).count() == 1


def lapse():
    Job.objects.update(lease_expires_at=timezone.now() - timedelta(minutes=1))


def test_a_process_takes_up_the_job_of_one_that_died(start_server, model):
    conversation = chat("Why?", "The moon.")
    Conversation.objects.update(is_titled=False)
    titles.request(conversation.messages.latest("id").id)
    assert queue.claim([titles.JOB])
    lapse()
    start_server(CHAT_TITLE_MODEL=None)
    model.next_call().say("Tides").finish()
    assert settled_title() == "Tides"


@on_both_databases
def test_a_job_has_one_holder_and_few_attempts(database):
    for _ in range(2):
        queue.add("kind", "subject")
    assert queue.claim(["another kind"]) is None
    first = queue.claim(["kind"])
    for _ in range(limits.JOB_ATTEMPTS - 1):
        assert queue.claim(["kind"]) is None
        lapse()
        assert queue.claim(["kind"]).id == first.id
    assert not queue.finish(first)
    lapse()
    assert (queue.claim(["kind"]), Job.objects.count()) == (None, 0)


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        ("**Title:** Ocean  tides", "Ocean tides"),
        ("# C# or F#", "C# or F#"),
        ("标题：《潮汐的成因》。", "潮汐的成因"),
        ("<b>Bold</b>", "<b>Bold</b>"),
        ('Why "so"', 'Why "so"'),
        ("word " * 30, ""),
        ("", ""),
    ],
)
def test_a_title_is_taken_out_of_its_wrapping(reply, title):
    assert titles.title_in(reply) == title
