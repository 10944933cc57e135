"""A provider's own search, and the pictures that a model makes."""

import base64
import io
import json
import os
from decimal import Decimal

import pytest
from PIL import Image

from chatapp.attachments.models import Attachment
from chatapp.catalog.models import Provider, SearchEngine
from chatapp.catalog.searching import provider_search_price
from chatapp.spending.models import UsageRecord
from streaming import limits
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.waiting import until

A = "https://a.example/"
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search"}
FOUND = {
    "type": "web_search_tool_result",
    "tool_use_id": "s1",
    "content": [{"type": "web_search_result", "url": A, "encrypted_content": "E"}],
}


@pytest.fixture
def ask(server, alice, model):
    """Asks with Search on, in a protocol, of a provider that is said to search."""

    def send(protocol, tools="search", **row):
        url = model.url if protocol == "anthropic" else f"{model.url}/v1"
        fields = {"protocol": protocol, "base_url": url, "searches": True} | row
        Provider.objects.update_or_create(name="hosted", defaults=fields)
        return alice.send("Hi", model="hosted:alpha", tools=tools), model.next_call()

    return send


def search(call):
    call.event("content_block_start", index=7, content_block=SEARCH | {"input": {}})
    for piece in ('{"query": "gr', 'een tea"}'):
        delta = {"type": "input_json_delta", "partial_json": piece}
        call.event("content_block_delta", index=7, delta=delta)
    return call.event("content_block_stop", index=7)


def cost_of(searches):
    return until(lambda: UsageRecord.objects.filter(searches=searches).first()).cost


@pytest.mark.parametrize(
    ("url", "protocol", "said", "price"),
    [
        ("https://api.openai.com/v1", "openai", None, 10),
        ("https://api.openai.com/v1", "chat", None, None),
        ("https://api.openai.com/v1", "responses", False, None),
        ("https://api.anthropic.com", "anthropic", None, 10),
        ("https://openrouter.ai/api/v1", "openai", None, 7),
        ("https://gateway.example/v1", "responses", None, None),
        ("https://gateway.example/v1", "responses", True, 10),
    ],
)
def test_which_providers_search(url, protocol, said, price):
    row = Provider(name="p", base_url=url, protocol=protocol, searches=said)
    assert provider_search_price(row) == price


def test_each_protocol_is_asked_for_a_bounded_search(ask):
    assert ask("anthropic")[1].body["tools"] == [
        {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}
    ]
    body = ask("responses")[1].body
    assert (body["tools"], body["max_tool_calls"]) == ([{"type": "web_search"}], 5)
    assert ask("chat")[1].body["tools"] == [
        {"type": "openrouter:web_search", "parameters": {"max_uses": 5}}
    ]
    assert "tools" not in ask("chat", tools=[])[1].body


def test_ours_is_used_where_the_providers_is_off_refused_or_unwanted(ask, model):
    def names(call):
        return [tool.get("name") for tool in call.body["tools"]]

    SearchEngine.objects.create(url=model.url)
    ours = ["web_search", "read_page"]
    assert names(ask("responses", searches=False)[1]) == ours
    assert names(ask("responses", tools="web_search")[1]) == ours
    refusal = {"error": {"message": "Tool 'web_search' is not supported with alpha."}}
    ask("responses")[1].refuse(400, json.dumps(refusal))
    assert names(model.next_call()) == ours


def test_a_refused_search_with_none_to_stand_in_is_told_each_time(ask, alice, model):
    page, call = ask("anthropic")
    call.refuse(400, json.dumps({"error": {"message": "web search is not enabled"}}))
    for _ in range(2):
        call = model.next_call()
        assert "tools" not in call.body
        call.say("No").finish()
        page = alice.ended(page)
        assert "could not search" in page.answer.article.text
        page = alice.retry(page)


