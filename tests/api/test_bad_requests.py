"""What is refused, and that nothing is stored or asked for it."""

import base64
import json
import socket

import pytest

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.chat.models import Conversation
from tests.support.api import CHAT_TOOLS, HELLO, RESPONSES_TOOLS
from tests.support.databases import on_both_databases
from tests.support.files import picture

CALL = {"id": "a", "function": {"name": "weather", "arguments": "{}"}}


def showing(*urls):
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"messages": [{"role": "user", "content": parts}]}


def inline(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


CHAT = [
    ({"n": 2}, "n"),
    ({"logprobs": True}, "logprobs"),
    ({"modalities": ["text", "audio"]}, "modalities"),
    ({"functions": [{"name": "f"}]}, "functions"),
    ({"web_search_options": {}}, "web_search_options"),
    ({"model": None}, "model"),
    ({"temperature": "warm"}, "temperature"),
    ({"max_tokens": 0}, "max_tokens"),
    ({"messages": []}, "messages"),
    ({"messages": "Hello"}, "messages"),
    ({"messages": [{"role": "robot"}]}, "messages[0].role"),
    ({"messages": [{"role": "user", "content": 5}]}, "messages[0].content"),
    ({"messages": HELLO * (limits.API_MESSAGES + 1)}, "messages"),
    (
        {"messages": [{"role": "user", "content": "x" * (limits.API_TEXT_CHARS + 1)}]},
        "messages",
    ),
    ({"messages": [{"role": "tool", "tool_call_id": "a", "content": "x"}]}, "messages"),
    ({"messages": [{"role": "assistant", "tool_calls": [CALL]}, *HELLO]}, "messages"),
    (
        {"messages": [{"role": "user", "content": [{"type": "file"}]}]},
        "messages[0].content[0].type",
    ),
    ({"tool_choice": "required"}, "tool_choice"),
    ({"tools": CHAT_TOOLS, "tool_choice": {"type": "allowed_tools"}}, "tool_choice"),
    ({"tools": [{"type": "function", "function": {}}]}, "tools[0].function.name"),
    ({"tools": [{"type": "custom"}, *RESPONSES_TOOLS]}, "tools[1].function"),
    ({"response_format": {"type": "json_schema"}}, "response_format"),
    (showing("https://example.org/a.png"), "messages[0].content[0].image_url"),
    (showing(*["data:,"] * (limits.API_IMAGES + 1)), "messages"),
    (showing(inline(picture())) | {"model": "beta"}, "messages"),
    (showing(inline(picture()), inline(b"plain words")), None),
    (showing("data:image/png;base64,é"), None),
]
RESPONSES = [
    ({"input": None}, "input"),
    ({"input": []}, "input"),
    ({"input": [{"role": "user"}]}, "input[0].content"),
    ({"input": [{"type": "item_reference", "id": "x"}]}, "input[0].type"),
    ({"conversation": "conv_1"}, "conversation"),
    ({"truncation": "auto"}, "truncation"),
    ({"include": ["message.output_text.logprobs"]}, "include"),
    ({"tools": [5]}, "tools[0]"),
    ({"tools": [{"type": "web_search"}, *CHAT_TOOLS]}, "tools[1].name"),
    ({"text": {"format": {"type": "json_schema"}}}, "text.format"),
]


@pytest.mark.settings(CHAT_TEXT_ONLY_MODELS="beta")
def test_a_request_is_refused_by_the_name_of_its_fault(api, model):
    for path, usual, cases in (
        ("/chat/completions", {"messages": HELLO}, CHAT),
        ("/responses", {"input": "Hello"}, RESPONSES),
    ):
        for changes, param in cases:
            response = api.post(path, json={"model": "alpha", **usual, **changes})
            error = response.json()["error"]
            assert (response.status_code, error["param"]) == (400, param), error
            assert error["type"] == "invalid_request_error"
            assert response.headers["X-Should-Retry"] == "false"
    assert not model.calls
    assert (Conversation.objects.count(), Attachment.objects.count()) == (0, 0)


def test_what_is_no_request_gets_an_error_of_the_same_shape(api):
    for body in (
        b"",
        b"{",
        b"[]",
        b"\xff",
        b'{"a": NaN}',
        b'{"a": 1e999}',
        b"[" * 10**5,
    ):
        response = api.post("/chat/completions", content=body)
        assert (response.status_code, response.json()["error"]["param"]) == (400, None)
    for method, path, status in [
        ("GET", "/chat/completions", 405),
        ("POST", "/embeddings", 404),
        ("GET", "/responses/resp_%00", 404),
        ("GET", "/models/gamma", 404),
    ]:
        response = api.request(method, path)
        assert (response.status_code, list(response.json())) == (status, ["error"])
    assert api.put("/responses/resp_1").headers["Allow"] == "GET, DELETE"


@on_both_databases
def test_text_that_no_database_takes_is_mended(api, model):
    body = {"model": "alpha", "input": "a\0b \ud83d", "metadata": {"\0": "\udc00"}}
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    content = json.dumps(body | {"background": True})
    assert api.post("/responses", content=content, headers=as_curl_sends_it).is_success
    assert model.next_call().turns == [("user", "a\ufffdb \ufffd")]


@pytest.mark.process
def test_a_request_may_be_larger_than_a_form_but_has_a_limit(server, api, model):
    body = {"model": "alpha", "input": "Hi", "background": True}
    assert api.post(
        "/responses", json=body | {"x": "y" * limits.REQUEST_BYTES}
    ).is_success

    with socket.create_connection(("127.0.0.1", server.port)) as line:
        size = limits.API_REQUEST_BYTES + 1
        line.sendall(
            b"POST /v1/responses HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % size
        )
        head, _, body = line.recv(4096).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 413")
    assert json.loads(body)["error"]["code"] == "request_too_large"
