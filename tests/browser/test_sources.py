"""Sources, searches, pictures and the composer's switches."""

import base64

import pytest
from playwright.sync_api import expect

from chatapp.catalog.models import SearchEngine
from chatapp.chat.models import Conversation
from tests.support.files import picture

A, B = "https://a.example/tea", "https://b.example/"


def delta(call, **fields):
    return call.data(choices=[{"delta": fields}])


def cite(call, url, end):
    cited = {"url": url, "title": "On tea", "end_index": end}
    return delta(call, annotations=[{"type": "url_citation", "url_citation": cited}])


def switch(tab, name):
    return tab.page.get_by_role("switch", name=name)


def tools_of(call):
    return [tool["function"]["name"] for tool in call.body.get("tools", [])]


def test_sources_and_pictures_stream_resume_and_outlast_a_stop(tab, open_tab, model):
    elsewhere = []
    tab.page.on("request", lambda r: ".example" in r.url and elsewhere.append(r.url))
    tab.send("Hi")
    call = model.next_call().say("- Tea is **ho")
    tab.shows("Tea is ho")
    cite(call, A, 13).say("t**\n- Ice is cold")
    listed = tab.answer.locator("[data-part=sources] a[href]")
    expect(listed).to_have_text(["On tea a.example"])
    tab.shows("Tea is hot Ice is cold")
    late = open_tab(tab.page.url)

    cite(call, B, 5)
    url = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    delta(call, images=[{"image_url": {"url": url}}])
    image = tab.answer.get_by_role("img", name="A picture that the model made")
    expect(image).to_have_js_property("naturalWidth", 40)
    tab.button("Stop").click()
    for each in tab, late:
        each.ends("stopped", "user_cancel")
    expect(tab.text.locator("li strong")).to_have_text("hot")
    marks = tab.text.get_by_role("link")
    assert [
        (m.get_attribute("aria-label"), m.get_attribute("href")) for m in marks.all()
    ] == [("[2]", B), ("[1]", A)]
    fresh = open_tab(tab.page.url)
    assert tab.snapshot() == late.snapshot() == fresh.snapshot()
    assert elsewhere == []


def test_switches_are_kept_by_the_chat_and_for_the_next_one(server, open_tab, model):
    SearchEngine.objects.create(url=model.url)
    tab = open_tab(server.url)
    expect(switch(tab, "Calculator")).to_be_hidden()
    switch(tab, "Search").check()
    tab.switch_on("Calculator")
    tab.page.reload()
    expect(switch(tab, "Calculator")).to_be_checked()
    expect(switch(tab, "Clock")).to_be_hidden()
    tab.send("Hi")
    call = model.next_call()
    assert tools_of(call) == ["calculator", "web_search", "read_page"]
    call.say("One").finish()
    tab.ends("complete")

    new = open_tab(server.url)
    expect(switch(new, "Search")).to_be_checked()
    switch(new, "Calculator").uncheck()
    new.refreshed()
    new.send("Other")
    assert tools_of(model.next_call()) == ["web_search", "read_page"]

    # A tab whose switches are stored follows what another stores later.
    Conversation.objects.filter(title="Other").update(tools=["calculator"])
    new.refreshed()
    expect(switch(new, "Search")).not_to_be_checked()
    expect(switch(new, "Calculator")).to_be_checked()

    # An edit is asked with the switches in sight, and only a change is remembered.
    switch(tab, "Search").uncheck()
    tab.link("Edit").click()
    tab.button("Ask again").click()
    assert tools_of(model.next_call()) == ["calculator"]
    expect(tab.answer).to_have_attribute("data-status", "streaming")
    expect(open_tab(server.url).page.locator("#switches :checked")).to_have_count(0)


def test_chips_show_a_new_chats_instructions_and_schema_and_stay(tab, model):
    chips = tab.page.locator("#switches .on:visible")
    expect(chips).to_have_count(0)
    tab.button("Chat options").click()
    tab.page.get_by_label("Instructions for this chat").fill("Be brief.")
    tab.page.locator("summary", has_text="Answers as JSON").click()
    tab.page.get_by_label("A ready-made schema").select_option(index=1)
    tab.button("Done").click()
    expect(chips).to_have_text(["Instructions", "Answers as JSON"])
    tab.send("Hi")
    tab.link("Instructions").click()
    tab.page.get_by_label("Instructions for this chat").fill("")
    tab.button("Save").click()
    expect(chips).to_have_text(["Answers as JSON"])


@pytest.mark.browser(java_script_enabled=False)
def test_switches_work_with_no_script(tab, model):
    tab.switch_on("Clock")
    tab.box.fill("Hi")
    tab.button("Send").click()
    assert tools_of(model.next_call()) == ["current_time"]
    assert Conversation.objects.get().tools == ["current_time"]
