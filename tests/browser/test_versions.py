"""Moving between the versions of a chat, and along a long one."""

import pytest
from playwright.sync_api import expect

from chatapp import limits
from tests.support.history import another_answer, chat, long_chat

PAGE = limits.MESSAGES_PER_PAGE


def test_version_arrows_stay_in_place_and_earlier_messages_stay_open(open_chat):
    conversation = long_chat(100)
    old = conversation.messages.order_by("id")[51]
    another_answer(old, "A much longer version.\n\n" * 40)
    tab = open_chat(conversation)
    tab.link("Earlier messages").click()
    expect(tab.questions.first).to_have_text("Message 0.")

    pager = tab.page.get_by_role("group", name="Versions")
    pager.evaluate("pager => pager.scrollIntoView({ block: 'center' })")
    place = pager.bounding_box()["y"]
    for arrow, number in [("Previous version", 1), ("Next version", 2)] * 2:
        tab.link(arrow).click()
        expect(pager).to_contain_text(f"{number} / 2")
        tab.settle()
        assert pager.bounding_box()["y"] == pytest.approx(place, abs=1)
        expect(tab.questions.first).to_have_text("Message 0.")


def test_quick_clicks_on_an_arrow_each_turn_a_version(open_chat):
    conversation = chat("One", "First")
    for text in ("Second", "Third"):
        another_answer(conversation.messages.latest("id"), text)
    tab, texts = open_chat(conversation), iter(["Second", "First"])
    arrow = tab.link("Previous version")
    tab.double_click(arrow, between=lambda: tab.shows(next(texts)))
    expect(tab.link("Next version")).to_be_focused()  # since the other has run out


@pytest.mark.browser(java_script_enabled=False)
def test_without_javascript_a_running_version_goes_on_when_paged_back_to(
    open_chat, model
):
    tab = open_chat(chat("One", "First"))
    tab.button("Regenerate").click()
    call = model.next_call().say("one, ")
    tab.link("Previous version").click()
    tab.shows("First")
    tab.link("Next version").click()
    tab.shows("one,")
    call.say("two.").finish()
    tab.shows("one, two.")


def test_a_running_answer_that_another_version_hides_can_be_shown_or_stopped(
    open_chat, model
):
    tab = open_chat(chat("One", "First"))
    tab.send("Two")
    hidden = model.next_call().say("Going ")
    tab.button("Regenerate").first.click()
    shown = model.next_call().say("Other ")
    tab.shows("Other")
    tab.link("Show it").click()
    tab.shows("Going")
    tab.link("Show it").click()
    shown.finish()
    tab.shows("Other")
    tab.ends("complete")

    tab.button("Stop").click()
    assert hidden.hung_up()
    expect(tab.link("Show it")).to_have_count(0)
    expect(tab.box).to_be_focused()
    tab.shows("Other")


def test_an_early_message_opens_in_a_window_that_loads_both_ways(
    server, open_tab, model
):
    hit = long_chat(200).messages.order_by("id")[100]
    tab = open_tab(server.url + hit.get_absolute_url())
    messages = tab.page.locator("article [data-part=text]")

    def shows(first, count):
        numbers = range(first, first + count)
        expect(messages).to_have_text([f"Message {n}." for n in numbers])

    shows(90, PAGE)
    expect(tab.page.get_by_text("Message 100.")).to_be_in_viewport()
    tab.link("Earlier messages").click()
    shows(90 - PAGE, 2 * PAGE)
    tab.link("Later messages").click()
    shows(90 - PAGE, 3 * PAGE - 1)
    tab.refreshed()
    shows(90 - PAGE, 3 * PAGE - 1)
    expect(tab.page.get_by_text("Message 129.")).to_be_in_viewport()

    tab.box.fill("Last")
    tab.box.press("Enter")
    assert model.next_call().turns[-2:] == [
        ("assistant", "Message 199."),
        ("user", "Last"),
    ]
    expect(messages).to_have_text([*(f"Message {n}." for n in range(50, 200)), "Last"])
    expect(tab.questions.last).to_be_in_viewport()
