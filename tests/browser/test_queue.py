"""Asking while it answers."""

from playwright.sync_api import expect

from chatapp.chat.models import Message


def queue(tab, text):
    tab.box.fill(text)
    tab.box.press("Enter")
    expect(tab.page.locator("#queued .words").last).to_have_text(text)
    expect(tab.box).to_have_value("")


def test_a_message_waits_is_edited_and_is_then_asked(tab, open_tab, model):
    tab.send("First")
    call = model.next_call().say("One")
    expect(tab.button("Ask next")).to_be_hidden()
    tab.box.fill("Unwanted")
    tab.button("Ask next").dblclick()
    expect(tab.box).to_have_value("")
    queue(tab, "Second")
    expect(tab.error).to_be_empty()

    other = open_tab(tab.page.url)
    other.button("Withdraw").first.dblclick()
    expect(other.page.locator("#queued .words")).to_have_text(["Second"])
    other.link("Edit the waiting message").click()
    other.editor.fill("Second, but better")
    other.button("Save").click()
    expect(tab.page.locator("#queued .words")).to_have_text(["Second, but better"])

    call.finish()
    model.next_call().say("Two")
    for each in tab, other:
        each.shows("Two")
        expect(each.questions).to_have_text(["First", "Second, but better"])
        expect(each.page.locator("#queued li")).to_have_count(0)


def test_after_a_stop_it_waits_through_a_reload_until_it_is_asked(tab, model):
    tab.send("First")
    model.next_call().say("One")
    queue(tab, "Second")
    tab.button("Stop").click()
    expect(tab.button("Ask now")).to_be_visible()
    tab.page.reload()
    tab.box.fill("A draft")
    tab.button("Ask now").dblclick()
    model.next_call().say("Two")
    tab.shows("Two")
    expect(tab.box).to_have_value("A draft")
    assert Message.objects.count() == 4


def test_a_hidden_tabs_title_says_that_its_answer_has_finished(tab, model):
    tab.send("Hi")
    call = model.next_call().say("One")
    tab.shows("One")
    tab.set_hidden(True)
    call.say(" two").finish()
    expect(tab.page).to_have_title("🔔 Hi · Holdfast")
    tab.set_hidden(False)
    expect(tab.page).to_have_title("Hi · Holdfast")
    tab.shows("One two")
