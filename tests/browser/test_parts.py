"""Reasoning, JSON and tool calls as they form on the page."""

import json
import re

import pytest
from playwright.sync_api import expect

from chatapp.chat.models import Message
from tests.support.client import Client, cookies_for
from tests.support.notes import TOOLS, over_both_transports
from tests.support.waiting import until


def set_up(tab, section):
    tab.button("Chat options").click()
    tab.page.locator("summary", has_text=section).click()


def test_reasoning_shows_its_duration_and_stays_out_of_search(tab, alice, model):
    tab.send("Hi")
    call, panel = model.next_call(), tab.answer.locator("summary")
    call.think("Pondering, ")
    panel.click()
    tab.until(
        lambda: call.think("more, ") and re.search("[3-9]|\\d\\d", panel.inner_text())
    )
    call.say("Hello").finish()
    tab.ends("complete")
    expect(tab.answer.locator("[data-part=reasoning]")).to_be_visible()
    label = panel.inner_text()
    tab.page.reload()
    expect(panel).to_have_text(label)
    hits = [
        alice.open(f"/search/?q={q}").html.select(".hit") for q in ("hello", "ponder")
    ]
    assert list(map(len, hits)) == [1, 0]


def test_fields_fill_a_table_that_can_be_downloaded(tab, model):
    set_up(tab, "Answers as JSON")
    tab.page.get_by_label("A ready-made schema").select_option("Tasks")
    tab.button("Done").click()
    tab.send("Plan")
    call = model.next_call().say('```json\n{"tasks": [{"task": "<b>买')
    cells = tab.answer.get_by_role("cell")
    expect(cells).to_have_text(["<b>买"])
    tab.answer.get_by_text("JSON", exact=True).click()
    call.say('菜", "owner": "=Ada", "due": "today"}]}\n```').finish()
    expect(cells).to_have_text(["<b>买菜", "=Ada", "today"])
    expect(tab.answer.locator("pre")).to_be_visible()

    with tab.page.expect_download() as download:
        tab.link("CSV").click()
    rows = download.value.path().read_text("utf-8-sig").splitlines()
    assert rows == ["task,owner,due", "<b>买菜,'=Ada,today"]


def test_an_answer_that_fails_its_schema_is_kept_and_names_the_field(tab, model):
    set_up(tab, "Answers as JSON")
    schema = {"properties": {"age": {"type": "integer"}}}
    tab.page.get_by_label("your own JSON Schema").fill(json.dumps(schema))
    tab.button("Done").click()
    tab.send("Who?")
    model.next_call().say('{"age": "old"}').finish()
    tab.ends("interrupted", "invalid_output")
    expect(tab.answer.get_by_role("definition")).to_have_text("old")
    expect(tab.answer).to_contain_text("$.age: 'old' is not of type 'integer'")
    expect(tab.button("Continue")).to_be_hidden()
    expect(tab.link("JSON")).to_have_count(0)


@over_both_transports
def test_a_call_is_previewed_and_its_approval_survives_a_restart(
    serve, open_tab, model, notes
):
    server = serve(CHAT_MCP_CONFIG=notes.config)
    tab = open_tab(server.url)
    tab.switch_on("notes")
    tab.send("Note it")
    call = model.next_call().use("notes__write", '{"text": "<img src=x> mi')
    card = tab.page.locator("[data-part=tool-call]")
    expect(card.get_by_role("definition")).to_have_text("<img src=x> mi")
    assert "Preparing to call" in card.aria_snapshot()
    call.use(None, 'lk"}').finish("tool_calls")
    expect(tab.button("Allow")).to_be_visible()

    server.kill()
    server.start()
    tab.page.reload()
    tab.button("Allow").dblclick()
    call = model.next_call().say("Noted, ")
    tab.shows("Noted,")
    card.get_by_text("Result").click()
    call.finish()
    tab.ends("complete")
    expect(card.get_by_text("Wrote <img src=x> milk")).to_be_visible()
    assert (notes.written, card.locator("img").count()) == (["<img src=x> milk"], 0)


