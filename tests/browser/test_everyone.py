"""Other languages, keyboards, screen readers and small screens."""

from datetime import UTC, datetime

import polib
import pytest
from playwright.sync_api import expect

from chatapp.chat.models import Message
from streaming.codec import encode
from streaming.deltas import Source, Text
from streaming.reasons import Reason
from tests.support.files import document, picture
from tests.support.history import chat
from tests.support.holdfast import ROOT
from tests.support.needs import missing

RICH = (
    "# Plan\n\n- [x] a [link](https://example.com) and \\(x^2\\)\n\n> Quoted\n\n"
    f"```python\n# note\nprint('{'wide ' * 40}', 1)\n```\n\n| a | b |\n|-|-|\n| 1 | 2 |"
)


def speaking(locale, *words):
    return pytest.param(*words, marks=pytest.mark.browser(locale=locale), id=locale)


@pytest.mark.parametrize(
    ("stop", "note"),
    [
        speaking("zh-CN", "停止", "你停止了这个回答。"),
        speaking("zh-TW", "停止", "你停止了這則回答。"),
        speaking("zh-HK", "停止", "你停止了這則回答。"),
        speaking("de-DE", "Stop", "You stopped this answer."),
    ],
)
def test_the_browser_chooses_the_language(tab, stop, note):
    tab.send("Hi")
    tab.button(stop).click()
    expect(tab.answer).to_contain_text(note)


def test_the_user_can_choose_another(tab):
    tab.box.fill("My draft")
    tab.page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.page.get_by_label("Language").select_option("繁體中文")
    tab.button("Save").click()
    expect(tab.button("傳送")).to_be_visible()
    expect(tab.page.locator("html")).to_have_attribute("lang", "zh-hant")
    expect(tab.box).to_have_value("My draft")


@pytest.mark.parametrize("locale", ["zh_Hans", "zh_Hant"])
def test_every_sentence_is_translated(locale):
    catalogue = polib.pofile(ROOT / f"chatapp/locale/{locale}/LC_MESSAGES/django.po")
    assert len(catalogue.translated_entries()) == len(catalogue) > 100


@pytest.mark.browser(timezone_id="Asia/Taipei")
def test_times_are_local(server, open_tab):
    url = server.url + chat("Hi", "Hello").get_absolute_url()
    Message.objects.update(created_at=datetime(2020, 1, 1, 20, 30, tzinfo=UTC))
    time = open_tab(url).answer.locator("time")
    expect(time).to_have_attribute("title", "Jan. 2, 2020, 4:30 a.m.")


@pytest.fixture(scope="session")
def axe():
    path = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    return (
        path.read_text() if path.exists() else missing("Install npm, and run: npm ci")
    )


