"""What a tab's user has typed or picked outlasts refreshes, reloads and other tabs."""

import json

import pytest
from playwright.sync_api import expect

from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Conversation
from tests.support.history import chat, long_chat

SCHEMA = json.dumps({"type": "object", "properties": {"a": {"type": "string"}}})


def set_up_new_chat(tab):
    tab.switch_on("Calculator")
    tab.button("Chat options").click()
    tab.page.get_by_label("Instructions for this chat").fill("Be brief.")
    tab.page.locator("summary", has_text="Answers as JSON").click()
    tab.page.get_by_label("your own JSON Schema").fill(SCHEMA)


def test_a_new_chats_set_up_outlasts_a_refresh_and_a_reload(tab, model):
    set_up_new_chat(tab)
    tab.refreshed()
    expect(tab.page.get_by_label("your own JSON Schema")).to_be_focused()
    tab.page.reload()
    tab.refreshed()
    tab.send("Hi")
    body = model.next_call().body
    assert body["messages"][0]["content"].startswith("Be brief.")
    assert [tool["function"]["name"] for tool in body["tools"]] == ["calculator"]
    assert body["response_format"]["json_schema"]["schema"] == json.loads(SCHEMA)

    tab.link("New chat").click()
    expect(tab.page.locator("[name=instructions]")).to_have_value("")


def test_a_draft_of_the_first_release_opens_whole_and_keeps_an_absent_tool(tab):
    choices = [
        ["instructions", "Be brief."],
        ["tools", "wiki"],
        ["model", "openai:beta"],
    ]
    tab.page.evaluate(
        "([key, draft]) => { sessionStorage.clear(); localStorage[key] = draft; }",
        [
            f"holdfast:draft:{User.objects.get().id}:/",
            json.dumps({"text": "Hi", "files": [], "choices": choices}),
        ],
    )
    tab.page.reload()
    expect(tab.box).to_have_value("Hi")
    expect(tab.model).to_have_value("openai:beta")
    expect(tab.page.locator("[name=instructions]")).to_have_value("Be brief.")
    expect(tab.page.get_by_label("wiki Not available now.")).to_be_checked()


@pytest.mark.parametrize("has_noticed", [True, False])
def test_a_tab_keeps_its_branch_and_model_when_another_takes_a_different_one(
    tab, open_tab, model, has_noticed
):
    tab.send("One")
    model.next_call().say("First").finish()
    tab.ends("complete")
    tab.set_hidden(True)
    other = open_tab(tab.page.url)
    other.model.select_option("beta")
    other.button("Regenerate").click()
    model.next_call().say("Second").finish()
    other.shows("Second")

    if has_noticed:
        tab.refreshed()
        expect(tab.model).to_have_value("openai:alpha")
    tab.page.reload()
    tab.shows("First")
    tab.send("Two")
    call = model.next_call()
    assert (call.body["model"], call.turns[1]) == ("alpha", ("assistant", "First"))
    other.page.reload()
    other.shows("Second")
    expect(other.model).to_have_value("openai:beta")


def test_another_tabs_model_does_not_replace_this_ones(open_chat, model):
    conversation = chat("One", "First")
    idle, sender = open_chat(conversation), open_chat(conversation)
    sender.model.select_option("beta")
    sender.send("Two")
    model.next_call().say("Second").finish()
    idle.shows("Second")
    expect(idle.model).to_have_value("openai:alpha")
    idle.page.reload()
    expect(idle.model).to_have_value("openai:alpha")


def test_a_picked_model_that_is_withdrawn_is_named_until_it_is_back(tab):
    tab.model.select_option("beta")
    provider = Provider.objects.get_or_create(name="openai")[0]
    rules = ModelProfile.objects.create(
        provider=provider, name="beta", is_enabled=False
    )
    tab.page.reload()
    notice = tab.page.get_by_text("beta is no longer on offer")
    expect(notice).to_be_visible()
    rules.delete()
    expect(notice).to_be_hidden()
    expect(tab.model).to_have_value("openai:beta")


@pytest.mark.parametrize("opens_first", [True, False])
def test_sending_leaves_another_tabs_draft_for_after_it_has_closed(
    open_chat, model, opens_first
):
    conversation = chat("One", "First")
    sender = open_chat(conversation) if opens_first else None
    closing = open_chat(conversation)
    closing.box.fill("For later")
    sender = sender or open_chat(conversation)
    sender.send("Two")
    sender.until(lambda: sender.page.evaluate("localStorage.length") == 1)
    sender.page.reload()
    expect(sender.box).to_have_value("")

    closing.page.close()
    heir = open_chat(conversation)
    expect(heir.box).to_have_value("For later")
    model.next_call().say("Yes").finish()
    heir.ends("complete")
    heir.box.press("Enter")
    expect(heir.box).to_have_value("")
    expect(open_chat(conversation).box).to_have_value("")


