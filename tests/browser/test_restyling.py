"""A frame restyles what it has changed, however much is on the page already."""

import json

import pytest

from tests.support.history import long_chat

SO_FAR = "A line of the answer.\n\n" * 100
CITED = {"url": "https://a.example/", "title": "On tea", "end_index": 1}


def in_a_new_chat(server, open_tab, model):
    tab = open_tab(server.url)
    tab.send("Hi")
    return tab, model.next_call()


def in_a_long_chat(server, open_tab, model):
    tab = open_tab(server.url + long_chat(40).get_absolute_url())
    tab.send("Hi")
    return tab, model.next_call()


def after_a_tool(server, open_tab, model):
    tab = open_tab(server.url)
    tab.switch_on("Calculator")
    tab.send("Hi")
    model.next_call().use("calculator", '{"expression": "1 + 1"}').finish("tool_calls")
    return tab, model.next_call()


def with_a_source(server, open_tab, model):
    tab, call = in_a_new_chat(server, open_tab, model)
    notes = [{"type": "url_citation", "url_citation": CITED}]
    call.say("Tea.\n\n").data(choices=[{"delta": {"annotations": notes}}])
    return tab, call


def shows(tab, words):
    tab.page.wait_for_function(
        "it => document.body.textContent.includes(it)", arg=words
    )
    tab.settle()


@pytest.mark.parametrize(
    "begin", [in_a_new_chat, in_a_long_chat, after_a_tool, with_a_source]
)
def test_a_new_list_restyles_few_elements(server, open_tab, model, begin):
    tab, call = begin(server, open_tab, model)
    call.say(f"{SO_FAR}So far.\n\n")
    shows(tab, "So far.")

    browser = tab.page.context.browser
    browser.start_tracing(page=tab.page, categories=["devtools.timeline"])
    try:
        call.say("- One\n- **Two**\n\nThe end.\n\n")
        shows(tab, "The end.")
    finally:
        events = json.loads(browser.stop_tracing())["traceEvents"]
    counts = [
        e["args"]["elementCount"] for e in events if e["name"] == "UpdateLayoutTree"
    ]
    assert 0 < max(counts) < 50