AUDIT = """async () => (await axe.run()).violations.flatMap(
    ({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
OVERFLOW = """[...document.querySelectorAll("html, [data-scroller]")]
    .some((element) => element.scrollWidth > element.clientWidth)"""

# A field named "remove" or "action" takes the place of its form's own.
SHADOWING = """[...document.forms].flatMap((form) => [...form.elements])
    .map(({ name }) => name).filter((name) => name in HTMLFormElement.prototype)"""


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_view_breaks_an_axe_rule_or_overflows(
    server, open_tab, context, model, axe, width, scheme
):
    def audit(*signs):
        for sign in signs:
            expect(page.locator(sign).first).to_be_visible()
        page.evaluate(f"window.axe || void function () {{ {axe} }}()")
        assert (page.evaluate(AUDIT), page.evaluate(OVERFLOW)) == ([], False), page.url
        assert set(page.evaluate(SHADOWING)) <= {
            "title",
            "name",
        }  # no script reads these

    tab = open_tab(server.url)
    page = tab.page
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    audit()
    tab.switch_on("Calculator")
    audit()
    tab.button("Chat options").click()
    page.locator("summary", has_text="Answers as JSON").click()
    audit("[name=schema]")

    cut = chat("A\n" * 60, RICH, reason=Reason.LENGTH)
    page.goto(server.url + cut.get_absolute_url())
    file = {"name": "a.png", "mimeType": "image/png", "buffer": picture()}
    book = {"name": "b.xlsx", "mimeType": "x/y", "buffer": document("budget.xlsx")}
    page.set_input_files("input[type=file]", [file, book, book | {"buffer": b""}])
    audit("#files img", ".failed")
    tab.send("More")
    model.next_call().use("unknown", {"rows": [{"a": [1]}], "b": "wide " * 40}).finish()
    model.next_call().think("Hm").say(RICH).finish()
    expect(page.locator(".outcome summary")).to_be_visible()
    expect(tab.answer).to_contain_text("Quoted")
    tab.ends("complete")
    tab.button("Regenerate").last.click()
    model.next_call().say("Running, ")
    tab.link("Edit").last.click()
    audit(".edit", ".versions")
    tab.link("Chat options").click()
    audit("dialog")
    page.keyboard.press("Escape")
    tab.box.fill("Next")
    tab.box.press("Enter")
    cut.owner.saved_prompts.create(name="Sum up", text="In a line:")
    expect(tab.box).to_have_value("")
    tab.box.press("/")
    audit("#queued li", "#saved-prompts [role=option]")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+k")
    audit(".finder [role=option]")
    page.keyboard.press("Escape")
    if width < 800:
        tab.button("Chats").click()
    page.locator("#chats [data-menu]").press("Enter")
    audit("#chat-menu")
    tab.button("Select several").click()
    page.get_by_text("alice").click()
    audit("#sign-out", "#selection")
    tab.link("Settings").click()
    tab.link("Prompts").click()
    audit(".entries li")
    page.goto(server.url + page.locator(".compare").get_attribute("href"))
    audit(".comparison")
    page.go_back()
    tab.button("Share").click()
    audit("#address")
    page.goto(page.locator("#address").input_value())
    audit("#own-copy")

    drawn = chat("Hi", "```mermaid\ngraph LR\n One --> Two --> Three --> Four\n```")
    sources = [
        Source(n, f"https://{n}.example", "Tea " * 30, at=1) for n in range(1, 9)
    ]
    answer = drawn.messages.latest("id")
    answer.parts = [*map(encode, [Text("So\n\n" + answer.text), *sources])]
    answer.save()
    page.goto(server.url + drawn.get_absolute_url())
    tab.button("More actions").click()
    audit("[data-diagram] img", "[data-part=sources]", "footer .menu")

    project = cut.owner.projects.create(name="Harbour " * 9, instructions="Be brief.")
    project.files.set(cut.owner.attachments.all())
    project.chats.add(cut)
    page.goto(server.url + project.get_absolute_url())
    audit(".share:not(:empty)")
    for link in ("b.xlsx", "Edit project", "List or move all"):
        page.get_by_role("link", name=link).first.click()
        audit("dialog")
        page.keyboard.press("Escape")

    settings = ["/settings/", "/settings/usage/", "/accounts/", "/accounts/password/"]
    settings.append("/settings/links/")
    for path in ("/search/?q=plan", *settings, "/nothing/"):
        page.goto(server.url + path)
        audit()
    context.clear_cookies()
    page.goto(server.url)
    audit("input[name=login]")


NAME_OF_FOCUSED = """() => {
    const focused = document.activeElement;
    const visible = focused.checkVisibility({ opacityProperty: true });
    return visible && (focused.ariaLabel ?? focused.textContent.trim());
}"""


def test_a_keyboard_reaches_every_control(server, open_tab):
    tab = open_tab(
        server.url + chat("Hi", RICH, reason=Reason.LENGTH).get_absolute_url()
    )
    reached = set()
    for _ in range(40):
        tab.page.keyboard.press("Tab")
        reached.add(tab.page.evaluate(NAME_OF_FOCUSED))
    assert reached >= {
        *("Edit", "Copy message", "Retry", "Continue", "More actions", "Messages"),
        *("Attach files", "Model", "Send", "Chat options", "Search chats", "Options"),
    }


LISTEN = """() => {
    window.heard = [];
    new MutationObserver((changes) => {
        for (const { target, addedNodes } of changes) {
            const element = target.closest ? target : target.parentElement;
            if (!element?.closest("[aria-live], [role=status], [role=alert]")) continue;
            heard.push(...[...addedNodes].map((node) => node.textContent));
        }
    }).observe(document, { subtree: true, childList: true, characterData: true });
}"""


def test_a_screen_reader_hears_a_finished_answer_once(tab, model):
    tab.page.evaluate(LISTEN)
    tab.send("Hi")
    call = model.next_call().think("Hm").say("One, ")
    tab.shows("One,")
    assert tab.page.evaluate("heard") == []
    call.say("two.").finish()
    assert tab.until(lambda: tab.page.evaluate("heard")) == ["One, two."]
    expect(tab.page.locator("#announcer")).to_be_empty()
    assert tab.page.evaluate("heard") == ["One, two."]


@pytest.mark.browser(reduced_motion="no-preference")
def test_nothing_moves_for_those_who_ask(tab, model):
    tab.send("Hi")
    model.next_call().say("One, ")
    tab.shows("One,")
    tab.until(lambda: tab.page.evaluate("document.getAnimations().length") > 0)
    tab.page.emulate_media(reduced_motion="reduce")
    tab.until(lambda: tab.page.evaluate("document.getAnimations().length") == 0)


def test_the_scripts_of_a_first_load_are_ours_and_within_30_kb_gzipped(
    server, context, open_tab
):
    scripts = []
    context.on(
        "response", lambda r: r.request.resource_type == "script" and scripts.append(r)
    )
    open_tab(server.url + chat("Hi", RICH).get_absolute_url())
    assert all(script.url.startswith(f"{server.url}/static/js/") for script in scripts)
    assert {script.headers["content-encoding"] for script in scripts} == {"gzip"}
    assert sum(int(script.headers["content-length"]) for script in scripts) <= 30_000


@pytest.mark.browser(viewport={"width": 390, "height": 800}, locale="zh-CN")
def test_on_a_phone_retry_and_continue_stay_side_by_side(open_chat):
    tab = open_chat(chat("Hi", "One", reason=Reason.USER_CANCEL))
    retry, onward = tab.answer.locator(".note button").all()
    assert retry.bounding_box()["y"] == onward.bounding_box()["y"]
