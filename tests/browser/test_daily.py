"""Versions, other tabs, long chats and the list of chats."""

import pytest
from playwright.sync_api import expect

from chatapp import limits
from chatapp.chat.models import Conversation
from streaming.reasons import Reason
from tests.support.history import chat, long_chat


def test_edit_and_regenerate_make_versions_to_page_through(open_chat, model):
    tab = open_chat(chat("One", "First"))
    tab.box.fill("My draft")
    tab.link("Edit").click()
    editor = tab.page.get_by_label("Your question")
    editor.fill("Two")
    editor.press("Enter")
    model.next_call().say("Second").finish()
    tab.shows("Second")

    tab.button("Regenerate").click()
    model.next_call().say("Third").finish()
    tab.shows("Third")
    tab.button("More actions").last.click()
    tab.link("Ask another model").click()
    tab.page.get_by_role("dialog").get_by_label("Model").select_option("beta")
    tab.button("Ask").click()
    model.next_call().say("Fourth").finish()
    tab.shows("Fourth")
    asked = [(call.body["model"], call.turns) for call in model.calls]
    assert asked == [(name, [("user", "Two")]) for name in ("alpha", "alpha", "beta")]

    tab.link("Previous version").last.click()
    tab.shows("Third")
    tab.link("Previous version").first.click()
    tab.shows("First")
    expect(tab.questions).to_have_text(["One"])
    expect(tab.box).to_have_value("My draft")


def test_continue_goes_on_under_the_partial_text_with_a_seam(open_chat, model):
    tab = open_chat(chat("Count", "One, two,", reason=Reason.LENGTH))
    tab.button("Continue").click()
    model.next_call().say("three.").finish()
    tab.shows("three.")
    expect(tab.answers.first).to_contain_text("One, two,")
    expect(tab.answers.first).to_have_attribute("data-reason", "length")
    expect(tab.answer.get_by_text("Continued")).to_be_visible()
    expect(tab.button("Continue")).to_have_count(0)


def test_a_chinese_history_that_outgrows_the_context_stays_usable(open_chat, model):
    tab = open_chat(chat(*(f"第{n}条消息。" * 50 for n in range(12))))
    for question in ("请总结。", "再短一些。"):
        tab.send(question)
        while len(str((call := model.next_call()).turns)) > 1000:
            call.refuse(400, '{"error": {"message": "prompt is too long"}}')
        call.say("好的。").finish()
        assert (call.turns[0][0], call.turns[-1]) == ("user", ("user", question))
        tab.ends("complete")
        tab.shows("好的。")
        expect(tab.answer).to_contain_text("oldest messages were left out")
    live = tab.snapshot()
    tab.page.reload()
    assert tab.snapshot() == live


def test_another_tab_shows_a_new_turn_and_keeps_its_own_draft(open_chat, model):
    conversation = chat("One", "First")
    sender, visible, hidden = (open_chat(conversation) for _ in range(3))
    visible.box.fill("My draft")
    visible.page.get_by_label("Model", exact=True).select_option("beta")
    # With no timer, only becoming visible can be what notices.
    hidden.page.add_init_script("window.setTimeout = () => 0")
    hidden.page.reload()
    hidden.set_hidden(True)

    sender.send("Two")
    call = model.next_call().say("Second, ")
    visible.shows("Second,")
    expect(visible.page.get_by_role("img", name="Answering")).to_be_visible()
    call.finish()
    expect(visible.page.get_by_role("img", name="Answering")).to_be_hidden()

    hidden.shows("First")
    hidden.set_hidden(False)
    hidden.shows("Second,")
    visible.box.press("Enter")
    call = model.next_call()
    assert (call.body["model"], len(call.turns)) == ("beta", 5)


def test_a_tab_in_use_keeps_to_its_own_branch(open_chat, model):
    conversation = chat("One", "First")
    editing, idle, other = (open_chat(conversation) for _ in range(3))
    editing.page.get_by_label("Model", exact=True).select_option("beta")
    editing.link("Edit").click()
    editor = editing.page.get_by_label("Your question")
    editor.fill("Half typed")

    other.button("Regenerate").click()
    model.next_call().say("Second").finish()
    idle.shows("Second")
    expect(editing.answer).to_contain_text("1 / 2")
    editing.shows("First")
    editor.press("Enter")
    call = model.next_call()
    assert (call.body["model"], call.turns) == ("beta", [("user", "Half typed")])
    expect(other.page.locator("article[data-role=user]")).to_contain_text("1 / 2")
    other.shows("Second")


def test_a_tab_that_missed_the_end_of_an_answer_catches_up_past_it(open_chat, model):
    sender = open_chat(chat("One", "First"))
    sender.send("Two")
    late = open_chat(Conversation.objects.get())
    late.page.route("**/stream/*", lambda route: route.abort())
    late.set_hidden(True)
    model.next_call().say("Second").finish()
    sender.ends("complete")
    sender.send("Three")
    late.set_hidden(False)
    expect(late.answers).to_have_count(3)
    expect(late.answers.nth(1)).to_have_attribute("data-status", "complete")


