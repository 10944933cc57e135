"""What Copy and the Markdown export make of rounds, continuations and JSON."""

import uuid
from concurrent.futures import Future

import pytest
from markdown_it import MarkdownIt

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat import log, long_texts, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Call, CallState, Conversation, Message
from streaming import fences
from streaming.children.protocol import Cause, ChildError
from streaming.deltas import Data, Problem, Reasoning, Text, ToolCall
from streaming.reasons import Reason
from streaming.stretch import Stretch
from tests.support.client import cookies_for
from tests.support.staff import Visitor


@pytest.fixture
def get(database):
    client = Visitor(cookies_for("alice")).django
    return lambda url, **headers: client.get(url, headers=headers).text


def answer(*parts, after=None, reason=None, calls=()):
    """A stored answer: to a new chat's question, or following another answer."""
    asking = ("openai:alpha", uuid.uuid4())
    if after:
        new = turns.answer(after.conversation, after.id, *asking)
    else:
        new = turns.begin(
            Conversation(owner=User.objects.get()), turns.Question("Hi"), *asking
        )
    log.append([Stretch(new.id, 0, list(parts))])
    end_answer(new.id, reason)
    for number, fields in enumerate(calls):
        Call.objects.create(answer=new, number=number, **fields)
    return Message.objects.get(id=new.id)


def call(index=0, arguments="{}", name="calculator"):
    return ToolCall(arguments, index, f"id{index}", name)


def copied(get, message):
    return get(f"/messages/{message.id}/source/")


def exported(get, message, **headers):
    """The blocks after the question as a Markdown reader finds them, less headings."""
    text = get(f"{message.conversation.get_absolute_url()}export/", **headers)
    return [
        (token.info, token.content) if token.type == "fence" else token.content
        for token in MarkdownIt().parse(text)
        if token.content and " · " not in token.content
    ][2:]


def test_copy_gives_the_turn_up_to_its_message(get):
    first = answer(Reasoning("Hm"), Text("Let me see.\n"), call(), Text("Wait."))
    silent = answer(call(), after=first)
    cut = answer(Text("\n\nIt is for"), after=silent, reason=Reason.LENGTH)
    answer(Text("ged."), after=cut)
    last = answer(Reasoning("So"), Text("ty-two."), after=cut)

    assert copied(get, last) == "Let me see.\n\nWait.\n\nIt is forty-two."
    assert copied(get, silent) == "Let me see.\n\nWait."
    question = turns.ask(
        last.conversation, last.id, turns.Question(" Why?\n"), "a:b", uuid.uuid4()
    ).parent
    assert copied(get, question) == " Why?\n"


def test_copy_joins_code_and_json_and_adds_nothing_to_one_message(get):
    cut = answer(Text("```py\na = "), reason=Reason.USER_CANCEL)
    assert copied(get, cut) == "```py\na = "
    rest = answer(Text("```py\n1\n```"), after=cut)
    assert copied(get, rest) == "```py\na = 1\n```"

    cut = answer(Data('["a,'), reason=Reason.LENGTH)
    assert copied(get, answer(Text('b"]'), after=cut)) == '["a,b"]'


def test_a_long_turn_is_joined_alike_in_a_child(get, monkeypatch):
    code = "a = 1\n" * limits.TIDIED_AT_ONCE_CHARS
    cut = answer(Text(f"```py\n{code}b = "), reason=Reason.LENGTH)
    monkeypatch.setattr(fences, "_BLOCKS", None)  # this process can parse nothing

    text = get(f"{cut.conversation.get_absolute_url()}export/")
    assert f"```py\n{code}b =\n```\n" in text
    rest = answer(Text("```py\n2\n```"), after=cut)
    assert copied(get, rest) == f"```py\n{code}b = 2\n```"


def test_a_long_turn_keeps_its_words_if_the_child_fails(get, monkeypatch):
    failed = Future()
    failed.set_exception(ChildError(Cause.MEMORY))
    monkeypatch.setattr(long_texts._pool, "submit", lambda *_: failed)
    code = "```\n" + "a\n" * limits.TIDIED_AT_ONCE_CHARS
    cut = answer(Text(code), reason=Reason.LENGTH)
    rest = answer(Text("```\nb\n```"), after=cut)
    assert copied(get, rest) == f"{code}```\nb\n```"


def test_the_export_has_each_call_in_its_place_with_its_outcome(get):
    first = answer(
        Reasoning("Hm"),
        Text("Let me see."),
        call(0, '{"expression": "6*7"}'),
        Text("And:"),
        call(1, '{"expression": "1/0"}'),
        calls=[
            {"state": "done", "result": "42"},
            {"state": "done", "result": "No.", "is_error": True},
        ],
    )
    cut = answer(call(0, '{"expr'), after=first, reason=Reason.LENGTH)
    heading = "**Tool call: `calculator`**"
    assert exported(get, cut)[:-1] == [
        "Let me see.",
        *(heading, ("json", '{"expression": "6*7"}\n'), "Result", ("text", "42\n")),
        "And:",
        *(heading, ("json", '{"expression": "1/0"}\n'), "Failed", ("text", "No.\n")),
        *(heading, ("json", '{"expr\n'), "This call was not run."),
    ]


def test_a_call_with_no_result_says_what_became_of_it(get):
    for state in set(CallState) - {CallState.DONE}:
        message = answer(call(), calls=[{"state": state}])
        assert exported(get, message)[-1] == state.label


def test_nothing_breaks_out_of_its_place_in_the_export(get):
    text = "```\n# One\n`````\n~~~\n<!--"
    message = answer(
        Text("```py\nopen"),
        call(0, text, name="a`\n# b"),
        Text("After"),
        calls=[{"state": "done", "result": text}],
    )
    assert exported(get, message) == [
        ("py", "open\n"),
        "**Tool call: `` a` # b ``**",
        ("json", f"{text}\n"),
        "Result",
        ("text", f"{text}\n"),
        "After",
    ]


@pytest.mark.parametrize(
    ("written", "fenced"),
    [
        ('{"a": "*b* ```", "n": 1.10}', '{"a": "*b* ```", "n": 1.10}'),
        ("```json\n[1e5]\n```\n", "[1e5]"),
        ("Here:\n```\n[]\n```", "Here:\n```\n[]\n```"),
    ],
)
def test_the_export_fences_json_once(get, written, fenced):
    assert exported(get, answer(Data(written))) == [("json", f"{fenced}\n")]


def test_the_rest_of_cut_json_is_fenced_too(get):
    rest = answer(Text("2]"), after=answer(Data("[1,"), reason=Reason.LENGTH))
    assert exported(get, rest)[::2] == [("json", "[1,\n"), ("json", "2]\n")]


def test_the_export_says_why_json_does_not_fit_in_the_readers_language(get):
    problem = Problem("$: 'age' is a required property")
    unfit = answer(Data("{}"), problem, reason=Reason.INVALID_OUTPUT)
    blocks = exported(get, unfit, accept_language="zh-CN")
    assert blocks[1] == "`$: 缺少必填字段 'age'`"
