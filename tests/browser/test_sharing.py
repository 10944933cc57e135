"""Sharing a chat, and reading it by its link."""

import pytest
from playwright.sync_api import expect

from chatapp.chat import calls
from chatapp.chat.models import CallState, Conversation
from streaming.codec import encode
from streaming.deltas import ToolCall
from tests.support.client import cookies_for
from tests.support.history import chat
from tests.support.tab import Tab

COPY = "Continue in my own copy"
LINES = "".join(f"Line {number}\n\n" for number in range(60))
SELECT = "it => getSelection().selectAllChildren(it)"


@pytest.fixture
def open_as_bob(context):
    """At another host's name, since cookies go by that."""

    def open_(url):
        cookies = cookies_for("bob").items()
        context.add_cookies(
            [{"name": n, "value": v, "url": "http://localhost"} for n, v in cookies]
        )
        page = context.new_page()
        page.goto(url.replace("127.0.0.1", "localhost"))
        return Tab(page)

    return open_


def share(tab):
    tab.button("Share").click()
    return tab.page.get_by_label("Link", exact=True).input_value()


def test_a_colleague_follows_an_answer_and_goes_on_in_a_copy(
    tab, open_as_bob, relay, server, model
):
    tab.send("Hi")
    call = model.next_call().say("One **two")
    url = share(tab).replace(f":{server.port}", f":{relay.port}")
    bob = open_as_bob(url)
    bob.shows("One two")
    expect(bob.button(COPY)).to_be_disabled()
    expect(bob.button("Stop")).to_have_count(0)

    relay.cut()
    call.say(" three**\n\n", LINES)
    expect(bob.page.get_by_text("Line 59")).to_be_in_viewport()
    assert bob.snapshot() == open_as_bob(url).snapshot()

    bob.text.locator("strong").evaluate(SELECT)
    call.use("calculator", {"expression": "1"}).finish()
    model.next_call().say("Done").finish()
    bob.shows("Done")
    expect(bob.button(COPY)).to_be_enabled()
    expect(bob.page.locator(".outcome summary")).to_be_visible()
    assert bob.page.evaluate("getSelection().toString()") == "two three"

    bob.page.reload()
    expect(bob.questions).to_be_in_viewport()
    bob.button("Jump to latest").click()
    expect(bob.text).to_be_in_viewport()
    bob.button(COPY).dblclick()
    expect(bob.box).to_be_visible()
    bob.send("More")
    # The copy has no tools, so the call and both rounds go as one answer in words.
    first, (_, answer), last = model.next_call().turns
    assert (first, last) == (("user", "Hi"), ("user", "More"))
    assert answer.startswith("One **two three**")
    assert answer.endswith("Done")
    assert Conversation.objects.filter(owner__username="bob").count() == 1


def test_a_link_is_copied_and_revoked_while_it_is_read(
    tab, open_as_bob, context, model
):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.send("Hi")
    call = model.next_call().say("One")
    url = share(tab)
    tab.button("Copy link").click()
    tab.until(lambda: tab.page.evaluate("navigator.clipboard.readText()") == url)
    bob = open_as_bob(url)
    bob.shows("One")
    tab.page.keyboard.press("Escape")
    tab.page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.link("Shared links").click()
    tab.button("Revoke").dblclick()
    expect(tab.page.get_by_role("dialog")).to_contain_text("not shared any chat")
    expect(bob.answer).to_contain_text("This link does not work")
    call.say(" two").finish()
    tab.shows("One two")
    bob.shows("One")


def test_a_reader_sees_what_the_owner_decides_on_a_call(server, open_as_bob):
    answer = chat("Hi", "Hello").messages.latest("id")
    answer.parts = [encode(ToolCall("{}", 0, name="write"))]
    answer.save()
    calls.record(answer, [calls.Verdict(CallState.AWAITING)])
    link = answer.conversation.owner.links.create(message=answer)
    outcome = open_as_bob(server.url + link.get_absolute_url()).page.locator(".outcome")
    expect(outcome).to_have_text("Waiting for approval")
    answer.calls.update(state=CallState.DENIED)
    expect(outcome).to_have_text("This call was not run.")


def test_an_earlier_answer_is_shared_from_its_menu(open_chat):
    tab = open_chat(chat("Hi", "Hello", "More", "Later"))
    more = tab.button("More actions").first
    more.press("Enter")
    tab.button("Share up to here").click(modifiers=["Control"])
    field = tab.page.get_by_label("Link", exact=True)
    url = field.input_value()
    assert field.evaluate("it => it.selectionEnd - it.selectionStart") == len(url)
    tab.page.keyboard.press("Escape")
    expect(more).to_be_focused()
    tab.page.goto(url)
    expect(tab.page.locator("[data-part=text]")).to_have_text(["Hi", "Hello"])


@pytest.mark.browser(viewport={"width": 390, "height": 800})
def test_a_phone_shows_the_whole_time_that_tells_two_links_apart(server, open_tab):
    answer = chat("Hi", "Hello").messages.latest("id")
    answer.conversation.owner.links.create(message=answer)
    time = open_tab(f"{server.url}/settings/links/").page.get_by_text("Up to the")
    assert time.evaluate("it => it.scrollWidth <= it.clientWidth")