@on_both_databases
def test_a_paused_turn_goes_on_in_the_same_answer_and_is_paid_for(ask, alice, model):
    def finish(call, word):
        usage = {"input_tokens": 7, "server_tool_use": {"web_search_requests": 1}}
        call.event("message_delta", delta={"stop_reason": word}, usage=usage)
        call.event("message_stop").close()

    page, call = ask("anthropic")
    finish(search(call.say("Let me look.")), "pause_turn")
    model.next_call().refuse(529)
    call = model.next_call()
    assert call.turns == [
        ("user", "Hi"),
        (
            "assistant",
            [
                {"type": "text", "text": "Let me look."},
                SEARCH | {"input": {"query": "green tea"}},
            ],
        ),
    ]
    call.event("content_block_start", index=0, content_block=FOUND)
    citation = {"type": "citations_delta", "citation": {"url": A, "title": "Tea"}}
    call.event("content_block_delta", index=1, delta=citation).say("It is hot.")
    finish(call.event("content_block_stop", index=1), "end_turn")

    (answer,) = alice.ended(page).answers
    assert answer.status == "complete"
    assert "green tea" in answer.article.select_one("[data-part=search]").text
    assert answer.article.select_one("a[data-source='1']")["href"] == A
    assert cost_of(searches=2) == Decimal("0.02")
    copied = alice.http.get(f"/messages/{answer.id}/source/").text
    assert copied.startswith("Let me look.\n\nIt is hot.[1]\n\nSources:")
    exported = alice.http.get("/export/").json()["conversations"][0]["messages"][-1]
    assert exported["parts"][-1] == {
        "kind": "source",
        "text": "",
        "number": 1,
        "url": A,
        "title": "Tea",
        "at": 22,
    }


def test_a_turn_that_pauses_for_ever_is_kept_as_incomplete(ask, alice, model):
    page, call = ask("anthropic")
    for _ in range(limits.PAUSES):
        search(call).finish("pause_turn")
        call = model.next_call()
    search(call).finish("pause_turn")
    assert alice.ended(page).answer.reason == "upstream_closed"
    assert len(call.turns[-1][1]) == limits.PAUSES


def test_a_stopped_answer_pays_for_its_searches_at_the_admins_price(ask, alice):
    page, call = ask("anthropic", search_price=30)
    search(call).say("So")
    alice.stop(alice.showing(page, "So"))
    assert cost_of(searches=1) == Decimal("0.03")


def test_a_search_goes_back_with_the_round_that_also_calls_a_tool(ask, model):
    _, call = ask("anthropic", tools=["search", "calculator"])
    search(call).event("content_block_start", index=8, content_block=FOUND)
    call.use("calculator", {"expression": "1+1"}).finish("tool_use")
    kinds = [block["type"] for block in model.next_call().turns[1][1]]
    assert kinds == ["server_tool_use", "web_search_tool_result", "tool_use"]


@on_both_databases
def test_a_picture_is_kept_as_an_upload_is_and_goes_with_its_chat(ask, alice, model):
    noise = Image.frombytes("RGB", (1200, 1200), os.urandom(3 * 1200 * 1200))
    noise.save(png := io.BytesIO(), "PNG")
    page, call = ask("responses", tools=[])
    for index, data in enumerate([png.getvalue(), b"<svg onload='a()'/>"], 5):
        item = {
            "type": "image_generation_call",
            "result": base64.b64encode(data).decode(),
        }
        call.event("response.output_item.done", output_index=index, item=item)
    call.finish()

    page = alice.ended(page)
    assert page.answer.status == "complete"
    assert "a picture that could not be read" in page.answer.article.text
    url = page.answer.article.select_one("[data-part=picture] img")["src"]
    assert alice.http.get(url).content.startswith(b"\xff\xd8")
    assert Client(alice.http.base_url, cookies_for("bob")).open(url).status == 404

    alice.send("Thanks", page, model="hosted:alpha")
    assert "I made a picture" in model.next_call().turns[1][1]
    alice.http.post(f"{page.path}delete/")
    assert not Attachment.objects.exists()