def test_deciding_on_one_call_moves_no_other_under_the_pointer(
    serve, open_tab, model, notes
):
    server = serve(CHAT_MCP_CONFIG=notes.config)
    alice = Client(server.url, cookies_for("alice"))
    page, call = alice.send("Hi", tools=TOOLS), model.next_call()
    for index in range(8):
        call.use("notes__write", {"text": "x"}, index)
    call.finish()
    tab = open_tab(server.url + alice.ended(page).path)
    tab.button("Allow").first.scroll_into_view_if_needed()
    top = tab.scroller.evaluate("e => e.scrollTop")
    tab.button("Allow").first.click()
    expect(tab.button("Allow")).to_have_count(7)
    assert tab.scroller.evaluate("e => e.scrollTop") == top

    tab.button("Allow").first.dispatch_event("click", {"detail": 2})
    tab.button("Deny").nth(1).click()
    expect(tab.answer).to_contain_text("You did not allow")
    expect(tab.button("Allow")).to_have_count(6)


def test_interleaved_calls_resume_exactly_from_every_cursor(tab, open_tab, model):
    tab.send("Hi")
    call, answer, late = model.next_call(), Message.objects.latest("id"), []
    for step in [
        lambda: call.think("Hm"),
        lambda: call.say("Two **calls"),
        lambda: call.use("a", '{"rows": [{"x": "\\'),
        lambda: call.use("b", '{"y": "\\ud8', 1),
        lambda: call.use(None, 'n"}, {"z": [1'),
        lambda: call.say(" and text"),
        lambda: call.use(None, '3d\\ude00"}', 1),
    ]:
        late.append(open_tab(tab.page.url))
        late[-1].set_hidden(True)
        tab.reaches(late[-1].cursor)
        assert tab.snapshot() == late[-1].snapshot()
        step()
        until(lambda: answer.chunks.count() > late[-1].cursor)
    call.finish("length")
    tab.ends("interrupted", "length")
    fresh = open_tab(tab.page.url).snapshot()
    for page in [tab, *late]:
        page.set_hidden(False)
        page.reaches(tab.cursor)
        assert page.snapshot() == fresh


def test_every_recorded_call_plays_through_to_the_page(
    serve, open_tab, model, shared_data
):
    server = serve(CHAT_ANTHROPIC_BASE_URL=model.url)
    tab, played = open_tab(server.url), 0
    for path in sorted((shared_data / "recordings").glob("*.sse")):
        made = json.loads(path.with_suffix(".json").read_bytes())["tool_calls"]
        if not made:
            continue
        tab.page.goto(server.url)
        protocol = path.stem.partition("-")[0]
        tab.page.get_by_label("Model", exact=True).select_option(f"{protocol}:alpha")
        tab.send("Hi")
        model.next_call().raw(path.read_bytes()).close()

        if "length" in path.stem:
            tab.ends("interrupted", "length")
        else:
            following = model.next_call()
            assert json.dumps(following.body).count("There is no tool") == len(made)
            following.say("Sorry").finish()
            expect(tab.answer).to_have_text(re.compile("Sorry"))
        cards = tab.page.locator("[data-part=tool-call]")
        expect(cards.locator("> p > code")).to_have_text([c["name"] for c in made])
        raw = cards.locator("[data-body] pre").all_text_contents()
        assert raw == [c["arguments"] for c in made if c["arguments"]], path.stem
        played += 1
    assert played == 10


@pytest.mark.browser(locale="zh-CN")
def test_why_an_answer_fails_its_schema_is_translated_with_no_reload(tab, model):
    tab.button("对话选项").click()
    tab.page.locator("summary", has_text="以 JSON 回答").click()
    tab.page.locator("[name=schema]").fill('{"type": "object", "required": ["age"]}')
    tab.page.keyboard.press("Escape")
    tab.send("Who?")
    model.next_call().say("{}").finish()
    expect(tab.page.locator("[data-part=problem]")).to_contain_text("缺少必填字段")
