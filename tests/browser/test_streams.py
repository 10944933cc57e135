"""Reloads, crashes, bad networks and many tabs, as a reader meets them."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from chatapp.chat.models import Chunk, Message
from tests.support.databases import on_both_databases
from tests.support.waiting import until


def numbers(first, last):
    return [f"{n}, " for n in range(first, last + 1)]


def counted(last):
    return "".join(numbers(1, last))


def test_a_reload_in_mid_answer_shows_each_number_once(tab, model):
    tab.send("Count")
    call = model.next_call().say(*numbers(1, 80))
    tab.shows(counted(80))
    tab.page.reload(wait_until="commit")
    call.say(*numbers(81, 199))
    tab.shows(counted(199))
    expect(tab.button("Stop")).to_be_visible()
    call.say("200, ").finish()
    tab.ends("complete")
    tab.shows(counted(200))
    expect(tab.button("Stop")).to_be_hidden()


PIECES = [
    "<think>Let me **thi",
    "nk**</think>\n# Ti",
    "tle\n\n- a `co",
    "de` [li",
    "nk](https://example.com) 😀\n  ```py",
    "\n  x = '字'\n  ``",
    "`\n\n| a | b |\n|--",
    "-|---|\n| \\(x^",
    "2\\) | **bo",
]


@pytest.mark.settings(CHAT_STREAMS_PER_SESSION=1)
@pytest.mark.parametrize(
    ("database", "ending"),
    [("sqlite", "length"), ("postgres", "stop")],
    indirect=["database"],
)
def test_from_every_cursor_the_replay_gives_a_fresh_page(tab, open_tab, model, ending):
    tab.send("Hi")
    call, answer = model.next_call(), Message.objects.latest("id")
    late = []
    for piece in PIECES:
        late.append(open_tab(tab.page.url))
        late[-1].set_hidden(True)
        # The live page has had every patch. The one that was just loaded, none.
        tab.reaches(late[-1].cursor)
        assert tab.snapshot() == late[-1].snapshot()
        call.say(piece)
        until(lambda: answer.chunks.count() > late[-1].cursor)
    call.finish(ending)
    tab.reaches(until(lambda: Message.objects.exclude(ended_at=None).first()).cursor)

    fresh = open_tab(tab.page.url).snapshot()
    assert tab.snapshot() == fresh
    for page in late:
        page.set_hidden(False)
        page.reaches(tab.cursor)
        assert page.snapshot() == fresh


@on_both_databases
@pytest.mark.settings(CHAT_LEASE_SECONDS=3)
def test_after_a_crash_the_page_keeps_its_text_and_offers_retry(server, tab, model):
    tab.send("Count")
    model.next_call().say(*numbers(1, 50))
    tab.shows(counted(50))
    tab.page.evaluate("window.neverReloaded = true")
    server.kill()
    expect(tab.answer).to_contain_text("Reconnecting")
    server.start()

    tab.ends("interrupted", "server_lost")
    tab.shows(counted(50))
    expect(tab.button("Retry")).to_be_visible()
    assert tab.page.evaluate("window.neverReloaded")
    tab.send("Go on")
    assert model.next_call().turns[1] == ("assistant", counted(50))


@pytest.mark.parametrize(
    ("fail", "reason", "words"),
    [
        (lambda call: call.close(), "upstream_closed", "broke before it finished"),
        (lambda call: call.data(error="raw"), "upstream_error", "reported an error"),
    ],
)
def test_a_failed_answer_says_why_and_retry_makes_a_sibling(
    tab, model, fail, reason, words
):
    tab.send("Hi")
    fail(model.next_call().say("First **try"))
    tab.ends("interrupted", reason)
    tab.shows("First try")
    expect(tab.answer).to_contain_text(words)
    assert len(model.calls) == 1

    tab.button("Retry").click()
    model.next_call().say("Second").finish()
    tab.shows("Second")
    tab.page.get_by_role("link", name="Previous version").click()
    tab.shows("First try")


def test_stop_works_after_a_reload_and_inside_a_think_tag(tab, model):
    tab.send("Hi")
    call = model.next_call().say("<th", "ink>Let me see")
    thought = tab.answer.locator("[data-part=reasoning]")
    expect(thought).to_have_text("Let me see")
    tab.page.reload()
    tab.button("Stop").click()
    tab.ends("stopped", "user_cancel")
    assert call.hung_up()
    expect(thought).to_have_text("Let me see")
    assert "think>" not in tab.answer.text_content()


def test_closing_the_tab_lets_the_answer_finish(tab, open_tab, model):
    tab.send("Hi")
    call, url = model.next_call().say("One, "), tab.page.url
    tab.shows("One,")
    tab.page.close()
    call.say("two.").finish()
    again = open_tab(url)
    again.ends("complete")
    again.shows("One, two.")


@pytest.mark.settings(CHAT_REPLAY_SECONDS=0.1)
def test_a_page_hidden_past_the_replay_window_resets_with_no_reload(tab, model):
    tab.send("Hi")
    call = model.next_call().say("One, ")
    tab.shows("One,")
    tab.box.fill("My draft")
    tab.page.evaluate("window.neverReloaded = true")
    tab.set_hidden(True)
    call.say("two.").finish()
    until(lambda: not Chunk.objects.exists())
    tab.shows("One,")

    tab.set_hidden(False)
    tab.ends("complete")
    tab.shows("One, two.")
    expect(tab.box).to_have_value("My draft")
    assert tab.page.evaluate("window.neverReloaded")


@pytest.mark.settings(CHAT_HEARTBEAT_SECONDS=0.4)
def test_the_page_reconnects_after_a_silent_proxy_and_a_502(relay, open_tab, model):
    tab = open_tab(relay.url)
    tab.send("Hi")
    call = model.next_call().say("One, ")
    tab.shows("One,")
    relay.bad_gateways = 1
    relay.go_silent()
    call.say("two.").finish()
    tab.shows("One, two.")
    assert relay.bad_gateways == 0


@pytest.mark.settings(CHAT_HEARTBEAT_SECONDS=1)
def test_heartbeats_hold_the_line_while_elapsed_time_shows(relay, open_tab, model):
    relay.idle_seconds = 4
    tab = open_tab(relay.url)
    tab.send("Think hard")
    call = model.next_call()
    expect(tab.answer).to_contain_text(
        re.compile(r"Waiting for the model · ([6-9]|\d\d)")
    )
    call.say("Done.").finish()
    tab.shows("Done.")
    assert relay.streams == 1


def test_with_eight_tabs_on_running_answers_stop_gets_through(server, open_tab, model):
    tabs, calls = [], []
    for number in range(8):
        tabs.append(open_tab(server.url))
        tabs[-1].send("Hi")
        calls.append(model.next_call().say(f"Tab {number}, "))
    for number, (tab, call) in enumerate(zip(tabs, calls, strict=True)):
        call.say("still going.")
        tab.shows(f"Tab {number}, still going.")
    tabs[-1].button("Stop").click()
    tabs[-1].ends("stopped", "user_cancel")
    assert calls[-1].hung_up()


@pytest.mark.settings(CHAT_SESSION_CHECK_SECONDS=0.1)
def test_a_reader_who_is_signed_out_is_told(tab, model):
    tab.send("Hi")
    Session.objects.all().delete()
    expect(tab.answer).to_contain_text("signed out")


def test_an_answer_with_no_text_says_so(tab, model):
    tab.send("Hi")
    model.next_call().say("\n").finish()
    tab.ends("interrupted", "no_answer")
    expect(tab.answer).to_contain_text("The model ended without giving an answer.")
    expect(tab.button("Retry")).to_be_visible()
