"""Following new text, and letting go of it."""

import pytest
from playwright.sync_api import expect

from tests.support.history import long_chat

LINES = "A line of the answer.\n\n" * 40
BELOW = "e => e.scrollHeight - e.clientHeight - e.scrollTop"


@pytest.fixture
def call(tab, model):
    """An answer that is still running, and already taller than the window."""
    tab.send("Hi")
    running = model.next_call()
    more(tab, running)
    return running


def more(tab, call):
    mark = f"Mark {tab.cursor}."
    call.say(f"{LINES}{mark}\n\n")
    expect(tab.text).to_contain_text(mark)
    tab.settle()


def wheel(tab, pixels):
    goal = top(tab) + pixels
    tab.page.mouse.move(700, 300)
    tab.page.mouse.wheel(0, pixels)
    tab.until(lambda: abs(top(tab) - goal) < 1)
    tab.settle()


def top(tab):
    return tab.scroller.evaluate("e => e.scrollTop")


def test_at_the_bottom_the_page_follows_a_tall_block(tab, call):
    before = top(tab)
    more(tab, call)
    assert top(tab) > before + 600
    assert tab.scroller.evaluate(BELOW) < 1


def test_a_small_scroll_upward_lets_go(tab, call):
    wheel(tab, -20)
    before = top(tab)
    more(tab, call)
    assert top(tab) == before


def test_coming_back_to_near_the_bottom_follows_again(tab, call):
    wheel(tab, -300)
    wheel(tab, 270)
    more(tab, call)
    assert tab.scroller.evaluate(BELOW) < 1


def test_a_press_or_a_selection_pauses_following(tab, call):
    line, mouse = tab.text.locator("p").nth(-3).bounding_box(), tab.page.mouse
    middle, before = line["y"] + line["height"] / 2, top(tab)
    mouse.move(line["x"] + 1, middle)
    mouse.down()
    more(tab, call)
    mouse.move(line["x"] + line["width"] - 1, middle, steps=3)
    mouse.up()
    more(tab, call)
    selected = tab.page.evaluate("String(getSelection())")
    assert (top(tab), selected.strip()) == (before, "A line of the answer.")

    tab.button("Jump to latest").click()
    tab.until(lambda: top(tab) > before)
    more(tab, call)
    assert tab.scroller.evaluate(BELOW) < 1


def test_a_click_in_the_text_does_not_let_go(tab, call):
    tab.page.mouse.click(700, 300)
    more(tab, call)
    assert tab.scroller.evaluate(BELOW) < 1


def test_a_chat_opens_at_its_end(tab, call):
    tab.page.reload()
    tab.settle()
    assert top(tab) > 600
    assert tab.scroller.evaluate(BELOW) < 1


def test_rating_an_earlier_answer_keeps_the_place(server, open_tab):
    tab = open_tab(server.url + long_chat(30).get_absolute_url())
    good, bad = tab.button("Good answer").first, tab.button("Bad answer").first
    for thumb, pressed in (
        (good, "true"),
        (good, "false"),
        (good, "true"),
        (bad, "true"),
    ):
        thumb.click()
        expect(thumb).to_have_attribute("aria-pressed", pressed)
    expect(bad).to_be_focused()
    expect(bad).to_be_in_viewport()
    expect(good).to_have_attribute("aria-pressed", "false")
    tab.refreshed()
    expect(bad).to_be_focused()
    tab.page.reload()
    expect(bad).to_have_attribute("aria-pressed", "true")
