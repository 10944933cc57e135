import csv
import io
import json
import select
import socket
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from streaming import limits
from streaming.children.pool import Pool
from streaming.structured import validation
from streaming.structured.parsing import parse
from streaming.structured.tables import as_csv, main_table
from streaming.structured.validation import problem_with_schema, problem_with_value
from streaming.structured.view import JsonView
from tests.support.waiting import run


def readable(view):
    html = BeautifulSoup(view.html, "html.parser")
    return html.div.get_text("|") if html.details else None


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('{"name": "Ad', "name|Ad"),
        ('{"name": "a\\', "name|a"),
        ('{"name": "a\\ud83d\\ude', "name|a"),
        ('{"name": "a\\ud83d\\ude00\\n\\\\n', "name|a😀\n\\n"),
        ('{"price": 1.10, "ok": tr', "price|1.10"),
        ('Here it is:\n```json\n{"a": null}\n```\nDone.', "a|null"),
        ('{"a": "```"}', "a|```"),
        ('[{"a": 1}, {"b": "<b>"}]', "a|b|1|<b>"),
        ('{"a": 1, oops, "b": 2}', "a|1"),
        ("I cannot do that.", None),
    ],
)
def test_a_prefix_shows_its_fields_or_keeps_the_last_view(text, shown):
    view = JsonView().extend(text)
    assert readable(view) == readable(view.end(False)) == shown
    assert BeautifulSoup(view.html, "html.parser").pre.text == text


def test_characters_that_hide_or_reorder_text_are_spelt_out():
    for text in ('["\u202e01\U000e0068"]', r'["\u202e01\udb40\udc68"]'):
        assert readable(JsonView().extend(text)) == r"\u202e01\udb40\udc68"


def test_the_view_depends_on_the_text_and_not_on_its_chunks():
    rows = [{"n": n, "words": f'第{n}行 "😀"\n', "tags": [[n], {}]} for n in range(12)]
    text = f"```json\n{json.dumps({'rows': rows})[:-60]} oops" + " x" * 50
    for size in (1, 7, 100):
        view = JsonView()
        for at in range(0, len(text), size):
            view = view.extend(text[at : at + size])
            if at % 35 == 0:
                assert view.html == JsonView().extend(text[: at + size]).html
    assert "第9行" in readable(view)


@pytest.mark.parametrize(
    "text",
    ["[" * 5000, "9" * 5000, "1e999999999999999999999", "[1e99999999]", '"\\u0000"'],
    ids=range(5),
)
def test_no_text_raises(text):
    assert JsonView().extend(text).end(True).html.count("<pre") == 1


def test_no_cell_can_be_taken_for_a_formula():
    words = ["=1+1", " @SUM(A1)", "+1", "-x", "\tx", 'a,"b"\nc']
    text = json.dumps({"n": 1, "rows": [{"=h": w, "n": -1.5} for w in words] + [{}]})
    assert list(csv.reader(io.StringIO(as_csv(main_table(parse(text)))))) == [
        ["'=h", "n"],
        *([f"'{word}", "-1.5"] for word in words[:-1]),
        [words[-1], "-1.5"],
        ["", ""],
    ]


@pytest.mark.parametrize(
    ("schema", "place"),
    [
        ('{"type": "object",\n}', "line 2"),
        ('{"properties": {"a": {"type": "text"}}}', "$.properties.a.type"),
        ('{"items": {"pattern": "("}}', "$.items.pattern"),
        ('{"anyOf": [{"$ref": "#/$defs/none"}]}', "$.anyOf[0]"),
        ('{"$ref": "#"}', "refers to itself"),
        ('{"$ref": "file:///schema.json"}', "not inside this schema"),
    ],
)
def test_a_bad_schema_is_refused_with_the_place(schema, place):
    assert place in problem_with_schema(schema)


def test_a_value_is_checked_through_local_references():
    item = {"properties": {"price": {"type": "number", "multipleOf": 0.01}}}
    schema = json.dumps({"$defs": {"it": item}, "items": {"$ref": "#/$defs/it"}})
    assert problem_with_schema(schema) == ""
    assert run(problem_with_value(schema, '```\n[{"price": 19.99}]\n```')) == ""
    assert run(problem_with_value(schema, '[{}, {"price": "x"}]')) == (
        "$[1].price: 'x' is not of type 'number'"
    )
    assert "not a multiple" in run(problem_with_value(schema, '[{"price": 0.015}]'))
    for text in ("[{}", "[] []", "[NaN]", ""):
        assert run(problem_with_value(schema, text)).startswith("JSON: ")


def test_a_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as bait:
        url = f"http://127.0.0.1:{bait.getsockname()[1]}/schema.json"
        schema = json.dumps({"$ref": url})
        assert problem_with_schema(schema)
        assert run(problem_with_value(schema, "1"))
        assert select.select([bait], [], [], 0)[0] == []


@pytest.mark.parametrize(
    "schema", ['{"pattern": "^(a+)+$"}', '{"$ref": "#"}'], ids=["pattern", "loop"]
)
def test_no_schema_runs_for_ever(monkeypatch, schema):
    hasty = Pool("test", replace(validation.BOUNDS, seconds=1))
    monkeypatch.setattr(validation, "_pool", hasty)
    value = json.dumps("a" * 60 + "!")
    assert "could not be applied" in run(problem_with_value(schema, value))


def test_a_check_that_takes_too_much_memory_fails_alone(monkeypatch):
    small = Pool("test", replace(validation.BOUNDS, megabytes=100))
    monkeypatch.setattr(validation, "_pool", small)
    schema = {"$defs": {"0": {"type": "null"}}, "$ref": "#/$defs/12"}
    for level in range(12):  # 4,096 errors, and each quotes the value
        schema["$defs"][str(level + 1)] = {"anyOf": [{"$ref": f"#/$defs/{level}"}] * 2}
    problem = run(problem_with_value(json.dumps(schema), json.dumps("a" * 100_000)))
    assert "could not be applied" in problem
    assert run(problem_with_value(json.dumps(schema), "null")) == ""


@pytest.mark.parametrize(
    "number",
    ["0.12345678901234567890123", "1.10", "0.0000001", "1e5", "-2.5E-400", "9" * 40],
)
def test_a_number_stays_as_it_was_written(number):
    nested = f'{{"名": [{number}, true, null, "1.0"], "b": {{}}}}'
    table = main_table(parse(f'[{{"plain": {number}, "nested": {nested}}}]'))
    assert list(csv.reader(io.StringIO(as_csv(table))))[1] == [number, nested]

    assert readable(JsonView().extend(f"[{number}]").end(True)) == number
    too_deep = '{"a":' * limits.JSON_DEPTH + nested + "}" * limits.JSON_DEPTH
    assert readable(JsonView().extend(too_deep).end(True)).endswith(f"a|{nested}")

    problem = run(problem_with_value('{"type": "string"}', number))
    assert problem == f"$: {number} is not of type 'string'"
