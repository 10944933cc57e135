"""A patch's words are all in the page at once, and the later half is painted late."""

import pytest

moving = pytest.mark.browser(reduced_motion="no-preference")

_UNSHOWN = """() => [...CSS.highlights.get("unshown") ?? []].map((ends) => {
    const range = new Range();
    range.setStart(ends.startContainer, ends.startOffset);
    range.setEnd(ends.endContainer, ends.endOffset);
    return String(range).trim();
}).join("")"""
# The answer's own interval began on the real clock, which the fake one cannot clear.
_CLEAR_BOTH = """() => {
    const clearFake = clearInterval;
    window.clearInterval = (id) => (clearReal(id), clearFake(id));
}"""


@pytest.fixture
def call(tab, model):
    """It has begun, and the page's time stands still."""
    tab.send("Hi")
    running = model.next_call().say("O")
    tab.shows("O")  # or the jump in time could end a stream that is just opening
    tab.page.evaluate("window.clearReal = clearInterval.bind(window); 0")
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(3600)
    tab.page.evaluate(_CLEAR_BOTH)
    running.say("ne ")
    tab.shows("One")
    return running


def unshown_after(tab, call, words, milliseconds=100):
    tab.page.clock.run_for(milliseconds)
    cursor = tab.cursor
    call.say(words)
    tab.reaches(cursor + 1)
    return tab.page.evaluate(_UNSHOWN)


@moving
def test_half_of_a_patch_waits_for_50_ms(tab, call):
    assert unshown_after(tab, call, "abcdefg hij **klmn** ") == "hij klmn"
    tab.shows("One abcdefg hij klmn")
    tab.page.clock.run_for(50)
    assert tab.page.evaluate(_UNSHOWN) == ""


@moving
def test_nothing_waits_after_a_pause_a_single_word_or_the_end(tab, call):
    assert unshown_after(tab, call, "two three four ", milliseconds=1000) == ""
    assert unshown_after(tab, call, "five ") == ""
    assert unshown_after(tab, call, "six seven eight ") != ""
    call.finish()
    tab.ends("complete")
    assert tab.page.evaluate(_UNSHOWN) == ""


def test_nothing_waits_for_one_who_asks_for_less_motion(tab, call):
    assert unshown_after(tab, call, "two three four five ") == ""
