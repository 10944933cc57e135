"""Real providers' newer streams, from the socket to the page."""

import json
import re

import pytest
from playwright.sync_api import expect

INCOMPLETE = {
    "responses-openai-failed-quota": "quota_exhausted",
    "responses-openai-incomplete-in-tool-call": "length",
}


def last_words(markdown):
    """Letters alone, of the last stretch that has no link, so that markup is moot."""
    line = re.sub(r"\]\(.*", "", markdown.strip().rpartition("\n")[2])
    return letters(line)[-30:]


def letters(text):
    return "".join(filter(str.isalpha, text))


@pytest.mark.parametrize(
    ("protocol", "count"), [("responses", 8), ("anthropic", 2), ("openai", 1)]
)
def test_every_recording_plays_through_to_the_page(
    serve, open_tab, model, shared_data, protocol, count
):
    settings = {
        "responses": {"CHAT_OPENAI_API": "responses"},
        "anthropic": {"CHAT_ANTHROPIC_BASE_URL": model.url},
    }
    server = serve(**settings.get(protocol, {}))
    tab = open_tab(server.url)
    paths = sorted(shared_data.glob(f"recordings-responses/{protocol}-*.sse"))
    assert len(paths) == count
    for path in paths:
        expected = json.loads(path.with_suffix(".json").read_bytes())
        tab.page.goto(server.url)
        if protocol == "anthropic":
            tab.model.select_option("anthropic:alpha")
        tab.send(path.stem)
        model.next_call().raw(path.read_bytes()).close()

        calls = [call["name"] for call in expected["tool_calls"]]
        if reason := INCOMPLETE.get(path.stem):
            tab.ends("interrupted", reason)
        else:
            if calls:
                model.next_call().say("Sorry").finish()
                tab.shows("Sorry")
            tab.ends("complete")
        first = tab.answers.first
        expect(first.locator("[data-part=tool-call] > p > code")).to_have_text(calls)
        for part in ("text", "reasoning"):
            shown = "".join(first.locator(f"[data-part={part}]").all_text_contents())
            assert bool(shown) == bool(expected[part]), (path.stem, part)
            assert last_words(expected[part]) in letters(shown), (path.stem, part)
