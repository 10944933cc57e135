"""Typing and sending. Typed text is never lost."""

import pytest
from playwright.sync_api import expect

from chatapp.chat.models import Message
from streaming import limits

KEYDOWN = """(box, options) => box.dispatchEvent(new KeyboardEvent(
    "keydown", { key: "Enter", bubbles: true, cancelable: true, ...options }))"""


def test_enter_sends_and_the_chat_gets_its_address(tab, model):
    tab.box.press_sequentially("<b>One")
    tab.box.press("Shift+Enter")
    tab.box.press_sequentially("two")
    tab.box.press("Enter")
    assert model.next_call().turns == [("user", "<b>One\ntwo")]
    question = tab.page.locator("article[data-role=user] [data-part=text]")
    expect(question).to_have_text("<b>One two")
    expect(tab.box).to_have_value("")
    expect(tab.box).to_be_focused()
    assert tab.page.url.endswith(Message.objects.last().conversation.get_absolute_url())
    expect(tab.page.get_by_role("link", name="<b>One two")).to_be_visible()


def test_the_enter_that_confirms_an_ime_candidate_sends_nothing(tab, model):
    tab.box.fill("你")
    tab.box.evaluate(KEYDOWN, {"isComposing": True})
    tab.box.evaluate(KEYDOWN, {"keyCode": 229})  # Safari, after `compositionend`
    tab.send("你好")
    assert model.next_call().turns == [("user", "你好")]


@pytest.mark.parametrize(
    ("text", "words"),
    [(" ", "Type a message"), ("x " * limits.MESSAGE_CHARS, "500,000 characters")],
    ids=["empty", "oversized"],
)
def test_a_refused_message_says_why_and_stays_in_the_box(tab, text, words):
    tab.box.evaluate("(box, text) => { box.value = text; }", text)
    tab.button("Send").click()
    expect(tab.error).to_contain_text(words)
    assert tab.box.input_value() == text


def test_a_send_whose_reply_is_lost_keeps_its_text_and_has_one_effect(
    relay, open_tab, model
):
    tab = open_tab(relay.url)
    relay.loses_reply_to = lambda sent: sent.startswith(b"POST")
    tab.box.fill("Hi")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("could not be reached")
    expect(tab.box).to_have_value("Hi")

    relay.loses_reply_to = lambda sent: False
    tab.send("Hi")
    expect(tab.error).to_be_empty()
    assert Message.objects.count() == 2


def test_a_draft_typed_while_an_answer_streams_survives_a_reload(tab, model):
    tab.send("Hi")
    model.next_call().say("Hello ")
    tab.box.fill("My next question")
    tab.page.reload()
    expect(tab.box).to_have_value("My next question")


@pytest.mark.settings(CHAT_RUNNING_ANSWERS=1)
def test_a_full_server_refuses_and_keeps_the_draft(alice, tab, model):
    running, call = alice.send("Hi"), model.next_call()
    tab.box.fill("Me too")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("cannot take another answer")
    expect(tab.box).to_have_value("Me too")
    assert Message.objects.count() == 2

    call.finish()
    alice.ended(running)
    tab.send("Me too")
