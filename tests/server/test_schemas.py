import json

import pytest

from chatapp.web.presets import SCHEMAS
from streaming.structured.validation import problem_with_schema
from tests.support.client import Client, cookies_for

AGE = {"type": "integer", "minimum": 0}
SCHEMA = {"type": "object", "properties": {"age": AGE, "minimum": {"type": "string"}}}


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_presets_are_usable(name):
    assert problem_with_schema(SCHEMAS[name]) == ""


def test_each_provider_gets_the_schema_in_its_own_form(start_server, model):
    alice = Client(
        start_server(CHAT_ANTHROPIC_BASE_URL=model.url).url, cookies_for("alice")
    )
    alice.send("Hi", schema=f"```json\n{json.dumps(SCHEMA)}\n```")
    call = model.next_call()
    assert call.body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert json.dumps(SCHEMA) in call.system

    alice.send("Hi", schema=json.dumps(SCHEMA), model="anthropic:alpha")
    assert model.next_call().body["output_config"]["format"]["schema"] == {
        "type": "object",
        "properties": {"age": {"type": "integer"}, "minimum": {"type": "string"}},
        "additionalProperties": False,
    }

    prices = {"type": "object", "additionalProperties": {"type": "number"}}
    alice.send("Hi", schema=json.dumps(prices), model="anthropic:alpha")
    body = model.next_call().body
    assert ("output_config" in body, json.dumps(prices) in body["system"]) == (
        False,
        True,
    )


def test_a_bad_schema_is_refused_and_nothing_typed_is_lost(alice):
    refused = alice.send("Draft", schema='{"type": "text"}')
    assert (refused.status, refused.draft, "$.type" in refused.error) == (
        400,
        "Draft",
        True,
    )
    assert refused.html.select_one("[name=schema]").text.strip() == '{"type": "text"}'
    wrapped = json.dumps({"name": "person", "strict": True, "schema": SCHEMA})
    assert "Paste only" in alice.send("Draft", schema=wrapped).error


def test_only_a_whole_value_that_fits_is_a_result(server, alice, model):
    for text, word, reason, status in [
        ('{"age": -1}', "stop", "invalid_output", 404),
        ('{"age": 1', "stop", "invalid_output", 404),
        ('{"age": 1}', "length", "length", 404),
        ('<think>Hm</think>```json\n{"age": 1}\n```', "stop", None, 200),
    ]:
        page = alice.send("Hi", schema=json.dumps(SCHEMA))
        model.next_call().say(text).finish(word)
        assert alice.ended(page).answer.reason == reason
        url = f"/answers/{page.answer.id}/result"
        assert alice.http.get(f"{url}.json").status_code == status
    assert alice.http.get(f"{url}.json").text == '{"age": 1}\n'
    assert alice.http.get(f"{url}.csv").status_code == 404
    assert Client(server.url, cookies_for("bob")).open(f"{url}.json").status == 404


@pytest.mark.settings(CHAT_DOUBLE_ESCAPED_MODELS="beta")
def test_unescaping_is_for_the_named_models_only(alice, model):
    for name, text in [("alpha", r"a\nb"), ("beta", "a\nb")]:
        page = alice.send("Hi", model=f"openai:{name}")
        model.next_call().say("a\\", "nb").finish()
        assert alice.ended(page).answer.text == text
