"""One intention has one effect, whatever the hand or the network does."""

import pytest
from playwright.sync_api import expect

from chatapp.chat.models import Message
from chatapp.spending.models import Allowance
from tests.support.history import chat


def send_with_its_reply_cut(relay, tab, box, text):
    """The page checks for no changes meanwhile, until it is shown again."""
    tab.set_hidden(True)
    relay.loses_reply_to = lambda sent: sent.startswith(b"POST")
    box.fill(text)
    box.press("Enter")
    expect(tab.error).to_contain_text("could not be reached")
    expect(box).to_have_value(text)
    relay.loses_reply_to = lambda sent: False


@pytest.mark.parametrize("then", ["wait", "reload", "send again"])
@pytest.mark.parametrize("earlier", [[], ["One"]], ids=["new chat", "old chat"])
def test_a_question_whose_reply_was_cut_is_asked_once_and_leaves_the_box(
    relay, open_tab, model, earlier, then
):
    path = chat("One", "First").get_absolute_url() if earlier else "/"
    tab = open_tab(relay.url + path)
    send_with_its_reply_cut(relay, tab, tab.box, "Two")
    model.next_call().say("Second").finish()
    if then == "reload":
        tab.page.reload()
    elif then == "wait":
        tab.set_hidden(False)
    else:
        tab.box.press("Enter")

    expect(tab.questions).to_have_text([*earlier, "Two"])
    expect(tab.box).to_have_value("")
    expect(tab.error).to_be_empty()
    assert tab.page.url.endswith(Message.objects.last().conversation.get_absolute_url())
    tab.set_hidden(False)
    tab.ends("complete")
    tab.send("Two")
    assert Message.objects.filter(role="user").count() == len(earlier) + 2


def test_a_question_reworded_after_a_cut_reply_stays_whole(relay, open_tab):
    tab = open_tab(relay.url)
    send_with_its_reply_cut(relay, tab, tab.box, "Two")
    tab.box.fill("Two plus two?")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("had arrived after all")
    expect(tab.questions).to_have_text(["Two"])
    expect(tab.box).to_have_value("Two plus two?")


def test_regenerating_with_another_model_is_no_repeat(alice, model):
    page = alice.open(chat("One", "First").get_absolute_url())
    for name in ("alpha", "alpha", "beta"):
        alice.retry(page, model=f"openai:{name}")
    assert {model.next_call().body["model"] for _ in range(2)} == {"alpha", "beta"}
    assert Message.objects.count() == 4


def test_an_edit_whose_reply_was_cut_is_asked_once(relay, open_tab, model):
    tab = open_tab(relay.url + chat("One", "First").get_absolute_url())
    tab.link("Edit").click()
    send_with_its_reply_cut(relay, tab, tab.editor, "Two")
    tab.page.reload()
    expect(tab.questions).to_have_text(["Two"])
    expect(tab.editor).to_have_count(0)
    assert Message.objects.count() == 4


def test_a_question_that_never_arrived_stays_until_it_is_sent_again(tab, model):
    tab.page.route("**/", lambda r: r.abort(), times=1)
    tab.set_hidden(True)
    tab.box.fill("Hi")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("could not be reached")
    tab.set_hidden(False)
    expect(tab.error).to_be_empty()
    assert (tab.box.input_value(), Message.objects.count()) == ("Hi", 0)
    tab.box.press("Enter")
    assert model.next_call().turns == [("user", "Hi")]


def click_twice(tab, first, then):
    """The second click falls when the other button has just taken the place."""
    tab.page.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 1)
    box = tab.button(first).bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.page.mouse.click(*middle)
    expect(tab.button(then)).to_be_visible()
    tab.page.clock.run_for(300)
    tab.page.mouse.click(*middle)
    tab.page.clock.resume()


def test_a_double_click_on_send_or_stop_does_not_press_the_other(context, tab, model):
    context.clock.install()
    tab.page.reload()
    tab.box.fill("Hi")
    click_twice(tab, "Send", then="Stop")
    model.next_call().say("Still ", "going ")
    tab.shows("Still going")
    tab.ends("streaming")

    tab.box.fill("My draft")
    expect(tab.button("Stop")).to_be_enabled()
    click_twice(tab, "Stop", then="Send")
    tab.refreshed()
    assert (tab.box.input_value(), tab.answers.count()) == ("My draft", 1)


