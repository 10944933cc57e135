"""What we word ourselves reaches the reader translated, and the model in English."""

import json
import re
from collections import defaultdict

import pytest
from django.utils import translation

from chatapp.chat.models import Call
from chatapp.web.stored_wording import translate_problem, translate_result
from streaming.structured import checker
from streaming.structured.validation import problem_with_schema
from streaming.tools.wording import Failure, Omission
from tests.support.client import Client, cookies_for

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def assert_translated(english, translate):
    """Quoted values and numbers stay, and no English word does."""
    with translation.override("en"):
        assert translate(english) == english
    for language in ("zh-hans", "zh-hant"):
        with translation.override(language):
            chinese = translate(english)
        names = r"JSON|json|Schema|HTTP|MB|SearXNG|search\.formats"
        words = re.sub(rf"'.*?'|{names}|\\u\w+|true|false|null", "", chinese)
        assert not re.search("[A-Za-z]{2}", words), chinese
        for value in re.findall(r"'\w'|\d+", english):
            assert value in chinese


@pytest.mark.parametrize("template", [*Failure, *Omission], ids=lambda t: t.name)
def test_every_sentence_of_ours_in_a_result_is_translated(template):
    slots = defaultdict(lambda: "7", problem="$.a: 5 is not of type 'string'")
    assert_translated(
        template.format_map(slots),
        lambda text: translate_result(Call(result=text, is_error=True)),
    )


def test_a_tools_own_words_stay_as_they_are():
    with translation.override("zh-hans"):
        for text, is_error in [(Failure.TOOL_GONE, False), ("{a} is too long", True)]:
            assert translate_result(Call(result=text, is_error=is_error)) == text
        cut = Call(result="[1]\r\nmore\n[9 more characters were cut]")
        assert translate_result(cut) == "[1]\r\nmore\n[其余 9 个字符已截去]"


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        ({"required": ["a"], "type": ["object", "null"]}, [{}, 1, "it is too long"]),
        ({"dependentRequired": {"a": ["b"]}}, [{"a": 1}]),
        ({"enum": ["a", "b"]}, ["c", "c is not of type d", "{value}"]),
        ({"const": "a"}, ["b"]),
        ({"minimum": 1, "maximum": 5, "multipleOf": 2}, [0, 6, 3]),
        ({"exclusiveMinimum": 1, "exclusiveMaximum": 5}, [1, 5]),
        ({"minLength": 2, "maxLength": 3, "pattern": "a"}, ["a", "aaaa", "bb"]),
        ({"minItems": 1, "uniqueItems": True, "maxLength": 0}, [[], [1, 1], "a"]),
        ({"minProperties": 2, "maxProperties": 2}, [{}, dict.fromkeys("abc", 1)]),
        (
            {"contains": {"const": 1}, "minContains": 2, "maxContains": 2},
            [[], [1], [1, 1, 1]],
        ),
        ({"oneOf": [{"minimum": 1}, {"minimum": 2}]}, [0, 3]),
        ({"not": {}}, [1]),
        ({"properties": {"a": False}}, [{"a": 1}]),
        ({"additionalProperties": False}, [{"a": 1}, {"a": 1, "b": 2}]),
        ({"unevaluatedProperties": False}, [{"a": 1}, {"a": 1, "b": 2}]),
        (
            {"additionalProperties": False, "patternProperties": {"x": {}}},
            [{"a": 1}, {"a": 1, "b": 2}],
        ),
        ({"unevaluatedItems": False}, [[1], [1, 2]]),
        ({"prefixItems": [{}], "items": False}, [[1, 2]]),
        ({"prefixItems": [{}, {}], "items": False}, [[1, 2, 3]]),
        (DRAFT_7 | {"items": [{}], "additionalItems": False}, [[1, 2], [1, 2, 3]]),
    ],
)
def test_why_a_value_does_not_fit_is_translated(schema, values):
    for value in values:
        problem = checker.problem_with_value(schema, value)
        assert problem
        assert_translated(problem, translate_problem)


@pytest.mark.parametrize(
    "text",
    [
        *("", "{", "[", '"a', "x", "trux", '{"a" 1}', "[1 2]", '{"a": 1 "b"}'),
        *("{a: 1}", "[1,]", "1 1", "01", "9" * 5000, "[" * 300),
        *(r'"\x"', r'"\ud800"', r'"\udc00"', '"\n"'),
        *('{"$ref": "#"}', '{"$ref": "#/a"}', '{"pattern": "("}'),
    ],
    ids=lambda text: text[:20],
)
def test_why_a_text_is_no_json_or_no_schema_is_translated(text):
    problem = problem_with_schema(text).replace("$.pattern", "$")
    assert problem
    assert_translated(problem, translate_problem)


def test_each_reader_gets_their_own_language_and_the_model_english(
    server, alice, model
):
    chinese = Client(server.url, cookies_for("alice"))
    chinese.http.headers["Accept-Language"] = "zh-TW"
    assert "計算算式的值。" in chinese.open().html.text
    assert "第 1 行第 9 欄" in chinese.send("Hi", schema='{"a": 1,}').error

    schema = json.dumps({"type": "object", "required": ["age"]})
    page = chinese.send("Hi", tools=["calculator"], schema=schema)
    call = model.next_call()
    assert "arithmetic" in call.body["tools"][0]["function"]["description"]
    call.use("calculator", {"expression": "1/0"}).finish()
    call = model.next_call()
    assert call.results == ["Error: Cannot calculate that: division by zero"]
    call.say("{}").finish()
    chinese.when(page, lambda answer: answer.reason)

    def errors(reader):
        shown = reader.open(page.path).html.select(".outcome pre, [data-part=problem]")
        return [error.text for error in shown]

    assert errors(chinese) == ["無法計算：除數為零", "$: 缺少必填欄位 'age'"]
    assert errors(alice) == [
        "Cannot calculate that: division by zero",
        "$: 'age' is a required property",
    ]