def test_a_new_tab_takes_on_no_draft_of_a_tab_in_use(tab, open_tab, server, model):
    set_up_new_chat(tab)
    tab.button("Done").click()
    tab.box.fill("Mine")
    other = open_tab(server.url)
    other.refreshed()
    expect(other.box).to_have_value("")
    other.send("Unrelated")
    assert "Be brief" not in model.next_call().system
    tab.page.reload()
    expect(tab.box).to_have_value("Mine")


def test_a_draft_that_another_tab_has_sent_does_not_come_back(tab, open_tab, server):
    tab.box.fill("Hi")
    tab.page.goto(f"{server.url}/search/")
    heir = open_tab(server.url)
    expect(heir.box).to_have_value("Hi")
    heir.box.press("Enter")
    expect(heir.questions).to_have_text(["Hi"])
    tab.page.goto(server.url)
    expect(tab.box).to_have_value("")


def test_a_crashed_tabs_draft_comes_back(tab, open_tab, server):
    tab.box.fill("Half typed")
    tab.page.evaluate("Storage.prototype.setItem = () => {}")  # so it leaves no mark
    tab.page.close()
    heir = open_tab(f"{server.url}/search/")
    heir.until(lambda: not heir.page.evaluate("navigator.locks.query()")["held"])
    heir.page.goto(server.url)
    expect(heir.box).to_have_value("Half typed")


def test_a_model_picked_during_a_send_stays_picked(tab):
    held = []
    tab.page.route("**/", lambda route: held.append(route), times=1)
    tab.set_hidden(True)
    tab.box.fill("Hi")
    tab.box.press("Enter")
    tab.until(lambda: held)
    tab.model.select_option("beta")
    held[0].continue_()
    expect(tab.questions).to_have_text(["Hi"])
    expect(tab.model).to_have_value("openai:beta")


def test_a_reload_does_not_return_to_an_edit_that_a_question_has_followed(open_chat):
    tab = open_chat(long_chat(100))
    tab.link("Earlier messages").click()
    expect(tab.questions).to_have_count(40)
    tab.link("Edit").first.click()
    expect(tab.editor).to_be_visible()
    tab.send("Onward")
    tab.page.reload()
    tab.refreshed()
    expect(tab.questions.last).to_have_text("Onward")


def test_an_edit_outlasts_a_reload_and_escape_but_not_cancel(open_chat, model):
    tab = open_chat(chat("One", "First"))
    tab.link("Edit").click()
    tab.editor.fill("Half typed")
    tab.page.locator(".edit select").select_option("beta")
    tab.page.reload()
    expect(tab.editor).to_have_value("Half typed")
    expect(tab.editor).to_be_focused()
    expect(tab.page.locator(".edit select")).to_have_value("openai:beta")

    tab.editor.press("Escape")
    expect(tab.editor).to_have_count(0)
    tab.page.reload()
    tab.link("Edit").click()
    expect(tab.editor).to_have_value("Half typed")
    tab.link("Cancel").click()
    tab.link("Edit").click()
    expect(tab.editor).to_have_value("One")

    tab.editor.fill("Two")
    tab.editor.press("Enter")
    expect(tab.questions).to_have_text(["Two"])
    tab.link("Previous version").click()
    tab.shows("First")
    assert (tab.editor.count(), tab.page.evaluate("localStorage.length")) == (0, 0)


def test_a_reload_returns_to_an_edit_far_up_a_long_chat(open_chat):
    tab = open_chat(long_chat(100))
    tab.link("Earlier messages").click()
    expect(tab.questions).to_have_count(40)
    tab.link("Edit").first.click()
    tab.editor.fill("Half typed")
    tab.page.reload()
    expect(tab.editor).to_have_value("Half typed")
    expect(tab.editor).to_be_in_viewport()


def test_an_edit_can_remove_a_file(alice, open_tab, server, model):
    ids = [alice.upload(f"{n}.txt", f"Inside {n}").json()["file"]["id"] for n in "ab"]
    page = alice.send("Look", attachment=ids)
    model.next_call().say("Yes").finish()
    tab = open_tab(server.url + page.path)
    tab.link("Edit").click()
    tab.button("Remove b.txt").click()
    tab.link("Cancel").click()
    expect(tab.editor).to_have_count(0)
    tab.link("Edit").click()
    tab.button("Remove a.txt").click()
    tab.editor.press("Escape")
    expect(tab.editor).to_have_count(0)
    tab.link("Edit").click()
    expect(tab.editor).to_be_visible()
    tab.page.reload()
    expect(tab.button("Remove b.txt")).to_be_visible()
    expect(tab.button("Remove a.txt")).to_be_hidden()
    tab.button("Ask again").click()
    assert model.next_call().turns == [
        ("user", '<file name="b.txt">\nInside b\n</file>\n\nLook')
    ]
    tab.link("Previous version").click()
    expect(tab.page.locator("article > .files .name")).to_have_text(["a.txt", "b.txt"])


