"""What the schema box takes, and what it says when it refuses."""

import json

import pytest
from django.core.exceptions import ValidationError

from chatapp.chat.models import Conversation
from chatapp.web.pasted_schemas import validate_schema
from chatapp.web.presets import SCHEMAS
from tests.support.client import Page
from tests.support.history import chat

TEXT = {"type": "string"}
PERSON = {"type": "object", "properties": {"name": TEXT}}


def refusal(value):
    try:
        validate_schema(json.dumps(value))
    except ValidationError as error:
        return error.message
    return None


@pytest.mark.parametrize(
    "example",
    [
        {"name": "Ada", "age": 36},
        {"name": "string", "tags": ["string"]},
        {"title": "Dune", "description": "A novel"},
        {"title": "Dune", "type": "book", "year": 1965},
        {"name": "Vase", "type": "object"},
        {"title": "Report", "format": "pdf", "default": True},
        {"city": "Oslo", "minimum": -3, "maximum": 4},
        {"dish": "Bread", "required": ["flour"]},
        {"items": [{"sku": "a", "type": "toy"}], "total": 2},
        {"title": "Order", "items": {"apples": 3}},
        {"type": "Feature", "properties": {"name": "Oslo"}, "geometry": None},
        {"$schema": "https://example.com/package.json", "name": "app"},
        {"name": TEXT, "age": {"type": "integer"}},
        [{"name": "Ada"}],
    ],
    ids=json.dumps,
)
def test_an_example_is_called_one(example):
    assert refusal(example).startswith("This looks like an example of an answer")


def test_what_may_be_an_example_or_a_slip_is_told_both():
    message = refusal({"title": "Dune", "type": "book"})
    assert "$.type: 'book'" in message
    assert "not an example value" in message
    assert "example" not in refusal(PERSON | {"type": "objcet", "name": "person"})


@pytest.mark.parametrize(
    ("wrapper", "key"),
    [
        ({"name": "person", "strict": True, "schema": PERSON}, "schema"),
        ({"type": "json_schema", "json_schema": {"schema": PERSON}}, "schema"),
        ({"response_format": {"json_schema": {"schema": PERSON}}}, "schema"),
        ({"format": {"type": "json_schema", "schema": PERSON}}, "schema"),
        ({"type": "function", "function": {"parameters": PERSON}}, "parameters"),
        ({"name": "a", "description": "b", "input_schema": PERSON}, "input_schema"),
        ([{"name": "a", "inputSchema": PERSON}], "inputSchema"),
    ],
)
def test_a_wrapper_is_told_which_part_to_paste(wrapper, key):
    assert refusal(wrapper) == f'Paste only what is under "{key}".'


@pytest.mark.parametrize(
    "schema",
    [
        {},
        {"type": "object"},
        {"enum": ["yes", "no"]},
        {"type": ["string", "null"], "nullable": True, "x-order": 1},
        {"type": "string", "maxLength": 9, "ui:widget": "textarea"},
        PERSON | {"name": "person", "version": 2, "author": "me", "tags": []},
        {"properties": {"schema": PERSON, "parameters": PERSON}},
        {"properties": {"name": {"description": "In full"}}},
        {"$ref": "#/components/a", "components": {"a": PERSON}},
        {"id": "pet", "anyOf": [PERSON, TEXT]},
    ],
    ids=json.dumps,
)
def test_a_real_schema_passes_with_any_vendors_keywords(schema):
    assert refusal(schema) is None


def test_a_preset_and_a_pasted_schema_are_refused_and_both_kept(alice):
    page = alice.send("Draft", preset="tasks", schema=json.dumps(PERSON))
    assert (page.status, page.draft) == (400, "Draft")
    assert "Clear one of them" in page.error
    assert json.loads(page.html.select_one("[name=schema]").text) == PERSON
    assert page.html.select_one("[name=preset] [selected]")["value"] == "tasks"
    assert not Conversation.objects.exists()


def test_in_chat_options_a_preset_replaces_only_a_schema_that_was_not_edited(alice):
    url = f"{chat('Hi', 'Hello').get_absolute_url()}options/"

    def save(schema, **fields):
        data = {"title": "Hi", "schema": schema.replace("\n", "\r\n"), **fields}
        status = Page(alice.http.post(url, data=data)).status
        return status, Conversation.objects.get().schema

    own = json.dumps(PERSON, indent=2)
    assert save(f"\ufeff{own}") == (200, own)
    assert "It replaces the current one." in alice.open(url).html.text
    assert save(json.dumps(TEXT), preset="tasks") == (400, own)
    assert save(own, preset="tasks") == (200, SCHEMAS["tasks"])

    example = '{"name": "Ada"}'  # as 0.1.0 would store
    Conversation.objects.update(schema=example)
    assert save(example, pinned="1") == (200, example)
