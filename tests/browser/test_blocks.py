"""Copying and saving what an answer holds, and its diagrams."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.support.history import chat

TABLE = '| 名 | Sum |\n|---|---|\n| **Tea**, "green" | -2.5 |\n| =1+1 | a<br>b |'
ANSWER = f"# Title\n\n{TABLE}\n\n```python\nprint('hi')\n```"
CLIPBOARD = """async type => {
    const [item] = await navigator.clipboard.read();
    return item.types.includes(type) ? (await item.getType(type)).text() : null;
}"""

with_clipboard = pytest.mark.browser(permissions=["clipboard-read", "clipboard-write"])


def copied(tab, button):
    button.click()
    expect(button).to_contain_class("copied")
    return [tab.page.evaluate(CLIPBOARD, f"text/{kind}") for kind in ("plain", "html")]


def saved(tab, name):
    with tab.page.expect_download() as download:
        tab.button(name).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@with_clipboard
def test_copy_gives_markdown_and_html_while_the_server_is_away(open_chat, context):
    tab = open_chat(chat("A *question*", ANSWER))
    context.set_offline(True)
    text, html = copied(tab, tab.button("Copy message").last)
    assert text == ANSWER
    assert all(it in html for it in ["<h1", 'border="1"', "<strong>Tea</strong>"])
    assert "<button" not in html
    assert copied(tab, tab.button("Copy message").first) == ["A *question*", None]

    text, html = copied(tab, tab.button("Copy").first)
    assert text == '名\tSum\nTea, "green"\t-2.5\n=1+1\ta b'
    assert "<table" in html
    assert copied(tab, tab.button("Copy").last) == ["print('hi')", None]


@with_clipboard
def test_a_long_answer_is_fetched_for_copy_or_else_taken_from_the_page(
    open_chat, context
):
    long = "**Bold** " + "word " * 11_000 + "end"
    tab = open_chat(chat("Hi", long))
    assert copied(tab, tab.button("Copy message").last)[0] == long
    tab.page.reload()
    context.set_offline(True)
    assert copied(tab, tab.button("Copy message").last)[0] == long.replace("**", "")


def test_a_table_is_saved_as_csv_and_code_as_a_file(open_chat):
    tab = open_chat(chat("Hi", ANSWER))
    name, data = saved(tab, "CSV")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert (name, data[:3]) == ("table.csv", b"\xef\xbb\xbf")
    assert rows == [["名", "Sum"], ['Tea, "green"', "-2.5"], ["'=1+1", "a\nb"]]
    assert saved(tab, "Download") == ("code.py", b"print('hi')\n")


def test_a_diagram_is_drawn_when_its_fence_closes_and_a_bad_one_stays_code(
    tab, open_tab, model
):
    tab.send("Hi")
    call = model.next_call().say("```mermaid\ngraph LR\n  A[下单] --> B[Ship]\n")
    source = tab.text.locator("pre").first
    expect(source).to_contain_text("Ship")
    expect(tab.page.locator("[data-diagram]")).to_have_count(0)
    call.say("```\n")
    picture = tab.page.locator("[data-diagram] img")
    expect(picture).to_be_visible()
    expect(source).to_be_hidden()
    assert 100 < picture.evaluate("it => it.naturalWidth") < 600

    with tab.page.expect_response("**/diagrams/") as refused:
        call.say("\nAnd\n\n```mermaid\ngraph LR\n  A[oops -->\n```\n\nDone").finish()
    assert refused.value.status == 204
    tab.ends("complete")
    expect(tab.text.locator("pre").last).to_be_visible()
    expect(picture).to_have_count(1)
    fresh = open_tab(tab.page.url)
    expect(fresh.page.locator("[data-diagram] img")).to_be_visible()
    assert fresh.text.inner_html() == tab.text.inner_html()

    tab.button("Source").click()
    expect(source).to_be_visible()
    expect(picture).to_be_hidden()


def test_a_diagram_that_the_server_failed_at_is_asked_for_again(tab, server):
    path = chat("Hi", "```mermaid\ngraph LR\n A --> B\n```").get_absolute_url()
    tab.page.route("**/diagrams/", lambda route: route.fulfill(status=502), times=1)
    with tab.page.expect_response("**/diagrams/"):
        tab.page.goto(server.url + path)
    tab.refreshed()
    expect(tab.page.locator("[data-diagram] img")).to_be_visible()
