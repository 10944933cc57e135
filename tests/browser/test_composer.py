"""Typing and sending. Typed text is never lost."""

import re

import pytest
from playwright.sync_api import expect

from chatapp import limits
from chatapp.chat.models import Message
from tests.support.files import picture
from tests.support.history import chat

KEYDOWN = """(box, options) => box.dispatchEvent(new KeyboardEvent(
    "keydown", { key: "Enter", bubbles: true, cancelable: true, ...options }))"""


def test_enter_sends_and_the_chat_gets_its_address(tab, model):
    tab.box.press_sequentially("<b>One")
    tab.box.press("Shift+Enter")
    tab.box.press_sequentially("two")
    tab.box.press("Enter")
    assert model.next_call().turns == [("user", "<b>One\ntwo")]
    question = tab.page.locator("article[data-role=user] [data-part=text]")
    expect(question).to_have_text("<b>One two")
    expect(tab.box).to_have_value("")
    expect(tab.box).to_be_focused()
    assert tab.page.url.endswith(Message.objects.last().conversation.get_absolute_url())
    expect(tab.page.get_by_role("link", name="<b>One two")).to_be_visible()


def test_the_enter_that_confirms_an_ime_candidate_sends_nothing(tab, model):
    tab.box.fill("你")
    tab.box.evaluate(KEYDOWN, {"isComposing": True})
    tab.box.evaluate(KEYDOWN, {"keyCode": 229})  # Safari, after `compositionend`
    tab.send("你好")
    assert model.next_call().turns == [("user", "你好")]


@pytest.mark.parametrize(
    ("text", "words"),
    [(" ", "Type a message"), ("x " * limits.MESSAGE_CHARS, "500,000 characters")],
    ids=["empty", "oversized"],
)
def test_a_refused_message_says_why_and_stays_in_the_box(tab, text, words):
    tab.box.evaluate("(box, text) => { box.value = text; }", text)
    tab.button("Send").click()
    expect(tab.error).to_contain_text(words)
    assert tab.box.input_value() == text


def test_a_draft_typed_while_an_answer_streams_survives_a_reload(tab, model):
    tab.send("Hi")
    model.next_call().say("Hello ")
    tab.box.fill("My next question")
    tab.page.reload()
    expect(tab.box).to_have_value("My next question")


@pytest.mark.settings(CHAT_RUNNING_ANSWERS=1)
def test_a_full_server_refuses_and_keeps_the_draft(alice, tab, model):
    running, call = alice.send("Hi"), model.next_call()
    tab.box.fill("Me too")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("cannot take another answer")
    expect(tab.box).to_have_value("Me too")
    assert Message.objects.count() == 2

    call.finish()
    alice.ended(running)
    tab.send("Me too")


def test_an_ime_enter_submits_no_other_field_either(server, open_tab, model):
    tab = open_tab(server.url + chat("One", "First").get_absolute_url())
    tab.link("Edit").click()
    editor = tab.page.get_by_label("Your question")
    for options in ({"isComposing": True}, {"keyCode": 229}):
        editor.evaluate(KEYDOWN, options)
    # Only a cancelled key keeps Safari from submitting a one-line field.
    assert not tab.page.get_by_label("Search chats").evaluate(KEYDOWN, {"keyCode": 229})
    editor.fill("Two")
    editor.press("Enter")
    assert model.next_call().turns == [("user", "Two")]


def test_each_chat_keeps_its_draft_until_signing_out(server, open_tab):
    urls = [server.url, server.url + chat("One", "First").get_absolute_url()]
    for url in urls:
        tab = open_tab(url)
        tab.box.fill(f"Draft at {url}")
        tab.page.close()
    for url in urls:
        tab = open_tab(url)
        expect(tab.box).to_have_value(f"Draft at {url}")
    tab.page.goto(f"{server.url}/search/")
    tab.page.get_by_text("alice").click()
    tab.button("Sign out").click()
    expect(tab.page.locator("input[name=login]")).to_be_visible()
    assert tab.page.evaluate("localStorage.length") == 0


def test_the_box_grows_with_its_text_and_escape_stops(tab, model):
    one_line = tab.box.bounding_box()["height"]
    tab.box.fill("line\n" * 5)
    assert tab.box.bounding_box()["height"] > 3 * one_line
    tab.send("Hi")
    call = model.next_call()
    tab.box.press("Escape")
    tab.ends("stopped", "user_cancel")
    assert call.hung_up()
    expect(tab.button("Continue")).to_be_hidden()


