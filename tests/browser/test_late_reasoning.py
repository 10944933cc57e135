"""A lone </think> moves what the page has shown into the reasoning panel."""

from playwright.sync_api import expect


def test_text_moves_into_the_panel_and_the_answer_goes_on(tab, model):
    tab.send("Hi")
    call = model.next_call().say("Let me **think**.")
    tab.shows("Let me think.")
    tab.box.fill("A draft")
    call.say("\n</th", "ink>\n\nHello")
    tab.shows("Hello")
    expect(tab.answer.locator("[data-part=reasoning]")).to_have_text("Let me think.")
    expect(tab.button("Stop")).to_be_visible()

    call.say(" there").finish()
    tab.ends("complete")
    tab.shows("Hello there")
    expect(tab.box).to_have_value("A draft")
    live = tab.answer.locator(".parts").inner_html()
    tab.page.reload()
    assert tab.answer.locator(".parts").inner_html() == live


def test_the_tag_may_come_with_the_end(tab, model):
    tab.send("Hi")
    call = model.next_call().say("Hm.")
    tab.shows("Hm.")
    call.say("</think>Hello").finish()
    tab.ends("complete")
    tab.shows("Hello")
    expect(tab.button("Send")).to_be_visible()