def test_enter_twice_on_stop_does_not_send_the_draft(context, tab):
    context.clock.install()
    tab.page.reload()
    tab.send("Hi")
    tab.box.fill("My draft")
    tab.page.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 1)
    tab.button("Stop").press("Enter")
    expect(tab.box).to_be_focused()
    tab.page.keyboard.press("Enter")
    tab.page.clock.resume()
    tab.refreshed()
    assert (tab.box.input_value(), tab.answers.count()) == ("My draft", 1)


def test_a_double_click_presses_nothing_that_takes_the_first_buttons_place(
    open_chat, model
):
    tab = open_chat(chat("One", "First"))
    tab.double_click(tab.link("Edit"), between=expect(tab.editor).to_be_visible)
    tab.link("Cancel").click()

    files = [{"name": n, "mimeType": "text/plain", "buffer": b"Hi"} for n in "ab"]
    tab.page.set_input_files("input[type=file]", files)
    chips = tab.page.locator("#files li:not([aria-busy])")
    expect(chips).to_have_count(2)
    remove = tab.button("Remove a")
    tab.double_click(remove, between=expect(remove).to_be_hidden)
    expect(chips.locator(".name")).to_have_text(["b"])

    tab.send("Two")
    assert model.next_call().turns[1] == ("assistant", "First")
    assert Message.objects.count() == 4


def test_a_second_enter_brings_no_complaint(tab, model):
    tab.send("Hi")
    posts = []
    tab.page.on("request", lambda r: r.method == "POST" and posts.append(r))
    tab.box.press("Enter")
    tab.link("Edit").click()  # which waits for any Send before it
    expect(tab.editor).to_be_visible()
    assert posts == []


def test_escape_in_the_search_box_or_after_an_edit_stops_nothing(tab, model):
    tab.send("Hi")
    call = model.next_call()
    tab.page.get_by_label("Search chats").press("Escape")
    tab.link("Edit").click()
    tab.editor.press("Escape")
    tab.page.keyboard.press("Escape")
    tab.link("Edit").click()  # which waits for any Stop before it
    expect(tab.editor).to_be_visible()
    call.say("Whole").finish()
    tab.ends("complete")


def test_an_error_goes_with_its_cause(tab, model):
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("Type a message")
    tab.box.fill("H")
    expect(tab.error).to_be_empty()

    file = {
        "name": "old.txt",
        "mimeType": "text/plain",
        "buffer": b"Un caf\xe9 tr\xe8s",
    }
    tab.page.set_input_files("input[type=file]", file)
    expect(tab.page.locator("#files")).to_contain_text("Read as")
    tab.button("Remove old.txt").click()
    expect(tab.page.locator("#files")).to_be_empty()


def test_an_edits_error_goes_when_it_is_cancelled(open_chat):
    tab = open_chat(chat("One", "First"))
    tab.link("Edit").click()
    tab.editor.fill("")
    tab.editor.press("Enter")
    expect(tab.error).to_contain_text("Type a message")
    tab.link("Cancel").click()
    expect(tab.error).to_be_empty()


def test_a_refusal_goes_when_the_answer_in_another_chat_ends(alice, open_chat, model):
    conversation = chat("One", "First")
    Allowance.objects.update(concurrent_answers=1)
    alice.send("Elsewhere")
    tab = open_chat(conversation)
    tab.box.fill("Two")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("one of your running answers")
    tab.refreshed()
    expect(tab.error).to_contain_text("one of your running answers")
    model.next_call().say("Yes").finish()
    expect(tab.error).to_be_empty()


def test_presses_that_wait_for_a_slow_send_still_take_effect(open_chat):
    tab, held = open_chat(chat("One", "First")), []
    tab.page.route(tab.page.url, lambda route: held.append(route), times=1)
    tab.box.fill("Two")
    tab.box.press("Enter")
    tab.until(lambda: held)
    tab.link("Edit").click()
    tab.button("Good answer").click()
    Message.objects.filter(role="assistant").update(rating="bad")  # redraws the thumbs
    held[0].continue_()
    expect(tab.editor).to_have_value("One")
    expect(tab.button("Good answer")).to_have_attribute("aria-pressed", "true")


def test_code_that_could_not_be_fetched_is_fetched_when_the_server_is_back(
    open_chat, model
):
    conversation = chat("One", "First")
    tab = open_chat(conversation)
    tab.page.route("**/{static/js/*,healthz}", lambda route: route.abort())
    tab.link("Edit").click()
    expect(tab.error).to_contain_text("could not be reached")
    tab.send("Two")
    model.next_call().say("Second ")

    tab.page.unroute_all()
    tab.shows("Second")
    tab.link("Edit").first.click()
    expect(tab.editor).to_have_value("One")
