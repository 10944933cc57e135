"""Two versions of an answer, side by side."""

import pytest
from playwright.sync_api import expect

from tests.support.history import chat


def test_both_are_followed_live_and_the_kept_one_is_where_the_chat_goes_on(
    tab, open_tab, model
):
    tab.send("Hi")
    chat_url, first = tab.page.url, model.next_call().say("One")
    tab.shows("One")
    tab.page.request.post(
        f"{chat_url}../../answers/{tab.answer.get_attribute('data-id')}/retry/",
        form={
            name: tab.page.locator(f"#composer [name={name}]").get_attribute("value")
            for name in ("request_id", "csrfmiddlewaretoken")
        }
        | {"model": "openai:beta"},
    )
    second = model.next_call().say("Two")
    tab.link("Compare").click()
    left, right = (tab.page.get_by_role("region", name=it) for it in ("Left", "Right"))
    texts = tab.page.locator("[data-part=text]")
    first.say(" more")
    second.say(" too")
    expect(texts).to_have_text(["One more", "Two too"])
    expect(right.get_by_role("heading")).to_have_text("beta")

    first.use("calculator", {"expression": "1"}).finish()
    model.next_call().say("After the call").finish()
    right.get_by_role("button", name="Stop").click()
    expect(texts).to_have_text(["One more", "After the call", "Two too"])
    expect(right).to_contain_text("You stopped")

    left.get_by_role("button", name="Keep this one").dblclick()
    tab.shows("After the call")
    fresh = open_tab(chat_url)
    fresh.shows("After the call")
    assert "After the call" in fresh.page.request.get(f"{chat_url}export/").text()
    fresh.link("Next version").click()
    fresh.shows("Two too")
    fresh.send("On from the other")
    model.next_call().say("Three")
    open_tab(chat_url).shows("Three")


@pytest.mark.browser(java_script_enabled=False)
def test_with_no_script_the_page_reloads_while_a_side_runs(open_chat, model):
    tab = open_chat(chat("Hi", "One"))
    tab.button("Regenerate").click()
    call = model.next_call()
    tab.link("Compare").click()
    expect(tab.page.locator(".comparison")).to_be_visible()
    call.say("Two").finish()
    expect(tab.page.locator("[data-part=text]")).to_have_text(["One", "Two"])
