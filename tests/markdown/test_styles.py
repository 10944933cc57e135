"""static/css/prose.css, in Chromium, on what the renderer makes."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from streaming.markdown import render
from tests.markdown.cases import ANSWERS

CSS = Path(__file__).parents[2] / "static" / "css"
_CARETS = """root => [root, ...root.querySelectorAll("*")]
    .filter(element => getComputedStyle(element, "::after").content !== "none")
    .map(element => [element.localName, element.textContent])"""
_CONTRASTS = """code => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(part => part / 255)
            .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    return [...code.querySelectorAll("span[class]")].map(span => {
        const ratio = light(getComputedStyle(span).color)
            / light(getComputedStyle(span.closest(".code")).backgroundColor);
        return [span.className, Math.max(ratio, 1 / ratio)];
    });
}"""


@pytest.fixture
def page(context):
    blank = context.new_page()
    blank.set_content(
        '<!doctype html><article data-status="streaming">'
        '<div class="parts"><div class="prose">'
    )
    for name in ["colors.css", "base.css", "prose.css"]:
        blank.add_style_tag(path=CSS / name)
    return blank


def show(page, text):
    prose = page.locator(".prose")
    html = render(text, partial=True)
    prose.evaluate("(prose, html) => { prose.innerHTML = html; }", html)
    return prose


def test_one_caret_follows_the_last_character(page):
    text = ""
    for more, leaf in [
        ("", ["div", ""]),
        ("# Title", ["h1", "Title"]),
        ("\n- a\n  - b\n  - c", ["p", "c"]),
        ("\n    ```\n    x\n    y\n", ["code", "x\ny"]),
        ("    ```\n\n|d|e|\n|-|-|\n", ["th", "e"]),
        ("|f|g|\n|i", ["td", "i"]),
        ("\n\n> quoted", ["p", "quoted"]),
        ("\n\n<details><summary>More", ["summary", "More"]),
    ]:
        text += more
        assert show(page, text).evaluate(_CARETS) == [leaf]
    page.locator("article").evaluate("a => { a.dataset.status = 'complete'; }")
    assert show(page, text).evaluate(_CARETS) == []


def test_the_caret_is_still_for_those_who_ask(page):
    paragraph = show(page, "a").locator("p")
    animation = 'p => getComputedStyle(p, "::after").animationName'
    page.emulate_media(reduced_motion="no-preference")
    assert paragraph.evaluate(animation) != "none"
    page.emulate_media(reduced_motion="reduce")
    assert paragraph.evaluate(animation) == "none"


def test_wide_things_scroll_inside_themselves_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    wide = "+".join("abcdefghij" * 4)
    table = f"{'|column' * 12}|\n{'|-' * 12}|"
    blocks = ["w" * 200, f"```\n{wide}\n```", table, f"$${wide}$$", f"So ${wide}$."]
    prose = show(page, "\n\n".join(blocks))
    overflows = "box => box.scrollWidth > box.clientWidth"
    assert not page.locator("html").evaluate(overflows)
    for selector in ["pre", ".table", "math[display=block]", "p:last-child"]:
        assert prose.locator(selector).evaluate(overflows), selector


@pytest.mark.parametrize("item", ["plain", "with $x^2$", "loose\n\n  and $x$"])
def test_a_tasks_box_is_not_clipped(page, item):
    box = show(page, f"- [x] {item}\n").locator("input")
    assert box.evaluate("""box => {
        const { x, y, width, height } = box.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === box;
    }""")


def test_right_to_left_text_keeps_its_code_left_to_right(page):
    prose = show(page, ANSWERS["right-to-left"] + "\nEnglish again.")
    for selector in ["h2", "ol", "blockquote", "table"]:
        expect(prose.locator(selector)).to_have_css("direction", "rtl")
    for selector in ["pre", "math", "> p:last-child"]:
        expect(prose.locator(selector)).to_have_css("direction", "ltr")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_colour_of_code_meets_wcag_aa(page, scheme):
    page.emulate_media(color_scheme=scheme)
    text = "```python\ndef f(): return len('a') + 1 # b\n```\n```diff\n-a\n+b\n```\n"
    ratios = dict(show(page, text).evaluate(_CONTRASTS))
    assert ratios.keys() == {"c", "del", "f", "ins", "k", "n", "s", "t"}
    assert min(ratios.values()) >= 4.5