@pytest.mark.parametrize("secure", [True, False], ids=["localhost", "plain HTTP"])
def test_copy_gives_the_source_with_no_repair_or_reasoning(context, tab, model, secure):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.add_init_script("window.paste = navigator.clipboard")
    if not secure:
        context.add_init_script(
            "delete Navigator.prototype.clipboard; delete Crypto.prototype.randomUUID"
        )
    tab.page.reload()
    tab.send("Hi")
    model.next_call().think("Hm").say("# 你好\n\n**open `code").drop()
    tab.ends("interrupted", "upstream_closed")
    tab.button("Copy message").last.click()
    expect(tab.page.locator("#announcer")).to_contain_text("Copied")
    assert tab.page.evaluate("paste.readText()") == "# 你好\n\n**open `code"


BRING = """(box, [type, name]) => {
    const data = new DataTransfer();
    data.items.add(new File([`Inside ${name}`], name));
    const options = { bubbles: true, cancelable: true };
    box.dispatchEvent(type === "paste"
        ? new ClipboardEvent(type, { ...options, clipboardData: data })
        : new DragEvent(type, { ...options, dataTransfer: data }));
}"""


def choose(tab, **files):
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Attach files").click()
    chooser.value.set_files(
        [{"name": n, "mimeType": "x/y", "buffer": data} for n, data in files.items()]
    )


def test_files_come_by_button_paste_and_drop_and_survive_a_reload(tab, model):
    choose(tab, **{"<b>.png": picture(), "unwanted.txt": b"text"})
    tab.box.evaluate(BRING, ["paste", "pasted.txt"])
    tab.box.evaluate(BRING, ["drop", "dropped.txt"])
    expect(tab.page.locator("#files li:not([aria-busy])")).to_have_count(4)
    tab.button("Remove unwanted.txt").click()
    tab.page.reload()
    tab.send("Look")

    image, words = model.next_call().turns[0][1]
    assert image["type"] == "image_url"
    assert re.findall(r"Inside \S+|text|Look", words["text"]) == [
        "Inside pasted.txt",
        "Inside dropped.txt",
        "Look",
    ]
    expect(tab.page.get_by_alt_text("<b>.png")).to_have_js_property("naturalWidth", 40)
    expect(tab.page.locator("#files li")).to_have_count(0)


def test_an_unreadable_file_says_why_and_holds_back_the_send(tab, model):
    held = []
    tab.page.route("**/attachments/", lambda route: held.append(route))
    tab.box.fill("See the file")
    tab.box.evaluate(BRING, ["drop", "report.pdf"])
    tab.box.press("Enter")
    tab.until(lambda: held)[0].continue_()
    chip = tab.page.locator("#files li")
    expect(chip.get_by_role("alert")).to_have_text("This PDF is damaged.")
    expect(tab.box).to_have_value("See the file")
    tab.send("Never mind")
    expect(chip).to_have_count(0)
    assert model.next_call().turns == [("user", "Never mind")]


def test_a_file_that_is_removed_while_it_uploads_holds_nothing_up(tab, model):
    tab.page.route("**/attachments/", lambda route: None)
    tab.box.evaluate(BRING, ["drop", "slow.txt"])
    tab.button("Remove slow.txt").click()
    tab.send("Hi")
    assert model.next_call().turns == [("user", "Hi")]


def test_a_new_chats_draft_keeps_its_model_and_its_setup(tab, model):
    tab.box.fill("Hi")
    tab.page.get_by_label("Model", exact=True).select_option("beta")
    tab.button("Chat options").click()
    tab.page.get_by_label("Instructions for this chat").fill("Be brief.")
    tab.button("Done").click()
    tab.switch_on("Calculator")
    tab.page.reload()
    tab.box.press("Enter")
    call = model.next_call()
    assert call.system.startswith("Be brief.\n\nToday")
    assert call.turns == [("user", "Hi")]
    assert (call.body["model"], len(call.body["tools"])) == ("beta", 1)


@pytest.mark.browser(
    has_touch=True,
    is_mobile=True,
    screen={"width": 390, "height": 844},
    viewport={"width": 390, "height": 420},
)
def test_on_a_phones_keyboard_enter_makes_a_line(tab, model):
    tab.box.fill("One")
    tab.box.press("Enter")
    tab.box.press_sequentially("two")
    tab.button("Send").tap()
    assert model.next_call().turns == [("user", "One\ntwo")]