def test_a_dialog_that_escape_closed_opens_as_it_was_left(open_chat):
    tab = open_chat(chat("One", "First"))
    instructions = tab.page.get_by_label("Instructions for this chat")
    tab.link("Chat options").click()
    instructions.fill("Half typed")
    instructions.press("Escape")
    tab.page.reload()
    tab.link("Chat options").click()
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    expect(instructions).to_have_value("Half typed")
    tab.link("Cancel").click()
    tab.link("Chat options").click()
    expect(instructions).to_have_value("")


def test_an_open_dialog_does_not_undo_what_another_tab_has_saved(open_chat):
    conversation = chat("One", "First")
    stale, other = open_chat(conversation), open_chat(conversation)
    stale.link("Chat options").click()
    stale.page.get_by_label("Title").fill("Renamed")
    other.link("Chat options").click()
    other.page.get_by_label("Instructions for this chat").fill("Be\nbrief.")
    Conversation.objects.update(tools=["calculator"])
    for tab in (other, stale):
        tab.button("Save").click()
        expect(tab.page.get_by_role("dialog")).to_be_hidden()
    conversation.refresh_from_db()
    saved = conversation.title, conversation.instructions, conversation.tools
    assert saved == ("Renamed", "Be\nbrief.", ["calculator"])


def test_saving_the_settings_says_so(tab):
    tab.page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.button("Save").click()
    expect(tab.page.locator(".greeting")).to_have_text("Saved.")


def test_signing_out_in_one_tab_leaves_no_draft_of_another(tab, open_tab, server):
    tab.box.fill("Private")
    leaving = open_tab(f"{server.url}/search/")
    leaving.page.get_by_text("alice").click()
    leaving.button("Sign out").click()
    tab.until(lambda: tab.page.evaluate("sessionStorage.length") == 0)
    tab.page.reload()
    assert tab.page.evaluate("localStorage.length") == 0


def test_back_brings_the_draft_as_it_now_is(server, open_tab):
    tab = open_tab(server.url)

    def write(text):
        tab.box.fill(text)
        tab.button("Chat options").click()
        tab.page.get_by_label("Instructions for this chat").fill(text)

    write("Old")
    tab.page.goto(f"{server.url}/?page=1")
    write("New")
    tab.page.go_back()
    tab.refreshed()
    expect(tab.box).to_have_value("New")
    expect(tab.page.locator("[name=instructions]")).to_have_value("New")


def test_a_page_that_the_browser_kept_for_back_is_loaded_afresh(tab):
    tab.box.fill("My draft")
    with tab.page.expect_navigation():
        tab.page.evaluate(
            "dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))"
        )
    expect(tab.box).to_have_value("My draft")


def test_a_hidden_tab_can_send_after_another_has_signed_in_again(tab, open_tab, model):
    tab.box.fill("My draft")
    tab.set_hidden(True)
    alice = User.objects.get()
    alice.set_password("a new one")  # which ends her session
    alice.save()
    other = open_tab(tab.page.url)
    other.page.fill("[name=login]", "alice")
    other.page.fill("[name=password]", "a new one")
    other.button("Sign in").click()
    expect(other.box).to_be_visible()

    with tab.page.expect_navigation():
        tab.set_hidden(False)
    tab.box.press("Enter")
    assert model.next_call().turns == [("user", "My draft")]


def test_leaving_asks_first_only_while_a_file_uploads(tab):
    held, asked = [], []
    tab.page.route("**/attachments/", lambda route: held.append(route))
    tab.page.on("dialog", lambda dialog: asked.append(dialog.type) or dialog.dismiss())
    tab.box.click()  # a browser asks only someone who has used the page
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Hi"}
    tab.page.set_input_files("input[type=file]", file)
    tab.until(lambda: held)
    tab.page.evaluate("location.reload()")
    tab.until(lambda: asked)

    held[0].continue_()
    expect(tab.page.locator("#files li:not([aria-busy])")).to_have_count(1)
    tab.page.reload()
    assert asked == ["beforeunload"]


def test_a_refresh_that_an_older_one_overtakes_is_not_lost(open_chat):
    tab, held = open_chat(chat("One", "First")), []
    tab.page.add_init_script("window.setTimeout = () => 0")  # no later check will help
    tab.page.reload()

    def hold(route):
        if len(held) < 2:
            held.append((route, route.fetch()))
        else:
            route.continue_()

    tab.page.route("**/chats/*/?*", hold)
    for number, title in enumerate(["Older", "Newer"]):
        chat(title, "Hello")
        tab.set_hidden(False)
        tab.until(lambda number=number: len(held) > number)
    for title, (route, reply) in zip(["Older", "Newer"], held, strict=True):
        route.fulfill(response=reply)
        expect(tab.page.locator("#chats")).to_contain_text(title)
