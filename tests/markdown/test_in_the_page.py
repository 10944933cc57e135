"""Rendered answers in the real product."""

import pytest
from playwright.sync_api import expect

from streaming.markdown import render
from tests.markdown import dom, texts

_SHOWS = """html => {
    const fresh = document.createElement("div");
    fresh.innerHTML = html;
    const answer = [...document.querySelectorAll("[data-role=assistant]")].at(-1);
    const shown = answer.querySelector("[data-part=text]")?.innerHTML;
    return shown?.replaceAll(' open=""', "") === fresh.innerHTML;
}"""
_SELECT = """(root, [first, last]) => {
    const nodes = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const [from, to] = [first, last].map(w => nodes.find(n => n.data.includes(w)));
    const end = to.data.indexOf(last) + last.length;
    getSelection().setBaseAndExtent(from, from.data.indexOf(first), to, end);
}"""


class Answer:
    """Plays the model, and waits until the page has shown each piece."""

    def __init__(self, tab, model):
        tab.send("Hello")
        self.tab, self.call, self.text = tab, model.next_call(), ""

    def say(self, more):
        self.text += more
        self.call.say(more)
        self.tab.page.wait_for_function(_SHOWS, arg=render(self.text, partial=True))

    def frames(self, more, size=9):
        """Yields after each frame, the last one too."""
        for chunk in texts.chunked(more, [size]):
            yield self.say(chunk)
        yield self.finish()

    def finish(self):
        self.call.finish()
        self.tab.ends("complete")
        assert self.tab.page.evaluate(_SHOWS, render(self.text))


@pytest.fixture
def answer(tab, model):
    return Answer(tab, model)


def test_hostile_text_stays_inert(tab, answer, server):
    requests, dialogs = [], []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.page.on("dialog", lambda dialog: (dialogs.append(dialog), dialog.dismiss()))
    attacks = [attack for attack in texts.ATTACKS if "```" not in attack]
    text = "\n\n".join([*attacks, '```"><img/src=x/onerror=alert(1)>\n<script>\n```'])

    def check():
        expect(tab.text.locator("script, img, b, iframe, [style]")).to_have_count(0)
        for tag in dom.parse(tab.text.inner_html()).walk():
            assert not [name for name in tag.attrs if name.startswith("on")]
        schemes = tab.text.locator("a[href]").evaluate_all(
            "all => all.map(a => a.protocol)"
        )
        assert set(schemes) <= {"http:", "https:"}

    for _ in answer.frames(text, size=40):
        check()
    tab.page.reload()
    check()
    for refused in tab.text.locator("a:not([href])").all():
        refused.click()
    expect(tab.text).to_contain_text("<script>alert(1)</script>")
    assert dialogs == []
    assert [url for url in requests if not url.startswith(server.url)] == []


def test_a_selection_survives_every_frame(tab, model):
    for start, rest in [
        ("From **here** to there[^1].\n\nNext", " one.\n\n- a\n\n- b\n\n[^1]: A note."),
        ("From **here** to there and", " on, *with* `code` and $x^2$.\nEnd"),
        ("- From **here to there and", " on** more\n\n- b"),
        ("From here to there and", " on\n===\n\nA late underline."),
        ("See [1]. From here to there and", " on.\n\n[1]: https://a.example"),
        ("```python\nFrom = 1\nto = there + le", "n(x)  # note\nreturn 2\n```\nEnd"),
        ('```json\n{"From here to there', '": 1}\n```'),
        ("From here to there", " זו שפה שנכתבת מימין לשמאל\n\nEnd"),
        (
            "From here[1][2] to there.\n\n[1]",
            ": https://a.example\n[2]: https://b.example",
        ),
        ("|a|b|\n|-|-|\n|From here|to there and", " on|\n|1|2|\n\nEnd"),
    ]:
        answer = Answer(tab, model)
        answer.say(start)
        tab.text.evaluate(_SELECT, ["From", "there"])
        selected = tab.page.evaluate("String(getSelection())")
        assert selected.startswith("From")
        for _ in answer.frames(rest):
            assert tab.page.evaluate("String(getSelection())") == selected, answer.text


def test_an_open_panel_and_scrolled_code_survive_every_frame(tab, answer):
    answer.call.think("Let me **think")
    panel = tab.answer.locator("details")
    panel.locator("summary").click()
    answer.call.think("** some more.")
    expect(panel.locator("[data-part=reasoning]")).to_have_text(
        "Let me think some more."
    )
    answer.say("```python\n" + "wide = 1; " * 30)
    code = tab.text.locator("pre")
    code.evaluate("pre => { pre.scrollLeft = 200; }")
    for _ in answer.frames("x = 2; " * 20 + "\nprint(x)\n```\n\nDone.", size=25):
        assert code.evaluate("pre => pre.scrollLeft") == 200
        expect(panel).to_have_attribute("open", "")


def test_details_that_the_reader_opened_stay_open(tab, answer):
    answer.say("A claim[1].\n\n<details>\n<summary>Why")
    details = tab.text.locator("details")
    details.locator("summary").click()
    rest = "</summary>\n\nGo היא שפה[1]\n\n- a\n</details>\n\n[1]: https://a.example"
    for _ in answer.frames(rest):
        expect(details).to_have_attribute("open", "")
    expect(details.get_by_role("link", name="[1]")).to_be_visible()


@pytest.mark.parametrize("clipboard", ["with", "without"])
def test_copy_gives_the_code_alone(tab, answer, clipboard):
    if clipboard == "without":  # as over plain HTTP
        tab.page.evaluate("delete Navigator.prototype.clipboard")
    else:
        tab.page.context.grant_permissions(["clipboard-write"])
        tab.page.evaluate("document.execCommand = null")
    code = f'if a < b:\n\tprint("**{clipboard}")'
    answer.say(
        f"1. Run:\n   ```python\n   {code.replace(chr(10), chr(10) + '   ')}\n   ``"
    )
    assert tab.text.text_content() == f"Run:\n{code}"
    tab.text.get_by_role("button", name="Copy", exact=True).click()
    expect(tab.page.locator("[aria-live]")).to_contain_text("Copied")
    tab.box.press("ControlOrMeta+v")
    expect(tab.box).to_have_value(code)


def test_a_footnote_mark_leads_to_its_note(tab, answer):
    answer.say("A claim[^1].\n\n[^1]: Its source.")
    answer.finish()
    address = tab.page.url
    tab.text.get_by_role("link", name="1").click()
    expect(tab.text.locator(".footnote")).to_be_focused()
    assert tab.page.url == address


def test_a_question_runs_the_way_that_most_of_its_letters_do(tab):
    tab.send("Python היא שפת תכנות?")
    expect(tab.page.locator(".bubble")).to_have_css("direction", "rtl")