def test_rename_pin_and_delete(open_chat):
    chat("Other", "Hello")
    tab = open_chat(chat("Open", "Hello"))
    rows = tab.page.locator("#chats :is(h2, li .row)")

    def options_of_other():
        row = tab.page.locator("#chats li", has_text="Other")
        row.hover()
        row.get_by_role("link", name="Options").click()
        tab.page.locator("#chat-menu").get_by_text("Chat options").click()

    options_of_other()
    tab.page.get_by_label("Title").fill(" ")
    tab.button("Save").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("required")
    tab.page.get_by_label("Title").fill("<i>Other")
    tab.page.keyboard.press("Enter")
    expect(rows).to_have_text(["Today", "Open", "<i>Other"])
    options_of_other()
    tab.page.get_by_label("Title").fill("Other, pinned")
    tab.button("Pin").click()
    expect(rows).to_have_text(["Pinned", "Other, pinned", "Today", "Open"])
    expect(tab.questions).to_have_text(["Open"])

    tab.box.fill("My draft")
    tab.link("Chat options").click()
    tab.link("Delete").click()
    tab.button("Delete").click()
    expect(rows).to_have_text(["Pinned", "Other, pinned"])
    expect(tab.questions).to_have_count(0)
    assert (tab.box.input_value(), tab.page.evaluate("localStorage.length")) == ("", 0)


def test_a_long_chat_opens_at_its_end_and_loads_the_rest_on_demand(open_chat, model):
    tab, size = open_chat(long_chat(100)), limits.MESSAGES_PER_PAGE
    messages = tab.page.locator("article [data-part=text]")
    expect(messages).to_have_count(size)
    expect(messages.last).to_be_in_viewport()

    for count in (2 * size, 100):
        first = tab.page.get_by_text(messages.first.text_content()).last
        tab.link("Earlier messages").scroll_into_view_if_needed()
        place = first.bounding_box()["y"]
        tab.link("Earlier messages").click()
        expect(messages).to_have_count(count)
        assert first.bounding_box()["y"] == pytest.approx(place, abs=1)
    expect(tab.link("Earlier messages")).to_have_count(0)

    tab.send("Last")
    everything = [f"Message {number}." for number in range(100)]
    expect(messages).to_have_text([*everything, "Last"])


def test_a_search_hit_opens_at_its_message(open_chat):
    tab = open_chat(long_chat(200))
    tab.page.get_by_label("Search chats").fill("MESSAGE 37.")
    tab.page.keyboard.press("Enter")
    tab.page.locator("mark", has_text="37").click()
    expect(tab.button("Jump to latest")).to_be_visible()
    expect(tab.page.get_by_text("Message 37.")).to_be_in_viewport()
    expect(tab.page.locator("article")).to_have_count(limits.MESSAGES_PER_PAGE)
    tab.button("Jump to latest").click()
    tab.shows("Message 199.")
    expect(tab.text).to_be_in_viewport()
    expect(tab.button("Jump to latest")).to_be_hidden()


WATCH = """article => {
    window.touched = 0;
    new MutationObserver((changes) => {
        touched += changes.filter(({ target }) => !article.contains(target)).length;
    }).observe(document, { subtree: true, childList: true, characterData: true,
                           attributes: true });
}"""


def test_a_frame_touches_nothing_but_its_answer_however_long_the_chat(open_chat, model):
    tab = open_chat(long_chat(500))
    tab.send("Write at length")
    call = model.next_call().say("Begun.\n\n")
    tab.shows("Begun.")
    tab.answer.evaluate(WATCH)
    for number in range(25):
        call.say("A **line** of the answer.\n\n" * 75 + f"Mark {number}.\n\n")
        expect(tab.text).to_contain_text(f"Mark {number}.")
    assert tab.page.evaluate("touched") == 0
    assert tab.page.locator("article").count() == limits.MESSAGES_PER_PAGE + 2


@pytest.mark.browser(java_script_enabled=False)
def test_everything_essential_works_without_javascript(open_chat, model):
    tab = open_chat(long_chat(30))
    expect(tab.text).to_be_in_viewport()
    tab.box.fill("Count")
    tab.button("Send").click()
    call = model.next_call().say("one, ")
    tab.shows("one,")
    call.say("two, ")
    tab.shows("one, two,")
    tab.button("Stop").click()
    tab.ends("stopped", "user_cancel")

    tab.button("Retry").click()
    model.next_call().say("Again").finish()
    tab.shows("Again")
    tab.ends("complete")
    tab.link("Previous version").click()
    tab.shows("one, two,")
    tab.link("Edit").last.click()
    tab.page.get_by_label("Your question").fill("Spell")
    tab.button("Ask again").click()
    model.next_call().say("Letters").finish()
    tab.shows("Letters")
    tab.ends("complete")

    tab.page.get_by_label("Search chats").fill("two")
    tab.page.keyboard.press("Enter")
    tab.page.locator("mark").click()
    tab.shows("one, two,")
