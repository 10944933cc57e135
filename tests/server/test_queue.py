"""Messages that are sent while an answer runs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Message, QueuedMessage
from chatapp.live import queueing
from chatapp.spending.models import Allowance
from tests.support.client import Client, Page, cookies_for
from tests.support.databases import on_both_databases, on_postgres
from tests.support.files import attach
from tests.support.waiting import until


@pytest.fixture
def running(alice, model):
    page, call = alice.send("First"), model.next_call().say("One")
    return alice.showing(page, "One"), call


def waiting(page):
    return [it.text for it in page.html.select("#queued .words")]


def press(client, page, action, **fields):
    """The first waiting message's edit, send or withdraw."""
    url = page.html.select_one("#queued a")["href"].replace("/edit/", f"/{action}/")
    known = {name: page.field(name) for name in ("request_id", "parent")}
    return Page(client.http.post(url, data=known | fields))


def questions():
    return [
        message.text for message in Message.objects.filter(role="user").order_by("id")
    ]


def held(client, page):
    return until(lambda: (now := client.open(page.path)).html.select(".held") and now)


@on_both_databases
def test_each_is_asked_once_and_in_order_with_its_own_choices(alice, model, running):
    page, call = running
    file_id = attach(alice, "notes.txt", b"Tea is hot")
    choices = {"model": "openai:beta", "tools": "calculator", "attachment": file_id}
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: alice.send("Second", page, **choices), range(4)))
    last = alice.send("Third", alice.open(page.path))
    assert waiting(last) == ["Second", "Third"]
    assert alice.http.get("/export/").json()["conversations"][0]["queued"] == waiting(
        last
    )

    call.finish()
    call = model.next_call()
    assert (call.body["model"], len(call.body["tools"])) == ("beta", 1)
    assert "Tea is hot" in call.turns[-1][1]
    assert waiting(alice.send("Second", page, **choices)) == ["Third"]  # a late repeat
    call.use("calculator", {"expression": "1+1"}).finish()
    call = model.next_call()
    assert call.results == ["2"]
    call.say("Two").finish()
    assert model.next_call().turns[-2:] == [("assistant", "Two"), ("user", "Third")]
    assert questions() == ["First", "Second", "Third"]
    assert not QueuedMessage.objects.exists()


@on_both_databases
def test_two_copies_on_either_side_of_an_ending_have_one_effect(
    alice, model, running, monkeypatch
):
    page, start_answer = alice.stop(running[0]), queueing.start_answer

    def overtaken(runtime, user, request):
        """By a copy that came a moment sooner, and saw the answer still running."""
        queueing._enqueue(user, request, Message.objects.get(id=request.after))
        return start_answer(runtime, user, request)

    monkeypatch.setattr(queueing, "start_answer", overtaken)
    page = alice.send("Second", page)
    assert model.next_call().turns[-1] == ("user", "Second")
    assert (questions(), waiting(page)) == (["First", "Second"], [])


def test_it_can_be_edited_or_withdrawn_until_it_is_asked(alice, model, running):
    page, call = running
    page = alice.send("Gone", page, attachment=attach(alice, "a.txt", b"Words"))
    alice.send("Old", page)
    for _ in range(2):
        rest = press(alice, page, "withdraw")
    assert (waiting(rest), Attachment.objects.count()) == (["Old"], 0)
    assert press(alice, rest, "edit", text=" ").status == 400
    assert waiting(press(alice, rest, "edit", text="New")) == ["New"]

    call.finish()
    assert model.next_call().turns[-1] == ("user", "New")
    late = press(alice, rest, "edit", text="Too late")
    assert (late.status, late.html.select_one("textarea").text.strip()) == (
        400,
        "Too late",
    )


@pytest.mark.parametrize("ending", ["stop", "cut"])
def test_after_an_incomplete_answer_it_waits_for_the_user(
    alice, model, running, ending
):
    page, call = running
    page = alice.send("Third", alice.send("Second", page))
    alice.stop(page) if ending == "stop" else call.close()
    page = alice.retry(held(alice, page))
    model.next_call().say("Again").finish()
    page = alice.ended(page)
    alice.send("In another chat")  # it would have been asked before this
    assert model.next_call().turns == [("user", "In another chat")]

    for _ in range(2):
        press(alice, page, "send")
    call = model.next_call()
    assert call.turns[-2:] == [("assistant", "Again"), ("user", "Second")]
    call.say("Two").finish()
    assert model.next_call().turns[-1] == ("user", "Third")
    assert questions().count("Second") == 1


def test_one_that_is_released_during_a_retry_waits_for_that(alice, model, running):
    page = alice.retry(alice.stop(alice.send("Second", running[0])))
    call = model.next_call()
    assert not press(alice, page, "send").html.select(".held")
    call.say("Again").finish()
    assert model.next_call().turns[-2:] == [("assistant", "Again"), ("user", "Second")]


def test_allowances_and_the_offer_count_when_it_is_asked(alice, model, running):
    page, call = running
    allowance = Allowance.objects.create(user=User.objects.get(), daily_tokens=1)
    page = alice.send("Second", page, model="openai:beta")
    call.finish()
    page = held(alice, page)
    assert "reached a limit" in page.html.text
    assert press(alice, page, "send").status == 429

    allowance.delete()
    page = alice.send("Third", press(alice, page, "send"), model="openai:beta")
    provider, _ = Provider.objects.get_or_create(name="openai")
    ModelProfile.objects.create(provider=provider, name="beta", is_enabled=False)
    model.next_call().say("Two").finish()
    assert "no longer available" in held(alice, page).html.select_one("#queued").text


def test_it_meets_the_rules_of_any_message_and_the_queue_has_a_limit(alice, running):
    page, _ = running
    assert "Type a message" in alice.send(" ", page).error
    for number in range(limits.QUEUED_PER_CHAT):
        page = alice.send(f"Number {number}", page)
    refused = alice.send("One more", page)
    assert (refused.status, refused.draft) == (400, "One more")


def test_a_sender_who_got_no_reply_finds_it_stored(alice, running):
    page, _ = running
    asking = f"{page.path}?sent={page.field('request_id')}"
    assert not alice.open(asking).html.select("#facts[data-sent]")
    alice.send("Second", page)
    assert alice.open(asking).html.select("#facts[data-sent]")


@pytest.mark.process
def test_one_that_fell_due_during_a_shutdown_is_asked_after_it(server, alice, model):
    page, call = alice.send("First"), model.next_call()
    alice.send("Second", page)
    server.terminate()
    server.printed("shutting down")
    call.say("One").finish()
    server.process.wait()
    assert questions() == ["First"]
    server.start()
    assert model.next_call().turns[-1] == ("user", "Second")


@on_postgres
def test_of_two_processes_one_asks_it(serve, model):
    first, second = (Client(serve().url, cookies_for("alice")) for _ in range(2))
    page = first.send("0")
    for number in range(1, 6):
        page = second.send(str(number), page)
    for number in range(6):
        second.send("Wake")  # the end of this turn makes the other process look too
        calls = [model.next_call(), model.next_call()]
        assert {call.turns[-1][1] for call in calls} == {"Wake", str(number)}
        for call in calls:
            call.say("Done").finish()
    assert [text for text in questions() if text != "Wake"] == list("012345")
